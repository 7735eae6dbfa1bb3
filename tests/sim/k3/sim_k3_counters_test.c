/* The virtual AM275x's CTSET2 blocks. The expected counts are worked out from
 * docs/internals/virtual-am275x.md. */
#include "tests/sim/k3/k3_rig.h"

#define ENABLE UINT32_C(0x80000000)
#define WRAP (UINT64_C(1) << 32)

enum {
    CTGNBL = 0x9F0,
    CTGRST = 0x9F8,
    CTCR = 0xA00,
    CTOWN = 0xA80,
    CTFILT = 0xB00,
    CTCNTR = 0xB80,
    CLAIM = 0x40000000,
    ENBL = 1,
    RESET = 2,
    CHAIN = 4,
    DURMODE = 8,
    OVRFLW = 0x40,
    FILTER = 0x2000,
    WRITE_NS = 8 * (10 + 40) * 250 /* k3_write() is eight instructions and scans at 4 MHz */
};

/* `at` is a block's address, plus 4 for each counter. */
static void start(struct k3_rig *rig, uint32_t at, uint32_t control)
{
    k3_write(rig, at + CTOWN, CLAIM);
    k3_write(rig, at + CTOWN, ENABLE);
    k3_write(rig, at + CTCR, control);
}

static uint32_t count_a_round(struct k3_rig *rig, uint32_t at, uint32_t control)
{
    start(rig, at, control | RESET | ENBL);
    k3_pass(rig, ROUND_NS - WRITE_NS);
    k3_write(rig, at + CTCR, 0);
    return k3_read(rig, at + CTCNTR);
}

static void each_input_has_its_rate_and_width(void **state)
{
    struct k3_rig *rig = *state;
    static const uint32_t counts[][3] = {
        {0, 500000000, 500000000},
        {1, 500000, 5000000},
        {2, 250000000, 250000000},
        {3, 2500000, 50000000},
        {4, 3635000, 29080000},
        {5, 600000, 60000000},
        {7, 0, 500000000},
        {8, 1270000, 5080000},
        {9, 190000, 9500000},
        {10, 0, 0},
        {255, 0, 0},
    };
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        assert_int_equal(count_a_round(rig, DSP0 + 4, counts[i][0] << 16), counts[i][1]);
        assert_int_equal(count_a_round(rig, DSP0 + 4, counts[i][0] << 16 | DURMODE), counts[i][2]);
    }
    assert_int_equal(count_a_round(rig, DSP1 + 4 * 23, 1 << 16), 250000);
    assert_int_equal(count_a_round(rig, SYSTEM, 0), 125000000);
    assert_int_equal(k3_number(rig, "ctset.dsp0.counts.8.count"), 3635000);
    assert_int_equal(k3_number(rig, "ctset.dsp0.counts.8.by_phase.1"), 625000);
    assert_int_equal(k3_number(rig, "ctset.dsp0.counts.8.clocks"), ROUND_NS);
    k3_expect_hazard(rig, NULL);
}

static void each_state_has_its_share(void **state)
{
    struct k3_rig *rig = *state;
    static const uint32_t thousands[] = {0, 95000, 68000, 45500, 175000, 92000, 11000, 13500};
    start(rig, DSP0 + 4, 0);
    for (unsigned bit = 0; bit < 8; bit++) {
        k3_write(rig, DSP0 + 4 + CTFILT, 1U << bit);
        assert_int_equal(count_a_round(rig, DSP0 + 4, FILTER), thousands[bit] * 1000);
    }
    assert_int_equal(count_a_round(rig, DSP0 + 4, 0), ROUND_NS);
    sim_board_mark(rig->board);
    k3_pass(rig, ROUND_NS);
    assert_int_equal(k3_number(rig, "ctset.dsp0.inputs.0.edges.by_state.4"), 175000000);
    k3_fault(rig, "dsp-halted", true);
    assert_int_equal(count_a_round(rig, DSP0 + 4, FILTER), 0);
    k3_write(rig, DSP0 + 4 + CTFILT, 1);
    assert_int_equal(count_a_round(rig, DSP0 + 4, FILTER), ROUND_NS);
    assert_int_equal(count_a_round(rig, DSP0 + 4, 1 << 16), 0);
}

