/* identify.h: finding out which core and chip the probe is attached to, by reads alone. */
#pragma once
#include "probe/cortex_m.h"
#include "probe/probe.h"
#include "targets/chip.h"

struct pp_identity {
    uint32_t cpuid;
    char core_name[48]; /* "Cortex-M3 r1p1" */
    struct pp_core_kind kind;
    uint32_t designer; /* Of the ROM table, as continuation << 8 | code; 0 if it names none. */
    uint32_t rom_part;
    uint32_t port_designer, port_part; /* Of the debug port's TARGETID; 0 if it has none. */
    bool hides_secure_code;
};

/* Reads CPUID. Fails if nothing answers, or the chip forbids sampling. */
bool pp_identify_core(struct pp_probe *probe, struct pp_identity *identity, pp_error *err);

/* Reads the ROM table's designer, which needs DEMCR.TRCENA set. A missing table is no failure. */
bool pp_identify_designer(struct pp_probe *probe, struct pp_identity *identity, pp_error *err);

enum pp_match {
    PP_MATCH_NONE,
    PP_MATCH_CLONE,
    PP_MATCH_EXACT,
};

/* A read at another vendor's address can lock a chip up, so the family's own register is read last, and only
 * if the designer, its part number and the core fit. `named` says that the user chose this family. `why` gets
 * what differs. */
bool pp_identify_match(struct pp_probe *probe, const struct pp_identity *identity, const struct pp_chip *chip,
                       bool named, enum pp_match *match, char why[96], pp_error *err);

/* Leaves the built-in family that matches best in `chip`. */
bool pp_identify_family(struct pp_probe *probe, const struct pp_identity *identity, struct pp_chip *chip,
                        enum pp_match *best, pp_error *err);
