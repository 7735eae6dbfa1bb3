#include "sim/chip/registers.h"

#define FP_COMP(n) [REG_FP_COMP0 + (n)] = {"FP_COMP" #n, FPB_BASE + 8 + 4 * (n), 0, 0xDFFFFFFD}
#define DWT_PART(name, index, offset, writable) \
    [REG_DWT_COMP0 + (index)] = {name, DWT_BASE + (offset), 0, writable}
#define DWT_COMPARATOR(n)                                           \
    DWT_PART("DWT_COMP" #n, 3 * (n), 0x20 + 16 * (n), UINT32_MAX),  \
        DWT_PART("DWT_MASK" #n, 3 * (n) + 1, 0x24 + 16 * (n), 0xF), \
        DWT_PART("DWT_FUNCTION" #n, 3 * (n) + 2, 0x28 + 16 * (n), 0xFFDAF)

const struct register_kind register_kinds[REG_COUNT] = {
    [REG_DHCSR] = {"DHCSR", SCS_BASE + 0xDF0, 0, 0x2F},
    [REG_DEMCR] = {"DEMCR", SCS_BASE + 0xDFC, 0, 0x010F07F1},
    [REG_DBGMCU_CR] = {"DBGMCU_CR", DBGMCU_BASE + 4, 0, 0x003FFFE7},
    [REG_DWT_CTRL] = {"DWT_CTRL", DWT_BASE, 0x40000000, 0x007F1FFF},
    [REG_DWT_LAR] = {"DWT_LAR", DWT_BASE + OFFSET_LAR, 1, 1},
    [REG_ITM_LAR] = {"ITM_LAR", ITM_BASE + OFFSET_LAR, 1, 1},
    [REG_ITM_TER] = {"ITM_TER", ITM_BASE + 0xE00, 0, UINT32_MAX},
    [REG_ITM_TPR] = {"ITM_TPR", ITM_BASE + 0xE40, 0, 0xF},
    [REG_ITM_TCR] = {"ITM_TCR", ITM_BASE + 0xE80, 0, 0x007F031F},
    [REG_TPIU_CSPSR] = {"TPIU_CSPSR", TPIU_BASE + 0x004, 1, 0xB},
    [REG_TPIU_ACPR] = {"TPIU_ACPR", TPIU_BASE + 0x010, 0, 0x1FFF},
    [REG_TPIU_SPPR] = {"TPIU_SPPR", TPIU_BASE + 0x0F0, SPPR_MANCHESTER, 3},
    [REG_TPIU_FFCR] = {"TPIU_FFCR", TPIU_BASE + 0x304, 0x102, FFCR_FORMATTER},
    [REG_DP_CTRL_STAT] = {"DP_CTRL_STAT", UINT32_MAX, 0, 0},
    [REG_FP_CTRL] = {"FP_CTRL", FPB_BASE, 0x260, 1},
    [REG_FP_REMAP] = {"FP_REMAP", FPB_BASE + 4, 0x20000000, 0x1FFFFFE0},
    FP_COMP(0),
    FP_COMP(1),
    FP_COMP(2),
    FP_COMP(3),
    FP_COMP(4),
    FP_COMP(5),
    FP_COMP(6),
    FP_COMP(7),
    DWT_COMPARATOR(0),
    DWT_COMPARATOR(1),
    DWT_COMPARATOR(2),
    DWT_COMPARATOR(3),
};

enum reg register_at(uint32_t address)
{
    enum reg reg = 0;
    while (reg < REG_COUNT && register_kinds[reg].address != address)
        reg++;
    return reg;
}
