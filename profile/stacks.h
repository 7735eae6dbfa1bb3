/* stacks.h: the call stacks of a run, and each function's callers and callees. flow_reader.h gives them one
 * by one. */
#pragma once
#include "base/flow.h"
#include "profile/summary.h"

/* A frame, or a call that was inlined into one. */
struct pp_named_frame {
    struct pp_frame frame;
    const char *name, *file; /* "[unknown]" outside every function. */
    uint32_t line;
    bool inlined;                       /* Into the next, which has the same `frame`. */
    const struct pp_function *function; /* The one that holds the address, or NULL. */
};

/* A frame's names, innermost first. Returns how many: at least 1. */
size_t pp_frame_names(struct pp_symbols *symbols, struct pp_frame frame,
                      struct pp_named_frame names[PP_MAX_INLINE_DEPTH]);

/* All the samples with the same addresses. */
struct pp_stack_row {
    const struct pp_named_frame *frames; /* Innermost first. */
    size_t depth;
    unsigned exception;
    enum pp_stack_end end;
    bool asleep;
    uint64_t samples;
};

struct pp_call_link {
    size_t function; /* An index of `functions`. */
    uint64_t samples;
};

/* A function, with its inlined copies. A stack counts once for it, however deep it recurses. */
struct pp_call_row {
    const char *name, *file; /* "[sleep]" is called by the function that slept. */
    uint64_t own_samples, total_samples;
    struct pp_share own, total;
    const struct pp_call_link *callers, *callees; /* Largest first. What was interrupted is a caller. */
    size_t caller_count, callee_count;
};

enum {
    PP_MOST_STACK_ROWS = 50000
};

struct pp_stack_summary {
    uint64_t samples; /* Shares are of these. */
    uint64_t by_end[PP_STACK_ENDS];
    uint64_t unlisted;                 /* Came when `stacks` was full. They count in `functions`. */
    const struct pp_stack_row *stacks; /* Most samples first. */
    size_t stack_count;
    const struct pp_call_row *functions; /* Largest total first. */
    size_t function_count;
};

/* "complete", "no_unwind_tables", "corrupt", "cut" or "secure". */
const char *pp_stack_end_name(enum pp_stack_end end);
