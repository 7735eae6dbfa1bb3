/* every_kind.h: a short run with every kind of event and name record that a recording can hold. */
#pragma once
#include "base/event_list.h"
#include "symbols/symbols.h"

enum {
    SAMPLED_PART = 1, /* With exceptions, tasks, variables, stacks and branches. */
    COUNTED_PART = 2,
    SPANS_PART = 4,
    ALL_PARTS = 7,
};

/* samples/version-1-every-kind.ppr holds just these, so a new kind needs a new part and a new sample. */
void make_every_kind(unsigned parts, struct pp_event_list *events);

/* The functions and lines of its PCs. */
struct pp_symbols *every_kind_symbols(void);
