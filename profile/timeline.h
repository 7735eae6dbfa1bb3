/* timeline.h: one core's run as a stream of dated packets and of spans, in constant memory.
 * The analyses take it while a profile is counted. An export reads the input again and takes it too. */
#pragma once
#include "profile/lanes.h"
#include "profile/trace_clock.h"

enum {
    PP_THREAD_MODE = 0, /* As an exception number. */
    PP_EXCEPTIONS = 512,
    PP_MOST_NESTING = 32,
};

enum pp_span_kind {
    PP_SPAN_HANDLER, /* `id` is the exception number. */
    /* Imported ones, which have a `lane`. The spans of one lane nest properly, and never partly overlap. */
    PP_SPAN_NAMED,   /* `id` numbers its name. */
    PP_SPAN_INSTANT, /* The same, and it ends where it begins. */
    PP_SPAN_VALUE,   /* From now its lane's counter reads `value`. */
};

/* One run of something. It is sent when it ends, so an inner one comes before the one around it. */
struct pp_span {
    enum pp_span_kind kind;
    uint32_t id;
    unsigned depth; /* 1 if nothing of its kind lies around it. */
    struct pp_moment begin, end;
    uint64_t own_cycles; /* Without those of the spans inside it. */
    /* Its length is exact if both its packets came, on time, and none was lost between them. `own_cycles`
     * needs the same of the spans inside it. */
    bool exact, own_exact;

    /* Of an imported one. The pointers are valid during the call. */
    const struct pp_lane *lane; /* NULL for other kinds. */
    uint16_t lane_number;
    const char *name, *note;
    double value;
    bool unpaired; /* A start that never stops lasts to the end; a stop with no start is an instant. */
};

/* Any of the functions may be NULL. */
struct pp_timeline_sink {
    /* What a pp_trace_clock passes on. It comes after the spans that it ends. */
    void (*packet)(void *context, const struct pp_event *event, const struct pp_moment *moment);
    void (*entry)(void *context, unsigned exception, unsigned depth, const struct pp_moment *moment);
    void (*span)(void *context, const struct pp_span *span);
    void *context;
};

struct pp_active_handler {
    uint32_t number;
    struct pp_moment begin;
    uint64_t inner_cycles;
    bool inner_inexact;
    bool doubtful; /* Packets have been lost since it was last seen to be active. */
};

/* Start with one that is all zeros, but for `clock.core` and `sink`. */
struct pp_timeline {
    struct pp_trace_clock clock;
    struct pp_timeline_sink sink;
    struct pp_active_handler active[PP_MOST_NESTING];
    size_t depth;
    unsigned overflows; /* Since the last exception packet. */
    /* Of the handlers that have ended. Its rise between two moments is the time that interrupts took. */
    uint64_t handler_cycles;
    struct pp_span ended; /* Kept, since clearing a new one for each run is a tenth of the work. */
    struct pp_lanes lanes;
};

void pp_timeline_add(struct pp_timeline *timeline, const struct pp_batch *batch);

/* The same, sooner, for a batch that has no imported spans. */
void pp_timeline_add_routine(struct pp_timeline *timeline, const struct pp_batch *batch);

/* The input has ended. A handler that is still active gives no span. */
void pp_timeline_finish(struct pp_timeline *timeline);
void pp_timeline_free(struct pp_timeline *timeline);
