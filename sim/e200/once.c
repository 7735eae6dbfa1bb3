#include "sim/e200/once.h"

#include <string.h>

#include "sim/e200/mpc.h"

enum {
    OCMD_READ = 0x200,
    OCMD_GO = 0x100,
    OCMD_EX = 0x80,
    OCMD_SELECT = 0x7F,

    OSR_CLOCK = 0x200,
    OSR_ERR = 0x100,
    OSR_RESET = 0x40,
    OSR_DEBUG = 8,
    OSR_WAIT = 4,
    OSR_FIXED = 1,

    CPUSCR_BITS = 32 * CPUSCR_WORDS
};

static unsigned selected(const struct z7 *core)
{
    return core->once.command & OCMD_SELECT;
}

static bool reads(const struct z7 *core)
{
    return core->once.command & OCMD_READ;
}

static bool needs_edm(unsigned select)
{
    return (select >= SELECT_IAC1 && select <= SELECT_DBCNT) ||
           (select >= SELECT_DBSR && select <= SELECT_DBCR6);
}

static bool is_cache_debug(unsigned select)
{
    return select == SELECT_CACHE_DATA || select == SELECT_CACHE_CONTROL;
}

static bool is_dvc(unsigned select)
{
    return select == SELECT_DVC1 || select == SELECT_DVC2;
}

/* 0 for a reserved select. */
static unsigned register_bits(const struct z7 *core, unsigned select)
{
    switch (select) {
    case SELECT_CPUSCR:
        return CPUSCR_BITS;
    case SELECT_NONE:
    case SELECT_BYPASS:
    case SELECT_ENABLE_ONCE:
        return 1;
    case SELECT_NEXUS:
        return nexus_scan_bits(&core->nexus);
    case SELECT_JTAG_ID:
    case SELECT_PC_FIFO:
        return 32;
    default:
        return is_dvc(select) ? 64 : debug_register_name(select) || is_cache_debug(select) ? 32 : 0;
    }
}

void once_reset(struct z7 *core)
{
    core->once = (struct once){.command = OCMD_READ | SELECT_JTAG_ID};
    core->nexus.selected = false;
    debug_release(core);
}

uint32_t once_status(const struct z7 *core)
{
    uint32_t state = guest_held_in_reset(&core->chip->guest) ? OSR_RESET
                     : core->once.step_clocks                ? 0
                     : core->halted                          ? OSR_DEBUG | (core->halt.error ? OSR_ERR : 0)
                     : core->waiting                         ? OSR_WAIT
                                                             : 0;
    return OSR_CLOCK | state | OSR_FIXED;
}

static void follow_fifo(struct z7 *core, bool freezes)
{
    if (!freezes && core->once.fifo_reads % FIFO_ENTRIES)
        z7_hazard(core, "partial PC FIFO read");
    if (!freezes)
        core->once.fifo_reads = 0;
    core->debug.fifo_frozen = freezes;
}

void once_command(struct z7 *core, unsigned command, unsigned bits_shifted)
{
    unsigned select = command & OCMD_SELECT;
    if (bits_shifted < ONCE_COMMAND_BITS)
        z7_hazard(core, "OnCE command shorter than 10 bits");
    if (core->once.part.shifted && !reads(core))
        z7_hazard(core, "scan of the wrong length");
    if (!register_bits(core, select))
        z7_hazard(core, "reserved OnCE register selected");
    else if (select != SELECT_BYPASS && command & (OCMD_GO | OCMD_EX) &&
             !(command & OCMD_GO && (select == SELECT_CPUSCR || select == SELECT_NONE)))
        z7_hazard(core, "GO or EX where it has no effect");
    follow_fifo(core, select == SELECT_PC_FIFO);
    core->once.command = command;
    core->once.part.shifted = 0;
}

/* NULL if the access is allowed, or else the hazard. */
static const char *refusal(const struct z7 *core)
{
    unsigned select = selected(core);
    if (select == SELECT_CPUSCR)
        return !core->halted        ? "CPUSCR scanned while the core ran"
               : core->halt.had_edm ? NULL
                                    : "CPUSCR scanned without EDM";
    if (needs_edm(select) && !debug_is_external(&core->debug))
        return "debug register scanned without EDM";
    bool needs_halt = needs_edm(select) || (select >= SELECT_DDAM && select <= SELECT_DBERC0);
    if (!core->halted && ((needs_halt && !reads(core)) || is_cache_debug(select)))
        return "debug register written while the core ran";
    return NULL;
}

