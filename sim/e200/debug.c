#include "sim/e200/debug.h"

#include <string.h>

#include "sim/e200/z7.h"

enum {
    DEBUG_IAC1 = 0x800000, /* in DBCR0 and EDBSR0; IAC2 to IAC4 follow downwards */
    DEBUG_DCNT1 = 0x100,
    DBCR3_IAC1 = 0x10000000,
    DBCR3_JOINED = 1,
    CTL_IAC1 = 0x80,
    EDBCR0_BITS = 0x70000000, /* besides EDM */
    HALTING_IACS = 4,
    IAC_COUNT = 8
};

const char *debug_register_name(unsigned select)
{
    /* clang-format off */
    static const char *const names[SELECT_LIMIT] = {
        [SELECT_OCR] = "OCR",
        [SELECT_IAC1] = "IAC1", "IAC2", "IAC3", "IAC4", "DAC1", "DAC2", "DVC1", "DVC2",
        "IAC5", "IAC6", "IAC7", "IAC8", "DBCNT",
        [SELECT_EDBCR0] = "EDBCR0", "EDBSR0", "DBSR", "DBCR0", "DBCR1", "DBCR2", "DBCR3", "DBCR4", "DBCR5",
        "DBCR6",
        [SELECT_EDBSRMSK0] = "EDBSRMSK0", "DDAM", "DEVENT", "DBERC0",
    };
    /* clang-format on */
    return select < SELECT_LIMIT ? names[select] : NULL;
}

uint32_t debug_unit_read(const struct debug_unit *debug, unsigned select)
{
    return debug->registers[select] | (select == SELECT_DBCR0 && debug_is_external(debug) ? DEBUG_EDM : 0);
}

static void set_register(struct z7 *core, unsigned select, uint32_t value, bool by_debugger)
{
    pmu_sync(core); /* EDM turns the counters' watchpoints on. */
    ledger_note_write(&core->ledger.debug_registers[select], core->debug.registers[select], value,
                      by_debugger);
    core->debug.registers[select] = value;
}

static void pulse_events(struct z7 *core, uint32_t devent)
{
    for (unsigned i = 0; i < 8; i++) {
        if (!(devent & BIT(i)))
            continue;
        pmu_signal(core, EV_DEVNT0 + i, TRIGGER_DEVNT, i);
        if (i < 4)
            pmu_watchpoint(core, (i < 2 ? WATCH_DEVNT0 : WATCH_DEVNT2) + i % 2);
    }
}

void debug_unit_write(struct z7 *core, unsigned select, uint32_t value, bool by_debugger)
{
    const uint32_t *registers = core->debug.registers;
    if (!by_debugger && debug_is_external(&core->debug))
        return;
    if (select == SELECT_EDBSR0 || select == SELECT_DBSR)
        value = registers[select] & ~value;
    else if (select == SELECT_EDBCR0)
        value &= DEBUG_EDM | EDBCR0_BITS;
    else if (select == SELECT_DEVENT)
        pulse_events(core, value);
    if (select == SELECT_DBCR0 && by_debugger)
        set_register(core, SELECT_EDBCR0, (registers[SELECT_EDBCR0] & ~DEBUG_EDM) | (value & DEBUG_EDM),
                     true);
    set_register(core, select, select == SELECT_DBCR0 ? value & ~DEBUG_EDM : value, by_debugger);
}

void debug_release(struct z7 *core)
{
    set_register(core, SELECT_OCR, 0, false);
    set_register(core, SELECT_EDBCR0, 0, false);
    core->debug.fifo_frozen = false;
}

void debug_unit_reset(struct z7 *core, bool power_on)
{
    struct debug_unit *debug = &core->debug;
    if (power_on) {
        *debug = (struct debug_unit){0};
        memset(core->ledger.debug_registers, 0, sizeof core->ledger.debug_registers);
    }
    for (unsigned select = SELECT_IAC1; select < SELECT_LIMIT && !debug_is_external(debug); select++)
        if (select != SELECT_EDBCR0)
            set_register(core, select, 0, false);
    debug->skips_iac = false;
    debug->iac_hits = 0;
}

