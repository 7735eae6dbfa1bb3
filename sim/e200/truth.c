/* The cores' ledgers, as fields of the truth file. */
#include <jansson.h>
#include <stdio.h>

#include "sim/e200/mpc.h"

enum {
    KEY_BYTES = 96,
    MAILBOX_BYTES = 16 /* for each core, from MPC_UNCACHED_BASE */
};

static json_t *count_json(uint64_t count)
{
    return json_integer((json_int_t)count);
}

static void add_count(json_t *object, const char *key, uint64_t count)
{
    json_object_set_new(object, key,
                        count_json((uint64_t)json_integer_value(json_object_get(object, key)) + count));
}

/* Such as cycles, loads:u:marked or long_dcache_misses:>20. */
static bool make_key(char key[KEY_BYTES], uint32_t pmlca, uint32_t pmlcb)
{
    char name[EVENT_NAME_BYTES], threshold[16] = "";
    if (!z7_event_name(pmu_event_of(pmlca), name))
        return false;
    if (pmu_event_of(pmlca) >= FIRST_TIMED_EVENT && pmu_threshold_of(pmlcb))
        snprintf(threshold, sizeof threshold, ":>%u", pmu_threshold_of(pmlcb));
    snprintf(key, KEY_BYTES, "%s%s%s%s%s%s%s", name, pmlca & PMLCA_FCS ? ":u" : "",
             pmlca & PMLCA_FCU ? ":k" : "", pmlca & PMLCA_FCM0 ? ":marked" : "",
             pmlca & PMLCA_FCM1 ? ":unmarked" : "", threshold,
             pmlcb & PMLCB_TRIGGER_CLASSES ? ":triggered" : "");
    return true;
}

static void add_counted(json_t *truth, const struct ledger *ledger)
{
    json_t *counts = json_object(), *cycles = json_object();
    char key[KEY_BYTES];
    for (const struct span *span = ledger->spans; span < ledger->spans + ledger->span_count; span++) {
        if (make_key(key, span->pmlca, span->pmlcb)) {
            add_count(counts, key, span->count);
            add_count(cycles, key, span->cycles);
        }
    }
    json_object_set_new(truth, "counted", counts);
    json_object_set_new(truth, "counted_cycles", cycles);
}

/* Each event that has happened, under each filter. Bit 0 of a mode is MSR[PR], and bit 1 is MSR[PMM]. */
static json_t *events_json(const struct ledger *ledger)
{
    static const uint32_t privileges[] = {0, PMLCA_FCS, PMLCA_FCU}, marks[] = {0, PMLCA_FCM0, PMLCA_FCM1};
    json_t *events = json_object();
    char key[KEY_BYTES];
    for (unsigned event = 1; event < EVENT_COUNT; event++) {
        for (unsigned filter = 0; filter < COUNT_OF(privileges) * COUNT_OF(marks); filter++) {
            uint32_t frozen = privileges[filter % 3] | marks[filter / 3];
            uint64_t count = 0, unfiltered = 0;
            for (unsigned mode = 0; mode < MODE_COUNT; mode++) {
                uint32_t freezes = (mode & 1 ? PMLCA_FCU : PMLCA_FCS) | (mode & 2 ? PMLCA_FCM1 : PMLCA_FCM0);
                unfiltered += ledger->by_mode[mode][event];
                count += frozen & freezes && !z7_event_ignores_msr(event) ? 0 : ledger->by_mode[mode][event];
            }
            if ((unfiltered || !frozen) && make_key(key, frozen | event << 16, 0))
                add_count(events, key, count);
        }
    }
    return events;
}

static json_t *durations_json(const struct ledger *ledger)
{
    json_t *durations = json_object();
    for (unsigned i = 0; i < TIMED_EVENT_COUNT; i++) {
        json_t *list = json_array();
        char name[EVENT_NAME_BYTES];
        for (int cycles = 0; cycles <= LONGEST_DURATION; cycles++)
            if (ledger->durations[i][cycles])
                json_array_append_new(list, json_pack("{si so}", "cycles", cycles, "count",
                                                      count_json(ledger->durations[i][cycles])));
        z7_event_name(FIRST_TIMED_EVENT + i, name);
        json_object_set_new(durations, name, list);
    }
    return durations;
}

