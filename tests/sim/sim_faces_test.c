/* The chips other than the STM32F103. */
#include "sim/board_parts.h"
#include "tests/sim/rig.h"

struct write {
    uint32_t address, value;
};

static const struct write nrf52840_steps[] = {
    {DEMCR, TRCENA},    {0x4000055C, 0x10001}, {0x50000A00, 0x301}, {TPIU_SPPR, 2},     {TPIU_ACPR, 7},
    {TPIU_FFCR, 0x100}, {ITM_LAR, KEY},        {ITM_TCR, 0x1000D},  {DWT_CTRL, 0x1207}, {0},
};
static const struct write stm32h743_steps[] = {
    {DEMCR, TRCENA},    {0x5C001004, 0x700001}, {0x5C004FB0, KEY},  {0x5C004000, 0x301},
    {0x5C003FB0, KEY},  {0x5C003010, 47},       {0x5C0030F0, 2},    {ITM_LAR, KEY},
    {ITM_TCR, 0x1000D}, {DWT_LAR, KEY},         {DWT_CTRL, 0x1207}, {0},
};
static const struct write cortex_m55_steps[] = {
    {DEMCR, TRCENA},
    {TPIU_SPPR, 2},
    {TPIU_ACPR, 15},
    {TPIU_FFCR, 0x100},
    {ITM_TCR, 0x1000D},
    {DWT_CTRL, 0x1207},
    {0},
};

static bool gives_clean_samples(struct rig *rig, const struct write *steps, const struct write *left_out)
{
    sim_board_swo_start(rig->board, 2000000);
    for (const struct write *step = steps; step->address; step++)
        if (step != left_out)
            sim_board_write(rig->board, step->address, step->value);
    rig_capture(rig, left_out ? 10 : 300);
    return rig->sample_count > 20 && rig->bad_bytes == 0;
}

static void needs_every_step(void **state, const char *chip, const struct write *steps, double core_hz)
{
    struct rig *rig = rig_start_live(state, chip, chip);
    assert_true(gives_clean_samples(rig, steps, NULL));
    assert_near(sim_board_truth(rig->board)->clock_hz, core_hz, 1);
    assert_near(rig->sample_count, 0.3 * core_hz / 4096, 3);
    assert_near(rig_sampled_share(rig, "decode_frame"), rig_true_share(rig, "decode_frame"), 0.03);
    assert_int_equal(sim_board_truth(rig->board)->stray_write_count, 0);
    for (const struct write *step = steps; step->address; step++)
        if (gives_clean_samples(rig_start_live(state, chip, chip), steps, step))
            fail_msg("%s gives samples with no write to 0x%08x", chip, step->address);
}

static void swo_needs_every_step_on_the_nrf52840(void **state)
{
    needs_every_step(state, "nrf52840", nrf52840_steps, 64e6);
}

static void swo_needs_every_step_on_the_stm32h743(void **state)
{
    needs_every_step(state, "stm32h743", stm32h743_steps, 120e6);
}

static void swo_needs_every_step_on_the_cortex_m55(void **state)
{
    needs_every_step(state, "cortex-m55", cortex_m55_steps, 32e6);
}

static void expect_hazard(struct rig *rig, const char *text)
{
    const struct sim_truth *truth = sim_board_truth(rig->board);
    assert_true(truth->hazard_count > 0);
    assert_string_equal(truth->hazards[0], text);
}

static void a_reset_clears_the_nrf52840s_trace_settings(void **state)
{
    struct rig *rig = rig_start_live(state, "nrf52840", "nrf52840");
    rig_write(rig, 0x4000055C, 0x10001);
    assert_string_equal(sim_board_truth(rig->board)->left_changed[0].name, "TRACECONFIG");
    sim_board_reset(rig->board);
    assert_int_equal(rig_read(rig, 0x4000055C), 0);
    assert_int_equal(sim_board_truth(rig->board)->left_changed_count, 0);
}

static void the_swo_block_without_a_clock_is_a_hazard(void **state)
{
    uint32_t word;
    struct rig *rig = rig_start_live(state, "stm32h743", "stm32h743");
    assert_int_equal(rig_read(rig, 0x5C001000), 0x20036450);
    assert_false(sim_board_read(rig->board, 0x5C003010, &word, 1));
    expect_hazard(rig, "trace block touched without its clock");

    rig = rig_start_live(state, "stm32h743", "stm32h743-no-trace-clock");
    assert_false(gives_clean_samples(rig, stm32h743_steps, NULL));
    expect_hazard(rig, "trace block touched without its clock");
}

static double polled_share(struct rig *rig, const struct sim_profile *profile)
{
    uint32_t start = profile->functions[0].address, end = UINT32_MAX, hits = 0;
    for (size_t i = 0; i < profile->function_count; i++)
        if (profile->functions[i].address > start && profile->functions[i].address < end)
            end = profile->functions[i].address;
    for (size_t i = 0; i < rig->sample_count; i++)
        hits += rig->pcs[i] >= start && rig->pcs[i] < end;
    return hits / (double)rig->sample_count;
}