static void raise_event(struct z7 *core, uint32_t event)
{
    core->debug.registers[SELECT_EDBSR0] |= core->debug.registers[SELECT_DBCR0] & event;
    if (debug_wants_halt(&core->debug))
        core->limit = 0;
}

void debug_raise_hits(struct z7 *core, uint32_t ctl_hits)
{
    for (unsigned i = 0; i < HALTING_IACS; i++)
        if (ctl_hits & CTL_IAC1 >> i)
            raise_event(core, DEBUG_IAC1 >> i);
}

/* DBCR1's IACnUS fields: 2 matches only in supervisor mode, and 3 only in user mode. */
static unsigned iacs_of_other_mode(const struct z7 *core)
{
    static const uint8_t shifts[HALTING_IACS] = {30, 26, 14, 10};
    unsigned other = core->msr & MSR_PR ? 2 : 3, iacs = 0;
    for (unsigned i = 0; i < HALTING_IACS; i++)
        iacs |= (unsigned)((core->debug.registers[SELECT_DBCR1] >> shifts[i] & 3) == other) << i;
    return iacs;
}

static unsigned matching_iacs(const struct debug_unit *debug, uint32_t pc)
{
    unsigned matches = 0;
    for (unsigned i = 0; i < 4; i++)
        matches |= (unsigned)(debug->registers[SELECT_IAC1 + i] == pc) << i |
                   (unsigned)(debug->registers[SELECT_IAC5 + i] == pc) << (4 + i);
    return matches;
}

static bool halts_at(struct z7 *core, unsigned matches)
{
    uint32_t hits = 0;
    for (unsigned i = 0; i < HALTING_IACS; i++)
        if (matches & BIT(i) && core->debug.registers[SELECT_DBCR0] & DEBUG_IAC1 >> i)
            hits |= CTL_IAC1 >> i;
    debug_raise_hits(core, hits);
    core->debug.iac_hits = debug_wants_halt(&core->debug) ? hits : 0;
    return core->debug.iac_hits;
}

bool debug_admit(struct z7 *core, uint32_t pc)
{
    static const uint8_t watchpoints[IAC_COUNT] = {WATCH_IAC1,     WATCH_IAC1 + 1, WATCH_IAC1 + 2,
                                                   WATCH_IAC1 + 3, WATCH_IAC5,     WATCH_IAC5 + 1,
                                                   WATCH_IAC7,     WATCH_IAC7 + 1};
    unsigned matches = matching_iacs(&core->debug, pc);
    if (matches)
        matches &= ~iacs_of_other_mode(core);
    if (matches && !core->debug.skips_iac && halts_at(core, matches))
        return false;
    for (unsigned i = 0; matches >> i; i++) {
        if (!(matches & BIT(i)))
            continue;
        pmu_watchpoint(core, watchpoints[i]);
        debug_count(core, i < HALTING_IACS ? DBCR3_IAC1 >> i : 0, 1);
    }
    debug_count(core, DBCR3_INSTRUCTIONS, 1);
    return true;
}

void debug_compare_data(struct z7 *core, uint32_t address)
{
    for (unsigned i = 0; i < 2; i++)
        if (core->debug.registers[SELECT_DAC1 + i] == address)
            pmu_watchpoint(core, WATCH_DAC1 + i);
}

void debug_count(struct z7 *core, uint32_t kind, uint64_t count)
{
    uint32_t *registers = core->debug.registers;
    unsigned shift = registers[SELECT_DBCR3] & DBCR3_JOINED ? 0 : 16;
    uint32_t left = registers[SELECT_DBCNT] >> shift;
    if (!(registers[SELECT_DBCR3] & kind) || !left || !debug_is_external(&core->debug))
        return;
    registers[SELECT_DBCNT] -= (uint32_t)smaller(count, left) << shift;
    if (count >= left) {
        pmu_watchpoint(core, WATCH_DCNT1);
        raise_event(core, DEBUG_DCNT1);
    }
}
