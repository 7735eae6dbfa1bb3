/* Writes a recording of a run that never happened, the same each time, for the exports' tests.
 *   scripted_run ELF RECORDING [polled] [untimed] [stacks] [cores] [heavy] */
#include <stdio.h>
#include <string.h>

#include "base/flow.h"
#include "base/watch.h"
#include "formats/recording.h"

enum {
    CLOCK_HZ = 10 * 1000 * 1000,
    CYCLE_NS = 100,
    ROUNDS = 200, /* Of 1,000 cycles each. */
    SYSTICK = 15,
    IRQ_4 = 20,
    LEVEL = PP_FIRST_WATCH,
    GAIN,
};

struct run {
    struct pp_symbols *symbols;
    struct pp_event_list events;
    uint64_t now_ns;
    bool polled, untimed, stacks, cores, heavy;
};

static void add(struct run *run, enum pp_event_kind kind, uint32_t value, unsigned detail)
{
    pp_event_list_add(&run->events, kind, run->untimed ? 0 : run->now_ns, value, (uint16_t)detail);
}

static void add_text(struct run *run, enum pp_event_kind kind, unsigned detail, const char *text)
{
    pp_event_list_add_text(&run->events, kind, 0, (uint16_t)detail, "%s", text);
}

/* A trace packet, so many cycles after the last. */
static void trace(struct run *run, uint32_t cycles, enum pp_event_kind kind, uint32_t value, unsigned detail)
{
    run->now_ns += (uint64_t)cycles * CYCLE_NS;
    if (run->polled)
        return;
    add(run, kind, value, detail);
    if (!run->untimed)
        add(run, PP_EVENT_TRACE_TIME, cycles, 0);
}

static void sample(struct run *run, uint32_t cycles, uint32_t pc, unsigned count)
{
    trace(run, cycles, pc ? PP_EVENT_SWO_PC : PP_EVENT_SWO_SLEEP, pc, count);
    if (run->polled)
        add(run, pc ? PP_EVENT_POLLED_PC : PP_EVENT_POLLED_SLEEP, pc, count);
}

/* Goes round the function's addresses as `turn` rises. */
static uint32_t pc_in(const struct run *run, const char *name, unsigned turn)
{
    for (size_t i = 0; i < pp_symbols_function_count(run->symbols); i++) {
        const struct pp_function *function = pp_symbols_function(run->symbols, i);
        uint32_t pc = function->start + 4 * turn % (function->end - function->start);
        if (strcmp(function->name, name) == 0)
            return pp_symbols_fit(run->symbols, pc) == PP_FIT_INSTRUCTION ? pc : function->start;
    }
    return 0;
}

static void add_set_up(struct run *run)
{
    add_text(run, PP_EVENT_SETTING, PP_SETTING_TARGET, "made \"up\" <chip>");
    if (!run->untimed)
        add(run, PP_EVENT_CLOCK, CLOCK_HZ, 0);
    if (run->polled)
        return;
    add(run, PP_EVENT_PERIOD, 200, 0);
    add_text(run, PP_EVENT_SETTING, PP_SETTING_TRACE_TICK, "1");
    add_text(run, PP_EVENT_HANDLER_NAME, SYSTICK, "tick");
    add_text(run, PP_EVENT_HANDLER_NAME, IRQ_4, "$end \"irq\"");
    add_text(run, PP_EVENT_TASK_NAME, PP_NO_TASK, "rtos FreeRTOS");
    add_text(run, PP_EVENT_TASK_NAME, 1, "task control");
    add_text(run, PP_EVENT_TASK_NAME, 2, "task @log;ger \\");
    const struct pp_watch level = {
        "motor.level", 0x20000100, {.kind = PP_VALUE_SIGNED, .size = 2}, .writes = true};
    const struct pp_watch gain = {"gain", 0x20000104, {.kind = PP_VALUE_FLOAT, .size = 4}, .writes = true};
    pp_watch_announce(&level, LEVEL, &run->events);
    pp_watch_announce(&gain, GAIN, &run->events);
}

/* SysTick lasts 100 cycles. In every fourth run another handler takes 30 of them. */
static void add_interrupts(struct run *run, unsigned round)
{
    trace(run, 50, PP_EVENT_EXCEPTION, SYSTICK, PP_EXCEPTION_ENTER);
    sample(run, 10, pc_in(run, "tick", round), 1);
    if (round % 4 == 0) {
        trace(run, 10, PP_EVENT_EXCEPTION, IRQ_4, PP_EXCEPTION_ENTER);
        trace(run, 30, PP_EVENT_EXCEPTION, IRQ_4, PP_EXCEPTION_EXIT);
        trace(run, 5, PP_EVENT_EXCEPTION, SYSTICK, PP_EXCEPTION_RETURN);
    }
    trace(run, round % 4 == 0 ? 45 : 90, PP_EVENT_EXCEPTION, SYSTICK, PP_EXCEPTION_EXIT);
    trace(run, 10, PP_EVENT_EXCEPTION, 0, PP_EXCEPTION_RETURN);
}