static void add_functions(json_t *truth, const struct z7 *core)
{
    const struct function_counts *counts = core->ledger.functions;
    const struct image *symbols = &core->program->symbols;
    uint64_t cycles = 0;
    for (int slot = 0; slot < SLOT_COUNT; slot++)
        cycles += counts[slot].cycles;
    double per_cycle = cycles ? 1 / (double)cycles : 0;
    json_t *functions = json_array();
    for (uint32_t i = 0; i < symbols->function_count; i++) {
        json_t *function = json_pack("{ss sf}", "name", symbols->functions[i].name, "share",
                                     (double)counts[i].cycles * per_cycle);
        add_count(function, "address", symbols->functions[i].address);
        add_count(function, "cycles", counts[i].cycles);
        add_count(function, "instructions", counts[i].instructions);
        add_count(function, "dcache_linefills", counts[i].dcache_linefills);
        add_count(function, "icache_linefills", counts[i].icache_linefills);
        add_count(function, "branch_misses", counts[i].branch_misses);
        size_t rank = 0;
        for (uint32_t earlier = 0; earlier < i; earlier++)
            rank += counts[earlier].cycles >= counts[i].cycles;
        json_array_insert_new(functions, rank, function);
    }
    add_count(truth, "cycles", cycles);
    json_object_set_new(truth, "sleep_share", json_real((double)counts[SLOT_SLEEP].cycles * per_cycle));
    json_object_set_new(truth, "functions", functions);
}

static void list_change(json_t *changes, const struct z7 *core, const char *name, uint32_t was, uint32_t now)
{
    if (was != now)
        json_array_append_new(changes, json_pack("{ss si so so}", "register", name, "core", (int)core->number,
                                                 "was", count_json(was), "now", count_json(now)));
}

/* A counter that has an event is judged by what was written to it, since it may have moved on. */
static json_t *changes_json(const struct z7 *core)
{
    static const char *const banks[] = {"PMC", "PMLCa", "PMLCb", "PMGC"};
    json_t *changes = json_array();
    for (unsigned pmr = 0; pmr < PMR_COUNT; pmr++) {
        const struct setting_history *history = &core->ledger.pmrs[pmr];
        char name[16];
        snprintf(name, sizeof name, "%s%u", banks[pmr / PMU_COUNTERS], pmr % PMU_COUNTERS);
        bool idle = pmr < PMU_COUNTERS && !pmu_event_of(core->pmu.registers[PMR_PMLCA + pmr]);
        if (history->by_debugger)
            list_change(changes, core, name, history->was,
                        idle ? core->pmu.registers[pmr] : history->written);
    }
    for (unsigned select = 0; select < SELECT_LIMIT; select++) {
        const struct setting_history *history = &core->ledger.debug_registers[select];
        if (select == SELECT_EDBSR0)
            list_change(changes, core, "EDBSR0", 0, core->debug.registers[select]);
        else if (history->by_debugger)
            list_change(changes, core, debug_register_name(select), history->was, history->written);
    }
    return changes;
}

static json_t *passes_json(const struct ledger *ledger)
{
    const uint64_t *most = ledger->passes[0];
    for (unsigned i = 1; i < PMU_COUNTERS; i++)
        most = ledger->passes[i][true] > most[true] ? ledger->passes[i] : most;
    return json_pack("{so so}", "begun", count_json(most[true]), "ended", count_json(most[false]));
}

static json_t *core_json(struct z7 *core, double cycle_s)
{
    const struct ledger *ledger = &core->ledger;
    const uint8_t *mailbox = core->ram + (MPC_UNCACHED_BASE - MPC_RAM_BASE + MAILBOX_BYTES * core->number);
    pmu_sync(core);
    ledger_book_mode(core);
    json_t *truth = json_pack("{sb sf sf so so so so s{so so}}", "halted", core->halted, "halted_s",
                              (double)ledger->halted_cycles * cycle_s, "longest_halt_s",
                              (double)ledger->longest_halt_cycles * cycle_s, "left_changed",
                              changes_json(core), "events", events_json(ledger), "durations",
                              durations_json(ledger), "passes", passes_json(ledger), "self_checks", "passed",
                              count_json(load_be(mailbox)), "failed", count_json(load_be(mailbox + 4)));
    add_count(truth, "halts", ledger->halts);
    add_count(truth, "injected", ledger->injected);
    add_count(truth, "fifo_samples", ledger->fifo_samples);
    add_count(truth, "pmu_interrupts", ledger->pmu_interrupts);
    add_count(truth, "spin_cycles", ledger->spin_cycles);
    add_counted(truth, ledger);
    add_functions(truth, core);
    return truth;
}

void mpc_add_truth(struct guest *guest, json_t *truth)
{
    struct mpc *chip = (struct mpc *)guest;
    json_t *cores = json_array(), *changes = json_array();
    uint64_t halts = 0;
    bool halted = false;
    for (unsigned i = 0; i < chip->model->core_count; i++) {
        json_t *core = core_json(&chip->cores[i], guest_cycle_ns(guest) * 1e-9);
        json_array_append_new(cores, core);
        json_array_extend(changes, json_object_get(core, "left_changed"));
        halts += chip->cores[i].ledger.halts;
        halted |= chip->cores[i].halted;
    }
    json_object_update(truth, json_array_get(cores, 0));
    json_object_del(truth, "writes_while_halted");
    json_object_set_new(truth, "halts", count_json(halts));
    json_object_set_new(truth, "halted", json_boolean(halted));
    json_object_set_new(truth, "left_changed", changes);
    json_object_set_new(truth, "cores", cores);
}
