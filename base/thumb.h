/* thumb.h: what a Thumb instruction does to the flow of control and to the stack (Armv7-M ARM, A5). */
#pragma once
#include "base/flow.h"
#include "base/image.h"

struct pp_thumb {
    uint32_t first, second; /* Halfwords. */
    uint32_t size;
};

/* False if the image does not have it. */
bool pp_thumb_fetch(const struct pp_image *code, uint32_t address, struct pp_thumb *instruction);

/* PP_BRANCH_UNKNOWN if it is no branch. A branch in an IT block has its usual kind. */
enum pp_branch_kind pp_thumb_branch_kind(struct pp_thumb instruction);

/* Where a B with no condition leads. False for any other instruction. */
bool pp_thumb_jump_target(struct pp_thumb instruction, uint32_t address, uint32_t *target);

struct pp_stack_move {
    uint32_t registers; /* A bit for each core register that is pushed or popped. */
    uint32_t bytes;     /* Beside those. */
};

/* Whether it moves SP down, or up, by a constant. */
bool pp_thumb_grows_stack(struct pp_thumb instruction, struct pp_stack_move *move);
bool pp_thumb_shrinks_stack(struct pp_thumb instruction, struct pp_stack_move *move);

/* WFI or WFE. */
bool pp_thumb_sleeps(struct pp_thumb instruction);
