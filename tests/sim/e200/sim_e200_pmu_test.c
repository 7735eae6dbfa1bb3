/* The virtual e200's counters, against its truth and against what the firmware is known to do. */
#include <string.h>

#include "tests/sim/e200/debugger.h"

enum {
    FCS = 0x40000000,
    FCU = 0x20000000,
    FCM0 = 0x08000000,
    CE = 0x04000000,
    PMIE = 0x40000000,
    FCECE = 0x20000000,
    CYCLES = 1 << 16,
    INSTRUCTIONS = 2 << 16,
    DCACHE_LINEFILLS = 57 << 16
};

static void select_events(struct debugger *debugger, uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
    const uint32_t controls[] = {a, b, c, d};
    stop(debugger);
    for (unsigned i = 0; i < 4; i++)
        write_pmr(debugger, PMLCA + i, controls[i]);
}

static void count_for_us(struct debugger *debugger, uint64_t us)
{
    sim_board_mark(debugger->board);
    resume(debugger);
    run_us(debugger, us);
    stop(debugger);
}

static void expect_counter(struct debugger *debugger, unsigned counter, const char *key)
{
    char path[80];
    uint32_t count = read_pmr(debugger, PMC + counter);
    assert_true(count > 0);
    snprintf(path, sizeof path, "counted/%s", key);
    assert_int_equal(count, truth_count(debugger, path));
    snprintf(path, sizeof path, "events/%s", key);
    assert_int_equal(count, truth_count(debugger, path));
}

static void filters_split_the_counts_exactly(void **state)
{
    struct debugger *debugger = start_cores(state, 1, "demo");
    select_events(debugger, CYCLES, CYCLES | FCS, CYCLES | FCU, DCACHE_LINEFILLS | FCM0);
    count_for_us(debugger, 100000);
    expect_counter(debugger, 0, "cycles");
    expect_counter(debugger, 1, "cycles:u");
    expect_counter(debugger, 2, "cycles:k");
    expect_counter(debugger, 3, "dcache_linefills:marked");
    assert_int_equal(read_pmr(debugger, PMC), read_pmr(debugger, PMC + 1) + read_pmr(debugger, PMC + 2));
    assert_in_range(read_pmr(debugger, PMC), 300000, 600000); /* of 800,000; the rest is in wait */
    expect_hazard(debugger, NULL);
}

static void events_agree_with_each_other(void **state)
{
    struct debugger *debugger = start_cores(state, 1, "steady");
    run_us(debugger, 100000);
    assert_int_equal(truth_count(debugger, "events/cycles"), truth_count(debugger, "cycles"));
    assert_in_range(truth_count(debugger, "cycles"), 799900, 800100);
    assert_int_equal(truth_count(debugger, "events/cycles"),
                     truth_count(debugger, "events/issue0_cycles") +
                         truth_count(debugger, "events/issue1_cycles") +
                         truth_count(debugger, "events/issue2_cycles"));
    assert_in_range(truth_count(debugger, "events/ext_interrupts"), 159, 160);
    assert_in_range(truth_count(debugger, "events/crit_interrupts"), 39, 40);
    unsigned moving = 0;
    const char *key;
    json_t *count, *events = (json_t *)truth_at(debugger, "events");
    json_object_foreach(events, key, count) moving += !strchr(key, ':') && json_integer_value(count) > 0;
    assert_true(moving >= 50);
}

static void a_chain_carries_across_wraps(void **state)
{
    struct debugger *debugger = start_cores(state, 1, "steady");
    set_fault(debugger, "spin-hz=4000000000");
    select_events(debugger, CYCLES, 97 << 16, 0, 0);
    count_for_us(debugger, 2200000);
    assert_int_equal(read_pmr(debugger, PMC + 1), 2);
    assert_int_equal((UINT64_C(2) << 32) + read_pmr(debugger, PMC), truth_count(debugger, "counted/cycles"));
}

