/* Each fault switch has the symptom that it stands for. */
#include <string.h>

#include "tests/sim/rig.h"

static struct rig *capture_with(void **state, const char *firmware, const char *fault)
{
    struct rig *rig = rig_start(state, firmware, 1, fault);
    rig_start_swo(rig, PERIOD_4096, STEP_NONE);
    rig_capture(rig, 500);
    return rig;
}

static uint32_t designer(struct rig *rig)
{
    return rig_read(rig, ROM_TABLE + 0xFD0) << 8 | (rig_read(rig, ROM_TABLE + 0xFE8) & 7) << 4 |
           rig_read(rig, ROM_TABLE + 0xFE4) >> 4;
}

static void no_target_answers_nothing_until_it_is_cleared(void **state)
{
    struct sim_error err;
    struct rig *rig = rig_start(state, "loop1024", 1, "no-target");
    assert_false(sim_board_connect(rig->board));
    assert_true(sim_board_clear_fault(rig->board, "no-target", &err));
    assert_true(sim_board_connect(rig->board));
}

static void an_open_pin_is_silent_while_the_chip_sends(void **state)
{
    struct rig *rig = capture_with(state, "tick-72", "swo-open");
    assert_int_equal(rig->byte_count, 0);
    assert_true(sim_board_truth(rig->board)->swo.bytes_sent > 40000);
}

static void a_probe_without_swo_refuses_to_start(void **state)
{
    assert_false(sim_board_swo_start(rig_start(state, "loop1024", 1, "no-swo-probe")->board, 2000000));
}

static void manchester_reads_as_garbage(void **state)
{
    const char *faults[] = {"manchester-stuck", "no-nrz"};
    for (size_t i = 0; i < 2; i++) {
        struct rig *rig = capture_with(state, "tick-72", faults[i]);
        assert_true(rig->byte_count > 40000);
        assert_int_equal(rig->sample_count, 0);
        assert_int_equal(rig_read(rig, TPIU_DEVID), i ? 0x4A0 : 0xCA0);
    }
}

static void a_locked_dwt_works_after_the_key(void **state)
{
    struct rig *rig = capture_with(state, "tick-72", "locked-dwt");
    assert_int_equal(rig->byte_count, 0);
    assert_int_equal(rig_read(rig, DWT_LSR), 3);
    rig_write(rig, DWT_LAR, KEY);
    rig_start_swo(rig, PERIOD_4096, STEP_NONE);
    rig_capture(rig, 100);
    assert_near(rig->sample_count, 7.2e6 / 4096, 2);
}

static void read_protection_faults_flash_only(void **state)
{
    uint32_t word;
    struct rig *rig = rig_start(state, "loop1024", 1, "read-protected");
    assert_false(sim_board_read(rig->board, 0x08000000, &word, 1));
    assert_true(rig_read(rig, 0x4002201C) & 2);
}

static void a_stuck_register_keeps_its_value(void **state)
{
    struct rig *rig = capture_with(state, "tick-72", "stuck-register=dbgmcu_cr");
    assert_int_equal(rig_read(rig, DBGMCU_CR), 0);
    assert_int_equal(rig->byte_count, 0);
}

static void leftover_state_is_already_sending(void **state)
{
    struct rig *rig = rig_start(state, "tick-72", 1, "leftover-state");
    rig_capture(rig, 100);
    assert_true(rig->byte_count > 500);
    assert_true(rig_read(rig, DWT_CTRL) & CYCEVTENA);
    assert_int_equal(sim_board_truth(rig->board)->left_changed_count, 0);
}

static void a_divided_trace_clock_lowers_the_baud_rate(void **state)
{
    struct rig *rig = capture_with(state, "tick-72", "trace-clock-divider=2");
    assert_int_equal(rig->sample_count, 0);
    sim_board_swo_start(rig->board, 1000000);
    rig_capture(rig, 100);
    assert_near(rig->sample_count, 7.2e6 / 4096, 2);
}

static void a_stuck_formatter_reads_back_as_on(void **state)
{
    struct rig *rig = capture_with(state, "tick-72", "formatter-stuck-on");
    assert_int_equal(rig_read(rig, TPIU_FFCR), 0x102);
    for (size_t frame = 0; frame < 1000; frame++)
        assert_int_equal(rig->bytes[16 * frame], 0x03);
}

static void one_byte_in_n_is_dropped(void **state)
{
    struct rig *rig = capture_with(state, "tick-72", "swo-drop=100");
    struct sim_swo_counts swo = sim_board_truth(rig->board)->swo;
    assert_near(swo.bytes_damaged, (double)swo.bytes_sent / 100, 70);
    assert_near(rig->byte_count, swo.bytes_sent - swo.bytes_damaged, 5);
}

