/* judge.h: what the parts of a check share. */
#pragma once
#include "profile/gate/check.h"

struct pp_judge {
    const struct pp_check_inputs *inputs;
    struct pp_check *check;
    struct pp_readings run, baseline;
    bool run_is_unfit, baseline_is_unfit;
    double deviate;
    double most_margin; /* Of a share. */
    bool out_of_memory;
};

/* The ruling is valid until the next is added. NULL if memory ran out. */
struct pp_ruling *pp_judge_add_ruling(struct pp_judge *judge, struct pp_ruling ruling);

void pp_ruling_find(struct pp_ruling *ruling, enum pp_outcome outcome, const char *format, ...)
    PP_PRINTF(3, 4);

/* Rules on [quality] and on the runs' faults, and notes whether each run is fit to be judged. */
void pp_judge_quality(struct pp_judge *judge);
