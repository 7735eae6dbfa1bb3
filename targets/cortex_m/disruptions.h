/* disruptions.h: the gaps of a run, and what the user is told about them. */
#pragma once
#include "targets/cortex_m/run.h"

/* Start with one that is all zeros. */
struct pp_disruptions {
    enum pp_gap open_gap;  /* 0 if none. */
    uint64_t confirmed_ns; /* Until then the core is known to have run undisturbed. */
    uint64_t opened_ns;
    bool reset_in_gap, locked_up;
    unsigned resets, halts, losses, clock_changes;
    uint64_t halted_ns, lost_ns;
    pp_error loss;                        /* Why the target was last taken to be gone. */
    double former_hz, former_uncertainty; /* Before a change whose new clock is not known yet. */
};

/* Opens a gap, or changes the open one's cause. The samples since the last confirmation are withdrawn. */
void pp_disruptions_open(struct pp_disruptions *disruptions, struct pp_run_context *run, enum pp_gap cause);
void pp_disruptions_close(struct pp_disruptions *disruptions, struct pp_run_context *run);

/* Reports a change of clock once the new one is known, unless it turns out to be the old one. */
void pp_disruptions_note_clock(struct pp_disruptions *disruptions, struct pp_run_context *run, double hz);

/* The clock is about to be measured anew. Even a rough figure for it will show a large change. */
void pp_disruptions_keep_clock(struct pp_disruptions *disruptions, double hz, double uncertainty);
