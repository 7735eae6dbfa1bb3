/* event.h: the one thing that sources and consumers share.
 * Recordings store these numbers: never renumber an enumerator. Consumers skip what they do not know. */
#pragma once
#include <stddef.h>
#include <stdint.h>

enum pp_event_kind {
    /* Samples. `detail` says how many, since some sources give only a histogram. `value` is the PC, or 0. */
    PP_EVENT_SWO_PC = 1,
    PP_EVENT_SWO_SLEEP = 2,
    PP_EVENT_POLLED_PC = 3, /* PP_PC_HIDDEN if the core ran but would not say where. */
    PP_EVENT_POLLED_SLEEP = 4,

    /* What did not arrive. `value` says how many. */
    PP_EVENT_OVERFLOW = 16, /* Overflow packets. One can stand for dozens of samples. */
    PP_EVENT_LOST = 17,     /* Samples, estimated. `detail` is an enum pp_loss. */
    PP_EVENT_DAMAGED = 18,  /* Samples that arrived broken or implausible; `detail` is the bytes skipped. */

    /* How time is measured. */
    PP_EVENT_CLOCK = 32,  /* The core runs at `value` Hz (0: unknown), give or take `detail` in 10,000. */
    PP_EVENT_PERIOD = 33, /* From now SWO samples come every `value` cycles; 0: from now none come. */
    /* The core slept `value` more microseconds with its clock stopped. SWO samples miss that time and
     * polled ones do not. Sent only while SWO runs. */
    PP_EVENT_UNCLOCKED_SLEEP = 34,
    PP_EVENT_GAP_BEGIN = 35, /* Nothing is known of the target from now. `detail` is an enum pp_gap. */
    PP_EVENT_GAP_END = 36,
    PP_EVENT_HALT = 37, /* probeprof stopped the core for `value` microseconds. */

    /* Hardware counters; `core` is the unit. A span is followed by the counts of the events that were counted
     * throughout it. */
    PP_EVENT_COUNT_SPAN = 40, /* Of `value` microseconds. */
    PP_EVENT_COUNT = 41,      /* `value` more; `detail` is the event's index, and maybe PP_COUNT_AT_LEAST. */
    PP_EVENT_COUNT_HIGH = 42, /* The upper 32 bits of the next count. */
    PP_EVENT_COUNT_INTERVAL = 43, /* An interval ends, on every unit. */
    PP_EVENT_CLOCK_READING = 44,  /* The unit counted `value` cycles a second, over `detail` milliseconds. */

    /* Text: `value` is the offset of a string in the batch's `text`. */
    PP_EVENT_SETTING = 48, /* `detail` is an enum pp_setting. A later one replaces an earlier one. */
    /* `detail` is an enum pp_warning. A later one with the same code replaces an earlier one, and an empty
     * text withdraws it. */
    PP_EVENT_WARNING = 49,
    PP_EVENT_REGION = 50,       /* Names memory, as "NAME=START-END". Where two overlap the later one wins. */
    PP_EVENT_HANDLER_NAME = 51, /* The function that handles exception `detail`; "" if no ELF has it. */
    /* Task `detail` is "task NAME" or "idle NAME". For PP_NO_TASK it is "rtos NAME", the kernel's. */
    PP_EVENT_TASK_NAME = 53,
    PP_EVENT_WATCH = 54, /* `detail` is a variable's number << 8 | a part of its description: base/watch.h. */
    /* `detail` is an index, and a later one replaces an earlier one. */
    PP_EVENT_COUNTER = 56,    /* "UNIT|EVENT|SPELLINGS|ROLE|STEP|SUM|NOTE" */
    PP_EVENT_METRIC = 57,     /* "NAME|TITLE|UNIT|FORMULA|COST|ADVICE" */
    PP_EVENT_COUNT_GATE = 58, /* "between START,END" or "while VAR=VALUE" */
    /* For imported spans. Each comes before its first use, and may come again. */
    PP_EVENT_LANE = 61,      /* Lane `detail` is "FIRST LANE OF ITS UNIT|SLOT|GROUP|UNIT". */
    PP_EVENT_SPAN_NAME = 62, /* Name number `detail`. */
    PP_EVENT_SPAN_NOTE = 63, /* The details of the next END or INSTANT, as "key=value, key=value". */

    /* Other trace packets. */
    PP_EVENT_EXCEPTION = 64,    /* `value` is its number; `detail` is an enum pp_exception_action. */
    PP_EVENT_ITM_WRITE = 65,    /* `value` was written; `detail` is port << 8 | size in bytes. */
    PP_EVENT_COUNTER_WRAP = 66, /* `value` has a bit for each DWT counter that wrapped. */

    /* Dates the packets before it: `value` ticks after the last. `detail` is not 0 if it, or they, came late.
     */
    PP_EVENT_TRACE_TIME = 80,
    /* An access that a DWT comparator saw. `detail` is made by pp_data_detail. Armv8-M may send only the low
     * bytes of the PC, where the others are those of the comparator's address. A watched variable has
     * its own number in place of the comparator's, and size 0 if only a part of it was accessed. */
    PP_EVENT_DATA_PC = 81,
    PP_EVENT_DATA_VALUE = 82,
    /* A watched variable's bytes, as polled; `detail` as above. Those after the fourth come first. */
    PP_EVENT_POLLED_VALUE = 83,
    PP_EVENT_POLLED_UPPER = 84,

    /* An RTOS. */
    /* In the trace: task `detail`, whose control block is at `value`, was chosen. */
    PP_EVENT_TASK_SWITCH = 112,
    PP_EVENT_TASK_POLLS = 113, /* `value` polls found task `detail` to be the current one. */
    PP_EVENT_MODE_POLLS = 114, /* `value` of `detail` polls found the core in a handler. */
    /* A polled PC, between two polls of the current task. `detail` is the first of those, with flags. If they
     * differ, `value` is the second, and not the PC. */
    PP_EVENT_TASK_SAMPLE = 115,

