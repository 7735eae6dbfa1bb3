/* The virtual AM275x's JTAG-DP, access ports and address space. */
#include "sim/k3/am275x.h"
#include "tests/sim/k3/k3_rig.h"

enum {
    DSP0_CTCNTL = 96 << 18 | 2 << 13 | 8 << 7 | 1 << 3,
    NON_SECURE_WORD = 0x30000002
};

static uint32_t read_wide(struct k3_rig *rig, uint32_t csw, uint64_t address)
{
    k3_ap(rig, AXI, 0, false, csw);
    k3_ap(rig, AXI, 8, false, (uint32_t)(address >> 32));
    k3_ap(rig, AXI, 4, false, (uint32_t)address);
    return k3_ap(rig, AXI, 0xC, true, 0);
}

static void the_tap_has_an_id_and_a_bypass(void **state)
{
    struct k3_rig *rig = *state;
    wire_write(&rig->board->wire, 0x1F, 6);
    assert_int_equal(k3_scan(rig, 0, 32), 0x0BBFE02F);
    k3_instruct(rig, 0xF);
    assert_int_equal(k3_scan(rig, 0x55, 8), 0xAA);
    k3_fault(rig, "no-target", true);
    assert_int_equal(k3_scan(rig, 0, 8), 0xFF);
}

static void each_route_can_be_absent(void **state)
{
    struct k3_rig *rig = *state;
    k3_fault(rig, "no-route-a", true);
    assert_int_equal(read_wide(rig, NON_SECURE_WORD, 0x734008800), DSP0_CTCNTL);
    k3_read(rig, DSP0 + 0x800);
    assert_true(k3_faulted(rig));
    k3_fault(rig, "no-route-a", false);
    k3_fault(rig, "no-route-b", true);
    assert_int_equal(k3_read(rig, DSP0 + 0x800), DSP0_CTCNTL);
    read_wide(rig, NON_SECURE_WORD, 0x734008800);
    assert_true(k3_faulted(rig));
    assert_int_equal(k3_number(rig, "route_a_accesses"), 1);
    assert_int_equal(k3_number(rig, "route_b_accesses"), 1);
    assert_int_equal(k3_number(rig, "bus_faults"), 2);
}

static void the_axi_ap_is_strict(void **state)
{
    struct k3_rig *rig = *state;
    assert_int_equal(k3_ap(rig, AXI, 0xF4, true, 0), 2);
    read_wide(rig, 0x10000002, 0x734008800);
    assert_true(k3_faulted(rig));
    read_wide(rig, NON_SECURE_WORD - 2, 0x734008800);
    assert_true(k3_faulted(rig));
    read_wide(rig, NON_SECURE_WORD, 0x772010000);
    assert_true(k3_faulted(rig));
    read_wide(rig, NON_SECURE_WORD | 0x10, 0x720003FC);
    assert_int_equal(k3_ap(rig, AXI, 4, true, 0), 0x72000000);
    k3_fault(rig, "no-large-address", true);
    assert_int_equal(k3_ap(rig, AXI, 0xF4, true, 0), 0);
    read_wide(rig, NON_SECURE_WORD, 0x734008800);
    assert_true(k3_faulted(rig));
}

static void an_error_sticks_until_ctrl_stat_clears_it(void **state)
{
    struct k3_rig *rig = *state;
    k3_read(rig, 0x14008000);
    k3_instruct(rig, 0x8);
    k3_request(rig, 0, false, 0x1E);
    assert_int_equal(k3_read(rig, DSP0 + 0x800), 0);
    assert_string_equal(json_string_value(k3_truth(rig, "left_changed.0.register")), "DP_CTRL_STAT");
    assert_true(k3_faulted(rig));
    assert_int_equal(k3_read(rig, DSP0 + 0x800), DSP0_CTCNTL);
    k3_dp(rig, 4, false, 0);
    k3_read(rig, DSP0 + 0x800);
    assert_true(k3_faulted(rig));
}

static void a_scan_that_comes_too_soon_waits_and_is_dropped(void **state)
{
    struct k3_rig *rig = *state;
    k3_dp(rig, 4, false, POWER_UP | 1);
    k3_ap(rig, APB, 4, false, DSP0 + 0x800);
    sim_board_set_wire_hz(rig->board, 20000000);
    k3_instruct(rig, APACC);
    k3_request(rig, 0xC, true, 0);
    assert_int_equal(k3_request(rig, 4, false, 0) & 7, JTAG_WAIT);
    k3_instruct(rig, DPACC);
    assert_int_equal(k3_request(rig, 0xC, true, 0), (uint64_t)DSP0_CTCNTL << 3 | JTAG_OK);
    assert_int_equal(k3_dp(rig, 4, true, 0), 0xF0000003);
    k3_dp(rig, 4, false, POWER_UP | 2);
    assert_int_equal(k3_ap(rig, APB, 4, true, 0), DSP0 + 0x800);
    assert_int_equal(k3_number(rig, "jtag_waits"), 1);
}

