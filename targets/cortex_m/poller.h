/* poller.h: PC samples from DWT_PCSR, in bursts.
 *
 * Host timers, OpenOCD and USB tick in milliseconds, as the firmware's SysTick does. Bursts therefore span
 * several milliseconds and vary in length and spacing, so that they cannot keep step with it. */
#pragma once
#include "targets/cortex_m/run.h"
#include "targets/cortex_m/sleep_sites.h"

enum pp_server_sampler {
    PP_SAMPLER_UNTRIED,
    PP_SAMPLER_FASTER,
    PP_SAMPLER_USELESS,
};

struct pp_poller {
    struct pp_sleep_sites sites;
    double read_ns; /* What one more read adds to a burst. */
    bool works;     /* DWT_PCSR has given something other than 0. */
    bool unused;    /* The samples come from stops, so a burst only waits. */
    uint64_t zero_reads;
    enum pp_server_sampler server_sampler;
    unsigned server_trials;
    uint64_t samples, sleep_samples;
};

struct pp_burst {
    size_t reads, awake_reads;
};

/* `symbols` may be NULL. */
bool pp_poller_init(struct pp_poller *poller, const struct pp_run_context *run, struct pp_symbols *symbols,
                    pp_error *err);
void pp_poller_free(struct pp_poller *poller);

/* True once it is clear that this core has no DWT_PCSR. */
bool pp_poller_absent(const struct pp_poller *poller);

/* How many repeated reads take about this long. */
size_t pp_poller_reads_in(const struct pp_poller *poller, uint64_t ns);

enum pp_poll_mode {
    PP_POLL_BEFORE_SWO,
    PP_POLL_BESIDE_SWO,
    PP_POLL_ALONE,
};

/* One burst and the pause after it. `longest_ns` is what the probe's buffer allows beside SWO. */
bool pp_poller_burst(struct pp_poller *poller, struct pp_run_context *run, enum pp_poll_mode mode,
                     uint64_t longest_ns, struct pp_burst *burst, pp_error *err);

/* Checks its idea of sleep against DHCSR. Adds the bits of every value read to `*status_bits`, since reading
 * clears some of them. */
bool pp_poller_review(struct pp_poller *poller, struct pp_run_context *run, uint32_t *status_bits,
                      pp_error *err);
