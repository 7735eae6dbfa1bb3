/* ownership.h: claiming a block's counters, checking that they are still ours, and giving them back. */
#pragma once
#include "targets/k3/block.h"

struct pp_k3_census {
    uint32_t free;
    uint32_t firmware; /* Held by it, or running without an owner. */
    uint32_t debugger; /* Held by another one. */
    uint32_t ours;     /* Those of the block's `ours` that CTOWN agrees on. */
    uint32_t enabled;  /* CTGNBL0. */
};

/* Only reads, and nothing that a read changes. */
bool pp_k3_take_census(struct pp_k3_block *block, struct pp_k3_census *census, pp_error *err);

/* Notes the present settings of free counters as theirs to go back to, and adds them to `ours`. One that
 * turns out to be set up is shunned instead. Only reads, so that the notes can reach the disk before
 * pp_k3_claim. */
bool pp_k3_prepare_claims(struct pp_k3_block *block, uint32_t counters, pp_error *err);

/* A counter that the firmware claims first leaves `ours`. */
bool pp_k3_claim(struct pp_k3_block *block, uint32_t counters, pp_error *err);

/* Whether these values of CTCR and CTFILT are of our making. */
bool pp_k3_claim_matches(const struct pp_k3_claim *claim, uint32_t control, uint32_t filter);

/* Puts counters back as they were, but for what someone else has changed since, and takes them out of `ours`.
 */
bool pp_k3_release(struct pp_k3_block *block, uint32_t counters, pp_error *err);
