/* notes.h: all that is needed to give one core back as it was. It goes to disk before each change, so that
 * the next run can finish the job. Every field is a word, and their order is the file's format. */
#pragma once
#include "base/os/file.h"
#include "targets/e200/registers.h"

enum pp_e200_phase {
    PP_PHASE_RUNNING = 0,
    PP_PHASE_REQUESTED = 1, /* The core may have stopped, and then still holds all of its state. */
    PP_PHASE_SAVED = 2,     /* `resume` is noted, and CPUSCR may be overwritten. */
    PP_PHASE_SCRATCH = 3,   /* So is r31. */
};

enum pp_e200_taken {
    PP_TAKEN_COUNTERS = 0xF, /* A bit for each. */
    PP_TAKEN_PMGC0 = 0x10,
    PP_TAKEN_EDM = 0x20,
    PP_TAKEN_DEBUG_REGISTERS = 0x40,
    PP_TAKEN_VECTOR = 0x80, /* The counter's interrupt is armed, and IAC1 guards its vector. */
    PP_TAKEN_PMU = PP_TAKEN_COUNTERS | PP_TAKEN_PMGC0 | PP_TAKEN_VECTOR,
};

/* The counters in use have this in PMLCa.PMP, which only picks the bit that pulses a watchpoint. It tells
 * them from the firmware's, even where that counts the same event. */
enum {
    PP_PMLCA_SIGNATURE = 0x1000
};

static inline bool pp_e200_is_signed(uint32_t pmlca)
{
    return (pmlca & PMLCA_PMP) == PP_PMLCA_SIGNATURE;
}

enum {
    PP_E200_COMPARE_REGISTERS = 4 /* IAC1, IAC2, DBCR1 and DBCR6. */
};

struct pp_e200_pmu {
    uint32_t global;
    struct pp_e200_counter {
        uint32_t a, b, count; /* PMLCa, PMLCb and PMC. */
    } counters[E200_COUNTERS];
};

struct pp_e200_notes {
    uint32_t idcode;
    uint32_t phase, taken;
    uint32_t resume[CPUSCR_WORDS], r31;
    uint32_t inject_pc, inject_msr, inject_ctl;
    uint32_t old_edbcr0, old_dbcr0, old_compares[PP_E200_COMPARE_REGISTERS];
    struct pp_e200_pmu old, written;
    uint32_t vector, vector_counter;
};

/* `file` may be NULL. Notes that are damaged, or of another chip, leave only the IDCODE set. */
void pp_e200_notes_load(struct pp_e200_notes *notes, struct pp_file *file, uint32_t idcode);
bool pp_e200_notes_save(const struct pp_e200_notes *notes, struct pp_file *file, pp_error *err);

static inline bool pp_e200_notes_are_open(const struct pp_e200_notes *notes)
{
    return notes->phase || notes->taken;
}
