#include "tests/formats/every_kind.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/flow.h"
#include "base/lane_event.h"
#include "base/warning.h"
#include "base/watch.h"

enum {
    MAIN = 0x08000100,
    FILTER = 0x08000140,
    FUNCTION_BYTES = 0x40,
    SYSTICK = 15,
    STEP_NS = 11 * 1000 * 1000 + 1,
};

struct row {
    enum pp_event_kind kind;
    uint16_t detail;
    uint32_t value;
    const char *text;
};

static const struct row sampled_start[] = {
    {PP_EVENT_SETTING, PP_SETTING_TARGET, 0, "stm32f103"},
    {PP_EVENT_SETTING, PP_SETTING_TRACE_TICK, 0, "1"},
    {PP_EVENT_WARNING, PP_WARN_CLONE, 0, "a clone"},
    {PP_EVENT_REGION, 0, 0, "radio=0x1000-0x2000"},
    {PP_EVENT_HANDLER_NAME, SYSTICK, 0, "tick"},
    {PP_EVENT_TASK_NAME, PP_NO_TASK, 0, "rtos FreeRTOS"},
    {PP_EVENT_TASK_NAME, 1, 0, "task control"},
    {PP_EVENT_TASK_NAME, 2, 0, "idle IDLE"},
    {PP_EVENT_WATCH, PP_FIRST_WATCH << 8, 0, "536871168 1 4 0 0 0 1 motor.mode"},
    {PP_EVENT_WATCH, PP_FIRST_WATCH << 8 | 1, 0, "0 OFF 1 ON"},
    {PP_EVENT_CLOCK, 3, 72000000, NULL},
    {PP_EVENT_PERIOD, 0, 2048, NULL},
};

static const struct row sampled_round[] = {
    {PP_EVENT_TASK_SWITCH, 1, 0x20000200, NULL},
    {PP_EVENT_SWO_PC, 1, MAIN + 2, NULL},
    {PP_EVENT_TRACE_TIME, 0, 2048, NULL},
    {PP_EVENT_EXCEPTION, PP_EXCEPTION_ENTER, SYSTICK, NULL},
    {PP_EVENT_TRACE_TIME, 0, 100, NULL},
    {PP_EVENT_SWO_PC, 1, FILTER + 4, NULL},
    {PP_EVENT_EXCEPTION, PP_EXCEPTION_EXIT, SYSTICK, NULL},
    {PP_EVENT_EXCEPTION, PP_EXCEPTION_RETURN, 0, NULL},
    {PP_EVENT_TRACE_TIME, 0, 300, NULL},
    {PP_EVENT_DATA_PC, PP_FIRST_WATCH << PP_DATA_COMPARATOR_SHIFT | 4, FILTER, NULL},
    {PP_EVENT_DATA_VALUE, PP_FIRST_WATCH << PP_DATA_COMPARATOR_SHIFT | PP_DATA_WRITE | 4, 1, NULL},
    {PP_EVENT_ITM_WRITE, 2, 'a' | '\n' << 8, NULL},
    {PP_EVENT_TASK_SWITCH, 2, 0x20000300, NULL},
    {PP_EVENT_SWO_SLEEP, 1, 0, NULL},
    {PP_EVENT_TRACE_TIME, 1, 1648, NULL},
    {PP_EVENT_UNCLOCKED_SLEEP, 0, 500, NULL},
    {PP_EVENT_POLLED_PC, 300, FILTER + 4, NULL},
    {PP_EVENT_POLLED_SLEEP, 7, 0, NULL},
    {PP_EVENT_POLLED_UPPER, PP_FIRST_WATCH << PP_DATA_COMPARATOR_SHIFT | 4, 0, NULL},
    {PP_EVENT_POLLED_VALUE, PP_FIRST_WATCH << PP_DATA_COMPARATOR_SHIFT | 4, 0, NULL},
    {PP_EVENT_TASK_POLLS, 1, 20, NULL},
    {PP_EVENT_MODE_POLLS, 20, 2, NULL},
    {PP_EVENT_TASK_SAMPLE, 1, MAIN + 2, NULL},
    {PP_EVENT_HALT, 0, 90, NULL},
    {PP_EVENT_STACK, 2, 0, NULL},
    {PP_EVENT_FRAME, 0, FILTER + 4, NULL},
    {PP_EVENT_FRAME, 1, MAIN + 8, NULL},
    {PP_EVENT_BRANCH_FROM, 0, MAIN + 4, NULL},
    {PP_EVENT_BRANCH_TO, PP_BRANCH_CALL | PP_BRANCH_FIRST, FILTER, NULL},
};

static const struct row sampled_end[] = {
    {PP_EVENT_COUNTER_WRAP, 0, 0x20, NULL},      {PP_EVENT_OVERFLOW, 0, 1, NULL},
    {PP_EVENT_LOST, PP_LOST_IN_CHIP, 3, NULL},   {PP_EVENT_DAMAGED, 5, 1, NULL},
    {PP_EVENT_GAP_BEGIN, PP_GAP_RESET, 0, NULL}, {PP_EVENT_GAP_END, 0, 0, NULL},
};

