/* family.h: the [e200] section of a chip file. docs/e200.md has its keys. */
#pragma once
#include "targets/chip.h"

enum {
    PP_E200_MOST_CORES = 4
};

struct pp_e200_family {
    uint32_t ir_bits; /* Of the JTAG controller. */
    uint32_t opcodes[PP_E200_MOST_CORES];
    size_t core_count;
    uint32_t versions[PP_E200_MOST_CORES]; /* Upper halves of the PVR; any will do if there are none. */
    size_t version_count;
    uint32_t idcode; /* 0 if unknown. */
    uint32_t most_hz;
    char core_name[32];
    bool
        classic; /* Book E and VLE, with a PC FIFO and IVORs. Otherwise a VLE-only core of the 55 nm chips. */
    bool avoid_nexus, experimental;
};

bool pp_e200_family_read(const struct pp_chip *chip, struct pp_e200_family *family, pp_error *err);
