/* engine.h: the one interface to hardware that counts events.
 *
 * An engine only programs and reads counters. The scheduler (scheduler.c) decides which event goes on which
 * counter and when, widens the readings to 64 bits, and reports. Names, numbers and filters are data: see
 * event_table.h. All times are the run's, from pp_attachment_time. */
#pragma once
#include "targets/architecture.h"

enum {
    PP_MOST_COUNTERS = 32, /* In one unit. */
    PP_MOST_UNITS = 8,
    PP_MOST_FILTERS = 12, /* On one event. */
    PP_EVENT_NAME_SIZE = 40,
    PP_FILTER_NAME_SIZE = 24,
    PP_EVENT_LABEL_SIZE = 128,
    PP_REASON_SIZE = 240,
};

/* One event with its filters. The table has vouched for the filters' names and the range of their values. */
struct pp_counted_event {
    char label[PP_EVENT_LABEL_SIZE]; /* "loads:u", for messages. */
    uint32_t code;                   /* The table's number, or the user's. */
    uint32_t counters;               /* A bit for each counter that the table allows it. */
    struct pp_event_filter {
        char name[PP_FILTER_NAME_SIZE]; /* The table's own, never an alias. */
        uint32_t value;                 /* 0 for one that takes none. */
    } filters[PP_MOST_FILTERS];
    size_t filter_count;
    uint32_t filter_bits; /* The `bits` of its filters in the table, joined. */
    bool gated;           /* It counts only while the run's gate is open. */
};

/* NULL if the event lacks that filter. */
const struct pp_event_filter *pp_event_filter(const struct pp_counted_event *event, const char *name);

enum pp_gate_kind {
    PP_GATE_NONE = 0,
    PP_GATE_BETWEEN = 1, /* Opens when the core reaches `start`, and closes at `end`. */
    PP_GATE_WHILE = 2,   /* Open while the variable holds `value`. */
};

struct pp_gate {
    enum pp_gate_kind kind;
    uint32_t start, end;
    uint64_t address;
    unsigned size;  /* Of the variable: 1, 2 or 4 bytes. */
    uint32_t value; /* Cut to that size. */
};

/* A set of counters that is programmed as one: a core's, or one instance of a block. */
struct pp_counter_unit {
    char name[24]; /* "core0", "dsp1": the heading of its column, and what follows @. "" if it is left out. */

    /* A bit for each counter that may be taken. The engine may change it in any exchange, when it finds that
     * the firmware holds or has released one; the scheduler then plans again. */
    uint32_t free;

    /* Why counters are missing from `free`, like "the DSP is powered off". It is shown in place of the
     * counts that do not fit. */
    char obstacle[PP_REASON_SIZE];
};

struct pp_counter_hardware {
    const char *table; /* The file in configs/events/; NULL for the chip file's `events`. */
    struct pp_counter_unit units[PP_MOST_UNITS]; /* The index is the `core` of their events. */
    size_t unit_count;

    /* How long an exchange stops the core; 0 if it does not. The scheduler gets the user's consent, with
     * `halt_risk` (a sentence, or NULL), and makes as few exchanges as it can. */
    uint64_t halt_ns;
    const char *halt_risk;

    /* With PP_GATE_BETWEEN: the event that counts the gate's openings. It is counted, ungated, in every turn.
     */
    uint32_t pass_code;
};

/* What counting one event takes. It comes filled in for one 32-bit counter of those that the table allows, a
 * step of 1, and 10^9 events a second. */
struct pp_counter_needs {
    uint32_t counters;   /* One bit for a fixed counter. Of a chain, the lower one. */
    bool chained;        /* It takes an even counter and the next. */
    unsigned bits;       /* The width of a reading, up to 64. */
    uint64_t most_per_s; /* The counter is read within half the time in which this rate wraps it. */
    uint32_t step;       /* Readings are multiples of this, and miss up to one step. */
    /* If set, the event is shown as not counted on this unit, for this reason, and the run goes on. */
    char obstacle[PP_REASON_SIZE];
};