/* A torn read has the upper half from before the last borrow. */
static uint32_t read_running_dbcnt(struct z7 *core)
{
    uint32_t period = core->chip->faults[MPC_FAULT_TORN_DBCNT];
    bool tears = period && ++core->once.dbcnt_reads % period == 0;
    return core->debug.registers[SELECT_DBCNT] + (tears ? BIT(16) : 0);
}

void once_capture(struct z7 *core, struct scan *scan)
{
    const struct debug_unit *debug = &core->debug;
    unsigned select = selected(core), bits = register_bits(core, select);
    *scan = (struct scan){.length = bits ? bits : 1};
    if (core->once.part.shifted)
        *scan = core->once.part;
    else if (select == SELECT_NEXUS)
        scan->words[0] = nexus_capture(core);
    else if (select == SELECT_JTAG_ID)
        scan->words[0] = core->chip->model->once_id;
    else if (refusal(core))
        return;
    else if (select == SELECT_CPUSCR)
        memcpy(scan->words, core->halt.cpuscr, sizeof scan->words);
    else if (select == SELECT_PC_FIFO)
        scan->words[0] = debug->fifo[debug->fifo_oldest % FIFO_ENTRIES];
    else if (select == SELECT_DBCNT && !core->halted)
        scan->words[0] = read_running_dbcnt(core);
    else if (debug_register_name(select))
        scan->words[0] = debug_unit_read(debug, select);
    if (is_dvc(select))
        scan->words[1] = debug->dvc_high[select - SELECT_DVC1];
}

static void update_fifo(struct z7 *core, uint32_t value)
{
    struct debug_unit *debug = &core->debug;
    if (!reads(core)) {
        z7_hazard(core, "PC FIFO written");
        debug->fifo[debug->fifo_oldest % FIFO_ENTRIES] = value;
    }
    debug->fifo_oldest++;
    if (++core->once.fifo_reads > FIFO_ENTRIES)
        z7_hazard(core, "PC FIFO read again while still frozen");
    core->ledger.fifo_samples += core->once.fifo_reads == FIFO_ENTRIES;
}

static void write_register(struct z7 *core, unsigned select, const struct scan *scan)
{
    if (select == SELECT_CPUSCR) {
        if (core->chip->faults[MPC_FAULT_STRICT_EDM] && !debug_is_external(&core->debug))
            return;
        memcpy(core->halt.cpuscr, scan->words, sizeof scan->words);
        core->halt.fresh = true;
    } else if (debug_register_name(select)) {
        if (select == SELECT_OCR && scan->words[0] & ~(uint32_t)(OCR_DR | OCR_FDB | OCR_WKUP))
            z7_hazard(core, "MMU bypass bits of OCR set");
        if (is_dvc(select))
            core->debug.dvc_high[select - SELECT_DVC1] = scan->words[1];
        debug_unit_write(core, select, scan->words[0], true);
        core->halt.had_edm |= debug_is_external(&core->debug);
    }
}

void once_update(struct z7 *core, const struct scan *scan)
{
    unsigned select = selected(core), command = core->once.command;
    core->once.part.shifted = 0;
    if (refusal(core)) {
        z7_hazard(core, refusal(core));
        return;
    }
    if (select == SELECT_CPUSCR && scan->shifted < CPUSCR_BITS && scan->shifted % 32 == 0) {
        core->once.part = *scan;
        return;
    }
    if (scan->length > 1 && scan->shifted != scan->length && (!reads(core) || select == SELECT_NEXUS))
        z7_hazard(core, "scan of the wrong length");
    if (select == SELECT_NEXUS)
        nexus_update(core, scan->words[0]);
    else if (select == SELECT_PC_FIFO)
        update_fifo(core, scan->words[0]);
    else if (!reads(core))
        write_register(core, select, scan);

    if (command & OCMD_GO && (select == SELECT_CPUSCR || select == SELECT_NONE)) {
        core->once.step_clocks = command & OCMD_EX ? 0 : core->chip->faults[MPC_FAULT_SLOW_STEP];
        if (core->halted)
            halt_go(core, command & OCMD_EX);
        else
            z7_hazard(core, "GO while the core ran");
    }
    if (!core->halted && !guest_held_in_reset(&core->chip->guest) && debug_wants_halt(&core->debug))
        halt_enter(core);
}
