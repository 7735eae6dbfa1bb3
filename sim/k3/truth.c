/* The AM275x's part of the truth file. */
#include <jansson.h>
#include <stdio.h>

#include "sim/k3/soc.h"

static json_t *number(uint64_t value)
{
    return json_integer((json_int_t)value);
}

static json_t *numbers(const uint64_t *values, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, number(values[i]));
    return array;
}

static json_t *entry_json(const struct tally_entry *entry)
{
    json_t *object = json_pack("{si si sb si sb}", "counter", (int)entry->counter, "input",
                               (int)(entry->control >> CTCR_INPSEL_SHIFT), "duration",
                               (int)(entry->control & CTCR_DURMODE), "states", (int)entry->states, "chained",
                               (int)(entry->control & CTCR_CHAIN));
    json_object_set_new(object, "count", number(entry->count));
    json_object_set_new(object, "by_phase", numbers(entry->by_phase, PHASE_COUNT));
    json_object_set_new(object, "clocks", number(entry->clocks));
    json_object_set_new(object, "spans", number(entry->spans));
    json_object_set_new(object, "at_first_read",
                        entry->was_read ? number(entry->at_first_read) : json_null());
    json_object_set_new(object, "at_last_read", entry->was_read ? number(entry->at_last_read) : json_null());
    return object;
}

static json_t *totals_json(const struct ctset *ctset, unsigned input, bool duration)
{
    uint64_t total = 0, by_phase[PHASE_COUNT] = {0}, by_state[STATE_COUNT] = {0};
    for (unsigned phase = 0; phase < PHASE_COUNT; phase++) {
        for (unsigned state = 0; state < STATE_COUNT; state++) {
            struct event_source source = {.input = input, .states = BIT(state), .duration = duration};
            uint64_t events = ctset_events_since_mark(ctset, source, phase);
            total += events;
            by_phase[phase] += events;
            by_state[state] += events;
        }
    }
    return json_pack("{so so so}", "count", number(total), "by_phase", numbers(by_phase, PHASE_COUNT),
                     "by_state", numbers(by_state, STATE_COUNT));
}

static json_t *ctset_json(struct ctset *ctset)
{
    json_t *counts = json_array(), *firmware_counts = json_array(), *inputs = json_array();
    json_t *held = json_array();
    ctset_count(ctset);
    for (size_t i = 0; i < ctset->entry_count; i++)
        json_array_append_new(ctset->entries[i].by_firmware ? firmware_counts : counts,
                              entry_json(&ctset->entries[i]));
    for (unsigned input = 0; input <= LAST_LIVE_INPUT; input++)
        json_array_append_new(inputs, json_pack("{so so}", "edges", totals_json(ctset, input, false),
                                                "duration", totals_json(ctset, input, true)));
    for (unsigned i = 0; i < ctset->kind->counters; i++)
        if (ctset->counters[i].firmware_holds)
            json_array_append_new(held, number(i));
    return json_pack("{so so so so}", "counts", counts, "firmware_counts", firmware_counts, "firmware_holds",
                     held, "inputs", inputs);
}

static void add_change(json_t *changes, const char *name, uint32_t was, uint32_t now)
{
    json_array_append_new(changes,
                          json_pack("{ss so so}", "register", name, "was", number(was), "now", number(now)));
}

static void add_changed_settings(json_t *changes, const struct ctset *ctset)
{
    static const char *const names[SETTING_COUNT] = {"CTCR", "CTOWN", "CTFILT"};
    for (unsigned i = 0; i < ctset->kind->counters; i++) {
        const struct counter *counter = &ctset->counters[i];
        for (enum setting setting = 0; setting < SETTING_COUNT; setting++) {
            uint32_t now = counter->settings[setting];
            char name[32];
            snprintf(name, sizeof name, "%s.%s%u", ctset->kind->name, names[setting], i);
            if (now != counter->at_mark[setting] && now != counter->by_firmware[setting])
                add_change(changes, name, counter->at_mark[setting], now);
        }
    }
}

void soc_add_truth(struct guest *guest, json_t *truth)
{
    struct soc *soc = (struct soc *)guest;
    const struct soc_audit *audit = &soc->audit;
    json_t *changes = json_object_get(truth, "left_changed"), *ctsets = json_object(), *strays = json_array();
    for (struct ctset *ctset = soc->ctsets; ctset < soc->ctsets + CTSET_COUNT; ctset++) {
        json_object_set_new(ctsets, ctset->kind->name, ctset_json(ctset));
        add_changed_settings(changes, ctset);
    }
    if (soc->dp.ctrl_stat && soc->dp.ctrl_stat != audit->ctrl_stat_at_mark)
        add_change(changes, "DP_CTRL_STAT", audit->ctrl_stat_at_mark, soc->dp.ctrl_stat);
    for (size_t i = 0; i < audit->stray_write_count; i++)
        json_array_append_new(strays, json_pack("{so so}", "address", number(audit->stray_writes[i].address),
                                                "value", number(audit->stray_writes[i].value)));
    json_object_del(truth, "writes_while_halted");
    json_object_set_new(truth, "stray_writes", strays);
    json_object_set_new(truth, "phase", number(workload_phase(&soc->workload)));
    json_object_set_new(truth, "route_a_accesses", number(audit->counter_accesses[ROUTE_A]));
    json_object_set_new(truth, "route_b_accesses", number(audit->counter_accesses[ROUTE_B]));
    json_object_set_new(truth, "bus_faults", number(audit->bus_faults));
    json_object_set_new(truth, "jtag_waits", number(audit->jtag_waits));
    json_object_set_new(truth, "ctset", ctsets);
}