static void a_counter_obeys_only_its_holder(void **state)
{
    struct k3_rig *rig = *state;
    k3_write(rig, SYSTEM + CTCR, ENBL);
    k3_write(rig, SYSTEM + CTOWN, ENABLE);
    assert_int_equal(k3_read(rig, SYSTEM + CTOWN), 0);
    assert_false(k3_read(rig, SYSTEM + CTCR) & ENBL);
    k3_write(rig, SYSTEM + CTOWN, CLAIM);
    k3_write(rig, SYSTEM + CTCR, ENBL);
    assert_int_equal(k3_read(rig, SYSTEM + CTCNTR), 0);
    k3_write(rig, SYSTEM + CTOWN, ENABLE);
    assert_int_not_equal(k3_read(rig, SYSTEM + CTCNTR), 0);
    k3_write(rig, SYSTEM + CTOWN, 0);
    assert_int_equal(json_array_size(k3_truth(rig, "left_changed")), 1);
    assert_string_equal(json_string_value(k3_truth(rig, "left_changed.0.register")), "system.CTCR0");

    k3_write(rig, DSP0 + CTOWN, CLAIM);
    k3_expect_hazard(rig, NULL);
    k3_write(rig, DSP0 + CTCR, 0);
    k3_write(rig, DSP0 + CTOWN, 0);
    k3_expect_hazard(rig, "counter that the firmware holds written");
    assert_int_equal(k3_read(rig, DSP0 + CTOWN), 0x90000000);
    assert_true(k3_read(rig, DSP0 + CTCR) & ENBL);
    k3_write(rig, DSP0 + CTOWN, CLAIM | 1 << 29);
    k3_expect_hazard(rig, "counter that the firmware holds overridden");
    assert_int_equal(k3_read(rig, DSP0 + CTOWN), CLAIM);
}

static void a_read_consumes_the_overflow(void **state)
{
    struct k3_rig *rig = *state;
    start(rig, DSP0 + 4, ENBL);
    uint32_t first = k3_read(rig, DSP0 + 4 + CTCNTR);
    assert_int_equal(k3_read(rig, DSP0 + 4 + CTCR), ENBL);
    k3_pass(rig, 2 * WRAP);
    assert_int_equal(k3_read(rig, DSP0 + 4 + CTCR), ENBL | OVRFLW);
    assert_int_equal(k3_read(rig, DSP0 + 4 + CTCR), ENBL);
    uint32_t last = k3_read(rig, DSP0 + 4 + CTCNTR);
    assert_int_equal(k3_number(rig, "ctset.dsp0.counts.0.at_first_read"), first);
    assert_int_equal(k3_number(rig, "ctset.dsp0.counts.0.at_last_read"), 2 * WRAP + last);
}

static void a_chain_carries_and_tears(void **state)
{
    struct k3_rig *rig = *state;
    uint32_t low = DSP0 + 16, high = DSP0 + 20;
    start(rig, high, CHAIN);
    start(rig, low, CHAIN | ENBL);
    k3_pass(rig, 3 * WRAP - 3 * WRITE_NS / 2);
    assert_int_equal(k3_read(rig, high + CTCNTR), 2);
    assert_int_equal(k3_read(rig, low + CTCNTR), WRITE_NS / 2);
    assert_int_equal(k3_read(rig, high + CTCNTR), 3);
    assert_int_equal(k3_number(rig, "ctset.dsp0.counts.0.at_last_read"), 3 * WRAP + WRITE_NS / 2);
    k3_write(rig, low + CTCR, CHAIN | ENBL | RESET);
    k3_write(rig, high + CTCR, 0);
    k3_pass(rig, WRAP);
    assert_int_equal(k3_read(rig, high + CTCNTR), 0);
}

static void a_group_starts_and_resets_together(void **state)
{
    struct k3_rig *rig = *state;
    start(rig, DSP0 + 4, 0);
    start(rig, DSP0 + 8, 0);
    assert_int_equal(k3_read(rig, DSP0 + CTGNBL), 1);
    for (int span = 0; span < 2; span++) {
        k3_write(rig, DSP0 + CTGNBL, 7);
        k3_write(rig, DSP0 + CTGNBL, 1);
    }
    assert_int_equal(k3_read(rig, DSP0 + 4 + CTCNTR), 2 * WRITE_NS);
    assert_int_equal(k3_number(rig, "ctset.dsp0.counts.1.spans"), 2);
    k3_write(rig, DSP0 + CTGRST, 2);
    assert_int_equal(k3_read(rig, DSP0 + 4 + CTCNTR), 0);
    assert_int_equal(k3_read(rig, DSP0 + 8 + CTCNTR), 2 * WRITE_NS);
    k3_expect_hazard(rig, NULL);
    k3_write(rig, DSP0 + CTGNBL, 6);
    k3_expect_hazard(rig, "counter that the firmware holds written");
    assert_int_equal(k3_read(rig, DSP0 + CTGNBL), 7);
}

