/* Stacks against the board's own record of calls and returns, and the core's fate when things go wrong. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/os/clock.h"
#include "base/random.h"
#include "probe/snapshot.h"
#include "profile/stacks.h"
#include "tests/flow/flow_run.h"

static const struct pp_feature_request OFTEN = {.stacks = true, .halt_budget = 0.5};

static bool begins_like(const struct pp_stack *stack, const struct sim_stack *truth)
{
    bool same = stack->exception == truth->exception && stack->depth <= truth->depth;
    for (size_t i = 0; same && i < stack->depth; i++)
        same = stack->frames[i].address == truth->frames[i].address;
    return same;
}

static void show_difference(const struct pp_stack *stack, const struct sim_stack *truth)
{
    print_message("%s:", pp_stack_end_name(stack->end));
    for (size_t i = 0; i < stack->depth; i++)
        print_message(" %x", stack->frames[i].address);
    print_message("; truly");
    for (size_t i = 0; i < truth->depth; i++)
        print_message(" %x", truth->frames[i].address);
    print_message("\n");
}

static void judge_firmware(const char *chip, const char *firmware)
{
    struct flow_run *run = flow_run_open(chip, firmware);
    flow_run_start(run, PP_METHOD_HALT, OFTEN);
    const char *full = getenv("PP_FULL_TESTS");
    while (run->stack_count < (full && *full == '1' ? 2000U : 250U) &&
           pp_capture_time_ns(run->capture) < 300 * PP_SECOND)
        flow_run_step(run);
    flow_run_end(run);
    const struct sim_trace_truth *truth = &sim_board_truth(run->board)->trace;
    assert_int_equal(run->stack_count, truth->stack_count);
    size_t taken[2] = {0}, right[2] = {0}, shown = 0;
    for (size_t i = 0; i < run->stack_count; i++) {
        const struct pp_stack *stack = &run->stacks[i];
        bool same = begins_like(stack, &truth->stacks[i]) && stack->depth == truth->stacks[i].depth &&
                    stack->end == PP_STACK_COMPLETE;
        taken[truth->stacks[i].exception != 0]++;
        right[truth->stacks[i].exception != 0] += same;
        if (!same && shown++ < 5)
            show_difference(stack, &truth->stacks[i]);
    }
    print_message("%s: %zu of %zu right in threads, %zu of %zu in handlers\n", firmware, right[0], taken[0],
                  right[1], taken[1]);
    for (size_t i = 0; i < 2; i++)
        assert_true(taken[i] > 0 && 100 * right[i] >= 99 * taken[i]);
    flow_run_close(run);
}

#define FIRMWARE_TEST(name, chip, firmware) \
    static void name(void **state)          \
    {                                       \
        (void)state;                        \
        judge_firmware(chip, firmware);     \
    }

FIRMWARE_TEST(right_at_o0, NULL, "calls-O0")
FIRMWARE_TEST(right_at_o2, NULL, "calls-O2")
FIRMWARE_TEST(right_at_os, NULL, "calls-Os")
FIRMWARE_TEST(right_through_fpu_frames, "nrf52840", "calls-fpu")
FIRMWARE_TEST(right_on_armv6m, "samd21", "samd21")
FIRMWARE_TEST(right_on_armv6m_at_o0, "samd21", "samd21-O0")
FIRMWARE_TEST(right_by_arm_tables, NULL, "calls-tables")
FIRMWARE_TEST(right_by_arm_tables_at_o0, NULL, "calls-tables-O0")
FIRMWARE_TEST(right_in_the_demo, NULL, "demo")
FIRMWARE_TEST(right_in_tasks, NULL, "demo-tasks")

static const struct pp_call_row *function_named(const struct flow_run *run, const char *name)
{
    const struct pp_stack_summary *stacks = run->summary->stacks;
    for (size_t i = 0; i < stacks->function_count; i++)
        if (strcmp(stacks->functions[i].name, name) == 0)
            return &stacks->functions[i];
    fail_msg("no stack has %s", name);
    return NULL;
}

static void counts_recursion_once_and_inlined_calls_too(void **state)
{
    (void)state;
    struct flow_run *run = flow_run_open(NULL, "calls-O2");
    flow_run_start(run, PP_METHOD_HALT, OFTEN);
    flow_run_for(run, 6);
    flow_run_end(run);
    const struct sim_trace_truth *truth = &sim_board_truth(run->board)->trace;
    uint64_t with_descend = 0, own = 0;
    for (size_t i = 0; i < truth->stack_count; i++) {
        bool found = false;
        for (size_t j = 0; j < truth->stacks[i].depth; j++)
            found |= strcmp(truth->stacks[i].frames[j].function, "descend") == 0;
        with_descend += found;
    }
    assert_int_equal(function_named(run, "descend")->total_samples, with_descend);
    assert_true(function_named(run, "xorshift")->caller_count > 0);
    for (size_t i = 0; i < run->summary->stacks->function_count; i++)
        own += run->summary->stacks->functions[i].own_samples;
    assert_int_equal(own, truth->stack_count);
    assert_string_equal(run->summary->method, "halt");
    assert_int_equal(run->summary->samples.total, truth->stack_count);
    flow_run_close(run);
}

static void keeps_to_the_budget_and_leaves_swo_alone(void **state)
{
    (void)state;
    struct flow_run *run = flow_run_open(NULL, "calls-O2");
    flow_run_slow_down(run, 1000000);
    flow_run_start(run, PP_METHOD_AUTO, (struct pp_feature_request){.stacks = true});
    flow_run_for(run, 12);
    flow_run_end(run);
    const struct sim_truth *truth = sim_board_truth(run->board);
    const struct pp_summary *summary = run->summary;
    print_message("%zu stops; %.3f%% reported, %.3f%% truly\n", run->stack_count,
                  100 * summary->halted_s / summary->duration_s,
                  truth->trace.halted_ns / 1e7 / summary->duration_s);
    assert_true(run->stack_count >= 3);
    assert_int_equal(summary->halts, truth->trace.stack_count);
    assert_true(summary->halted_s <= 0.01 * summary->duration_s);
    assert_true(truth->trace.halted_ns <= summary->halted_s * 1e9);
    assert_true(truth->trace.longest_halt_ns <= summary->longest_halt_s * 1e9);
    assert_string_equal(summary->method, "swo");
    assert_in_range(summary->clock_hz, 996000, 1004000);
    assert_true(summary->gap_s == 0 && summary->samples.lost == 0);
    assert_string_equal(flow_run_warning(run, PP_WARN_CLOCK_CHANGED), "");
    assert_non_null(strstr(flow_run_warning(run, PP_WARN_CORE_STOPPED), "watchdogs"));
    flow_run_close(run);
}

static void sees_sleep_without_a_pcsr(void **state)
{
    (void)state;
    struct flow_run *run = flow_run_open(NULL, "steady-72");
    struct sim_error err;
    assert_true(sim_board_set_fault(run->board, "pcsr-zero", &err));
    flow_run_start(run, PP_METHOD_HALT, (struct pp_feature_request){.halt_budget = 0.5});
    flow_run_for(run, 8);
    flow_run_end(run);
    double truly = sim_board_truth(run->board)->overall.sleep_share;
    print_message("asleep %.3f, truly %.3f\n", run->summary->sleep.value, truly);
    assert_true(run->summary->sleep.low <= truly && truly <= run->summary->sleep.high);
    assert_null(run->summary->stacks);
    flow_run_close(run);
}

/* A probe that does something wicked at the nth access of a stop. */
static struct {
    struct pp_probe_ops ops;
    const struct pp_probe_ops *real;
    struct flow_run *run;
    unsigned access, at_access, stops;
    bool stopping;
    bool (*upset)(pp_error *err);
    uint64_t random;
} wicked;

