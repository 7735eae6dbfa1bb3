/* flow.h: call stacks and taken branches, as plain data. Recordings store these numbers. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    PP_MOST_FRAMES = 64
};

/* Why a stack has no further caller. */
enum pp_stack_end {
    PP_STACK_COMPLETE = 0,
    PP_STACK_NO_TABLES = 1, /* Nothing says how to unwind its outermost frame. */
    PP_STACK_CORRUPT = 2,   /* What should be a return address or a stack pointer is none. */
    PP_STACK_CUT = 3,       /* It is deeper than what was read, or than PP_MOST_FRAMES. */
    PP_STACK_SECURE = 4,    /* It goes on in the other security state. */
    PP_STACK_ENDS
};

struct pp_frame {
    uint32_t address; /* Where the function will go on. */
    bool calling;     /* That is a return address. Otherwise the function was stopped or interrupted there. */
};

/* The address that names a frame. A return address may lie in the next line, or the next function. */
static inline uint32_t pp_frame_site(struct pp_frame frame)
{
    return frame.calling ? frame.address - 2 : frame.address;
}

struct pp_stack {
    unsigned exception; /* The active one; 0 in thread mode. */
    enum pp_stack_end end;
    bool asleep;
    size_t depth;
    struct pp_frame frames[PP_MOST_FRAMES]; /* Innermost first. An inlined call has none of its own. */
};

/* The `detail` of PP_EVENT_STACK. */
enum {
    PP_STACK_DEPTH_BITS = 0xFF,
    PP_STACK_END_SHIFT = 8,
    PP_STACK_END_BITS = 0x0F,
    PP_STACK_ASLEEP = 0x1000,
};

enum pp_branch_kind {
    PP_BRANCH_UNKNOWN = 0, /* Its instruction is in no ELF. */
    PP_BRANCH_CALL = 1,
    PP_BRANCH_RETURN = 2,
    PP_BRANCH_CONDITIONAL = 3,
    PP_BRANCH_JUMP = 4,
    PP_BRANCH_EXCEPTION = 5, /* From the instruction that was to run next. */
    PP_BRANCH_EXCEPTION_RETURN = 6,
    PP_BRANCH_KINDS
};

struct pp_branch {
    uint32_t from, to;
    enum pp_branch_kind kind;
    bool first; /* Of a run of consecutive branches: nothing is known of what came before. */
};

/* The `detail` of PP_EVENT_BRANCH_TO. */
enum {
    PP_BRANCH_KIND_BITS = 0xFF,
    PP_BRANCH_FIRST = 0x100,
};
