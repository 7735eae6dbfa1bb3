/* unwind_step.h: the ways to get from one frame to its caller. */
#pragma once
#include "symbols/internal.h"
#include "symbols/unwind.h"

struct pp_unwinding {
    const struct pp_unwinder *unwinder;
    const struct pp_stopped_core *core;
    uint32_t registers[16];
    uint32_t known;  /* A bit for each. */
    uint32_t unread; /* Those that are unknown only because the core was not asked. */
    uint32_t missed;
    enum pp_stack_end end; /* Why a step failed. */
};

enum pp_step_result {
    PP_STEP_NOT_COVERED, /* Nothing was changed. Another way may do. */
    PP_STEP_MADE,        /* The registers are the caller's, with the return address in the PC. */
    PP_STEP_FAILED,
};

/* These two set `end` when they fail. */
bool pp_unwinding_get(struct pp_unwinding *state, unsigned number, uint32_t *value);
bool pp_unwinding_load(struct pp_unwinding *state, uint32_t address, uint32_t *word);

void pp_unwinding_set(struct pp_unwinding *state, unsigned number, uint32_t value);
void pp_unwinding_forget(struct pp_unwinding *state, uint32_t registers);

/* Loads those registers from the stack, and moves SP past them. */
bool pp_unwinding_pop(struct pp_unwinding *state, uint32_t registers);

/* Takes the return address from LR. */
enum pp_step_result pp_unwinding_return(struct pp_unwinding *state);

/* By .debug_frame. The first must be called once before the second. */
void pp_cfi_prepare(struct pp_symbols *symbols);
enum pp_step_result pp_cfi_step(struct pp_unwinding *state, uint32_t site);

/* By .ARM.exidx, which describes only a function's body. */
enum pp_step_result pp_exidx_step(struct pp_unwinding *state, uint32_t site);

/* By the instructions, for a frame that was stopped where tables are silent or wrong. With `tail_calls`, a
 * jump to the start of another function ends an epilogue too. */
enum pp_step_result pp_epilogue_step(struct pp_unwinding *state, bool tail_calls);
enum pp_step_result pp_prologue_step(struct pp_unwinding *state, const struct pp_function *function);
enum pp_step_result pp_frameless_step(struct pp_unwinding *state, const struct pp_function *function);

/* Whether a call instruction ends just before `address`. */
bool pp_follows_call(const struct pp_image *code, uint32_t address);
