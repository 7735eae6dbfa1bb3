#include "targets/cortex_m/poller.h"

#include <math.h>

#include "base/array.h"
#include "base/os/clock.h"
#include "base/random.h"
#include "targets/cortex_m/registers.h"

enum {
    LEAST_READS = 4,
    USB_READ_NS = 15000, /* The most that a full-speed probe adds to the time on the wire. */
    ZEROS_OF_NO_REGISTER = 32,
    SERVER_TRIALS = 3,
    MOST_COMPARISONS = 4,
};

#define SHORTEST_BURST (2 * PP_MS)
#define LONGEST_BURST_BESIDE_SWO (8 * PP_MS)
#define LONGEST_BURST (30 * PP_MS)
#define COMPARISON_TIME (3 * PP_MS)

/* SWO's samples of a stall come after the burst that stalled. Were that spread over all of it, the time would
 * seem to have had polling alone. */
#define LONGEST_SPAN_BESIDE_SWO (100 * PP_MS)

/* A server's sampler can take a second on a slow adapter, which must not delay the first screen. */
#define SERVER_SAMPLER_DELAY (500 * PP_MS)

static bool has_breakpoint_instruction(const struct pp_image *code, struct pp_symbols *symbols)
{
    enum {
        BKPT = 0xBE,
        SEMIHOSTING = 0xAB
    };
    for (size_t i = 0; i < code->count; i++) {
        const struct pp_segment *segment = &code->segments[i];
        for (uint32_t at = segment->run_address % 2; at + 2 <= segment->size; at += 2)
            if (segment->bytes[at + 1] == BKPT && segment->bytes[at] != SEMIHOSTING &&
                pp_symbols_fit(symbols, segment->run_address + at) == PP_FIT_INSTRUCTION)
                return true;
    }
    return false;
}

bool pp_poller_init(struct pp_poller *poller, const struct pp_run_context *run, struct pp_symbols *symbols,
                    pp_error *err)
{
    *poller = (struct pp_poller){.read_ns = (double)(run->probe->info.block_reads ? 50 * PP_US : PP_MS)};
    if (run->probe->info.wire_hz)
        poller->read_ns = fmax(poller->read_ns, 1e9 * PP_PROBE_CLOCKS_PER_READ / run->probe->info.wire_hz);
    /* OpenOCD's sampler halts a core whose PC is 0, and resumes one that stops at a failed assertion. */
    if (!run->probe->ops->sample_pcs || !symbols || pp_symbols_fit(symbols, 0) == PP_FIT_INSTRUCTION ||
        has_breakpoint_instruction(&run->code, symbols))
        poller->server_sampler = PP_SAMPLER_USELESS;
    return pp_sleep_sites_find(&poller->sites, symbols, run->core->identity.kind.v8) || pp_fail_memory(err);
}

void pp_poller_free(struct pp_poller *poller)
{
    pp_sleep_sites_free(&poller->sites);
}

bool pp_poller_absent(const struct pp_poller *poller)
{
    return !poller->works && poller->zero_reads >= ZEROS_OF_NO_REGISTER;
}

size_t pp_poller_reads_in(const struct pp_poller *poller, uint64_t ns)
{
    return (size_t)fmin(fmax((double)ns / poller->read_ns, LEAST_READS), PP_PROBE_MOST_WORDS);
}

static void emit(struct pp_poller *poller, struct pp_run_context *run, const uint32_t *pcs, size_t count,
                 uint64_t begin_ns, uint64_t span_ns, struct pp_burst *burst)
{
    for (size_t i = 0; i < count; i++)
        poller->works |= pcs[i] != 0;
    if (!poller->works) {
        poller->zero_reads += count;
        return;
    }
    for (size_t i = 0; i < count; i++) {
        uint64_t time_ns = begin_ns + span_ns * i / count;
        bool asleep = pp_sleep_sites_asleep(&poller->sites, pcs[i]);
        uint32_t pc = pcs[i] == PP_PC_HIDDEN ? pcs[i] : pcs[i] & ~1U;
        pp_event_list_add(&run->events, asleep ? PP_EVENT_POLLED_SLEEP : PP_EVENT_POLLED_PC, time_ns,
                          asleep ? 0 : pc, 1);
        burst->awake_reads += !asleep;
    }
    burst->reads = count;
    poller->samples += count;
    poller->sleep_samples += count - burst->awake_reads;
}

static bool read_burst(struct pp_poller *poller, struct pp_run_context *run, enum pp_poll_mode mode,
                       uint64_t length_ns, struct pp_burst *burst, pp_error *err)
{
    uint32_t pcs[PP_PROBE_MOST_WORDS];
    size_t count = pp_poller_reads_in(poller, length_ns);
    if (count == PP_PROBE_MOST_WORDS)
        count = (size_t)pp_random_between(&run->random, count * 3 / 4, count);
    uint64_t begin_ns = pp_run_time(run);
    if (!run->probe->ops->read_repeated(run->probe, DWT_PCSR, pcs, count, err))
        return false;
    uint64_t elapsed_ns = pp_run_time(run) - begin_ns;
    double read_ns = (double)(elapsed_ns - PP_MIN(run->round_trip_ns, elapsed_ns / 2)) / (double)count;
    /* A stalled host says nothing about the probe, so one slow burst moves the estimate only a little. */
    poller->read_ns += (fmin(read_ns, 2 * poller->read_ns) - poller->read_ns) / 4;
    /* On a busy host every burst is slow, and shortening them would only leave more overhead. */
    const struct pp_probe_info *info = &run->probe->info;
    if (info->block_reads && info->wire_hz)
        poller->read_ns = fmin(poller->read_ns, 1e9 * PP_PROBE_CLOCKS_PER_READ / info->wire_hz + USB_READ_NS);
    uint64_t span_ns = mode == PP_POLL_BESIDE_SWO ? PP_MIN(elapsed_ns, LONGEST_SPAN_BESIDE_SWO) : elapsed_ns;
    emit(poller, run, pcs, count, begin_ns, span_ns, burst);
    return true;
}

