/* stop.h: stopping a core, running instructions on it, and resuming it with its state intact.
 *
 * Nothing is overwritten before its old value has reached the host and the notes, so a link that is lost at
 * any point leaves a core that can be resumed later. */
#pragma once
#include "targets/e200/family.h"
#include "targets/e200/notes.h"
#include "targets/e200/once.h"

struct pp_e200_core {
    const struct pp_e200_family *family;
    unsigned index;
    struct pp_once once;
    struct pp_e200_notes notes;
    struct pp_file *notes_file; /* NULL if they are only in memory. */
    bool identified;            /* Its PVR is one that the chip file lists. */

    /* Of the last visit. Times are the probe's. */
    struct pp_e200_stop {
        bool happened;
        uint64_t asked_ns, seen_ns, ended_ns; /* It began between the first two. */
        uint32_t pc;                          /* The firmware's next instruction. */
        bool waiting;
        enum {
            PP_VECTOR_NOT_REACHED,
            PP_VECTOR_BY_COUNTER, /* The interrupt has been undone, and `pc` is where it struck. */
            PP_VECTOR_BY_FIRMWARE,
        } vector;
        uint32_t global; /* PMGC0, if the vector was reached. */
    } stop;

    /* Of the request under way. */
    struct pp_once_status status;
    uint32_t osrs[PP_ONCE_MOST_SCANS / 2];
    size_t osr_count;
    bool leaving;
};

/* Adds to the request with the calls below. What is not yet sent when it returns goes out with the resume, or
 * is dropped if it fails. */
typedef bool pp_e200_work(struct pp_e200_core *core, void *context, pp_error *err);

/* Stops the core, does `work`, and resumes the core whatever the outcome. Without `work`, no instruction is
 * injected. A core that someone else has halted is left alone, and is PP_E_TARGET. */
bool pp_e200_visit(struct pp_e200_core *core, pp_e200_work *work, void *context, pp_error *err);

void pp_e200_read_pmr(struct pp_e200_core *core, unsigned number, uint32_t *value);
void pp_e200_read_spr(struct pp_e200_core *core, unsigned number, uint32_t *value);
void pp_e200_write_pmr(struct pp_e200_core *core, unsigned number, uint32_t value);

/* Makes IAC1 and IAC2 match their addresses exactly and in any mode. The firmware or a debugger may have left
 * a range, a mask or a privilege level on them. */
void pp_e200_clear_compare_modes(struct pp_e200_core *core);

/* Sends the request, so that what it reads can be used, and starts another. */
bool pp_e200_flush(struct pp_e200_core *core, pp_error *err);

/* Makes this visit the last: it also puts the debug registers back, and ends external debug mode. */
void pp_e200_leave(struct pp_e200_core *core);

bool pp_e200_save_notes(struct pp_e200_core *core, pp_error *err);

/* Whether a halt that is found now is probeprof's own doing. */
bool pp_e200_may_have_halted(const struct pp_e200_core *core);
