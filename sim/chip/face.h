/* face.h: what makes the board one chip rather than another. */
#pragma once
#include "sim/chip/access.h"

enum {
    MAX_CORES = 2
};

enum wire_mode {
    WIRE_SWD,
    WIRE_JTAG,
    WIRE_DORMANT
};

struct face {
    const char *name;
    unsigned core_count;
    enum wire_mode mode_at_power_on;
    uint32_t target_id;      /* 0 before version 2 of the debug port, which brought the dormant state */
    bool multidrop;          /* Each core has a debug port, whose instance is the core's number. */
    uint32_t tap_idcodes[2]; /* The debug port's and the boundary scan's; 0 if there is no JTAG. */
};

extern const struct face face_stm32f103;