/* What the counters of a unit are to count until the next change. */
struct pp_counter_plan {
    struct pp_counter_slot {
        const struct pp_counted_event *event; /* Valid until close. */
        unsigned counter;
        bool chained;
    } slots[PP_MOST_COUNTERS];
    size_t count;
};

enum pp_reading_state {
    PP_READING_GOOD = 0,
    PP_READING_AT_LEAST, /* Events since the last reading may have been missed, as after an SWO overflow. */
    PP_READING_VOID,     /* It says nothing of the time since the last one. */
};

struct pp_counter_reading {
    uint64_t value; /* Raw: only differences count, modulo its width. */
    enum pp_reading_state state;
};

/* It comes zeroed. */
struct pp_exchange {
    /* By slot of the plan that was in force, and when they were taken, give or take `doubt_ns`. */
    struct pp_counter_reading ended[PP_MOST_COUNTERS];
    uint64_t ended_ns, doubt_ns;

    /* Only with a new plan: the values that its slots start from. Void for one that was not started. */
    struct pp_counter_reading begun[PP_MOST_COUNTERS];
    uint64_t begun_ns; /* When counting went on; 0 if at `ended_ns`. */

    uint64_t halted_ns; /* The scheduler reports the stop. */

    /* Why readings are void, as a warning: PP_WARN_COUNTERS_CHANGED if the firmware has reprogrammed a
     * counter, PP_WARN_TARGET_RESET, and so on. The plan is then programmed again, on the counters that are
     * still free. 0 for void readings that need neither, as while the engine is starting. */
    enum pp_warning trouble;
    char cause[PP_REASON_SIZE]; /* "the firmware reprogrammed PMC2" */
};

struct pp_counter_engine {
    /* The files in configs/events/ that open may choose, if a chip file names none; ended by NULL. */
    const char *const *tables;
    unsigned gates; /* The enum pp_gate_kind values that it offers, joined. */

    /* Looks at the hardware without halting or changing it, and describes it in `hardware`, which comes
     * zeroed and stays valid, like `gate`, until close. Returns the engine's state. */
    void *(*open)(struct pp_attachment *attachment, const struct pp_gate *gate,
                  struct pp_counter_hardware *hardware, pp_error *err);

    /* Adjusts `needs`, without touching the target. Failure refuses the run, as for filters that make no
     * sense together. */
    bool (*assess)(void *state, unsigned unit, const struct pp_counted_event *event,
                   struct pp_counter_needs *needs, pp_error *err);

    /* Optional: slow set-up, after every event has been assessed and before the run's time starts. It may
     * change the target, and take counters out of `free`. */
    bool (*warm_up)(void *state, pp_error *err);

    /* One batch, and at most one stop: reads the plan in force (at first there is none), and then, unless
     * `next` is NULL, counts `next` instead. A counter that the firmware holds is never taken. The last
     * exchange has an empty plan, and puts the unit back as it was found.
     *
     * PP_E_TARGET may pass: the time since the last reading is then not counted, and a later exchange, after
     * the probe's reconnect, brings a plan again. Any other failure ends the run, as does one of the first
     * exchange. The core runs again whatever the outcome. */
    bool (*exchange)(void *state, unsigned unit, const struct pp_counter_plan *next,
                     struct pp_exchange *result, pp_error *err);

    /* Optional: the work between exchanges, such as draining SWO or following the gate's variable, for about
     * `ns` in place of the probe's wait. `ns` is 0 when a sampler has the time. */
    bool (*tend)(void *state, uint64_t ns, pp_error *err);

    /* Optional: sees each batch of the sampler that runs beside it. */
    void (*observe)(void *state, const struct pp_batch *batch);

    /* Optional: the likely reason why a slot in force has counted nothing so far, as a clause; left empty if
     * 0 is believable. It may read the target but not halt it. Called once for an event, when it has stayed
     * at 0 for a second, or else before its last exchange. */
    void (*diagnose)(void *state, unsigned unit, const struct pp_counter_slot *slot,
                     char reason[PP_REASON_SIZE]);

    /* Puts back whatever the last exchanges have not, and frees the state even if that fails. */
    bool (*close)(void *state, pp_error *err);
};
