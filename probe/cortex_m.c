#include "probe/cortex_m.h"

#include "base/array.h"

enum {
    ANY_MAKER = 0,
    INFINEON = 0x49,
    ARM_CHINA = 0x63,
    REALTEK = 0x72,
    BASELINE = 0xC,
    MAINLINE = 0xF,
};

/* The first that fits counts: Realtek's own cores have the part numbers of Arm's. */
static const struct {
    uint32_t maker, part;
    struct pp_core_kind kind;
} kinds[] = {
    {REALTEK, 0xD20, {"Real-M200", .baseline = true, .v8 = true, .data_cache = true}},
    {REALTEK, 0xD22, {"Real-M300", .v8 = true, .fpu = true, .data_cache = true}},
    {ARM_CHINA, 0x132, {"STAR-MC1", .v8 = true, .fpu = true, .data_cache = true}},
    {INFINEON, 0xDB0, {"SLx2", .v8 = true, .fpu = true}},
    {ANY_MAKER, 0xC20, {"Cortex-M0", .baseline = true}},
    {ANY_MAKER, 0xC60, {"Cortex-M0+", .baseline = true, .mtb = true}},
    {ANY_MAKER, 0xC21, {"Cortex-M1", .baseline = true}},
    {ANY_MAKER, 0xC23, {.name = "Cortex-M3"}},
    {ANY_MAKER, 0xC24, {"Cortex-M4", .fpu = true}},
    {ANY_MAKER, 0xC27, {"Cortex-M7", .fpu = true, .data_cache = true}},
    {ANY_MAKER, 0xD20, {"Cortex-M23", .baseline = true, .v8 = true, .mtb = true}},
    {ANY_MAKER, 0xD21, {"Cortex-M33", .v8 = true, .fpu = true, .mtb = true}},
    {ANY_MAKER, 0xD31, {"Cortex-M35P", .v8 = true, .fpu = true, .mtb = true}},
    {ANY_MAKER, 0xD24, {"Cortex-M52", .v8 = true, .fpu = true, .data_cache = true, .pmu = true}},
    {ANY_MAKER, 0xD22, {"Cortex-M55", .v8 = true, .fpu = true, .data_cache = true, .pmu = true}},
    {ANY_MAKER, 0xD23, {"Cortex-M85", .v8 = true, .fpu = true, .data_cache = true, .pmu = true}},
};

static uint32_t architecture_of(uint32_t cpuid)
{
    return cpuid >> 16 & 0xF;
}

bool pp_cpuid_is_cortex_m(uint32_t cpuid)
{
    return cpuid != UINT32_MAX && cpuid >> 24 &&
           (architecture_of(cpuid) == BASELINE || architecture_of(cpuid) == MAINLINE);
}

struct pp_core_kind pp_core_kind(uint32_t cpuid)
{
    for (size_t i = 0; i < PP_COUNT(kinds); i++)
        if (kinds[i].part == PP_CPUID_PART(cpuid) &&
            (kinds[i].maker == ANY_MAKER || kinds[i].maker == cpuid >> 24))
            return kinds[i].kind;
    bool baseline = architecture_of(cpuid) == BASELINE;
    return (struct pp_core_kind){"Cortex-M (unknown)", .baseline = baseline, .fpu = !baseline};
}
