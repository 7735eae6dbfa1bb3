/* The path from the DWT to the probe's buffer. */
#include <string.h>

#include "tests/sim/rig.h"

static void the_whole_set_up_gives_the_true_profile(void **state)
{
    struct rig *rig = rig_start(state, "steady-72", 1, NULL);
    rig_start_swo(rig, PERIOD_2048, STEP_NONE);
    rig_capture(rig, 1000);
    assert_near(rig->sample_count, 72e6 / 2048, 3);
    assert_int_equal(rig->bad_bytes + rig->overflows, 0);
    const char *rows[] = {NULL,        "decode_frame", "mix_in_ram", "TIM2_IRQHandler", "TIM3_IRQHandler",
                          "trim_cache"};
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        assert_true(rig_true_share(rig, rows[i]) > 0.01);
        assert_near(rig_sampled_share(rig, rows[i]), rig_true_share(rig, rows[i]), 0.006);
    }
}

static void leaving_out_any_step_gives_silence_or_garbage(void **state)
{
    for (enum step step = 0; step < STEP_NONE; step++) {
        struct rig *rig = rig_start(state, "steady-72", 1, NULL);
        rig_start_swo(rig, PERIOD_2048, step);
        rig_capture(rig, 100);
        bool garbles = step == STEP_SPPR || step == STEP_ACPR || step == STEP_FFCR;
        if (!garbles && rig->byte_count)
            fail_msg("without step %d there were %zu bytes", step, rig->byte_count);
        /* A few packets come through a TPIU frame unchanged, among far more that do not. */
        if (step == STEP_FFCR)
            assert_true(rig->bad_bytes > rig->byte_count / 2);
        else if (rig->sample_count)
            fail_msg("without step %d there were %zu samples", step, rig->sample_count);
    }
}

static void a_receiver_up_to_four_percent_off_reads_every_byte(void **state)
{
    struct rig *rig = rig_start(state, "loop1024", 1, NULL);
    rig_start_swo(rig, PERIOD_2048, STEP_NONE);
    for (uint32_t baud = 1920000; baud <= 2080000; baud += 40000) {
        sim_board_swo_start(rig->board, baud);
        rig_capture(rig, 100);
        assert_near(rig->sample_count, 7.2e6 / 2048, 2);
        assert_int_equal(rig->bad_bytes, 0);
    }
}

static void a_receiver_at_twice_the_rate_sees_bits_in_pairs(void **state)
{
    struct rig *rig = rig_start(state, "loop1024", 1, NULL);
    rig_start_swo(rig, PERIOD_2048, STEP_NONE);
    sim_board_swo_start(rig->board, 4000000);
    rig_capture(rig, 10);
    assert_true(rig->byte_count > 2000);
    for (size_t i = 0; i < rig->byte_count; i++)
        assert_int_equal((rig->bytes[i] ^ rig->bytes[i] << 1) & 0x55, 0);
}

static void a_clock_change_moves_the_baud_rate(void **state)
{
    struct rig *rig = rig_start(state, "loop1024", 1, NULL);
    rig_start_swo(rig, PERIOD_2048, STEP_NONE);
    sim_board_set_clock(rig->board, 36000000);
    sim_board_swo_start(rig->board, 1000000);
    rig_capture(rig, 100);
    assert_near(rig->sample_count, 3.6e6 / 2048, 2);
}

static void the_chip_drops_what_the_link_cannot_carry(void **state)
{
    struct rig *rig = rig_start(state, "tick-72", 1, NULL);
    rig_start_swo(rig, PERIOD_64, STEP_NONE);
    rig_capture(rig, 100);
    struct sim_swo_counts swo = sim_board_truth(rig->board)->swo;
    assert_near(swo.samples_due, 7.2e6 / 64, 30);
    assert_near(rig->byte_count, 20000, 10);
    assert_near(rig->overflows, rig->sample_count, 5);
    assert_near(swo.samples_due - swo.dropped_in_chip, rig->sample_count, 4);
    assert_int_equal(rig->bad_bytes, 0);
}

static void a_full_probe_drops_bytes_without_a_word(void **state)
{
    struct rig *rig = rig_start(state, "tick-72", 1, NULL);
    rig_start_swo(rig, PERIOD_2048, STEP_NONE);
    rig_wait(rig, 100 * MS);
    assert_int_equal(sim_board_swo_read(rig->board, rig->bytes, sizeof rig->bytes), 4096);
    struct sim_swo_counts swo = sim_board_truth(rig->board)->swo;
    assert_int_equal(swo.bytes_dropped_in_probe, swo.bytes_sent - 4096);
    assert_int_equal(swo.dropped_in_chip, 0);
}

