#include "sim/k3/workload.h"

enum {
    ROUND_FRAMES = 500,
    RUNNING = 0xFE,
    USER = 0x54,
    IDLE = 0x02
};

static const struct {
    unsigned first_frame, frames;
    unsigned per_mille[STATE_COUNT]; /* FREE, IDLE, NRUSER, NRSUPER, RUSER, RSUPER, SECUSER, SECSUPER */
} phases[PHASE_COUNT] = {
    {0, 100, {0, 800, 30, 30, 40, 70, 20, 10}},
    {100, 250, {0, 0, 200, 50, 600, 100, 30, 20}},
    {350, 150, {0, 100, 100, 200, 140, 400, 10, 50}},
};

static const struct {
    unsigned states, width, periods[PHASE_COUNT]; /* A period of 0 is silence. */
} inputs[LAST_LIVE_INPUT + 1] = {
    [1] = {RUNNING, 10, {1000, 1000, 1000}}, [2] = {RUNNING, 1, {2, 2, 2}},
    [3] = {RUNNING, 20, {0, 100, 0}},        [4] = {RUNNING, 8, {10000, 400, 50}},
    [5] = {RUNNING, 100, {0, 0, 250}},       [6] = {RUNNING, 1, {1000000, 1000000, 1000000}},
    [7] = {RUNNING, 2, {1, 1, 1}}, /* always high */
    [8] = {USER, 4, {200, 200, 200}},        [9] = {IDLE, 50, {500, 500, 500}},
};

struct workload workload_start(uint64_t seed)
{
    return (struct workload){.position = sim_random(&seed) % ((uint64_t)ROUND_FRAMES * FRAME_CYCLES)};
}

unsigned workload_phase(const struct workload *workload)
{
    unsigned phase = PHASE_COUNT - 1;
    while (workload->position / FRAME_CYCLES % ROUND_FRAMES < phases[phase].first_frame)
        phase--;
    return workload->pinned ? workload->pinned_phase : phase;
}

/* How much of the time before `now` fell in a window that comes back in every period. */
static uint64_t time_in_window(uint64_t now, uint64_t period, uint64_t start, uint64_t length)
{
    uint64_t rest = now % period;
    return now / period * length + (rest > start ? smaller(rest - start, length) : 0);
}

static uint64_t time_in_phase(const struct workload *workload, unsigned phase)
{
    if (workload->pinned)
        return phase == workload->pinned_phase ? workload->position : 0;
    return time_in_window(workload->position, (uint64_t)ROUND_FRAMES * FRAME_CYCLES,
                          (uint64_t)phases[phase].first_frame * FRAME_CYCLES,
                          (uint64_t)phases[phase].frames * FRAME_CYCLES);
}

struct exposure workload_run(struct workload *workload, uint64_t cycles)
{
    struct workload before = *workload;
    struct exposure spent = {0};
    workload->position += cycles;
    for (unsigned phase = 0; phase < PHASE_COUNT; phase++) {
        uint64_t from = time_in_phase(&before, phase), to = time_in_phase(workload, phase), start = 0;
        for (unsigned state = 0; state < STATE_COUNT && from != to; state++) {
            uint64_t length = (uint64_t)phases[phase].per_mille[state] * (FRAME_CYCLES / 1000);
            spent.cycles[phase][state] = time_in_window(to, FRAME_CYCLES, start, length) -
                                         time_in_window(from, FRAME_CYCLES, start, length);
            start += length;
        }
    }
    return spent;
}

static uint64_t events_in(struct event_source source, unsigned phase, unsigned state, uint64_t cycles)
{
    uint64_t clocks = cycles / source.clock_divider;
    if (source.input == 0)
        return clocks;
    if (source.input > LAST_LIVE_INPUT || !(inputs[source.input].states & BIT(state)))
        return 0;
    uint64_t period = (uint64_t)inputs[source.input].periods[phase] * source.sparseness;
    uint64_t width = smaller(inputs[source.input].width, period);
    if (period == 0)
        return 0;
    if (source.duration)
        return time_in_window(clocks, period, 0, width);
    return width == period ? 0 : (clocks + period - 1) / period;
}

uint64_t workload_events(struct event_source source, unsigned phase, const struct exposure *from,
                         const struct exposure *to)
{
    uint64_t events = 0;
    for (unsigned state = 0; state < STATE_COUNT; state++)
        if (source.states & BIT(state) && from->cycles[phase][state] != to->cycles[phase][state])
            events += events_in(source, phase, state, to->cycles[phase][state]) -
                      events_in(source, phase, state, from->cycles[phase][state]);
    return events;
}