static bool passes(pp_error *err)
{
    return !wicked.stopping || !wicked.upset || ++wicked.access != wicked.at_access || wicked.upset(err);
}

static bool wicked_read(struct pp_probe *probe, uint32_t address, uint32_t *words, size_t count,
                        pp_error *err)
{
    if (!passes(err) || !wicked.real->read(probe, address, words, count, err))
        return false;
    for (size_t i = 0; wicked.random && wicked.stopping && address < PP_DFSR && i < count; i++)
        words[i] = pp_random(&wicked.random) % 4 ? words[i] : (uint32_t)pp_random(&wicked.random);
    return true;
}

static bool wicked_write(struct pp_probe *probe, uint32_t address, uint32_t value, unsigned size,
                         pp_error *err)
{
    return passes(err) && wicked.real->write(probe, address, value, size, err);
}

static bool wicked_snapshot(struct pp_probe *probe, const struct pp_snapshot_plan *plan,
                            struct pp_snapshot *snapshot, pp_error *err)
{
    wicked.stopping = true;
    wicked.access = 0;
    wicked.stops++;
    bool ok = wicked.real->snapshot(probe, plan, snapshot, err);
    wicked.stopping = false;
    return ok;
}

static struct flow_run *open_firmware_wickedly(const char *firmware, bool (*upset)(pp_error *err))
{
    struct flow_run *run = flow_run_open(NULL, firmware);
    memset(&wicked, 0, sizeof wicked);
    wicked.real = run->probe->ops;
    wicked.ops = *wicked.real;
    wicked.ops.read = wicked_read;
    wicked.ops.write = wicked_write;
    wicked.ops.snapshot = wicked_snapshot;
    wicked.run = run;
    wicked.upset = upset;
    run->probe->ops = &wicked.ops;
    return run;
}