static const struct row counted_start[] = {
    {PP_EVENT_COUNTER, 0, 0, "core0|cycles|cycles|shown|1||"},
    {PP_EVENT_COUNTER, 1, 0, "core0|loads|loads|shown|1||a note"},
    {PP_EVENT_COUNTER, 2, 0, "core0|rest|rest|shown|1|cycles - loads|"},
    {PP_EVENT_METRIC, 0, 0, "stall_share|Stalls|%|loads / cycles|loads / cycles|Load less"},
    {PP_EVENT_COUNT_GATE, 0, 0, "between main,filter"},
};

static const struct row counted_round[] = {
    {PP_EVENT_COUNT_SPAN, 0, 66000, NULL},
    {PP_EVENT_COUNT_HIGH, 0, 1, NULL},
    {PP_EVENT_COUNT, 0, 5000, NULL},
    {PP_EVENT_COUNT, 1 | PP_COUNT_AT_LEAST, 700, NULL},
    {PP_EVENT_CLOCK_READING, 66, 72000000, NULL},
    {PP_EVENT_COUNT_INTERVAL, 0, 0, NULL},
};

static const struct row spans[] = {
    {PP_EVENT_LANE, 0, 0, "0|0|cpu1|vme"},
    {PP_EVENT_LANE, 1, 0, "1|0|cpu1|heap"},
    {PP_EVENT_SPAN_NAME, 1, 0, "vadd"},
    {PP_EVENT_SPAN_BEGIN, 0, 1, NULL},
    {PP_EVENT_SPAN_BEGIN, 0, 1 | 500 << PP_MARK_PS_SHIFT, NULL},
    {PP_EVENT_SPAN_END, 0, 1, NULL},
    {PP_EVENT_SPAN_NOTE, 0, 0, "InstId=55"},
    {PP_EVENT_SPAN_END, 0, 1, NULL},
    {PP_EVENT_INSTANT, 0, 1, NULL},
    {PP_EVENT_LANE_VALUE_UPPER, 1, 0x3FF80000, NULL},
    {PP_EVENT_LANE_VALUE, 1, 0, NULL},
};

static void add_rows(const struct row *rows, size_t count, struct pp_event_list *events)
{
    for (const struct row *row = rows; row < rows + count; row++) {
        bool joins = row->text || (row->kind >= PP_EVENT_FRAME && row->kind <= PP_EVENT_BRANCH_TO);
        uint64_t time_ns =
            (events->count ? events->events[events->count - 1].time_ns : 0) + (joins ? 0 : STEP_NS);
        if (row->text)
            pp_event_list_add_text(events, row->kind, time_ns, row->detail, "%s", row->text);
        else
            pp_event_list_add(events, row->kind, time_ns, row->value, row->detail);
    }
}

void make_every_kind(unsigned parts, struct pp_event_list *events)
{
    if (parts & SAMPLED_PART) {
        add_rows(sampled_start, PP_COUNT(sampled_start), events);
        for (int round = 0; round < 3; round++)
            add_rows(sampled_round, PP_COUNT(sampled_round), events);
        add_rows(sampled_end, PP_COUNT(sampled_end), events);
        add_rows(&(struct row){PP_EVENT_POLLED_PC, 2, MAIN, NULL}, 1, events);
        pp_event_list_set_core(events, 1);
    }
    if (parts & COUNTED_PART) {
        add_rows(counted_start, PP_COUNT(counted_start), events);
        for (int round = 0; round < 2; round++)
            add_rows(counted_round, PP_COUNT(counted_round), events);
    }
    if (parts & SPANS_PART)
        add_rows(spans, PP_COUNT(spans), events);
}

struct pp_symbols *every_kind_symbols(void)
{
    const struct pp_function main_function = {"main", "main", MAIN, MAIN + FUNCTION_BYTES, 0};
    const struct pp_function filter = {"filter(int)", "_Z6filteri", FILTER, FILTER + FUNCTION_BYTES, 0};
    const struct pp_location lines[] = {
        {"clamp", "/src/dsp.h", 4}, {"filter(int)", "/src/dsp.cpp", 21}, {"main", "/src/main.c", 9}};
    struct pp_symbols *symbols = pp_symbols_new();
    if (!symbols || !pp_symbols_restore_function(symbols, &main_function, &lines[2], NULL) ||
        !pp_symbols_restore_function(symbols, &filter, &lines[1], NULL) ||
        !pp_symbols_restore_locations(symbols, FILTER + 4, lines, 2, NULL) ||
        !pp_symbols_restore_locations(symbols, MAIN + 2, &lines[2], 1, NULL))
        abort();
    return symbols;
}
