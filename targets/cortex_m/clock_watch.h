/* clock_watch.h: following the core clock through a run, whichever way the cycle counter behaves. */
#pragma once
#include "targets/cortex_m/awake_clock.h"
#include "targets/cortex_m/run.h"

struct pp_clock_watch {
    uint32_t given_hz; /* By the user; 0 if not. */
    struct pp_clock_meter meter;
    struct pp_awake_clock awake;
    struct pp_cycle_reading latest; /* Its count is widened to 64 bits. */
    uint32_t latest_count;
    bool has_latest;
    uint64_t step_cycles, step_ns; /* From the reading before the latest; 0 if they cannot be compared. */
    uint64_t halted_ns; /* Set before a reading: for about so much of its step we had stopped the core. */
    bool stops_in_sleep, seemed_to_stop;
    uint64_t jumped_ns;
    unsigned jumps, inspections;
    struct pp_clock_estimate announced;
    bool differs;
};

enum pp_clock_news {
    PP_CLOCK_STEADY,
    PP_CLOCK_CHANGED,
};

/* Takes a reading of CYCCNT from a core that has run undisturbed since the last. */
enum pp_clock_news pp_clock_watch_add(struct pp_clock_watch *watch, uint64_t before_ns, uint64_t after_ns,
                                      uint32_t count);

/* Reads the counter several times in a row, to see whether it stops. With `at_leisure` no SWO buffer is
 * filling, so long blocks can time the reads as well. */
bool pp_clock_watch_inspect(struct pp_clock_watch *watch, struct pp_run_context *run, size_t words,
                            bool at_leisure, pp_error *err);

/* Whether more inspections would improve the estimate. */
bool pp_clock_watch_wants_blocks(const struct pp_clock_watch *watch);

/* The core was halted: the counter paused, but the clock is the same. */
void pp_clock_watch_pause(struct pp_clock_watch *watch);

/* The clock may be another now. */
void pp_clock_watch_restart(struct pp_clock_watch *watch);

/* Whether differences of the counter are elapsed cycles. Not so if the firmware keeps rewriting it. */
bool pp_clock_watch_counts_cycles(const struct pp_clock_watch *watch);

struct pp_clock_estimate pp_clock_watch_measured(const struct pp_clock_watch *watch);

/* The user's clock if there is one, else the measured. */
struct pp_clock_estimate pp_clock_watch_estimate(const struct pp_clock_watch *watch);

/* Sends the estimate if it has moved, and warns if the user's clock is not the measured one. */
void pp_clock_watch_announce(struct pp_clock_watch *watch, struct pp_run_context *run);
