/* How near the estimates come, with the whole source behind a probe of 250 us an access, in modelled time. */
#include <math.h>

#include "base/os/clock.h"
#include "targets/source.h"
#include "tests/targets/k3/k3_probe.h"

#define DURATION (5 * PP_SECOND)

struct sums {
    uint64_t span_us, last_span_us;
    uint64_t counts[4], counted_us[4]; /* Of the first events. */
};

static void take(void *context, const struct pp_batch *batch)
{
    struct sums *sums = context;
    for (const struct pp_event *event = batch->events; event < batch->events + batch->count; event++) {
        if (event->kind == PP_EVENT_COUNT_SPAN) {
            sums->span_us += sums->last_span_us = event->value;
        } else if (event->kind == PP_EVENT_COUNT && event->detail < 4) {
            sums->counts[event->detail] += event->value;
            sums->counted_us[event->detail] += sums->last_span_us;
        }
    }
}

static struct sums count(struct k3_rig *rig, const char *events, const char *condition)
{
    struct k3_probe probe;
    k3_probe_init(&probe, rig);
    probe.latency_ns = 250 * PP_US;
    const struct pp_source_options options = {
        .target = "am275x",
        .duration_ns = DURATION,
        .counting = {.counts_only = true,
                     .events = (const char *const[]){events, NULL},
                     .condition = condition},
    };
    struct sums sums = {0};
    const struct pp_sink sink = {take, &sums};
    struct pp_source *source = pp_source_attach(&probe.probe, &options, NULL);
    assert_non_null(source);
    for (uint64_t end_ns = pp_probe_now_ns(&probe.probe) + DURATION; pp_probe_now_ns(&probe.probe) < end_ns;)
        assert_true(pp_source_step(source, sink, NULL));
    assert_true(pp_source_finish(source, sink, NULL));
    assert_true(pp_source_detach(source, NULL));
    return sums;
}

static void turns_are_scaled_to_the_whole_run(void **state)
{
    struct sums sums = count(*state, "{2,1,3}@system,{4,5,8}@system,{9,6,7}@system", NULL);
    double estimate = (double)sums.counts[0] * (double)sums.span_us / (double)sums.counted_us[0];
    double ratio = estimate / (double)k3_number(*state, "ctset.system.inputs.2.edges.count");
    print_message("counted for %.0f%% of the run, the estimate is %.4f of the truth\n",
                  100 * (double)sums.counted_us[0] / (double)sums.span_us, ratio);
    assert_true(fabs(ratio - 1) < 0.02);
}

static void a_gate_follows_its_variable(void **state)
{
    struct sums sums = count(*state, "cycles@dsp0", "0x72010000=1");
    assert_int_equal(sums.counts[0], k3_number(*state, "ctset.dsp0.counts.0.count"));
    double inside = (double)k3_number(*state, "ctset.dsp0.counts.0.by_phase.1");
    /* The clock is counted without the gate too, and so shows the stretches from when counting began. */
    double whole = (double)k3_number(*state, "ctset.dsp0.counts.1.by_phase.1");
    print_message("%.1f%% of the count is from the stretches, and it is %.4f of their truth\n",
                  100 * inside / (double)sums.counts[0], (double)sums.counts[0] / whole);
    assert_true(inside > 0.97 * (double)sums.counts[0]);
    assert_true(fabs((double)sums.counts[0] / whole - 1) < 0.02);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        k3_test(turns_are_scaled_to_the_whole_run),
        k3_test(a_gate_follows_its_variable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
