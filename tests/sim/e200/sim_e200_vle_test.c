/* VLE firmware on the virtual e200, against the same sums and counts worked out by hand. */
#include "tests/sim/e200/debugger.h"

enum {
    KNOCK_TURNS = 500,
    MAP_TURNS = 80,
    CYLINDERS = 6
};

static uint32_t frame_result(void)
{
    uint32_t sum = 1;
    for (int turn = 0; turn < KNOCK_TURNS; turn++) {
        sum *= 0x4F1BBCDD;
        sum = (sum ^ sum >> 13) - 7;
    }
    for (uint32_t turn = 1; turn <= MAP_TURNS; turn++)
        sum += turn * 0x400 % 0x4000;
    for (uint32_t cylinder = 0; cylinder < CYLINDERS; cylinder++)
        sum += sum / (10 + cylinder);
    return sum;
}

static void run_until_asleep(struct debugger *debugger)
{
    while (!(osr(debugger) & 4))
        run_us(debugger, 10);
}

static void both_cores_get_the_right_sum(void **state)
{
    struct debugger *debugger = start_cores(state, 2, "vle");
    run_us(debugger, 20000);
    for (uint32_t core = 0; core < 2; core++) {
        nexus(debugger, 0x09, true, 0x4003C00C + 16 * core);
        nexus(debugger, 0x07, true, 0x90000000);
        assert_int_equal(__builtin_bswap32(nexus(debugger, 0x0A, false, 0)), frame_result());
    }
    assert_true(truth_count(debugger, "cores/1/self_checks/passed") >= 20);
    assert_int_equal(truth_count(debugger, "cores/1/self_checks/failed"), 0);
    expect_hazard(debugger, NULL);
}

static void events_follow_the_source(void **state)
{
    struct debugger *debugger = start_cores(state, 1, "vle");
    run_until_asleep(debugger);
    sim_board_mark(debugger->board);
    uint64_t before = truth_count(debugger, "self_checks/passed");
    run_us(debugger, 20000);
    run_until_asleep(debugger);
    uint64_t frames = truth_count(debugger, "self_checks/passed") - before;
    assert_in_range(frames, 20, 21);
    assert_int_equal(truth_count(debugger, "events/multiplies:u"), frames * KNOCK_TURNS);
    assert_int_equal(truth_count(debugger, "events/divides:marked"), frames * CYLINDERS);
    assert_int_equal(truth_count(debugger, "events/dcache_linefills"), frames * MAP_TURNS);
    assert_int_equal(truth_count(debugger, "events/taken_cond_branches"),
                     frames * (KNOCK_TURNS + MAP_TURNS + CYLINDERS - 3));
    assert_int_equal(truth_count(debugger, "events/link_stack_misses"), 0);
    assert_string_equal(json_string_value(truth_at(debugger, "functions/0/name")), "filter_knock");
    assert_int_equal(truth_count(debugger, "functions/0/instructions"), frames * (5 * KNOCK_TURNS + 6));
}

static void stops_and_the_fifo_show_odd_halfwords(void **state)
{
    struct debugger *debugger = start_cores(state, 1, "vle");
    uint32_t stops = 0, targets = 0;
    for (unsigned i = 0; i < 50; i++) {
        scan_ir(debugger, 0x22D, 10);
        for (int entry = 0; entry < 8; entry++)
            targets |= BIT(scan_dr(debugger, 0, 32) % 4);
        stop(debugger);
        stops |= BIT(next_pc(debugger) % 4);
        resume(debugger);
        run_us(debugger, 130);
    }
    assert_int_equal(stops, BIT(0) | BIT(2));
    assert_int_equal(targets, BIT(0) | BIT(2));
    expect_hazard(debugger, NULL);
}

static void a_damaged_register_shows_in_the_results(void **state)
{
    struct debugger *debugger = start_cores(state, 1, "vle");
    for (unsigned i = 0; i < 10; i++) {
        stop(debugger);
        debugger->r31 ^= 1;
        resume(debugger);
        run_us(debugger, 730);
    }
    assert_true(truth_count(debugger, "self_checks/failed") > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        debugger_test(both_cores_get_the_right_sum),
        debugger_test(events_follow_the_source),
        debugger_test(stops_and_the_fifo_show_odd_halfwords),
        debugger_test(a_damaged_register_shows_in_the_results),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
