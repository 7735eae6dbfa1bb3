/* fifo.c: samples from the PC FIFO, with no halt. Its newest entry is the target of the last change of flow,
 * and so the start of the straight run of instructions that the core is in. */
#include <math.h>

#include "base/array.h"
#include "base/os/clock.h"
#include "base/random.h"
#include "targets/e200/sampling.h"

#define BURST_TIME (10 * PP_MS)

enum {
    MOST_IN_A_BURST = 24,
    LONGEST_BLOCK_CYCLES = 4096,
    SLOWEST_CORE_HZ = 8000000, /* From the crystal, with no PLL. */
    FASTEST_WIRE_HZ = 16000000,
    LEAST_IDLE_CLOCKS = 32,
};

struct reading {
    uint32_t osr, pc;
};

static bool start(struct pp_e200_sampling *sampling, pp_error *err)
{
    (void)err;
    struct pp_e200_attachment *chip = sampling->chip;
    for (unsigned i = 0; i < chip->family.core_count; i++) {
        sampling->cores[i].sample_ns = PP_MS;
        if (pp_e200_is_chosen(chip, i) && pp_jtag_is_served(chip->common.probe))
            pp_e200_add_text(
                chip, i, PP_EVENT_WARNING, PP_WARN_SLEEP_UNSEEN,
                "OpenOCD does not tell when the core waits, so that time counts for the code that "
                "executed `wait`, and the load is unknown. A J-Link or CMSIS-DAP probe, driven "
                "directly, shows it as sleep.");
    }
    return true;
}

/* The FIFO misses the branches that are taken while it is read. So before each read it runs free for as long
 * as a block can last; otherwise a long block's time would go to the one before it. */
static unsigned least_idle_clocks(const struct pp_attachment *attachment)
{
    uint64_t core_hz = attachment->options->clock_hz ? attachment->options->clock_hz : SLOWEST_CORE_HZ;
    uint64_t wire_hz = attachment->probe->info.wire_hz ? attachment->probe->info.wire_hz : FASTEST_WIRE_HZ;
    return (unsigned)PP_MAX(LONGEST_BLOCK_CYCLES * wire_hz / PP_MAX(core_hz, wire_hz), LEAST_IDLE_CLOCKS);
}

/* Fewer than all eight reads would leave the FIFO turned. */
static void add_reading(struct pp_once *once, struct reading *reading, unsigned idle_clocks)
{
    *reading = (struct reading){.osr = OSR_FIXED_VALUE};
    pp_once_idle(once, idle_clocks);
    pp_once_command(once, OCMD_READ | ONCE_PC_FIFO, &reading->osr);
    for (int entry = 1; entry <= PC_FIFO_ENTRIES; entry++)
        pp_once_data(once, 32, NULL, &reading->pc, entry == PC_FIFO_ENTRIES);
    pp_once_command(once, ONCE_NO_REGISTER, NULL);
    pp_once_data(once, 1, NULL, NULL, 0);
}

static size_t burst_length(struct pp_e200_sampling *sampling, const struct pp_e200_sampled_core *sampled)
{
    uint32_t per_s = sampling->chip->common.options->samples_per_s;
    double sample_ns = fmax(sampled->sample_ns, per_s ? 1e9 / per_s : 0);
    size_t most = (size_t)fmin(fmax((double)BURST_TIME / sample_ns, 1), MOST_IN_A_BURST);
    return (size_t)pp_random_between(&sampling->random, (most + 1) / 2, most);
}

static bool turn(struct pp_e200_sampling *sampling, struct pp_e200_core *core, pp_error *err)
{
    struct pp_e200_sampled_core *sampled = &sampling->cores[core->index];
    struct pp_attachment *attachment = &sampling->chip->common;
    struct pp_once *once = &core->once;
    struct reading readings[MOST_IN_A_BURST];
    struct pp_once_status last;
    size_t count = sampled->gap ? 0 : burst_length(sampling, sampled);
    uint64_t idle_clocks = least_idle_clocks(attachment);
    pp_once_begin(once);
    for (size_t i = 0; i < count; i++)
        add_reading(once, &readings[i],
                    (unsigned)pp_random_between(&sampling->random, idle_clocks, 2 * idle_clocks));
    pp_once_ask_status(once, &last);
    uint64_t begin_ns = pp_attachment_time(attachment);
    if (!pp_once_send(once, err))
        return false;
    uint64_t span_ns = pp_attachment_time(attachment) - begin_ns;

    /* A burst counts only if the core ran all through it. */
    for (size_t i = 0; i < count; i++)
        if (!pp_e200_follow_state(sampling, core, readings[i].osr))
            return true;
    if (!pp_e200_follow_state(sampling, core, pp_once_osr(once, &last)) || !count)
        return true;
    for (size_t i = 0; i < count; i++)
        pp_e200_add_sample(sampling, core, begin_ns + span_ns * i / count, readings[i].osr & OSR_ASLEEP,
                           readings[i].pc & ~1U);
    /* A stalled host says nothing about the probe, so one slow burst moves the estimate only a little. */
    sampled->sample_ns +=
        (fmin((double)span_ns / (double)count, 2 * sampled->sample_ns) - sampled->sample_ns) / 4;
    pp_e200_pace(sampling, core, count, 0);
    return true;
}

const struct pp_e200_method pp_e200_by_fifo = {"fifo", start, turn};
