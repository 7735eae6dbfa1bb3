/* probeprof.h: counting and sampling on a microcontroller, through its debug probe.
 * SPDX-License-Identifier: GPL-2.0-or-later
 *
 * Growth. Set a struct's `size` to its sizeof, and the rest to zero, which is every option's default. Fields
 * are only ever appended. The library touches at most `size` bytes, refuses an option that it does not know
 * unless it is zero, and zeroes a result that it does not know. Skip kinds of event, flags and names that you
 * do not know, and take any negative result as a failure.
 *
 * Errors. A failure fills the pp_error, which may be NULL. The library never prints, exits or installs a
 * signal handler, and has no global state.
 *
 * Ownership. Options are copied. Strings that come back are printable UTF-8 and never NULL ("" if unknown),
 * and live until pp_close unless their field says otherwise.
 *
 * Threads. A target and its runs are for one thread at a time, except that any thread may call pp_stop. */
#ifndef PROBEPROF_H
#define PROBEPROF_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Rises with each release that adds something to this header. */
#define PP_API_LEVEL 1

#ifndef PP_INSIDE_LIBRARY
enum {
    PP_OK = 0,
    PP_E_ARGUMENT = -1,    /* The request makes no sense. */
    PP_E_UNSUPPORTED = -2, /* The chip, probe or input cannot do it. */
    PP_E_NEEDS_HALT = -3,  /* It needs PP_ALLOW_HALT, or a longer max_halt_ns. */
    PP_E_BUSY = -4,
    PP_E_PROBE = -5, /* The probe, or the server in front of it, is absent or gone. */
    PP_E_IO = -6,
    PP_E_MEMORY = -7,
    PP_E_TARGET = -8,      /* The probe works, but the chip did not answer or refused the access. */
    PP_E_FORMAT = -9,      /* A file is not what it should be. */
    PP_E_PERMISSION = -10, /* This user may not open the probe. */
};

/* The one struct that never grows. The texts are for people, and their wording may change. */
typedef struct pp_error {
    int32_t code;
    char message[252]; /* What happened. */
    char hint[256];    /* What to do next; may be "". */
} pp_error;
#endif

/* Results that are no failures. */
enum {
    PP_AGAIN = 1, /* Nothing yet. */
    PP_END = 2,   /* Nothing more. */
};

/* The `flags` of results. */
enum {
    PP_IS_AT_LEAST = 1 << 0, /* The true figure may be higher. */
    PP_IS_AT_MOST = 1 << 1,  /* It may be lower. With both flags, it is rough. */
    PP_IS_POLLED = 1 << 2,   /* The probe asked for it; it did not come in order with the trace. */
    PP_IS_TIMED = 1 << 3,    /* The event's `cycles` is exact. */
    PP_IS_WRITE = 1 << 4,
    PP_IS_PARTIAL = 1 << 5, /* A stack that lacks its outer callers, or an access that has no value. */
    PP_IS_IDLE = 1 << 6,    /* Sleep, or the idle task. */
    PP_IS_FIRST = 1 << 7,   /* Nothing is known of the branches just before this one. */
    PP_IS_NOTE = 1 << 8,    /* A warning that only informs. */
};

/* The library's release, such as "0.1.0". */
const char *pp_version(void);

/* Targets */

typedef struct pp_target pp_target; /* A probe, the chip behind it, and its firmware's symbols. */

enum {
    PP_ALLOW_HALT = 1 << 0,      /* The core may be stopped for a moment. Each stop is a PP_EV_HALT. */
    PP_ALLOW_INTERRUPT = 1 << 1, /* The interrupt that a run's `period` needs may be armed. */
    PP_TAKE_SWO_PIN = 1 << 2,    /* Even if the firmware uses it. */
};

/* Each list is ended by NULL. */
typedef struct {
    size_t size;
    const char *probe;                /* As --probe takes it: "jlink", "openocd:HOST:PORT". NULL: find one. */
    const char *target;               /* "stm32f103", or a chip file. NULL: identify a Cortex-M. */
    const char *elf;                  /* The firmware. Without it nothing has a name. */
    const char *const *more_elfs;     /* A boot loader, say. */
    const char *const *openocd_files; /* Start an OpenOCD. It ends with the thread that called pp_open. */
    const char *const *event_files;   /* More events and metrics. */
    const char *swo_from;             /* "serial:DEVICE" or "tcp:HOST:PORT". NULL: the probe reads SWO. */
    uint64_t flags;                   /* PP_ALLOW_HALT and its kin. */
    uint64_t clock_hz;                /* The core's. 0: measure it. */
    uint64_t baud;                    /* Of the SWO pin. */
    uint64_t wire_hz;                 /* Of the debug wire. */
    uint64_t max_halt_ns;             /* Refuse whatever would stop the core for longer at a time. */
} pp_target_options;

/* Reads the ELF and takes the probe. `options` may be NULL. After a failure `*target` is NULL. */
int pp_open(const pp_target_options *options, pp_target **target, pp_error *error);

/* Stops and frees the target's runs, and lets go of the probe. NULL is harmless. */
void pp_close(pp_target *target);

