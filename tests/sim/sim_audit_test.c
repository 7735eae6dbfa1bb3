/* What the truth says about a debugger's conduct. */
#include <string.h>

#include "tests/sim/rig.h"

static void assert_only_hazard(struct rig *rig, const char *text)
{
    const struct sim_truth *truth = sim_board_truth(rig->board);
    assert_int_equal(truth->hazard_count, 1);
    assert_non_null(strstr(truth->hazards[0], text));
    sim_board_mark(rig->board);
}

static void stop_swo(struct rig *rig)
{
    rig_write(rig, DWT_CTRL, PERIOD_2048 | CYCCNTENA);
    rig_write(rig, DWT_CTRL, CYCCNTENA | 5 << 5);
    rig_write(rig, ITM_TCR, 0);
    rig_write(rig, ITM_LAR, 0);
    rig_write(rig, TPIU_SPPR, 1);
    rig_write(rig, TPIU_FFCR, 0x102);
    rig_write(rig, DBGMCU_CR, 0);
}

static void only_what_was_not_put_back_is_listed(void **state)
{
    struct rig *rig = rig_start(state, "steady-72", 1, NULL);
    rig_start_swo(rig, PERIOD_2048, STEP_NONE);
    stop_swo(rig);
    const struct sim_truth *truth = sim_board_truth(rig->board);
    assert_int_equal(truth->left_changed_count, 1);
    assert_string_equal(truth->left_changed[0].name, "TPIU_ACPR");
    assert_int_equal(truth->left_changed[0].was, 0);
    assert_int_equal(truth->left_changed[0].now, 35);

    rig_write(rig, TPIU_ACPR, 0);
    truth = sim_board_truth(rig->board);
    assert_int_equal(truth->left_changed_count + truth->hazard_count + truth->stray_write_count, 0);
}

static void trcena_may_stay_only_with_the_cycle_counter(void **state)
{
    struct rig *rig = rig_start(state, "steady-72", 1, NULL);
    rig_write(rig, DEMCR, TRCENA);
    assert_int_equal(sim_board_truth(rig->board)->left_changed_count, 1);
    rig_write(rig, DWT_CTRL, CYCCNTENA);
    assert_int_equal(sim_board_truth(rig->board)->left_changed_count, 0);
}

static void each_hazard_is_named(void **state)
{
    struct rig *rig = rig_start(state, "tick-72", 1, NULL);
    rig_write(rig, DEMCR, TRCENA);
    rig_write(rig, DWT_CYCCNT, 0);
    assert_only_hazard(rig, "CYCCNT written");
    rig_read(rig, SYST_CSR);
    assert_only_hazard(rig, "SYST_CSR");
    rig_write(rig, DWT_CTRL, CYCCNTENA | PERIOD_2048 | PCSAMPLENA);
    assert_only_hazard(rig, "period change");
    rig_write(rig, DWT_CTRL, CYCCNTENA | PERIOD_2048 | PCSAMPLENA | CYCEVTENA);
    assert_only_hazard(rig, "CYCEVTENA");
    rig_write(rig, DEMCR, 0);
    assert_only_hazard(rig, "CYCCNT paused");
    rig_write(rig, DEMCR, TRCENA);
    rig_write(rig, DWT_CTRL, 0);
    assert_only_hazard(rig, "CYCCNT paused");
}

static void writes_outside_the_debug_registers_are_stray(void **state)
{
    struct rig *rig = rig_start(state, "tick-72", 1, NULL);
    rig_write(rig, 0x20000100, 7);
    rig_write(rig, DBGMCU_CR, 7);
    rig_write(rig, 0xE000E014, 99);
    const struct sim_truth *truth = sim_board_truth(rig->board);
    assert_int_equal(truth->writes, 3);
    assert_int_equal(truth->stray_write_count, 2);
    assert_int_equal(truth->stray_writes[0].address, 0x20000100);
    assert_int_equal(truth->stray_writes[1].value, 99);
}

static void halts_need_the_key_and_are_counted(void **state)
{
    struct rig *rig = rig_start(state, "tick-72", 1, NULL);
    rig_write(rig, DHCSR, 3);
    assert_int_equal(sim_board_truth(rig->board)->halts, 0);
    rig_write(rig, DHCSR, 0xA05F0003);
    rig_write(rig, DHCSR, 0xA05F0003);
    assert_int_equal(rig_read(rig, DHCSR) & 0xFFFFFF, 0x030003);
    assert_int_equal(sim_board_truth(rig->board)->halts, 1);
    assert_int_equal(sim_board_truth(rig->board)->writes_while_halted, 1);
}

static void while_sampling_covers_only_that_time(void **state)
{
    struct rig *rig = rig_start(state, "steady-72", 1, NULL);
    rig_wait(rig, 500 * MS);
    sim_board_mark(rig->board);
    rig_wait(rig, 100 * MS);
    rig_start_swo(rig, PERIOD_2048, STEP_NONE);
    rig_wait(rig, 200 * MS);
    stop_swo(rig);
    rig_wait(rig, 100 * MS);
    const struct sim_truth *truth = sim_board_truth(rig->board);
    assert_near(truth->overall.seconds, 0.4, 0.001);
    assert_near(truth->while_sampling.seconds, 0.2, 0.0001);
    assert_near(truth->while_sampling.cycles, 14.4e6, 7200);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        rig_test(only_what_was_not_put_back_is_listed),
        rig_test(trcena_may_stay_only_with_the_cycle_counter),
        rig_test(each_hazard_is_named),
        rig_test(writes_outside_the_debug_registers_are_stray),
        rig_test(halts_need_the_key_and_are_counted),
        rig_test(while_sampling_covers_only_that_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
