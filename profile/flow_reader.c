#include "profile/flow_reader.h"

static void begin_stack(struct pp_flow_reader *reader, const struct pp_event *event)
{
    size_t depth = event->detail & PP_STACK_DEPTH_BITS;
    unsigned end = event->detail >> PP_STACK_END_SHIFT & PP_STACK_END_BITS;
    reader->frames_due = depth <= PP_MOST_FRAMES ? depth : 0;
    reader->stack.depth = 0;
    reader->stack.exception = event->value;
    reader->stack.end = end < PP_STACK_ENDS ? (enum pp_stack_end)end : PP_STACK_CUT;
    reader->stack.asleep = event->detail & PP_STACK_ASLEEP;
}

enum pp_flow_item pp_flow_read(struct pp_flow_reader *reader, const struct pp_event *event)
{
    size_t frames_due = reader->frames_due;
    bool has_source = reader->has_source;
    reader->frames_due = 0;
    reader->has_source = event->kind == PP_EVENT_BRANCH_FROM;
    if (event->kind == PP_EVENT_STACK) {
        begin_stack(reader, event);
    } else if (event->kind == PP_EVENT_FRAME && frames_due) {
        reader->stack.frames[reader->stack.depth++] = (struct pp_frame){event->value, event->detail & 1};
        reader->frames_due = frames_due - 1;
        return reader->frames_due ? PP_FLOW_NOTHING : PP_FLOW_STACK;
    } else if (event->kind == PP_EVENT_BRANCH_FROM) {
        reader->branch.from = event->value;
    } else if (event->kind == PP_EVENT_BRANCH_TO && has_source) {
        unsigned kind = event->detail & PP_BRANCH_KIND_BITS;
        reader->branch.to = event->value;
        reader->branch.kind = kind < PP_BRANCH_KINDS ? (enum pp_branch_kind)kind : PP_BRANCH_UNKNOWN;
        reader->branch.first = event->detail & PP_BRANCH_FIRST;
        return PP_FLOW_BRANCH;
    }
    return PP_FLOW_NOTHING;
}