static bool server_burst(struct pp_poller *poller, struct pp_run_context *run, struct pp_burst *burst,
                         pp_error *err)
{
    uint32_t pcs[PP_PROBE_MOST_SAMPLES];
    size_t count;
    pp_error cause;
    uint64_t begin_ns = pp_run_time(run);
    if (!run->probe->ops->sample_pcs(run->probe, pcs, &count, &cause)) {
        if (cause.code != PP_E_UNSUPPORTED)
            return pp_pass_on(err, &cause);
        poller->server_sampler = PP_SAMPLER_USELESS;
        return true;
    }
    if (count && poller->server_sampler == PP_SAMPLER_UNTRIED) {
        /* Its long bursts are coarser in time, so it has to win clearly. */
        double sample_ns = (double)(pp_run_time(run) - begin_ns) / (double)count;
        if (2 * sample_ns < poller->read_ns)
            poller->server_sampler = PP_SAMPLER_FASTER;
        else if (++poller->server_trials == SERVER_TRIALS || sample_ns > poller->read_ns)
            poller->server_sampler = PP_SAMPLER_USELESS;
    }
    /* A histogram has no order; shuffled, its samples favour no part of the burst. */
    for (size_t i = count; i > 1; i--) {
        size_t other = (size_t)pp_random_between(&run->random, 0, i - 1);
        uint32_t pc = pcs[other];
        pcs[other] = pcs[i - 1];
        pcs[i - 1] = pc;
    }
    emit(poller, run, pcs, count, begin_ns, pp_run_time(run) - begin_ns, burst);
    return true;
}

/* On a fast wire even a full burst is short, and a pause must not cost much of the rate. */
static uint64_t longest_pause(const struct pp_poller *poller, enum pp_poll_mode mode)
{
    if (mode == PP_POLL_BESIDE_SWO)
        return 2 * PP_MS;
    return PP_MIN(PP_MS, (uint64_t)(poller->read_ns * PP_PROBE_MOST_WORDS / 16));
}

bool pp_poller_burst(struct pp_poller *poller, struct pp_run_context *run, enum pp_poll_mode mode,
                     uint64_t longest_ns, struct pp_burst *burst, pp_error *err)
{
    *burst = (struct pp_burst){0};
    if (poller->unused)
        return run->probe->ops->wait(run->probe, pp_random_between(&run->random, PP_MS, 2 * SHORTEST_BURST),
                                     err);
    if (pp_poller_absent(poller))
        return run->probe->ops->wait(run->probe, LONGEST_BURST_BESIDE_SWO, err);

    bool use_server = mode == PP_POLL_ALONE && poller->works &&
                      poller->server_sampler != PP_SAMPLER_USELESS && pp_run_time(run) > SERVER_SAMPLER_DELAY;
    if (use_server && !server_burst(poller, run, burst, err))
        return false;
    /* Between single reads the probe is drained, so only a block must fit in the time that its buffer lasts.
     */
    bool limited = mode == PP_POLL_BESIDE_SWO && run->probe->info.block_reads;
    longest_ns = limited ? PP_MIN(longest_ns, LONGEST_BURST_BESIDE_SWO) : LONGEST_BURST;
    uint64_t length_ns = pp_random_between(&run->random, PP_MIN(SHORTEST_BURST, longest_ns / 2), longest_ns);
    /* On a fast wire a short burst is mostly round trip, and full ones vary in length anyway. */
    if (mode == PP_POLL_ALONE && pp_poller_reads_in(poller, longest_ns) == PP_PROBE_MOST_WORDS)
        length_ns = longest_ns;
    if (!burst->reads && !read_burst(poller, run, mode, length_ns, burst, err))
        return false;
    return run->probe->ops->wait(run->probe, pp_random_between(&run->random, 0, longest_pause(poller, mode)),
                                 err);
}

bool pp_poller_review(struct pp_poller *poller, struct pp_run_context *run, uint32_t *status_bits,
                      pp_error *err)
{
    struct pp_probe *probe = run->probe;
    size_t count = pp_poller_reads_in(poller, COMPARISON_TIME);
    uint32_t pcs[PP_PROBE_MOST_WORDS];
    uint32_t statuses[PP_PROBE_MOST_WORDS];
    bool unexplained = true;
    for (int round = 0; unexplained && round < MOST_COMPARISONS; round++) {
        if (!probe->ops->read_repeated(probe, DWT_PCSR, pcs, count, err) ||
            !probe->ops->read_repeated(probe, PP_DHCSR, statuses, count, err))
            return false;
        for (size_t i = 0; i < count; i++)
            *status_bits |= statuses[i];
        if (*status_bits & (PP_DHCSR_HALTED | PP_DHCSR_WAS_RESET))
            break;
        unexplained = pp_sleep_sites_compare(&poller->sites, pcs, count, statuses, count) && pcs[0];
    }
    return true;
}