static void an_endless_wait_ends_with_an_abort(void **state)
{
    struct k3_rig *rig = *state;
    k3_fault(rig, "swd-wait=1", true);
    k3_instruct(rig, APACC);
    k3_request(rig, 0, true, 0);
    for (int i = 0; i < 20; i++)
        assert_int_equal(k3_request(rig, 0, true, 0) & 7, JTAG_WAIT);
    k3_instruct(rig, 0x8);
    k3_request(rig, 0, false, 1);
    assert_int_equal(k3_dp(rig, 0, true, 0), 0x2BA01477);
}

static void locked_debug_shows_only_the_ports(void **state)
{
    struct k3_rig *rig = *state;
    assert_true(k3_ap(rig, APB, 0, true, 0) & 0x40);
    k3_fault(rig, "locked", true);
    assert_int_equal(k3_ap(rig, APB, 0xFC, true, 0) & 0xF, 2);
    assert_false(k3_ap(rig, APB, 0, true, 0) & 0x40);
    k3_read(rig, SYSTEM);
    assert_true(k3_faulted(rig));
}

static void a_dsp_without_power_fails_in_three_ways(void **state)
{
    struct k3_rig *rig = *state;
    k3_fault(rig, "dsp1-off", true);
    assert_int_equal(k3_read(rig, DSP0 + 0x800), DSP0_CTCNTL);
    k3_read(rig, DSP1);
    assert_true(k3_faulted(rig));
    k3_fault(rig, "off-reads-zero", true);
    assert_int_equal(k3_read(rig, DSP1), 0);
    k3_fault(rig, "off-reads-ones", true);
    assert_int_equal(k3_read(rig, DSP1), UINT32_MAX);
    assert_false(k3_faulted(rig));
    assert_int_equal(k3_number(rig, "ctset.dsp1.inputs.0.edges.count"), 0);
    k3_fault(rig, "dsp1-off", false);
    assert_int_equal(k3_read(rig, DSP1 + 0xA80), 0x90000000);
}

static void the_variables_follow_the_phases(void **state)
{
    struct k3_rig *rig = *state;
    unsigned seen[3] = {0};
    sim_board_set_wire_hz(rig->board, 10000000);
    for (uint64_t ms = 1; ms <= 500; ms++) {
        sim_board_advance(rig->board, ms * 1000000);
        uint32_t phase = read_wide(rig, NON_SECURE_WORD, 0x72010000);
        assert_in_range(phase, 0, 2);
        seen[phase]++;
    }
    assert_memory_equal(seen, ((unsigned[]){100, 250, 150}), sizeof seen);
    struct sim_error err;
    assert_true(guest_am275x.commands[0].run(rig->board->chip.guest, "2", &err));
    assert_int_equal(read_wide(rig, NON_SECURE_WORD, 0x72010008), 0xA5A502A5);
    sim_board_mark(rig->board);
    k3_pass(rig, ROUND_NS);
    assert_int_equal(k3_number(rig, "ctset.dsp0.inputs.5.edges.by_phase.2"), ROUND_NS / 250);
}

static void the_power_ap_and_a_halt_are_hazards(void **state)
{
    struct k3_rig *rig = *state;
    uint32_t r5 = 0x80000000 + (k3_read(rig, 0x80000000) & ~0xFFFU);
    assert_int_equal((k3_read(rig, r5 + 0xFE4) & 0xF) << 8 | k3_read(rig, r5 + 0xFE0), 0xC15);
    k3_ap(rig, 3, 0xFC, true, 0);
    k3_expect_hazard(rig, NULL);
    k3_write(rig, r5 + 0x90, 1);
    assert_int_equal(sim_board_truth(rig->board)->halts, 1);
    k3_expect_hazard(rig, "core halted");
    k3_ap(rig, 3, 0xF0, false, 1);
    assert_int_equal(sim_board_truth(rig->board)->resets, 1);
    k3_expect_hazard(rig, "power AP written");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        k3_test(the_tap_has_an_id_and_a_bypass),
        k3_test(each_route_can_be_absent),
        k3_test(the_axi_ap_is_strict),
        k3_test(an_error_sticks_until_ctrl_stat_clears_it),
        k3_test(a_scan_that_comes_too_soon_waits_and_is_dropped),
        k3_test(an_endless_wait_ends_with_an_abort),
        k3_test(locked_debug_shows_only_the_ports),
        k3_test(a_dsp_without_power_fails_in_three_ways),
        k3_test(the_variables_follow_the_phases),
        k3_test(the_power_ap_and_a_halt_are_hazards),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