static void what_must_be_left_alone_is_a_hazard(void **state)
{
    struct k3_rig *rig = *state;
    static const struct {
        uint32_t offset, value;
        const char *hazard;
    } writes[] = {
        {0x024, 0, "trace register written"},
        {0x820, 0, "trace register written"},
        {0x1800, 0, "trace register written"},
        {0xC0C, 1, "interrupt register written"},
        {CTOWN + 4 * 8, CLAIM, "counter that does not exist written"},
        {CTCR + 4, 0x100, "timer or watchdog bit set in CTCR"},
        {0x010, 1, "CTSET2 soft reset"},
    };
    for (size_t i = 0; i < COUNT_OF(writes); i++) {
        k3_write(rig, DSP0 + writes[i].offset, writes[i].value);
        k3_expect_hazard(rig, writes[i].hazard);
    }
    assert_int_equal(k3_read(rig, DSP0 + CTOWN), 0);
    k3_write(rig, DSP0 + 0x808, 7);
    assert_int_equal(k3_number(rig, "stray_writes.0.address"), 0x734008808);
}

static void the_firmware_can_interfere(void **state)
{
    struct k3_rig *rig = *state;
    start(rig, DSP0 + 4, 4 << 16 | ENBL);
    k3_fault(rig, "counter-taken", true);
    assert_int_equal(k3_read(rig, DSP0 + 4 + CTOWN), 0x90000000);
    assert_int_equal(json_array_size(k3_truth(rig, "left_changed")), 0);
    start(rig, DSP0 + 20, 4 << 16 | ENBL);
    k3_fault(rig, "counter-reprogrammed", true);
    assert_int_equal(k3_read(rig, DSP0 + 20 + CTCR), 2 << 16 | ENBL);
    assert_int_equal(k3_read(rig, DSP0 + 20 + CTOWN), ENABLE);
    assert_int_equal(k3_number(rig, "ctset.dsp0.firmware_counts.2.input"), 2);
    k3_fault(rig, "ctcr-stuck", true);
    k3_write(rig, DSP0 + 20 + CTCR, 0);
    assert_int_equal(k3_read(rig, DSP0 + 20 + CTCR), 2 << 16 | ENBL);
    k3_fault(rig, "counters-held", true);
    assert_int_equal(json_array_size(k3_truth(rig, "ctset.dsp1.firmware_holds")), 24);
    k3_fault(rig, "counters-held", false);
    assert_int_equal(json_array_size(k3_truth(rig, "ctset.dsp1.firmware_holds")), 2);
}

static void route_b_can_pass_for_the_application(void **state)
{
    struct k3_rig *rig = *state;
    k3_fault(rig, "route-b-as-application", true);
    k3_ap(rig, AXI, 0, false, 0x30000002);
    k3_ap(rig, AXI, 8, false, 7);
    k3_ap(rig, AXI, 4, false, 0x3C022000 + CTOWN);
    k3_ap(rig, AXI, 0xC, false, CLAIM);
    assert_int_equal(k3_read(rig, SYSTEM + CTOWN), CLAIM | 1 << 28);
    sim_board_reset(rig->board);
    assert_int_equal(k3_read(rig, SYSTEM + CTOWN), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        k3_test(each_input_has_its_rate_and_width),
        k3_test(each_state_has_its_share),
        k3_test(a_counter_obeys_only_its_holder),
        k3_test(a_read_consumes_the_overflow),
        k3_test(a_chain_carries_and_tears),
        k3_test(a_group_starts_and_resets_together),
        k3_test(what_must_be_left_alone_is_a_hazard),
        k3_test(the_firmware_can_interfere),
        k3_test(route_b_can_pass_for_the_application),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
