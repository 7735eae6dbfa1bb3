/* flow_reader.h: each stack and each branch in a stream of batches. Start with one that is all zeros. */
#pragma once
#include "base/event.h"
#include "base/flow.h"

struct pp_flow_reader {
    struct pp_stack stack;
    struct pp_branch branch;
    size_t frames_due;
    bool has_source;
};

enum pp_flow_item {
    PP_FLOW_NOTHING,
    PP_FLOW_STACK,
    PP_FLOW_BRANCH,
};

/* Give it every event, in order. Says whether that completed `stack` or `branch`, whose time and core are
 * then the event's. One with a part missing is dropped. */
enum pp_flow_item pp_flow_read(struct pp_flow_reader *reader, const struct pp_event *event);
