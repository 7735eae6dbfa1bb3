/* Tapes, and the timing of the firmware on them. */
#include <string.h>

#include "tests/sim/rig.h"

static void the_loop_takes_exactly_1024_cycles_across_the_seam(void **state)
{
    struct rig *rig = rig_start(state, "loop1024", 1, NULL);
    rig_start_swo(rig, PERIOD_2048, STEP_NONE);
    rig_capture(rig, 1200);
    assert_true(rig->sample_count > 40000);
    for (size_t i = 0; i < rig->sample_count; i++)
        assert_int_equal(rig->pcs[i], rig->pcs[0]);
    assert_near(rig_true_share(rig, "estimate_state"), 410.0 / 1024, 1e-5);
}

static void the_tick_handler_takes_100_cycles_a_millisecond(void **state)
{
    struct rig *rig = rig_start(state, "tick-72", 1, NULL);
    rig_wait(rig, 10000ULL * MS);
    assert_near(rig_true_share(rig, "SysTick_Handler"), 100.0 / 72000, 1e-6);
    assert_near(sim_board_truth(rig->board)->overall.cycles, 720e6, 1e4);
}

/* The tick meets a period of 2048 at four phases, so the handler gets a quarter of 1000 samples or none. */
static void the_tick_aliases_with_the_sampler(void **state)
{
    unsigned missed = 0, inflated = 0;
    for (uint64_t seed = 0; seed < 30; seed++) {
        struct rig *rig = rig_start(state, "tick-64", seed, NULL);
        rig_start_swo(rig, PERIOD_2048, STEP_NONE);
        rig_capture(rig, 1200);
        double ratio = rig_sampled_share(rig, "SysTick_Handler") / rig_true_share(rig, "SysTick_Handler");
        missed += ratio < 0.1;
        inflated += ratio > 4.5;
    }
    assert_true(missed >= 15);
    assert_true(inflated >= 2);
}

static void the_sleepy_programs_are_awake_one_percent_of_the_time(void **state)
{
    const char *programs[] = {"sleepy", "sleepy-bursts"};
    for (size_t i = 0; i < 2; i++) {
        struct rig *rig = rig_start(state, programs[i], 1, NULL);
        rig_wait(rig, 10000ULL * MS);
        assert_near(rig_true_share(rig, NULL), 0.99, 0.0005);
    }
}

static void polled_samples_match_the_truth(void **state)
{
    struct rig *rig = rig_start(state, "tick-72", 1, NULL);
    rig_write(rig, DEMCR, TRCENA);
    rig->sample_count = 100000;
    assert_true(sim_board_read_repeated(rig->board, DWT_PCSR, rig->pcs, rig->sample_count));
    assert_near(rig_sampled_share(rig, "crunch_numbers"), rig_true_share(rig, "crunch_numbers"), 0.005);
    assert_near(sim_board_now_ns(rig->board), 100000 * 46 / 4e6 * 1e9, MS);
}

static void shares_add_up_to_the_whole(void **state)
{
    for (uint64_t seed = 0; seed < 10; seed++) {
        struct rig *rig = rig_start(state, "steady-72", seed, NULL);
        rig_wait(rig, seed * 370 * MS);
        const struct sim_profile *profile = &sim_board_truth(rig->board)->overall;
        double sum = profile->sleep_share;
        for (size_t i = 0; i < profile->function_count; i++)
            sum += profile->functions[i].share;
        assert_near(sum, 1, 1e-9);
        assert_near(profile->cycles, profile->seconds * 72e6, 1.01);
    }
}

static void a_seed_repeats_exactly_and_another_differs(void **state)
{
    uint32_t pcs[3][100];
    for (uint64_t run = 0; run < 3; run++) {
        struct rig *rig = rig_start(state, "steady-72", run / 2, NULL);
        rig_write(rig, DEMCR, TRCENA);
        assert_true(sim_board_read_repeated(rig->board, DWT_PCSR, pcs[run], 100));
    }
    assert_memory_equal(pcs[0], pcs[1], sizeof pcs[0]);
    assert_memory_not_equal(pcs[0], pcs[2], sizeof pcs[0]);
}

static void flash_and_the_systick_period_can_be_read(void **state)
{
    struct rig *rig = rig_start(state, "tick-64", 1, NULL);
    assert_int_equal(rig_read(rig, 0x08000000), 0x20005000);
    assert_int_equal(rig_read(rig, 0xE000E014), 63999);
}

static void another_file_is_refused(void **state)
{
    (void)state;
    struct sim_error err;
    assert_null(sim_tape_open(PP_FIRMWARE_DIR "/demo.elf", &err));
    assert_non_null(strstr(err.text, "--write-tape"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        rig_test(the_loop_takes_exactly_1024_cycles_across_the_seam),
        rig_test(the_tick_handler_takes_100_cycles_a_millisecond),
        rig_test(the_tick_aliases_with_the_sampler),
        rig_test(the_sleepy_programs_are_awake_one_percent_of_the_time),
        rig_test(polled_samples_match_the_truth),
        rig_test(shares_add_up_to_the_whole),
        rig_test(a_seed_repeats_exactly_and_another_differs),
        rig_test(flash_and_the_systick_period_can_be_read),
        rig_test(another_file_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