static struct flow_run *open_wickedly(bool (*upset)(pp_error *err))
{
    return open_firmware_wickedly("calls-O2", upset);
}

static void step_to_next_stop(struct flow_run *run)
{
    for (unsigned stops = wicked.stops, steps = 0; wicked.stops == stops; steps++) {
        assert_true(steps < 200);
        flow_run_step(run);
    }
}

static uint32_t status_of(struct flow_run *run)
{
    uint32_t status;
    assert_true(sim_board_read(run->board, PP_DHCSR, &status, 1));
    return status & (PP_DHCSR_HALTED | PP_DHCSR_DEBUGEN);
}

static bool refuse_access(pp_error *err)
{
    return pp_fail(err, PP_E_TARGET, "refused");
}

static void resumes_whichever_access_fails(void **state)
{
    (void)state;
    struct flow_run *run = open_wickedly(refuse_access);
    flow_run_start(run, PP_METHOD_HALT, OFTEN);
    for (wicked.at_access = 1; wicked.at_access < 24; wicked.at_access++) {
        step_to_next_stop(run);
        assert_int_equal(status_of(run), 0);
    }
    flow_run_end(run);
    flow_run_close(run);
}

static bool pull_cable(pp_error *err)
{
    (void)err;
    struct sim_error board_err;
    return sim_board_set_fault(wicked.run->board, "no-target", &board_err);
}

static void resumes_once_the_target_is_back(void **state)
{
    (void)state;
    for (int at_the_end = 0; at_the_end < 2; at_the_end++) {
        struct flow_run *run = open_wickedly(pull_cable);
        wicked.at_access = 6;
        flow_run_start(run, PP_METHOD_HALT, OFTEN);
        step_to_next_stop(run);
        wicked.upset = NULL;
        flow_run_for(run, 0.2);
        struct sim_error err;
        assert_true(sim_board_clear_fault(run->board, "no-target", &err) && sim_board_connect(run->board));
        assert_true(status_of(run) & PP_DHCSR_HALTED);
        if (!at_the_end)
            flow_run_for(run, 2);
        flow_run_end(run);
        assert_int_equal(status_of(run), 0);
        assert_true(at_the_end || run->stack_count > 0);
        assert_true(run->summary->longest_halt_s > 0.2);
        flow_run_close(run);
    }
}

static bool reach_breakpoint(pp_error *err)
{
    (void)err;
    struct flow_run *run = wicked.run;
    uint32_t address = 0;
    for (size_t i = 0; i < pp_symbols_function_count(run->symbols); i++)
        if (strcmp(pp_symbols_function(run->symbols, i)->name, "leaf_filter") == 0)
            address = pp_symbols_function(run->symbols, i)->start;
    assert_true(sim_board_write(run->board, 0xE0002008, (address & 2 ? 2U : 1U) << 30 | (address & ~3U) | 1));
    assert_true(sim_board_write(run->board, 0xE0002000, 3));
    sim_board_advance(run->board, sim_board_now_ns(run->board) + 50 * PP_MS);
    return true;
}

static void leaves_a_halt_that_is_not_its_own(void **state)
{
    (void)state;
    for (int in_a_race = 0; in_a_race < 2; in_a_race++) {
        struct flow_run *run = open_wickedly(NULL);
        assert_true(sim_board_write(run->board, PP_DHCSR, PP_DHCSR_KEY | PP_DHCSR_DEBUGEN));
        flow_run_start(run, PP_METHOD_HALT, OFTEN);
        step_to_next_stop(run);
        assert_int_equal(status_of(run), PP_DHCSR_DEBUGEN);
        wicked.upset = reach_breakpoint;
        wicked.at_access = 1;
        if (in_a_race)
            step_to_next_stop(run);
        else
            assert_true(
                sim_board_write(run->board, PP_DHCSR, PP_DHCSR_KEY | PP_DHCSR_DEBUGEN | PP_DHCSR_HALT));
        size_t stack_count = run->stack_count;
        flow_run_for(run, 1);
        flow_run_end(run);
        assert_true(status_of(run) & PP_DHCSR_HALTED);
        assert_int_equal(run->stack_count, stack_count);
        assert_string_not_equal(flow_run_warning(run, PP_WARN_TARGET_HALTED), "");
        flow_run_close(run);
    }
}

