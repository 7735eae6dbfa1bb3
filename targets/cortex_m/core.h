/* core.h: an attached Cortex-M core: what it is, and every change that has been made to it. */
#pragma once
#include "base/event_list.h"
#include "probe/probe.h"
#include "targets/chip.h"
#include "targets/cortex_m/identify.h"
#include "targets/journal.h"

/* Journal groups. Files left by a killed run store these numbers. */
enum pp_change_group {
    PP_CHANGE_TRACE_ENABLE = 1,
    PP_CHANGE_ACCESS = 2, /* What any sampling needs: the DWT's lock, and debugging in sleep. */
    PP_CHANGE_OUTPUT = 3, /* The path from the ITM to the pin, which firmware that prints uses too. */
    PP_CHANGE_SAMPLING = 4,
    PP_CHANGE_FEATURE = 5, /* What a feature needs with or without SWO. */
    PP_CHANGE_HALT = 6,
    PP_CHANGE_BRANCHES = 7,
    PP_CHANGE_PMU = 15,
    PP_CHANGE_PMU_PAIRS = 16, /* And one more for each further pair of its counters. */
};

struct pp_core {
    struct pp_probe *probe;
    struct pp_file *journal_file; /* NULL if the notes are only in memory. */
    struct pp_journal *journal;
    struct pp_identity identity;
    struct pp_chip chip;
    char target_name[PP_CHIP_NAME_SIZE];
    struct pp_core *next; /* Another that is attached too, or NULL. */
    unsigned index;       /* Among the chip's cores. */
    struct pp_access_port port;
    bool chip_known, clone, take_swo_pin;
    bool keeps_changes; /* Detaching leaves them, and the journal, for a later run to undo. */
    bool lacks_tpiu;    /* By its ROM table; asked only of a chip that has no file. */
    bool has_cycle_counter, has_trace_packets; /* Known after pp_core_prepare. */
    struct pp_event_list notes;                /* Settings and warnings from attaching. */
};

struct pp_core_options {
    const char *target; /* NULL to identify the chip. */
    bool journal_on_disk;
    bool take_swo_pin; /* Even from firmware that uses it for something else. */
};

/* Identifies the chip, and cleans up after a run that was killed. `probe` must outlive the core. */
struct pp_core *pp_core_attach(struct pp_probe *probe, const struct pp_core_options *options, pp_error *err);

/* Attaches to another core of the same chip. `known` may be detached afterwards. */
struct pp_core *pp_core_attach_other(const struct pp_core *known, unsigned index,
                                     const struct pp_core_options *options, pp_error *err);

/* Turns the probe to this core. Where cores share a probe, this comes before any other use of one. */
bool pp_core_select(const struct pp_core *core, pp_error *err);

/* Puts back what was changed, and frees the core even if that fails. NULL is harmless. */
bool pp_core_detach(struct pp_core *core, pp_error *err);

/* Turns on the DWT and its cycle counter, and keeps the debug port alive in sleep. The counter is never
 * written or stopped, since firmware uses it for delays; so it and DEMCR.TRCENA stay on for good. */
bool pp_core_prepare(struct pp_core *core, pp_error *err);

/* Undoes changes down to a journal depth. If the firmware has begun to print meanwhile, its way out stays. */
bool pp_core_undo(struct pp_core *core, size_t depth, pp_error *err);

/* Where a register of the TPIU is on this chip: a separate SWO block has them at the same offsets. */
uint32_t pp_core_output_register(const struct pp_core *core, uint32_t of_tpiu);

/* "TPIU_ACPR" and the like, or the address. */
const char *pp_register_name(uint32_t address, char name[32]);