/* The events that this kind of chip can count, from index 0. NULL past the last. */
const char *pp_event_name(const pp_target *target, size_t index);
const char *pp_event_description(const pp_target *target, size_t index);

typedef struct {
    size_t size;
    const char *name; /* Of the function; demangled. */
    const char *linker_name;
    const char *file;       /* With `line`, the source of the address itself. */
    const char *inlined;    /* The function inlined there, whose line that is; "" if there is none. */
    const char *first_file; /* With `first_line`, where the function begins. */
    uint64_t start, end;    /* `end` is the first address after the function. */
    uint32_t line, first_line;
} pp_symbol;

/* PP_END if the address is in no function. */
int pp_resolve(pp_target *target, uint64_t address, pp_symbol *symbol);

/* Runs */

typedef struct pp_run pp_run; /* One measurement. */

enum {
    PP_CAPTURE_PC = 1 << 0,
    PP_CAPTURE_EXCEPTIONS = 1 << 1,
    PP_CAPTURE_TASKS = 1 << 2,
    PP_CAPTURE_STACKS = 1 << 3,   /* Needs PP_ALLOW_HALT. */
    PP_CAPTURE_BRANCHES = 1 << 4, /* Needs an MTB, and `branch_buffer`. */
};

#define PP_ALL_CORES UINT32_MAX

/* A run that asks for nothing counts the chip's usual events. */
typedef struct {
    size_t size;
    const char *events;        /* To count, as -e takes them: "{cycles,instructions},loads:u". */
    const char *between;       /* "START,END": count only between two places in the code. */
    const char *condition;     /* "VAR=VALUE": count only while that holds. */
    const char *watch;         /* Variables to follow, as --watch takes them, with commas between. */
    const char *task;          /* Only the PC samples of this RTOS task, or ... */
    const char *context;       /* ... those of "thread" mode, of "handlers", or of the handler named. */
    const char *method;        /* Of sampling: "auto", "swo", "pcsr" or "halt". */
    const char *branch_buffer; /* The firmware's array that the MTB may overwrite. */
    const char *record_path;   /* Also write a recording, which no filter applies to. */
    uint64_t capture;          /* PP_CAPTURE_PC and its kin. */
    uint64_t rate_hz;          /* SWO samples a second. Each sample says which period was chosen. */
    uint64_t period;           /* Sample after every so many of the one event in `events`; count nothing. */
    uint64_t duration_ns;      /* End by itself after this long. */
    uint64_t interval_ns;      /* Read the counters at least this often; 10 ms or more. */
    double halt_budget;        /* The fraction of the time that stops for stacks may take. 0: 0.01. */
    uint32_t core;             /* From 0, or PP_ALL_CORES. */
    uint32_t itm_ports;        /* A bit for each stimulus port to open for the firmware. */
} pp_run_options;

/* Refuses what it can without touching the chip. `options` may be NULL. After a failure `*run` is NULL. */
int pp_run_new(pp_target *target, const pp_run_options *options, pp_run **run, pp_error *error);

/* Sets the chip up, and returns once the run is under way. If something asked for cannot be captured, it
 * fails and puts the chip back. A run starts once, and PP_E_BUSY says that another has not been stopped. */
int pp_start(pp_run *run, pp_error *error);

/* Puts the chip back and completes the recording. Fails if the run did, now or earlier; what came until then
 * can still be read. May be called again, with the same result. Not for a signal handler. */
int pp_stop(pp_run *run, pp_error *error);

/* Stops the run first if need be. NULL is harmless. */
void pp_run_free(pp_run *run);

/* Totals
 *
 * Each pp_read function gives one list, during a run or after it, and PP_END past the list's last item. Calls
 * with rising indexes see one moment; any other call takes a new look. */

typedef struct {
    size_t size;
    const char *event;
    const char *note;        /* Why it was not counted, or why it stays at 0. */
    const char *unit;        /* The core, or the block of counters. */
    uint64_t count;          /* As the hardware counted it. */
    uint64_t estimate;       /* Scaled to the whole time, if events took turns. */
    uint64_t step;           /* The hardware counts in steps of this. */
    uint64_t enabled_ns;     /* The time that `estimate` is of. */
    double counted_fraction; /* Of that time. At 0 the event was not counted, and its count says nothing. */
    uint32_t core, flags;    /* PP_IS_AT_LEAST, PP_IS_AT_MOST */
} pp_count;

int pp_read(pp_run *run, size_t index, pp_count *count, pp_error *error);

/* What the counts allow to be worked out, such as "ipc". Then, where the clock was measured, "clock_hz",
 * "least_clock_hz" and "greatest_clock_hz". */
typedef struct {
    size_t size;
    const char *name, *title;
    const char *unit; /* If it is "%", the value is a fraction. */
    double value;
    uint32_t core, flags; /* PP_IS_AT_LEAST, PP_IS_AT_MOST */
} pp_metric;

int pp_read_metric(pp_run *run, size_t index, pp_metric *metric, pp_error *error);

