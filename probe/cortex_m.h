/* cortex_m.h: the kinds of Cortex-M, and the registers that drivers use (Armv7-M ARM, B3.2 and C1.6). */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#define PP_SYSTEM_SPACE 0xE0000000U
#define PP_CPUID 0xE000ED00U
#define PP_CPUID_PART(word) ((word) >> 4 & 0xFFFU)
#define PP_DFSR 0xE000ED30U
#define PP_DFSR_NOT_REQUESTED 0x1EU /* A breakpoint, a watchpoint, a vector catch or another core. */
#define PP_DHCSR 0xE000EDF0U
#define PP_DCRSR 0xE000EDF4U
#define PP_DCRDR 0xE000EDF8U
#define PP_DHCSR_KEY 0xA05F0000U

enum {
    PP_DHCSR_DEBUGEN = 1 << 0,
    PP_DHCSR_HALT = 1 << 1,
    PP_DHCSR_STEP = 1 << 2,
    PP_DHCSR_SETTINGS = 0x49, /* C_DEBUGEN, C_MASKINTS and C_PMOV. */
    PP_DHCSR_READY = 1 << 16,
    PP_DHCSR_HALTED = 1 << 17,
    PP_DHCSR_ASLEEP = 1 << 18,
    PP_DHCSR_LOCKED_UP = 1 << 19,
    PP_DHCSR_WAS_RESET = 1 << 25,
};

/* All but `baseline` and `v8` are options, which a chip's maker may have left out. */
struct pp_core_kind {
    const char *name;
    bool baseline; /* Armv6-M or Armv8-M baseline: no cycle counter, ITM or SWO. */
    bool v8;
    bool fpu, data_cache, mtb, pmu;
};

bool pp_cpuid_is_cortex_m(uint32_t cpuid);

/* Also for a core that is not known by name. */
struct pp_core_kind pp_core_kind(uint32_t cpuid);
