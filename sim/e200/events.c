#include "sim/e200/events.h"

#include <stdio.h>

enum {
    DEVNT_COUNT = 8,
    WATCHPOINT_COUNT = 30
};

/* clang-format off */
static const char *const names[EVENT_COUNT] = {
    [0] = "none", "cycles", "instructions", "issue0_cycles", "issue1_cycles", "issue2_cycles", "fetch_words",
    [8] = "pm_event_edges", "pm_event_cycles", "branches", "branch_links", "cond_branches", "taken_branches",
    "taken_cond_branches", "loads", "stores", "load_uops", "store_uops", "int_instructions", "multiplies",
    "divides", "divide_cycles", "spe_fp_instructions", "spe_simple", "spe_mac", "fp_instructions",
    "interrupt_returns", "btb_misses", "branch_misses", "branch_dir_misses", "link_stack_misses", "btb_hits",
    [37] = "stall_decode", "stall_issue", "stall_branch", "stall_load", "stall_result",
    [44] = "xlate_hits", "load_xlate_hits", "store_xlate_hits", "touch_xlate_hits", "cacheop_xlate_hits",
    "dcache_lock_sets", "dcache_lock_clears", "uncached_loads", "uncached_stores", "guarded_loads",
    "guarded_stores", "wt_stores", "misaligned", "dcache_linefills", "dcache_copybacks", "dcache_seq",
    "dcache_stream_hits", "dcache_lfb_hits", "stall_store_linefill", "stall_store_buffer",
    "stall_dcache_throttle", "dcache_recycled", "stall_dcache_recycled", "dcache_aborted", "dtlb_misses",
    "dmmu_errors",
    [72] = "icache_linefills", "fetches", "icache_lock_sets", "icache_lock_clears", "uncached_fetches",
    "stall_icache_throttle", "icache_recycled", "stall_icache_recycled", "icache_aborted", "itlb_misses",
    "immu_errors",
    [85] = "ibus_requests", "ibus_cycles", "dbus_requests", "dbus_copybacks", "dbus_cycles",
    "dbus_single_write_cycles",
    [92] = "snoop_requests", "snoop_hits", "stall_snoop", "snoop_queue_full",
    [97] = "pmc0_wrap", "pmc1_wrap", "pmc2_wrap", "pmc3_wrap",
    [103] = "interrupts", "ext_interrupts", "crit_interrupts", "wdog_interrupts", "syscalls_traps",
    "ee_off_cycles", "ce_off_cycles", "timebase_edges",
    [151] = "stall_nexus", "long_dcache_misses", "long_icache_misses", "late_ext_interrupts",
    "late_crit_interrupts", "late_wdog_interrupts", "late_ext_pending", "late_crit_pending",
};
/* clang-format on */

bool z7_event_name(unsigned event, char name[EVENT_NAME_BYTES])
{
    if (event - EV_DEVNT0 < DEVNT_COUNT)
        snprintf(name, EVENT_NAME_BYTES, "devnt%u", event - EV_DEVNT0);
    else if (event - EV_WATCHPOINT0 < WATCHPOINT_COUNT)
        snprintf(name, EVENT_NAME_BYTES, "watchpoint%u", event - EV_WATCHPOINT0);
    else if (event < EVENT_COUNT && names[event])
        snprintf(name, EVENT_NAME_BYTES, "%s", names[event]);
    else
        return false;
    return true;
}

bool z7_event_ignores_msr(unsigned event)
{
    return event == 8 || event == 9 ||
           (event >= 92 && event <= EV_TIMEBASE_EDGES && event != EV_SYSCALLS_TRAPS) ||
           event >= EV_LATE_EXT_INTERRUPTS;
}