    /* Imported spans, on lane `detail`: see base/lane_event.h. */
    PP_EVENT_SPAN_BEGIN = 144,
    PP_EVENT_SPAN_END = 145,
    PP_EVENT_INSTANT = 146,
    PP_EVENT_LANE_VALUE_UPPER = 147, /* The upper 32 bits of the next value. */
    PP_EVENT_LANE_VALUE = 148,       /* A counter's, as an IEEE 754 double. */
    /* Stacks and branches; flow.h has their details. The events of one stand together, and share a time. */
    PP_EVENT_STACK = 96,       /* Taken in exception `value`. Its frames follow, innermost first. */
    PP_EVENT_FRAME = 97,       /* `value` is an address; `detail` is 1 if that is a return address. */
    PP_EVENT_BRANCH_FROM = 98, /* `value` is an address, as in the PP_EVENT_BRANCH_TO that follows. */
    PP_EVENT_BRANCH_TO = 99,
};

#define PP_PC_HIDDEN UINT32_C(0xFFFFFFFF)

enum {
    PP_NO_TASK = 0, /* The kernel's pointer is NULL. */
    PP_MOST_TASKS = 256,
    PP_TASK_BITS = 0xFF,
    PP_TASK_IN_HANDLER = 0x100,
    PP_TASK_CHANGED = 0x200,
};

enum pp_exception_action {
    PP_EXCEPTION_ENTER = 1,
    PP_EXCEPTION_EXIT = 2,
    PP_EXCEPTION_RETURN = 3, /* To `value`, where 0 is thread mode. */
};

enum {
    PP_MOST_COUNTED = 64, /* Events in one run. */
    PP_MOST_METRICS = 128,
    PP_COUNT_INDEX = PP_MOST_COUNTED - 1,
    PP_COUNT_AT_LEAST = 0x100, /* Some may have been missed. */
};

enum pp_loss {
    PP_LOST_IN_CHIP = 1,
    PP_LOST_IN_PROBE = 2,
    PP_LOST_IN_HOST = 3, /* A consumer fell too far behind. */
};

enum pp_gap {
    PP_GAP_RESET = 1,
    PP_GAP_NO_TARGET = 2,
    PP_GAP_HALTED = 3, /* By another debugger. */
    PP_GAP_CLOCK_CHANGE = 4,
    PP_GAP_NOT_RECORDED = 5,     /* A damaged part of a recording, or a consumer that fell behind. */
    PP_GAP_SETTINGS_CHANGED = 6, /* By the firmware or another tool. */
};

enum pp_setting {
    PP_SETTING_TARGET = 1,  /* "stm32f103" */
    PP_SETTING_CORE = 2,    /* "Cortex-M3 r1p1" */
    PP_SETTING_PROBE = 3,   /* "ST-Link V2J37 via OpenOCD 0.12.0" */
    PP_SETTING_BAUD = 4,    /* Decimal. */
    PP_SETTING_FRAMING = 5, /* "plain" or "TPIU frames, source 1" */
    PP_SETTING_INPUT = 6,   /* The kind of file that the events came from, if not from a probe. */
    PP_SETTING_LINE = 7,    /* Of a waveform: "NRZ on channel SWO" */
    /* Where polled samples come from, if not DWT_PCSR: "fifo" (each is the start of a block), "halt" or
     * "event". */
    PP_SETTING_METHOD = 16,
    PP_SETTING_SAMPLED_EVENT = 17, /* "100 dcache_linefills": a sample is taken after each so many. */
    /* Decimal: the cycles in a tick of PP_EVENT_TRACE_TIME. Timestamps begin anew here. */
    PP_SETTING_TRACE_TICK = 32,
    PP_SETTING_EXCEPTIONS = 33, /* "on": exception trace is, even if no exception is ever taken. */
    PP_SETTING_STACKS = 40,     /* "on": stacks are sampled, even if none has been yet. */
};

struct pp_event {
    uint64_t time_ns; /* Since the start of the run. */
    uint32_t value;
    uint16_t detail;
    uint8_t kind;
    uint8_t core;
};

enum pp_timing {
    PP_TIMES_ABSENT = 0,
    PP_TIMES_ESTIMATED =
        1, /* By the host. Events of different kinds may be some milliseconds out of order. */
    PP_TIMES_EXACT = 2,
};

/* Batches come in time order. One may be empty, to say that time has passed. */
struct pp_batch {
    const struct pp_event *events;
    size_t count;
    const char *text; /* Printable strings, each ended by a NUL. */
    size_t text_size;
    enum pp_timing timing;
    uint64_t end_ns; /* The run has lasted this long. */
};

/* Where batches go. A batch is valid only during the call. */
struct pp_sink {
    void (*take)(void *context, const struct pp_batch *batch);
    void *context;
};

enum {
    PP_DATA_SIZE_BITS = 0x0F, /* In bytes. */
    PP_DATA_WRITE = 0x10,     /* Of a value. */
    PP_DATA_COMPARATOR_SHIFT = 8,
};

static inline uint16_t pp_data_detail(unsigned comparator, unsigned size, int written)
{
    return (uint16_t)(comparator << PP_DATA_COMPARATOR_SHIFT | size | (written ? PP_DATA_WRITE : 0));
}

/* The string of a text event; "" if its offset is out of range. */
static inline const char *pp_event_text(const struct pp_batch *batch, const struct pp_event *event)
{
    return event->value < batch->text_size ? batch->text + event->value : "";
}
