#include "sim/core/instruction.h"

static unsigned narrow_traits(uint32_t code)
{
    if ((code & 0xFF00) == 0x4700) /* BX, BLX */
        return BRANCHES | INDIRECT | (code & 0x80 ? CALLS : 0);
    if ((code & 0xFD87) == 0x4487) /* ADD and MOV to the PC */
        return BRANCHES | INDIRECT;
    if ((code & 0xF800) == 0xE000)
        return BRANCHES;
    if ((code >= 0xD000 && code < 0xDE00) || (code & 0xF500) == 0xB100) /* Bcc, CBZ, CBNZ */
        return BRANCHES | CONDITIONAL;
    if ((code & 0xFF00) == 0xBD00) /* POP with the PC */
        return LOADS | BRANCHES | INDIRECT;
    if ((code & 0xFF00) == 0xBF00)
        return code & 0xF ? IS_IT : 0;
    if ((code & 0xF000) == 0x5000) /* with a register offset */
        return code < 0x5600 ? STORES : LOADS;
    if ((code >= 0x4800 && code < 0xA000) || (code & 0xF600) == 0xB400 || (code & 0xF000) == 0xC000)
        return code & 0x0800 ? LOADS : STORES;
    return 0;
}

static unsigned wide_traits(uint32_t first, uint32_t second)
{
    unsigned direction = first & 0x10 ? LOADS : STORES;
    if ((first & 0xFE40) == 0xE800) /* LDM, STM */
        return direction | (second & 0x8000 ? BRANCHES | INDIRECT : 0);
    if ((first & 0xFFF0) == 0xE8D0 && (second & 0xFFE0) == 0xF000) /* TBB, TBH */
        return LOADS | BRANCHES;
    if ((first & 0xFF70) == 0xF850 && second >> 12 == 15) /* LDR to the PC */
        return LOADS | BRANCHES | INDIRECT;
    if ((first & 0xFE40) == 0xE840 || (first & 0xFE00) == 0xF800)
        return direction;
    if ((first & 0xFE00) == 0xEC00 && (first & 0xFFE0) != 0xEC40) /* the FPU's */
        return direction;
    if ((first & 0xF800) != 0xF000 || !(second & 0x8000))
        return 0;
    if (second & 0x5000)
        return BRANCHES | (second & 0x4000 ? CALLS : 0);
    return (first & 0x0380) == 0x0380 ? 0 : BRANCHES | CONDITIONAL;
}

unsigned instruction_traits(uint32_t first, uint32_t second)
{
    return first >= 0xE800 ? wide_traits(first, second) : narrow_traits(first);
}
