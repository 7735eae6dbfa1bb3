/* happenings.h: a run as named things that happened, for the writers that go through it.
 * Those of one kind and core come in time order. Others can be a fraction of a second out of step. */
#pragma once
#include "base/flow.h"
#include "formats/export/roster.h"

enum pp_happening_kind {
    PP_HAPPENED_SAMPLE, /* `sample`; `name` is its function's. */
    PP_HAPPENED_STACK,
    PP_HAPPENED_BRANCH,
    /* `number` is the exception's, and `name` its handler's. */
    PP_HAPPENED_ENTER,
    PP_HAPPENED_EXIT,
    PP_HAPPENED_RETURN,
    PP_HAPPENED_SPAN,   /* `span` has ended: a handler's run, or something imported. */
    PP_HAPPENED_SWITCH, /* To task `number`, which is `name`. */
    PP_HAPPENED_TEXT,   /* A line, or a binary word in hexadecimal, as `name`, on port `number`. */
    /* Of variable `number`, which is `name`. */
    PP_HAPPENED_WRITE,
    PP_HAPPENED_READ,
    PP_HAPPENED_POLL,
    PP_HAPPENED_COUNT, /* Counter `number`, which is `name`, counted `value` in the `length_ns` until now. */
    /* Packets may be missing here, so the handler and the task are unknown. `name` is "overflow", "damaged"
     * or "lost", and `value` how many; `name` is NULL where that is only the start of a trace, or a gap. */
    PP_HAPPENED_BREAK,
    PP_HAPPENED_GAP_BEGIN, /* `name` is why. */
    PP_HAPPENED_GAP_END,
    PP_HAPPENED_HALT,  /* Of `length_ns`. */
    PP_HAPPENED_CLOCK, /* Of `value` Hz. */
};

struct pp_happening {
    enum pp_happening_kind kind;
    unsigned core, number;
    uint64_t time_ns, length_ns, value;
    const char *name;
    const struct pp_sample *sample;
    const char *task; /* Of a sample; NULL if unknown. */
    const struct pp_stack *stack;
    const struct pp_branch *branch;
    const struct pp_span *span;
    const struct pp_value_type *type; /* Of a variable's `value`; NULL if only a part was accessed. */
};

/* The happening is valid during the call. */
typedef void pp_happening_taker(void *context, const struct pp_happening *happening);

/* The export is drained on the way. */
bool pp_happenings_tell(struct pp_export *export, const struct pp_roster *roster, pp_happening_taker *take,
                        void *context, pp_error *err);

/* The function at an address, or "[unknown]". */
const char *pp_name_at(const struct pp_symbols *symbols, uint32_t address);