static void a_threshold_keeps_the_long_misses(void **state)
{
    struct debugger *debugger = start_cores(state, 1, "steady");
    select_events(debugger, 152 << 16, 152 << 16, 58 << 16, DCACHE_LINEFILLS);
    write_pmr(debugger, PMLCB, 0x10A); /* 20 cycles, which only a fill after a copy-back exceeds */
    count_for_us(debugger, 50000);
    assert_true(read_pmr(debugger, PMC) > 100);
    assert_int_equal(read_pmr(debugger, PMC), read_pmr(debugger, PMC + 2));
    assert_int_equal(read_pmr(debugger, PMC), truth_count(debugger, "counted/long_dcache_misses:>20"));
    assert_int_equal(read_pmr(debugger, PMC + 1), read_pmr(debugger, PMC + 3));
}

static void addresses_bracket_a_region(void **state)
{
    struct debugger *debugger = start_cores(state, 1, "steady");
    select_events(debugger, 21 << 16, 119 << 16, 0, 0);
    once(debugger, 0x020, address_of(debugger, "injection_begin"));
    once(debugger, 0x021, address_of(debugger, "injection_end"));
    write_pmr(debugger, PMLCB, 0x44004000);
    once(debugger, 0x022, address_of(debugger, "run_diagnostics"));
    sim_board_mark(debugger->board);
    resume(debugger);
    run_us(debugger, 50000);
    stop(debugger);
    once(debugger, 0x031, 0x80200000); /* IAC3 halts the core outside the region. */
    resume(debugger);
    run_us(debugger, 5000);
    assert_int_equal(osr(debugger), 0x209);
    stop(debugger);
    assert_int_equal(debugger->saved[PC], address_of(debugger, "run_diagnostics"));
    uint32_t passes = read_pmr(debugger, PMC + 1);
    assert_in_range(passes, 30, 70);
    assert_int_equal(passes, truth_count(debugger, "passes/begun"));
    assert_int_equal(passes, truth_count(debugger, "passes/ended"));
    assert_int_equal(read_pmr(debugger, PMC), 6 * passes); /* a divide for each cylinder */
    assert_int_equal(truth_count(debugger, "counted/divides:triggered"), 6 * passes);
    expect_hazard(debugger, NULL);
}

static void an_overflow_triggers_and_freezes(void **state)
{
    struct debugger *debugger = start_cores(state, 1, "steady");
    select_events(debugger, INSTRUCTIONS, INSTRUCTIONS | CE, INSTRUCTIONS, 0);
    write_pmr(debugger, PMC, 0x80000000 - 1000);
    write_pmr(debugger, PMC + 1, 0x80000000 - 500);
    write_pmr(debugger, PMLCB + 1, 0x10000000); /* on when PMC0 overflows */
    write_pmr(debugger, PMGC0, FCECE);
    count_for_us(debugger, 5000);
    assert_int_equal(read_pmr(debugger, PMC + 2), 1500);
    assert_int_equal(read_pmr(debugger, PMGC0), 0x80000000 | FCECE);
}

static void arm_interrupt(struct debugger *debugger)
{
    write_pmr(debugger, PMC, 0x80000000 - 37);
    write_pmr(debugger, PMGC0, PMIE);
}

static void sample_the_misses(struct debugger *debugger, uint32_t lookup_bytes)
{
    select_events(debugger, DCACHE_LINEFILLS | CE, 0, 0, 0);
    uint32_t vector = read_spr(debugger, 63) | read_spr(debugger, 531);
    assert_int_equal(vector, address_of(debugger, "performance_monitor_vector"));
    once(debugger, 0x020, vector);
    once(debugger, 0x031, 0x80800000);
    unsigned in_lookup = 0;
    for (int sample = 0; sample < 100; sample++) {
        arm_interrupt(debugger);
        resume(debugger);
        while (!(osr(debugger) & 8))
            run_us(debugger, 100);
        stop(debugger);
        assert_int_equal(debugger->saved[PC], vector);
        assert_int_equal(read_pmr(debugger, PMGC0), 0);
        once(debugger, 0x02F, UINT32_MAX);
        debugger->saved[PC] = read_spr(debugger, 26);
        debugger->saved[MSR] = read_spr(debugger, 27);
        debugger->saved[CTL] |= 0x1000; /* so that it resumes by a no-op */
        in_lookup += debugger->saved[PC] - address_of(debugger, "lookup_fuel_map") < lookup_bytes;
    }
    assert_in_range(in_lookup, 85, 100);
    assert_int_equal(truth_count(debugger, "pmu_interrupts"), 100);
    assert_string_equal(json_string_value(truth_at(debugger, "functions/0/name")), "filter_knock");
    expect_hazard(debugger, NULL);

    once(debugger, 0x031, 0x80000000);
    arm_interrupt(debugger);
    resume(debugger);
    run_us(debugger, 20000);
    expect_hazard(debugger, "unexpected performance monitor interrupt reached the firmware");
}