/* Keeps the bytes of source 1 in place. Returns false if padding was not zero. */
static bool remove_frames(struct rig *rig)
{
    size_t kept = 0;
    unsigned source = 0, padding = 0;
    for (size_t at = 0; at + 16 <= rig->byte_count; at += 16) {
        uint8_t frame[16];
        memcpy(frame, rig->bytes + at, 16);
        for (unsigned i = 0, next = source; i < 15; i++) {
            unsigned flag = frame[15] >> i / 2 & 1;
            if (i % 2 == 0 && frame[i] & 1) {
                next = frame[i] >> 1;
                source = flag ? source : next;
                continue;
            }
            uint8_t byte = (uint8_t)(i % 2 ? frame[i] : frame[i] | flag);
            if (source == 1)
                rig->bytes[kept++] = byte;
            else
                padding |= byte;
            source = next;
        }
    }
    rig->byte_count = kept;
    return padding == 0;
}

static void frames_carry_every_sample(void **state)
{
    const uint32_t periods[] = {PERIOD_4096, 0x21E};
    for (size_t i = 0; i < 2; i++) {
        struct rig *rig = rig_start(state, "steady-72", 1, NULL);
        rig_start_swo(rig, periods[i], STEP_FFCR);
        rig_capture(rig, 200);
        assert_true(remove_frames(rig));
        rig_decode(rig);
        assert_int_equal(rig->bad_bytes + rig->overflows, 0);
        assert_near(rig->sample_count, 14.4e6 / (i ? 16384 : 4096), 7);
    }
}

static void sync_packets_follow_synctap(void **state)
{
    struct rig *rig = rig_start(state, "loop1024", 1, NULL);
    rig_start_swo(rig, 1 << 10, STEP_PCSAMPLENA);
    rig_capture(rig, 500);
    assert_int_equal(rig->byte_count, 12);
    assert_memory_equal(rig->bytes, "\0\0\0\0\0\x80\0\0\0\0\0\x80", 12);
}

static void a_stimulus_port_sends_only_when_enabled(void **state)
{
    struct rig *rig = rig_start(state, "loop1024", 1, NULL);
    rig_start_swo(rig, PERIOD_2048, STEP_PCSAMPLENA);
    rig_write(rig, ITM_TER, 1 << 2);
    rig_write(rig, ITM_PORT0, 0x11111111);
    rig_write(rig, ITM_PORT0 + 8, 0x64636261);
    rig_capture(rig, 1);
    assert_int_equal(rig->byte_count, 5);
    assert_memory_equal(rig->bytes, "\023abcd", 5);
}

static void samples_cannot_crowd_out_a_stimulus_port(void **state)
{
    struct rig *rig = rig_start(state, "loop1024", 1, NULL);
    rig_start_swo(rig, PERIOD_64, STEP_NONE);
    rig_write(rig, ITM_TER, 1);
    for (int i = 0; i < 50; i++) {
        rig_write(rig, ITM_PORT0, 0x64636261);
        rig_wait(rig, MS / 10);
    }
    rig_capture(rig, 1);
    size_t found = 0;
    for (size_t i = 0; i + 5 <= rig->byte_count; i++)
        found += memcmp(rig->bytes + i, "\003abcd", 5) == 0;
    assert_int_equal(found, 50);
    assert_true(rig->overflows > 50);
}

static void the_fifo_never_drains_without_the_trace_clock(void **state)
{
    struct rig *rig = rig_start(state, "loop1024", 1, NULL);
    rig_start_swo(rig, PERIOD_2048, STEP_TRACE_IOEN);
    rig_wait(rig, 10 * MS);
    assert_int_equal(rig_read(rig, ITM_PORT0), 0);
    assert_true(rig_read(rig, ITM_TCR) & 1 << 23);
}

static void trace_registers_lose_writes_until_trcena(void **state)
{
    struct rig *rig = rig_start(state, "loop1024", 1, NULL);
    rig_write(rig, DWT_CTRL, CYCCNTENA);
    assert_int_equal(rig_read(rig, DWT_CYCCNT), 0x40000000);
    rig_write(rig, DEMCR, TRCENA);
    assert_int_equal(rig_read(rig, DWT_CTRL), 0x40000000);
    assert_int_equal(rig_read(rig, DWT_CYCCNT), 0);
    assert_int_equal(rig_read(rig, TPIU_SPPR), 1);
    assert_int_equal(rig_read(rig, TPIU_FFCR), 0x102);
}

