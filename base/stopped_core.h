/* stopped_core.h: what was read from a Cortex-M while it stood still, as plain data. */
#pragma once
#include <stdint.h>

/* As DCRSR numbers them, after R0 to R12. */
enum {
    PP_REGISTER_SP = 13,
    PP_REGISTER_LR = 14,
    PP_REGISTER_PC = 15,
    PP_REGISTER_XPSR = 16,
    PP_REGISTER_PSP = 18,
    PP_CORE_REGISTERS = 19,
};

enum {
    PP_XPSR_EXCEPTION = 0x1FF,
    PP_STACK_WINDOWS = 2,
    PP_WINDOW_MOST_BYTES = 8192,
};

struct pp_stack_window {
    uint32_t address, word_count;
    uint32_t words[PP_WINDOW_MOST_BYTES / 4];
};

struct pp_stopped_core {
    uint32_t registers[PP_CORE_REGISTERS];
    uint32_t known; /* A bit for each. */
    /* Upwards from SP and, in a handler, from PSP. Either may be empty. */
    struct pp_stack_window windows[PP_STACK_WINDOWS];
};
