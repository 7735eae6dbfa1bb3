/* flow_run.h: the real capture on a board that runs its firmware, in modelled time. */
#pragma once
#include "profile/flow_reader.h"
#include "profile/profile.h"
#include "sim/live.h"
#include "targets/cortex_m/capture.h"
#include "tests/test.h"

enum {
    SLOW_HZ = 250000 /* A run costs by its cycles, and needs few between two stops. */
};

struct flow_run {
    struct sim_board *board;
    struct pp_probe *probe;
    struct pp_symbols *symbols;
    struct pp_profile *profile;
    struct pp_core *core;
    struct pp_capture *capture;
    struct pp_flow_reader reader;
    struct pp_stack *stacks;
    size_t stack_count, stack_capacity;
    struct pp_summary *summary; /* Once it has ended. */
};

/* `chip` may be NULL. */
struct flow_run *flow_run_open(const char *chip, const char *firmware);
/* Lets the firmware start, and then sets the clock. Opening does so, and a reset undoes it. */
void flow_run_slow_down(struct flow_run *run, uint32_t hz);
void flow_run_start(struct flow_run *run, enum pp_method method, struct pp_feature_request features);
void flow_run_step(struct flow_run *run);
void flow_run_for(struct flow_run *run, double seconds);
void flow_run_end(struct flow_run *run);
void flow_run_close(struct flow_run *run);

/* "" if the summary has no such warning. */
const char *flow_run_warning(const struct flow_run *run, enum pp_warning code);
