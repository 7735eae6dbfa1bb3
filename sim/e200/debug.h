/* debug.h: the core's debug unit: its registers, address compares, DBCNT and the PC FIFO. */
#pragma once
#include "sim/support.h"

struct z7;

/* Registers go by their OnCE selects. */
enum once_select {
    SELECT_JTAG_ID = 0x02,
    SELECT_CPUSCR = 0x10,
    SELECT_NONE,
    SELECT_OCR,
    SELECT_IAC1 = 0x20,
    SELECT_DAC1 = 0x24,
    SELECT_DVC1 = 0x26,
    SELECT_DVC2,
    SELECT_IAC5,
    SELECT_DBCNT = 0x2C,
    SELECT_PC_FIFO,
    SELECT_EDBCR0,
    SELECT_EDBSR0,
    SELECT_DBSR,
    SELECT_DBCR0,
    SELECT_DBCR1,
    SELECT_DBCR3 = 0x34,
    SELECT_DBCR6 = 0x37,
    SELECT_EDBSRMSK0 = 0x3C,
    SELECT_DDAM,
    SELECT_DEVENT,
    SELECT_DBERC0,
    SELECT_LIMIT, /* of those that are kept in `registers` */
    SELECT_CACHE_DATA = 0x7A,
    SELECT_CACHE_CONTROL,
    SELECT_NEXUS,
    SELECT_ENABLE_ONCE = 0x7E,
    SELECT_BYPASS
};

#define DEBUG_EDM BIT(31)

enum {
    OCR_DR = 1,
    OCR_FDB = 2,
    OCR_WKUP = 4,
    DBCR3_INSTRUCTIONS = 0x20000000,
    DBCR3_INTERRUPTS = 0x100000,
    DBCR3_RETURNS = 0x80000,
    FIFO_ENTRIES = 8
};

struct debug_unit {
    uint32_t registers[SELECT_LIMIT]; /* EDM is kept in EDBCR0 alone. */
    uint32_t dvc_high[2];
    uint32_t fifo[FIFO_ENTRIES];
    unsigned fifo_oldest;
    bool fifo_frozen;
    uint32_t iac_hits; /* of the instruction that halted the core, as in CTL */
    bool skips_iac;    /* The next instruction came from CPUSCR, with no hit. */
};

/* NULL for a select that is no setting. */
const char *debug_register_name(unsigned select);
uint32_t debug_unit_read(const struct debug_unit *debug, unsigned select);
void debug_unit_write(struct z7 *core, unsigned select, uint32_t value, bool by_debugger);
/* By Test-Logic-Reset: OCR and EDM. */
void debug_release(struct z7 *core);
void debug_unit_reset(struct z7 *core, bool power_on);

/* Before an instruction. False if it must not run, because it halts the core. */
bool debug_admit(struct z7 *core, uint32_t pc);
void debug_compare_data(struct z7 *core, uint32_t address);
/* `kind` is a bit of DBCR3. */
void debug_count(struct z7 *core, uint32_t kind, uint64_t count);
/* The instruction in CPUSCR has these IAC hits. */
void debug_raise_hits(struct z7 *core, uint32_t ctl_hits);

static inline bool debug_is_external(const struct debug_unit *debug)
{
    return debug->registers[SELECT_EDBCR0] & DEBUG_EDM;
}

static inline bool debug_wants_halt(const struct debug_unit *debug)
{
    return debug->registers[SELECT_OCR] & OCR_DR ||
           (debug_is_external(debug) &&
            debug->registers[SELECT_EDBSR0] & ~debug->registers[SELECT_EDBSRMSK0]);
}

static inline void debug_note_jump(struct debug_unit *debug, uint32_t target)
{
    if (!debug->fifo_frozen)
        debug->fifo[debug->fifo_oldest++ % FIFO_ENTRIES] = target;
}
