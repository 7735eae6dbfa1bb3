/* swo_pilot.h: deciding when SWO starts, what to try when it is garbled, when to slow it, and when to give
 * up. */
#pragma once
#include "targets/cortex_m/clock_watch.h"
#include "targets/cortex_m/poller.h"
#include "targets/cortex_m/swo_stream.h"

struct pp_swo_pilot {
    uint32_t baud, samples_per_s; /* The user's; 0 if not given. */
    bool keeps_samples;           /* The user asked for SWO samples, so some stay even beside events. */
    bool events_only;             /* The user asked for polling, so none is sent. */
    struct pp_swo_stream stream;

    enum pp_warning failure; /* Why SWO was given up; 0 while it has not been. */
    char reason[640];
    size_t guess;        /* Which idea of the trace clock is being tried. */
    unsigned tick_guess; /* Which of SysTick's candidates to try while the clock is not known. */
    bool trying_ticks;
    bool took_counter_for_clock;
    double guess_factor;
    char first_garbage[200];
    uint64_t not_before_ns, patience_ns;
    unsigned refusals; /* Set-ups in a row in which an access failed. */

    double opened_hz;             /* What the clock was taken to be. */
    uint64_t opened_ns, heard_ns; /* The latter: when the last sample came. */
    uint64_t heard_samples;
    double due_unheard;
    uint64_t polled_sleep_at_open;
    double unclocked_ns;

    uint64_t window_ns; /* When the present judging of the loss began. */
    double window_due, window_lost_in_chip, window_lost_in_probe;
    unsigned bad_windows;
    uint64_t judged_overflows; /* Those that the budget has answered. */
    uint64_t gave_way_ns;
    bool told_of_full_link;
};

/* Why this core and its probe cannot use SWO, as a clause; NULL if they may. */
const char *pp_swo_obstacle(const struct pp_core *core);
/* The same, whatever the probe. */
const char *pp_swo_chip_obstacle(const struct pp_core *core);

/* Gives up at once if the chip or the probe has no SWO. */
void pp_swo_pilot_check_means(struct pp_swo_pilot *pilot, struct pp_run_context *run);

/* Called after each reading of the cycle counter. Sets `*clock_suspect` if a good stream turned to garbage.
 */
bool pp_swo_pilot_steer(struct pp_swo_pilot *pilot, struct pp_run_context *run, struct pp_clock_watch *clock,
                        const struct pp_poller *poller, bool *clock_suspect, pp_error *err);

/* Accounts for the last stretch of the run. */
void pp_swo_pilot_settle(struct pp_swo_pilot *pilot, struct pp_run_context *run,
                         const struct pp_clock_watch *clock);

/* The core runs again after a gap, which counts towards no time limit. */
void pp_swo_pilot_resume(struct pp_swo_pilot *pilot, struct pp_run_context *run);

/* The target has changed, so whatever failed before may work now. The stream must be closed. */
void pp_swo_pilot_start_over(struct pp_swo_pilot *pilot, struct pp_run_context *run);

bool pp_swo_pilot_give_up(struct pp_swo_pilot *pilot, struct pp_run_context *run, enum pp_warning failure,
                          pp_error *err, const char *format, ...) PP_PRINTF(5, 6);