static void the_counter_stops_in_sleep_without_dbg_sleep(void **state)
{
    struct rig *rig = rig_start(state, "sleepy", 1, NULL);
    rig_start_swo(rig, PERIOD_2048, STEP_NONE);
    for (uint32_t dbg_sleep = 0; dbg_sleep <= 1; dbg_sleep++) {
        rig_write(rig, DBGMCU_CR, 0x20 | dbg_sleep);
        uint32_t before = rig_read(rig, DWT_CYCCNT);
        rig_capture(rig, 500);
        double cycles = 36e6 * (dbg_sleep ? 1 : 1 - rig_true_share(rig, NULL));
        assert_near(rig_read(rig, DWT_CYCCNT) - before, cycles, cycles / 100);
        assert_near(rig_sampled_share(rig, NULL), dbg_sleep ? 0.99 : 0, 0.02);
    }
}

static void a_halt_stops_samples_and_pcsr(void **state)
{
    struct rig *rig = rig_start(state, "loop1024", 1, NULL);
    rig_start_swo(rig, PERIOD_2048, STEP_NONE);
    rig_write(rig, DHCSR, 0xA05F0003);
    rig_capture(rig, 1);
    rig_capture(rig, 10);
    assert_int_equal(rig->byte_count, 0);
    assert_int_equal(rig_read(rig, DWT_PCSR), 0xFFFFFFFF);
    rig_write(rig, DHCSR, 0xA05F0001);
    rig_capture(rig, 10);
    assert_near(rig->sample_count, 720000.0 / 2048, 2);
}

static void a_reset_keeps_the_set_up_and_a_power_cycle_clears_it(void **state)
{
    struct rig *rig = rig_start(state, "loop1024", 1, NULL);
    rig_start_swo(rig, PERIOD_2048, STEP_NONE);
    rig_read(rig, DHCSR);
    sim_board_reset(rig->board);
    assert_true(rig_read(rig, DHCSR) & 1 << 25);
    assert_false(rig_read(rig, DHCSR) & 1 << 25);
    assert_true(rig_read(rig, DWT_CTRL) & PCSAMPLENA);

    sim_board_power_cycle(rig->board, 50 * MS);
    assert_false(sim_board_connect(rig->board));
    rig_wait(rig, 50 * MS);
    assert_false(sim_board_write(rig->board, DEMCR, TRCENA));
    assert_true(sim_board_connect(rig->board));
    assert_int_equal(rig_read(rig, DEMCR) | rig_read(rig, DBGMCU_CR), 0);
    assert_int_equal(sim_board_truth(rig->board)->resets, 2);
}

static void firmware_that_takes_pb3_silences_the_pin(void **state)
{
    struct rig *rig = rig_start(state, "takes-pin", 1, NULL);
    rig_start_swo(rig, PERIOD_2048, STEP_NONE);
    rig_capture(rig, 10);
    assert_int_equal(rig->byte_count, 0);
    assert_int_equal(rig_read(rig, 0x40010C00) >> 12 & 0xF, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        rig_test(the_whole_set_up_gives_the_true_profile),
        rig_test(leaving_out_any_step_gives_silence_or_garbage),
        rig_test(a_receiver_up_to_four_percent_off_reads_every_byte),
        rig_test(a_receiver_at_twice_the_rate_sees_bits_in_pairs),
        rig_test(a_clock_change_moves_the_baud_rate),
        rig_test(the_chip_drops_what_the_link_cannot_carry),
        rig_test(a_full_probe_drops_bytes_without_a_word),
        rig_test(frames_carry_every_sample),
        rig_test(sync_packets_follow_synctap),
        rig_test(a_stimulus_port_sends_only_when_enabled),
        rig_test(samples_cannot_crowd_out_a_stimulus_port),
        rig_test(the_fifo_never_drains_without_the_trace_clock),
        rig_test(trace_registers_lose_writes_until_trcena),
        rig_test(the_counter_stops_in_sleep_without_dbg_sleep),
        rig_test(a_halt_stops_samples_and_pcsr),
        rig_test(a_reset_keeps_the_set_up_and_a_power_cycle_clears_it),
        rig_test(firmware_that_takes_pb3_silences_the_pin),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
