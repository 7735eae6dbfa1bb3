/* replay.h: a run that has been summarised, gone through again event by event, in constant memory.
 * What is passed on agrees with the summary: the same cores, the same part of the run, the same samples. */
#pragma once
#include "profile/summary.h"
#include "profile/time_range.h"
#include "profile/timeline.h"

enum {
    PP_UNKNOWN_EXCEPTION = PP_EXCEPTIONS,
    PP_UNKNOWN_TASK = PP_MOST_TASKS,
};

/* One of those that a summary's `samples.total` counts. */
struct pp_sample {
    uint64_t time_ns; /* On the axis of the spans. It never goes back within a core. */
    uint32_t pc;      /* 0 if asleep. */
    uint32_t count;
    unsigned core;
    unsigned exception; /* The one being handled, PP_THREAD_MODE or PP_UNKNOWN_EXCEPTION. */
    unsigned task;      /* The current one, even in a handler, or PP_UNKNOWN_TASK. */
    bool asleep;
};

/* Any of the functions may be NULL. */
struct pp_replay_sink {
    void (*sample)(void *context, const struct pp_sample *sample);

    /* Every event but samples, as it was recorded. Those with text, clocks and periods come from before the
     * range too, and a gap that is open where the range begins is begun again there. */
    void (*event)(void *context, const struct pp_batch *batch, const struct pp_event *event);

    /* As in pp_timeline_sink, but no packet is a sample. */
    void (*packet)(void *context, const struct pp_event *event, const struct pp_moment *moment);
    void (*entry)(void *context, unsigned core, unsigned exception, unsigned depth,
                  const struct pp_moment *moment);
    void (*span)(void *context, unsigned core, const struct pp_span *span);
    void *context;
};

struct pp_replay;

/* `summary` is that of the same input and range. NULL if memory ran out. */
struct pp_replay *pp_replay_new(const struct pp_summary *summary, struct pp_symbols *symbols,
                                struct pp_time_range range, struct pp_replay_sink sink);

/* Takes the whole input, from its start. */
struct pp_sink pp_replay_input(struct pp_replay *replay);

/* Sends what is still held, and frees the replay. False if memory ran out. */
bool pp_replay_finish(struct pp_replay *replay, pp_error *err);
