/* Finding SysTick's rate from readings whose times the host knows only roughly. */
#include <math.h>

#include "base/random.h"
#include "targets/cortex_m/tick_meter.h"
#include "tests/test.h"

/* Each reading's time is off by up to 150 us. */
static struct pp_tick_meter measure(double counts_per_s, uint32_t reload, uint64_t random)
{
    struct pp_tick_meter meter = {0};
    uint64_t time_ns = 0;
    for (int i = 0; i < PP_TICK_READINGS; i++) {
        time_ns += pp_random_between(&random, 500000, 12000000);
        uint64_t counts = (uint64_t)(counts_per_s * (double)time_ns / 1e9);
        struct pp_tick_reading reading = {time_ns + pp_random_between(&random, 0, 300000),
                                          reload - (uint32_t)(counts % (reload + 1))};
        pp_tick_meter_add(&meter, reading, reload);
    }
    return meter;
}

static void fast_and_slow_ticks_give_the_rate_within_half_a_percent(void **state)
{
    (void)state;
    const uint32_t reloads[] = {47999, 479999, 0xFFFFFF};
    for (uint64_t seed = 0; seed < 12; seed++) {
        struct pp_tick_meter meter = measure(48.3e6, reloads[seed % 3], seed);
        assert_true(fabs(pp_tick_meter_candidate_hz(&meter, 0) / 48.3e6 - 1) < 0.005);
    }
}

static void eight_times_the_rate_is_the_other_candidate(void **state)
{
    (void)state;
    struct pp_tick_meter meter = measure(9e6, 8999, 1);
    assert_true(fabs(pp_tick_meter_candidate_hz(&meter, 1) / 72e6 - 1) < 0.005);
    assert_true(pp_tick_meter_candidate_hz(&meter, 2) == 0);
}

static void a_tick_that_is_off_stopped_or_too_fast_gives_nothing(void **state)
{
    (void)state;
    assert_true(measure(0, 0, 1).counts_per_s == 0);
    assert_true(measure(0, 71999, 1).counts_per_s == 0);
    struct pp_tick_meter meter = measure(72e6, 7199, 1);
    assert_true(meter.counts_per_s == 0);
    assert_true(pp_tick_meter_wants_readings(&meter));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fast_and_slow_ticks_give_the_rate_within_half_a_percent),
        cmocka_unit_test(eight_times_the_rate_is_the_other_candidate),
        cmocka_unit_test(a_tick_that_is_off_stopped_or_too_fast_gives_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