static void the_interrupt_finds_the_misses(void **state)
{
    sample_the_misses(start_cores(state, 1, "demo"), 100);
    sample_the_misses(start_cores(state, 1, "vle"), 34);
}

static void one_firmware_shares_the_vector(void **state)
{
    struct debugger *debugger = start_cores(state, 1, "shared-vector");
    stop(debugger);
    assert_int_equal(read_spr(debugger, 531), address_of(debugger, "tick_vector"));
    assert_int_equal(read_spr(debugger, 410), address_of(debugger, "tick_vector"));
}

static void firmware_and_resets_take_the_counters(void **state)
{
    struct debugger *debugger = start_cores(state, 1, "steady");
    select_events(debugger, CYCLES, 0, INSTRUCTIONS, 0);
    set_fault(debugger, "firmware-pmu");
    count_for_us(debugger, 3000);
    assert_int_equal(read_pmr(debugger, PMLCA), 16 << 16);
    assert_int_equal(read_pmr(debugger, PMLCA + 2), INSTRUCTIONS);
    resume(debugger);
    sim_board_reset(debugger->board);
    run_us(debugger, 100);
    assert_int_equal(once(debugger, 0x22E, 0), 0x80000000);
    stop(debugger);
    assert_int_equal(read_pmr(debugger, PMLCA + 2), 0);
}

static void dbcnt_halts_after_its_instructions(void **state)
{
    struct debugger *debugger = start_cores(state, 1, "steady");
    select_events(debugger, INSTRUCTIONS, 0, 0, 0);
    once(debugger, 0x034, 0x20000001);
    once(debugger, 0x02C, 70001);
    once(debugger, 0x031, 0x80000100);
    resume(debugger);
    assert_in_range(once(debugger, 0x22C, 0), 60000, 70000);
    set_fault(debugger, "torn-dbcnt=2");
    assert_in_range(once(debugger, 0x22C, 0), 60000, 70000);
    assert_in_range(once(debugger, 0x22C, 0), 60000 + 0x10000, 70000 + 0x10000);
    run_us(debugger, 50000);
    assert_int_equal(once(debugger, 0x22F, 0), 0x100);
    stop(debugger);
    assert_int_equal(read_pmr(debugger, PMC), 70001);
    resume(debugger);
    assert_int_equal(osr(debugger), 0x209); /* until EDBSR0 is cleared */
}

static double cycles_per_data_transfer(struct debugger *debugger)
{
    sim_board_mark(debugger->board);
    run_us(debugger, 100000);
    return (double)truth_count(debugger, "events/dbus_cycles") /
           (double)truth_count(debugger, "events/dbus_requests");
}

static void the_second_core_slows_the_first(void **state)
{
    struct debugger *debugger = start_cores(state, 2, "steady");
    double contended = cycles_per_data_transfer(debugger);
    assert_true(truth_count(debugger, "cores/1/self_checks/passed") > 0);
    release_port(debugger);
    scan_ir(debugger, 0x19, 5);
    stop(debugger);
    assert_int_equal(read_spr(debugger, 286), 1);
    assert_true(contended > 1.5 * cycles_per_data_transfer(debugger));
    assert_true(json_is_true(truth_at(debugger, "halted")));
    assert_true(json_is_false(truth_at(debugger, "cores/0/halted")));
    expect_hazard(debugger, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        debugger_test(filters_split_the_counts_exactly),
        debugger_test(events_agree_with_each_other),
        debugger_test(a_chain_carries_across_wraps),
        debugger_test(a_threshold_keeps_the_long_misses),
        debugger_test(addresses_bracket_a_region),
        debugger_test(an_overflow_triggers_and_freezes),
        debugger_test(the_interrupt_finds_the_misses),
        debugger_test(one_firmware_shares_the_vector),
        debugger_test(firmware_and_resets_take_the_counters),
        debugger_test(dbcnt_halts_after_its_instructions),
        debugger_test(the_second_core_slows_the_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