/* A function, "[sleep]" or "[unknown: REGION]"; each core's, the largest first. Unlike a tally of samples,
 * the share allows for loss, aliasing and a clock that stops in sleep. */
typedef struct {
    size_t size;
    const char *name;
    uint64_t address; /* Of a function; else 0. */
    uint64_t samples;
    double share, share_low, share_high; /* A fraction of the time, and its 95% interval. */
    uint32_t core, flags;                /* PP_IS_IDLE */
} pp_hotspot;

int pp_read_hotspot(pp_run *run, size_t index, pp_hotspot *hotspot, pp_error *error);

/* A reason to doubt the run's figures. */
typedef struct {
    size_t size;
    const char *code;      /* As in the JSON report: "elf_mismatch", "aliasing". */
    const char *message;   /* Lives until this list is next looked at, or the run is freed. */
    const char *core_name; /* "Cortex-M3 r1p1" */
    uint32_t core, flags;  /* PP_IS_NOTE */
} pp_warning;

int pp_read_warning(pp_run *run, size_t index, pp_warning *warning, pp_error *error);

/* Events. Each kind fills the fields that it names, besides `time_ns`, `core`, `flags` and `task`. */

enum {
    /* `count` samples at `pc`, or asleep. `value` is the period in cycles, or 0 if PP_IS_POLLED. Polled
     * samples come only while SWO gives none. */
    PP_EV_PC = 1,
    PP_EV_SLEEP = 2,
    /* Events are missing: about `count` samples, or 0 if that is unknown. `name` says where: "chip", "probe",
     * "wire" or, for a reader that is too slow, "host". */
    PP_EV_LOST = 3,
    /* Exception number `id`, whose handler is `name`. */
    PP_EV_ENTER = 4,
    PP_EV_EXIT = 5,
    /* A switch to `task`, called `name`. If PP_IS_POLLED, `count` polls found it running. */
    PP_EV_TASK = 6,
    /* The variable `name` at `address` (0 if it moves) was accessed from `pc` (0 if unknown), or polled. Its
     * bits are `value`, sign-extended, which is `number`. */
    PP_EV_DATA = 7,
    /* The firmware wrote `value`, of `count` bytes, to stimulus port `id`. */
    PP_EV_ITM = 8,
    /* From `pc` to `address`. `name` is the kind, as --branch-kind takes it. */
    PP_EV_BRANCH = 9,
    /* `text` replaces any earlier one with the code `name`, and "" withdraws it. */
    PP_EV_WARNING = 10,
    /* `depth` addresses in `stack`, from `pc` outwards, in exception `id` (0: thread mode). A caller's
     * address lies within its call, so that pp_resolve gives the call's line. */
    PP_EV_STACK = 11,
    /* The library stopped the core for `value` nanoseconds. */
    PP_EV_HALT = 12,
    /* Nothing is known of the chip between these two. `name` says why: "reset", "no_target", "halted",
     * "clock_changed", "not_recorded" or "settings_changed". */
    PP_EV_GAP = 13,
    PP_EV_GAP_END = 14,
    /* From now the core runs at `value` Hz; 0 if that is unknown. */
    PP_EV_CLOCK = 15,
};

typedef struct {
    size_t size;
    const char *name;
    const char *text;      /* Lives until the next pp_next, as does ... */
    const uint64_t *stack; /* ... this, which is NULL in other kinds. */
    uint64_t time_ns;      /* Since the start. Events of different kinds may be milliseconds out of order. */
    uint64_t cycles;       /* If PP_IS_TIMED. Compare only those of one `core` and one `epoch`. */
    uint64_t pc, address, value, count;
    double number;
    uint32_t kind, flags, core;
    uint32_t epoch; /* Rises wherever trace may be missing. */
    uint32_t task;  /* The one that was running, from 1; 0 if that is unknown. */
    uint32_t id, depth;
    uint32_t reserved;
} pp_event;

/* Waits up to `timeout_ms`, or without limit if that is negative, and then gives PP_AGAIN. Once the run has
 * ended and every event has been taken, gives PP_END, or the failure that ended it. The capture never waits
 * for the reader, and totals and recordings do not depend on it. */
int pp_next(pp_run *run, pp_event *event, int timeout_ms, pp_error *error);

/* Exports */

enum {
    PP_NO_SOURCE = 1 << 0, /* Leave the text of source files out. */
};

typedef struct {
    size_t size;
    const char *format;      /* One of `probeprof list formats`. NULL: go by the output's extension. */
    const char *elf;         /* For another tool's capture; a recording holds its own names. */
    const char *table;       /* As --table takes it. */
    uint64_t flags;          /* PP_NO_SOURCE */
    uint64_t from_ns, to_ns; /* Only this part of the run. */
    uint64_t ram_budget;     /* In bytes, as --ram-budget takes it. */
} pp_export_options;

/* Writes a recording or a capture in another format, as `probeprof report` does. `options` may be NULL. A
 * failure leaves `output_path` as it was. */
int pp_export(const char *input_path, const char *output_path, const pp_export_options *options,
              pp_error *error);

#ifdef __cplusplus
}
#endif

#endif