static void one_byte_in_n_is_altered(void **state)
{
    static uint8_t clean[40000];
    memcpy(clean, capture_with(state, "tick-72", NULL)->bytes, sizeof clean);
    struct rig *rig = capture_with(state, "tick-72", "swo-corrupt=100");
    size_t altered = 0;
    for (size_t i = 0; i < sizeof clean; i++)
        altered += clean[i] != rig->bytes[i];
    assert_near(altered, 400, 70);
}

static void the_probe_repeats_the_end_of_its_buffer(void **state)
{
    struct rig *rig = capture_with(state, "tick-72", "probe-buffer-repeat");
    for (size_t wrap = 4096; wrap < 40000; wrap += 4096)
        assert_memory_equal(rig->bytes + wrap - 64, rig->bytes + wrap, 64);
}

static void a_clock_that_stops_in_sleep_hides_the_sleep(void **state)
{
    struct rig *rig = capture_with(state, "sleepy-bursts", "sleep-stops-clock");
    assert_near(rig->sample_count, 360000.0 / 4096, 3);
    assert_near(rig_sampled_share(rig, NULL), 0, 0);
}

static void reads_go_wrong_only_in_sleep(void **state)
{
    const struct {
        const char *fault;
        uint32_t address, wrong;
    } cases[] = {{"sleep-reads-zero", 0x08000000, 0}, {"pcsr-sleep-ones", DWT_PCSR, 0xFFFFFFFF}};
    for (size_t i = 0; i < 2; i++) {
        struct rig *rig = rig_start(state, "steady-72", 1, cases[i].fault);
        size_t wrong = 0, count = 50000;
        rig_write(rig, DEMCR, TRCENA);
        assert_true(sim_board_read_repeated(rig->board, cases[i].address, rig->pcs, count));
        for (size_t read = 0; read < count; read++)
            wrong += rig->pcs[read] == cases[i].wrong;
        assert_near((double)wrong / (double)count, rig_true_share(rig, NULL), 0.005);
    }
}

static void a_missing_pcsr_reads_zero_and_leaves_swo_alone(void **state)
{
    struct rig *rig = capture_with(state, "tick-72", "pcsr-zero");
    assert_int_equal(rig_read(rig, DWT_PCSR), 0);
    assert_near(rig->sample_count, 36e6 / 4096, 2);
}

static void another_family_changes_every_id(void **state)
{
    struct rig *rig = rig_start(state, "loop1024", 1, "chip-id=0x413");
    assert_int_equal(rig_read(rig, DBGMCU_IDCODE) & 0xFFF, 0x413);
    assert_int_equal(rig_read(rig, CPUID), 0x410FC241);
    assert_int_equal(rig_read(rig, ROM_TABLE + 0xFE0), 0x13);
    assert_int_equal(designer(rig), 0x020);
}

static void a_clone_has_the_same_id_and_another_designer(void **state)
{
    struct rig *rig = rig_start(state, "loop1024", 1, "clone");
    assert_int_equal(rig_read(rig, DBGMCU_IDCODE) & 0xFFF, 0x410);
    assert_int_equal(designer(rig), 0x751);
}

static void a_bad_fault_is_refused_with_its_reason(void **state)
{
    static const char *const cases[][2] = {
        {"", "no fault called"},       {"swo", "no fault called 'swo'"}, {"swo-drop", "needs a value"},
        {"swo-drop=0", "above 0"},     {"swo-drop=-1", "above 0"},       {"swo-drop=4294967296", "above 0"},
        {"clone=1", "takes no value"}, {"chip-id=0x999", "0x413"},       {"stuck-register=\033x", "'?x'"},
    };
    struct rig *rig = rig_start(state, "loop1024", 1, NULL);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct sim_error err;
        assert_false(sim_board_set_fault(rig->board, cases[i][0], &err));
        assert_non_null(strstr(err.text, cases[i][1]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        rig_test(no_target_answers_nothing_until_it_is_cleared),
        rig_test(an_open_pin_is_silent_while_the_chip_sends),
        rig_test(a_probe_without_swo_refuses_to_start),
        rig_test(manchester_reads_as_garbage),
        rig_test(a_locked_dwt_works_after_the_key),
        rig_test(read_protection_faults_flash_only),
        rig_test(a_stuck_register_keeps_its_value),
        rig_test(leftover_state_is_already_sending),
        rig_test(a_divided_trace_clock_lowers_the_baud_rate),
        rig_test(a_stuck_formatter_reads_back_as_on),
        rig_test(one_byte_in_n_is_dropped),
        rig_test(one_byte_in_n_is_altered),
        rig_test(the_probe_repeats_the_end_of_its_buffer),
        rig_test(a_clock_that_stops_in_sleep_hides_the_sleep),
        rig_test(reads_go_wrong_only_in_sleep),
        rig_test(a_missing_pcsr_reads_zero_and_leaves_swo_alone),
        rig_test(another_family_changes_every_id),
        rig_test(a_clone_has_the_same_id_and_another_designer),
        rig_test(a_bad_fault_is_refused_with_its_reason),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
