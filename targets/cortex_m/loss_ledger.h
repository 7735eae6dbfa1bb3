/* loss_ledger.h: how many SWO samples never arrived, and where they were dropped.
 *
 * An overflow packet stands for any number of samples, and most probes drop bytes without a word. So the
 * count comes from the cycles that have passed: one sample was due in each period. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What happened between two readings of the cycle counter. */
struct pp_loss_step {
    double due;
    uint64_t arrived; /* Damaged ones too. */
    bool overflowed;  /* The chip said that it dropped something. */
    bool overran;     /* The probe's buffer was full. */
};

struct pp_loss_count {
    uint32_t in_chip, in_probe;
};

/* Start with one that is all zeros, but for `in_flight`. */
struct pp_loss_ledger {
    double in_flight; /* How many samples may be on their way at any moment. */
    double missing;   /* Due, and neither arrived nor written off. */
    double recent_missing[4], recent_due[4];
    size_t steps;
    size_t overflow_steps_left, overrun_steps_left; /* For how long each can still explain a loss. */
    double calm_due, calm_lost_in_chip;             /* While the probe kept up. */
};

/* Returns the samples newly written off: those that have stayed missing for several steps, or at the `last`
 * one. */
struct pp_loss_count pp_loss_ledger_add(struct pp_loss_ledger *ledger, struct pp_loss_step step, bool last);
