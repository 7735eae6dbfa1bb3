/* core_choice.h: which of a chip's or a recording's cores the user wants. */
#pragma once
#include <stdint.h>

struct pp_core_choice {
    enum {
        PP_CORES_USUAL, /* A chip's first, or all that a file has. */
        PP_CORES_ONE,
        PP_CORES_ALL,
    } which;
    uint32_t index; /* For PP_CORES_ONE. */
};