static void add_flow(struct run *run, unsigned round)
{
    const uint32_t frames[] = {pc_in(run, "mix", round), pc_in(run, "filter", 0) + 8,
                               pc_in(run, "main", 0) + 8};
    unsigned first = round % 3;
    add(run, PP_EVENT_STACK, 0, (3 - first) | (first == 2 ? PP_STACK_ASLEEP : 0));
    for (unsigned i = first; i < 3; i++)
        add(run, PP_EVENT_FRAME, frames[i], i > first);
    add(run, PP_EVENT_BRANCH_FROM, frames[2] - 4, 0);
    add(run, PP_EVENT_BRANCH_TO, pc_in(run, "filter", 0), PP_BRANCH_CALL | PP_BRANCH_FIRST);
    for (unsigned i = 0; i <= round % 2; i++) {
        add(run, PP_EVENT_BRANCH_FROM, frames[1] - 4, 0);
        add(run, PP_EVENT_BRANCH_TO, pc_in(run, "mix", 0), PP_BRANCH_CALL);
    }
}

static void add_mishaps(struct run *run, unsigned round)
{
    if (round == ROUNDS / 2 && !run->polled) {
        trace(run, 0, PP_EVENT_EXCEPTION, IRQ_4, PP_EXCEPTION_ENTER);
        add(run, PP_EVENT_GAP_BEGIN, 0, PP_GAP_RESET);
        run->now_ns += UINT64_C(5000000);
        add(run, PP_EVENT_GAP_END, 0, 0);
        trace(run, 0, PP_EVENT_EXCEPTION, 0, PP_EXCEPTION_RETURN);
    }
    if (round == 3 * ROUNDS / 4 && !run->polled)
        add(run, PP_EVENT_OVERFLOW, 1, 0);
}

static void add_round(struct run *run, unsigned round)
{
    size_t functions = pp_symbols_function_count(run->symbols);
    trace(run, 40, PP_EVENT_TASK_SWITCH, 0x20000200, 1);
    sample(run, 100, pc_in(run, "mix", round), run->heavy && round < 3 ? 60000 : 1);
    sample(run, 200, pc_in(run, round % 3 ? "filter" : "mix", round), run->heavy && round < 3 ? 60000 : 1);
    add_interrupts(run, round);
    trace(run, 20, PP_EVENT_DATA_VALUE, (uint16_t)(round - 50), pp_data_detail(LEVEL, 2, true));
    trace(run, 20, PP_EVENT_DATA_VALUE, round % 2 ? 0x3FC00000 : 0xC0200000, pp_data_detail(GAIN, 4, true));
    trace(run, 60, PP_EVENT_TASK_SWITCH, 0x20000300, 2);
    sample(run, 100, round % 20 ? pp_symbols_function(run->symbols, round % functions)->start : 0x1FFF0000,
           1);
    for (const char *text = round % 50 ? "" : "\033[1m</script>\t\"hi\" \\\r\n"; *text; text++)
        trace(run, 0, PP_EVENT_ITM_WRITE, (uint8_t)*text, 1);
    sample(run, 300, 0, 1);
    if (run->cores) {
        add(run, PP_EVENT_POLLED_PC, pc_in(run, "filter", round), 3);
        pp_event_list_set_core(&run->events, 1);
    }
    if (run->stacks)
        add_flow(run, round);
    add_mishaps(run, round);
}

static bool record(struct run *run, struct pp_recorder *recorder, pp_error *err)
{
    add_set_up(run);
    for (unsigned round = 0; round < ROUNDS; round++) {
        add_round(run, round);
        struct pp_batch batch = pp_event_list_batch(&run->events,
                                                    run->untimed  ? PP_TIMES_ABSENT
                                                    : run->polled ? PP_TIMES_ESTIMATED
                                                                  : PP_TIMES_EXACT,
                                                    run->untimed ? 0 : run->now_ns);
        if (!pp_recorder_add(recorder, &batch, err))
            return false;
        pp_event_list_clear(&run->events);
    }
    return pp_recorder_finish(recorder, err);
}

int main(int count, char **words)
{
    if (count < 3)
        return 2;
    struct run run = {.symbols = pp_symbols_new()};
    for (int i = 3; i < count; i++) {
        run.polled |= strcmp(words[i], "polled") == 0;
        run.untimed |= strcmp(words[i], "untimed") == 0;
        run.stacks |= strcmp(words[i], "stacks") == 0;
        run.cores |= strcmp(words[i], "cores") == 0;
        run.heavy |= strcmp(words[i], "heavy") == 0;
    }
    pp_error err = {0};
    struct pp_file *file =
        pp_symbols_add_elf(run.symbols, words[1], &err) ? pp_file_create(words[2], &err) : NULL;
    struct pp_recorder *recorder = file ? pp_recorder_new(file, run.symbols, &err) : NULL;
    bool ok = recorder && record(&run, recorder, &err) && pp_file_commit(file, &err);
    if (!ok)
        fprintf(stderr, "%s\n", err.message);
    pp_recorder_free(recorder);
    pp_file_close(file);
    pp_event_list_free(&run.events);
    pp_symbols_free(run.symbols);
    return !ok;
}