static void each_core_has_its_own_samples_and_truth(void **state)
{
    static const char *const chips[] = {"rp2040", "rp2350"}, *const hottest[] = {"decode_frame",
                                                                                 "render_audio"};
    for (unsigned run = 0; run < 4; run++) {
        struct rig *rig = rig_start_live(state, chips[run / 2], chips[run / 2]);
        unsigned core = run % 2;
        assert_true(sim_board_select_core(rig->board, core));
        assert_int_equal(rig_read(rig, 0xD0000000), core);
        rig_write(rig, DEMCR, TRCENA);
        rig->sample_count = 8000;
        assert_true(sim_board_read_repeated(rig->board, DWT_PCSR, rig->pcs, rig->sample_count));
        const struct sim_truth *truth = sim_board_truth(rig->board);
        const struct sim_profile *profile = &truth->cores[core].profile;
        assert_string_equal(profile->functions[0].name, hottest[core]);
        assert_near(polled_share(rig, profile), profile->functions[0].share, 0.03);
        assert_near(profile->cycles, profile->seconds * 48e6, 200);
        assert_int_equal(truth->cores[!core].pcsr_reads, 0);
        assert_int_equal(truth->left_changed[0].core, core);
    }
}

static void the_rp2040_has_no_cycle_counter(void **state)
{
    struct rig *rig = rig_start_live(state, "rp2040", "rp2040");
    rig_write(rig, DEMCR, TRCENA);
    rig_write(rig, DWT_CTRL, CYCCNTENA);
    assert_int_equal(rig_read(rig, DWT_CTRL), 0x20000000);
    assert_int_equal(rig_read(rig, DWT_CYCCNT), 0);
}

static void core_1_runs_again_after_a_reset_or_a_power_cycle(void **state)
{
    struct rig *rig = rig_start_live(state, "rp2040", "rp2040");
    for (int cut = 0; cut < 2; cut++) {
        if (cut)
            sim_board_power_cycle(rig->board, MS);
        else
            sim_board_reset(rig->board);
        rig_wait(rig, 3 * (uint64_t)MS);
        sim_board_mark(rig->board);
        rig_wait(rig, MS);
        assert_string_equal(sim_board_truth(rig->board)->cores[1].profile.functions[0].name, "render_audio");
        assert_near(sim_board_truth(rig->board)->cores[1].profile.cycles, 48000, 100);
    }
}

/* A line reset, TARGETSEL unless `target` is 0, and a read of DPIDR. Returns the acknowledgement. */
static uint64_t knock(struct wire *wire, uint32_t target)
{
    wire_settle(wire);
    wire_write(wire, UINT64_MAX >> 8, 64);
    if (target) {
        wire_write(wire, 0x99, 8);
        wire_read(wire, 5);
        wire_write(wire, target | (uint64_t)__builtin_parity(target) << 32, 35);
    }
    wire_write(wire, 0xA5, 8);
    return wire_read(wire, 38) >> 1 & 7;
}

static void the_rp2040_must_be_woken_and_selected(void **state)
{
    struct rig *rig = rig_start_live(state, "rp2040", "rp2040");
    struct wire *wire = &rig->board->wire;
    assert_int_equal(knock(wire, 0x01002927), 7);
    wire_write(wire, 0xFF, 8);
    wire_write(wire, 0x86852D956209F392, 64);
    wire_write(wire, 0x19BC0EA2E3DDAFE9, 64);
    wire_write(wire, 0x1A0, 12);
    assert_int_equal(knock(wire, 0), 7);
    assert_int_equal(knock(wire, 0x11002927), 1);
    assert_int_equal(knock(wire, 0x21002927), 7);
    knock(wire, 0xF1002927);
    expect_hazard(rig, "rescue port selected");
}

static void an_unknown_chip_has_pcsr_and_no_dbgmcu(void **state)
{
    uint32_t word;
    struct rig *rig = rig_start(state, "steady-72", 1, "unknown-chip");
    assert_int_equal(rig_read(rig, ROM_TABLE + 0xFD0), 0xE);
    rig_write(rig, DEMCR, TRCENA);
    assert_in_range(rig_read(rig, DWT_PCSR), 0x08000000, 0x20000100);
    assert_false(sim_board_read(rig->board, DBGMCU_IDCODE, &word, 1));
    expect_hazard(rig, "DBGMCU touched on a chip that has none");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        rig_test(swo_needs_every_step_on_the_nrf52840),
        rig_test(swo_needs_every_step_on_the_stm32h743),
        rig_test(swo_needs_every_step_on_the_cortex_m55),
        rig_test(a_reset_clears_the_nrf52840s_trace_settings),
        rig_test(the_swo_block_without_a_clock_is_a_hazard),
        rig_test(each_core_has_its_own_samples_and_truth),
        rig_test(the_rp2040_has_no_cycle_counter),
        rig_test(core_1_runs_again_after_a_reset_or_a_power_cycle),
        rig_test(the_rp2040_must_be_woken_and_selected),
        rig_test(an_unknown_chip_has_pcsr_and_no_dbgmcu),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
