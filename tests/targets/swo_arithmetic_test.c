#include "tests/test.h"

#include <math.h>

#include "base/os/clock.h"
#include "base/random.h"
#include "targets/cortex_m/clock_meter.h"
#include "targets/cortex_m/loss_ledger.h"
#include "targets/cortex_m/swo_plan.h"

static void expect_plan(uint32_t core_hz, uint32_t divider, uint32_t period)
{
    uint32_t planned_divider;
    uint32_t baud;
    uint32_t planned_period;
    assert_true(pp_swo_plan_baud(core_hz, 2000000, &planned_divider, &baud, NULL));
    assert_true(pp_swo_plan_period(core_hz, baud, &planned_period, NULL));
    assert_int_equal(planned_divider, divider);
    assert_int_equal(baud, 2000000);
    assert_int_equal(planned_period, period);
}

static void a_clock_that_is_a_little_off_gives_the_same_plan(void **state)
{
    (void)state;
    expect_plan(8000000, 4, 256);
    expect_plan(8040000, 4, 256);
    expect_plan(63900000, 32, 2048);
    expect_plan(72100000, 36, 2048);
    expect_plan(480000000, 240, 14336);
}

static void a_link_too_slow_for_any_period_is_refused(void **state)
{
    (void)state;
    uint32_t period;
    pp_error error;
    assert_false(pp_swo_plan_period(480000000, 1000000, &period, &error));
    assert_int_equal(error.code, PP_E_UNSUPPORTED);
    assert_true(pp_swo_plan_period(480000000, pp_swo_least_baud(480000000), &period, NULL));
    assert_int_equal(period, 16384);
}

static void periods_are_encoded_as_taps(void **state)
{
    (void)state;
    assert_int_equal(pp_swo_period_bits(64), 0);
    assert_int_equal(pp_swo_period_bits(192), 2 << 1);
    assert_int_equal(pp_swo_period_bits(2048), 1 << 9 | 1 << 1);
    assert_int_equal(pp_swo_period_bits(16384), 1 << 9 | 15 << 1);
    assert_int_equal(pp_swo_period_for_rate(72000000, 375000), 192);
    assert_int_equal(pp_swo_period_for_rate(72000000, 1), 16384);
}

struct board {
    uint64_t now_ns, seed;
    double cycles;
};

/* The counter is read at a random moment of a round trip, which now and then is a long stall. */
static struct pp_cycle_reading read_counter(struct board *board, double hz)
{
    uint64_t trip_ns = pp_random_between(&board->seed, 1, pp_random(&board->seed) % 8 ? 3 : 400) * PP_MS;
    uint64_t moment_ns = pp_random_between(&board->seed, 0, trip_ns);
    struct pp_cycle_reading reading = {board->now_ns, board->now_ns + trip_ns,
                                       (uint64_t)(board->cycles + hz * (double)moment_ns / 1e9)};
    board->now_ns += trip_ns + 25 * PP_MS;
    board->cycles += hz * (double)(trip_ns + 25 * PP_MS) / 1e9;
    return reading;
}

static void stalls_are_no_change_of_clock_but_a_change_is(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 200; seed++) {
        struct board board = {.seed = seed};
        struct pp_clock_meter meter = {0};
        for (int i = 0; i < 100; i++) {
            assert_true(pp_clock_meter_add(&meter, read_counter(&board, 72e6)));
            assert_true(meter.estimate.hz == 0 ||
                        fabs(72e6 / meter.estimate.hz - 1) <= meter.estimate.uncertainty);
        }
        assert_true(fabs(meter.estimate.hz / 72e6 - 1) < 0.01);
        int readings = 0;
        while (readings < 20 && pp_clock_meter_add(&meter, read_counter(&board, 64e6)))
            readings++;
        assert_in_range(readings, 0, 10);
    }
}

static struct pp_loss_count run_ledger(struct pp_loss_ledger *ledger, int steps, struct pp_loss_step step)
{
    struct pp_loss_count total = {0};
    for (int i = 0; i < steps; i++) {
        struct pp_loss_count lost = pp_loss_ledger_add(ledger, step, false);
        total.in_chip += lost.in_chip;
        total.in_probe += lost.in_probe;
    }
    return total;
}

static void samples_that_come_late_are_not_lost(void **state)
{
    (void)state;
    struct pp_loss_ledger ledger = {.in_flight = 100};
    assert_int_equal(run_ledger(&ledger, 10, (struct pp_loss_step){.due = 1000, .arrived = 1000}).in_probe,
                     0);
    assert_int_equal(run_ledger(&ledger, 2, (struct pp_loss_step){.due = 1000}).in_probe, 0);
    assert_int_equal(run_ledger(&ledger, 1, (struct pp_loss_step){.due = 1000, .arrived = 3000}).in_probe, 0);
    assert_int_equal(run_ledger(&ledger, 10, (struct pp_loss_step){.due = 1000, .arrived = 1000}).in_probe,
                     0);
}

static void a_stall_on_an_overflowing_link_is_charged_to_the_probe(void **state)
{
    (void)state;
    const struct pp_loss_step overflowing = {.due = 1000, .arrived = 400, .overflowed = true};
    struct pp_loss_ledger ledger = {.in_flight = 100};
    struct pp_loss_count calm = run_ledger(&ledger, 100, overflowing);
    assert_in_range(calm.in_chip, 57000, 60000);
    assert_int_equal(calm.in_probe, 0);

    struct pp_loss_count stall = run_ledger(
        &ledger, 1, (struct pp_loss_step){.due = 20000, .arrived = 400, .overflowed = true, .overran = true});
    struct pp_loss_count after = run_ledger(&ledger, 10, overflowing);
    assert_in_range(stall.in_probe + after.in_probe, 7000, 8200); /* The chip sent 8000, of which 400 came. */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_clock_that_is_a_little_off_gives_the_same_plan),
        cmocka_unit_test(a_link_too_slow_for_any_period_is_refused),
        cmocka_unit_test(periods_are_encoded_as_taps),
        cmocka_unit_test(stalls_are_no_change_of_clock_but_a_change_is),
        cmocka_unit_test(samples_that_come_late_are_not_lost),
        cmocka_unit_test(a_stall_on_an_overflowing_link_is_charged_to_the_probe),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