static void a_corrupt_stack_ends_early_and_gains_no_frame(void **state)
{
    (void)state;
    struct flow_run *run = open_wickedly(NULL);
    wicked.random = 1;
    flow_run_start(run, PP_METHOD_HALT, OFTEN);
    flow_run_for(run, 6);
    flow_run_end(run);
    const struct sim_trace_truth *truth = &sim_board_truth(run->board)->trace;
    assert_int_equal(run->stack_count, truth->stack_count);
    for (size_t i = 0; i < run->stack_count; i++)
        assert_true(begins_like(&run->stacks[i], &truth->stacks[i]));
    assert_true(run->summary->stacks->by_end[PP_STACK_CORRUPT] > 10);
    assert_non_null(strstr(flow_run_warning(run, PP_WARN_STACKS_INCOMPLETE), "false return address"));
    flow_run_close(run);
}

static bool ask_for_a_switch(pp_error *err)
{
    (void)err;
    const uint32_t icsr = 0xE000ED04, pend_sv = 1U << 28;
    struct sim_board *board = wicked.run->board;
    uint32_t status;
    assert_true(sim_board_read(board, icsr, &status, 1));
    /* The board notes a switch at the return to a thread, so it would miss one that another follows. */
    if (status & PP_XPSR_EXCEPTION)
        return true;
    assert_true(sim_board_write(board, icsr, pend_sv));
    uint64_t cycles = 7 * wicked.stops % 150;
    sim_board_advance(board, sim_board_now_ns(board) + cycles * PP_SECOND / SLOW_HZ);
    return true;
}

static void finds_the_task_under_a_switch(void **state)
{
    (void)state;
    enum {
        PENDSV = 14,
        BYTES_AFTER_SWITCH = 6 /* PSP is then the next task's, which the board learns only at the return. */
    };
    struct flow_run *run = open_firmware_wickedly("demo-tasks", ask_for_a_switch);
    wicked.at_access = 2;
    flow_run_start(run, PP_METHOD_HALT, OFTEN);
    flow_run_for(run, 6);
    flow_run_end(run);
    const struct sim_trace_truth *truth = &sim_board_truth(run->board)->trace;
    assert_int_equal(run->stack_count, truth->stack_count);
    size_t in_switch = 0;
    for (size_t i = 0; i < run->stack_count; i++) {
        const struct pp_stack *stack = &run->stacks[i];
        if (stack->exception != PENDSV)
            continue;
        in_switch++;
        uint32_t pc = stack->frames[0].address;
        const struct pp_function *function = pp_symbols_function_at(run->symbols, pc);
        bool switched =
            strcmp(function->name, "PendSV_Handler") == 0 && function->end - pc <= BYTES_AFTER_SWITCH;
        bool same = begins_like(stack, &truth->stacks[i]) && stack->depth == truth->stacks[i].depth;
        if (stack->end != PP_STACK_COMPLETE || !(same || switched)) {
            show_difference(stack, &truth->stacks[i]);
            fail();
        }
    }
    print_message("%zu of %zu stops in PendSV\n", in_switch, run->stack_count);
    assert_true(in_switch >= 20);
    flow_run_close(run);
}

static void makes_no_stop_after_one_that_was_too_long(void **state)
{
    (void)state;
    struct flow_run *run = flow_run_open(NULL, "calls-O2");
    flow_run_start(run, PP_METHOD_PCSR,
                   (struct pp_feature_request){.stacks = true, .halt_budget = 0.5, .max_halt_ns = PP_MS});
    flow_run_for(run, 1);
    sim_board_reset(run->board);
    flow_run_slow_down(run, SLOW_HZ);
    flow_run_for(run, 1);
    flow_run_end(run);
    assert_int_equal(run->summary->halts, 1);
    assert_non_null(strstr(flow_run_warning(run, PP_WARN_NO_STACKS), "--max-halt allows 1 ms"));
    flow_run_close(run);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(right_at_o0),
        cmocka_unit_test(right_at_o2),
        cmocka_unit_test(right_at_os),
        cmocka_unit_test(right_through_fpu_frames),
        cmocka_unit_test(right_on_armv6m),
        cmocka_unit_test(right_on_armv6m_at_o0),
        cmocka_unit_test(right_by_arm_tables),
        cmocka_unit_test(right_by_arm_tables_at_o0),
        cmocka_unit_test(right_in_the_demo),
        cmocka_unit_test(right_in_tasks),
        cmocka_unit_test(counts_recursion_once_and_inlined_calls_too),
        cmocka_unit_test(keeps_to_the_budget_and_leaves_swo_alone),
        cmocka_unit_test(sees_sleep_without_a_pcsr),
        cmocka_unit_test(resumes_whichever_access_fails),
        cmocka_unit_test(resumes_once_the_target_is_back),
        cmocka_unit_test(leaves_a_halt_that_is_not_its_own),
        cmocka_unit_test(a_corrupt_stack_ends_early_and_gains_no_frame),
        cmocka_unit_test(finds_the_task_under_a_switch),
        cmocka_unit_test(makes_no_stop_after_one_that_was_too_long),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
