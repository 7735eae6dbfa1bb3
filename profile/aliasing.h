/* aliasing.h: the evidence that SWO samples have locked onto periodic code. docs/accuracy.md has the method.
 */
#pragma once
#include "profile/interval.h"
#include "profile/ledger.h"

struct pp_evidence {
    double difference; /* The polled share less the SWO one, paired by stretch. */
    double chance;     /* Of so large a difference without aliasing. */
    bool material;     /* It is large enough to matter. */
    bool beyond_swo;   /* It is more than SWO can have misplaced, so polling may be the one that is locked. */
    double clustering; /* By how much bursts inflate the variance of the difference; at least 1. */
    double swo_dispersion, swo_freedom;

    double pc_chance; /* Of the two samplers' hits being spread so differently over the unit's PCs. */
    double pc_doubt; /* The fraction of the hits that must move for them to agree; 0 if chance explains it. */
};

enum pp_verdict {
    PP_VERDICT_CLEAR,
    PP_VERDICT_SUSPECT, /* The SWO share stands, but only the polled samples can bound its error. */
    PP_VERDICT_ALIASED,
};

/* Compares one unit's series. `swo_error` is how far its SWO share may be off for other reasons. */
struct pp_evidence pp_aliasing_compare(const struct pp_series *swo, const struct pp_series *polled,
                                       double swo_error);

/* Completes the evidence of each of the ledger's units by comparing its PCs. False if memory ran out. */
bool pp_aliasing_compare_pcs(const struct pp_ledger *ledger, struct pp_evidence *evidence);

/* The most of the time that locked SWO samples can have misplaced in one unit, where the polled ones are so
 * sparse that they may be locked themselves; else 1. */
double pp_aliasing_reach(const struct pp_ledger_view *view);

/* Gives a verdict for each of `count` units, of which `tested` were sampled. Returns whether any is aliased.
 */
bool pp_aliasing_judge(const struct pp_evidence *evidence, size_t count, size_t tested,
                       enum pp_verdict *verdicts);
