#include "sim/chip/registers.h"

#include <strings.h>

#include "sim/chip/chip.h"

#define FP_COMP(n) [REG_FP_COMP0 + (n)] = {"FP_COMP" #n, FPB_BASE + 8 + 4 * (n), 0, 0xDFFFFFFD, false}
#define DWT_PART(name, index, offset, writable) \
    [REG_DWT_COMP0 + (index)] = {name, DWT_BASE + (offset), 0, writable, false}
#define DWT_COMPARATOR(n)                                           \
    DWT_PART("DWT_COMP" #n, 3 * (n), 0x20 + 16 * (n), UINT32_MAX),  \
        DWT_PART("DWT_MASK" #n, 3 * (n) + 1, 0x24 + 16 * (n), 0xF), \
        DWT_PART("DWT_FUNCTION" #n, 3 * (n) + 2, 0x28 + 16 * (n), 0xFFDAF)

static const struct register_kind cortex_m3_kinds[REG_COUNT] = {
    [REG_DHCSR] = {"DHCSR", SCS_BASE + 0xDF0, 0, 0x2F, false},
    [REG_DEMCR] = {"DEMCR", SCS_BASE + 0xDFC, 0, 0x010F07F1, false},
    [REG_DBGMCU_CR] = {.name = "DBGMCU_CR"},
    [REG_DWT_CTRL] = {"DWT_CTRL", DWT_BASE, 0x40000000, 0x007F1FFF, false},
    [REG_DWT_LAR] = {"DWT_LAR", DWT_BASE + OFFSET_LAR, 1, 1, false},
    [REG_ITM_LAR] = {"ITM_LAR", ITM_BASE + OFFSET_LAR, 1, 1, false},
    [REG_ITM_TER] = {"ITM_TER", ITM_BASE + 0xE00, 0, UINT32_MAX, false},
    [REG_ITM_TPR] = {"ITM_TPR", ITM_BASE + 0xE40, 0, 0xF, false},
    [REG_ITM_TCR] = {"ITM_TCR", ITM_BASE + 0xE80, 0, 0x007F031F, false},
    [REG_TPIU_CSPSR] = {"TPIU_CSPSR", TPIU_BASE + 0x004, 1, 0xB, false},
    [REG_TPIU_ACPR] = {"TPIU_ACPR", TPIU_BASE + 0x010, 0, 0x1FFF, false},
    [REG_TPIU_SPPR] = {"TPIU_SPPR", TPIU_BASE + 0x0F0, SPPR_MANCHESTER, 3, false},
    [REG_TPIU_FFCR] = {"TPIU_FFCR", TPIU_BASE + 0x304, 0x102, FFCR_FORMATTER, false},
    [REG_DP_CTRL_STAT] = {.name = "DP_CTRL_STAT"},
    [REG_FP_CTRL] = {"FP_CTRL", FPB_BASE, 0x260, 1, false},
    [REG_FP_REMAP] = {"FP_REMAP", FPB_BASE + 4, 0x20000000, 0x1FFFFFE0, false},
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

static void leave_out(struct register_kind *kinds, enum reg first, enum reg last)
{
    for (enum reg reg = first; reg <= last; reg++)
        kinds[reg] = (struct register_kind){.name = kinds[reg].name};
}

static void describe_v6m(struct register_kind *kinds)
{
    kinds[REG_DWT_CTRL].at_power_on = 0x20000000;
    kinds[REG_DWT_CTRL].writable = 0;
    kinds[REG_FP_CTRL].at_power_on = 0x40;
    leave_out(kinds, REG_DWT_LAR, REG_ITM_TCR);
    leave_out(kinds, REG_FP_COMP0 + 4, REG_DWT_COMP0 - 1);
    leave_out(kinds, REG_DWT_COMP0 + 3 * 2, REG_DWT_COMP0 + 3 * DWT_COMPARATORS - 1);
}

static void describe_second_fpb(struct register_kind *kinds)
{
    kinds[REG_FP_CTRL].at_power_on = 0x10000080;
    for (int i = 0; i < FPB_COMPARATORS; i++)
        kinds[REG_FP_COMP0 + i].writable = UINT32_MAX;
}

/* There are no locks and no masks. FUNCTION's top bits say what each comparator can match. */
static void describe_v8m(struct register_kind *kinds)
{
    static const uint32_t abilities[DWT_COMPARATORS] = {0x0B, 0x1A, 0x0A, 0x1E};
    leave_out(kinds, REG_DWT_LAR, REG_ITM_LAR);
    for (unsigned i = 0; i < DWT_COMPARATORS; i++) {
        enum reg mask = REG_DWT_COMP0 + 3 * i + 1;
        leave_out(kinds, mask, mask);
        kinds[mask + 1].at_power_on = abilities[i] << 27;
        kinds[mask + 1].writable = 0xC3F;
    }
}

void registers_describe(struct chip *chip)
{
    const struct face *face = chip->face;
    struct register_kind *kinds = chip->kinds;
    for (enum reg reg = 0; reg < REG_COUNT; reg++)
        kinds[reg] = cortex_m3_kinds[reg];
    if (face->core == CORTEX_M0PLUS)
        describe_v6m(kinds);
    if (face->core >= CORTEX_M7)
        describe_second_fpb(kinds);
    if (face_is_v8m(face))
        describe_v8m(kinds);
    if (!face->has_tpiu)
        leave_out(kinds, REG_TPIU_CSPSR, REG_TPIU_FFCR);
    for (enum reg reg = 0; reg < REG_COUNT; reg++)
        if (face->registers[reg].name)
            kinds[reg] = face->registers[reg];
}

enum reg register_at(const struct chip *chip, uint32_t address)
{
    enum reg reg = address ? 0 : REG_COUNT;
    while (reg < REG_COUNT && chip->kinds[reg].address != address)
        reg++;
    return reg;
}

enum reg register_named(const char *name)
{
    enum reg reg = 0;
    while (reg < REG_COUNT &&
           !(cortex_m3_kinds[reg].name && strcasecmp(cortex_m3_kinds[reg].name, name) == 0))
        reg++;
    return reg;
}

uint32_t register_read(const struct chip *chip, uint32_t address)
{
    enum reg reg = register_at(chip, address);
    return reg < REG_COUNT && address % 0x1000 != OFFSET_LAR ? chip->regs[reg] : 0;
}
