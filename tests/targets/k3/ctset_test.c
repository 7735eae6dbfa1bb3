/* The CTSET2 engine on the board's own clock, where a fault can be put between any two accesses. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/os/clock.h"
#include "base/os/path.h"
#include "targets/catalog.h"
#include "targets/k3/k3.h"
#include "tests/targets/k3/k3_probe.h"

#define WRAP (UINT64_C(1) << 32)

enum {
    ON_DSP0,
    ON_DSP1,
    ON_SYSTEM
};

static const struct pp_counter_engine *const engine = &pp_ctset_engine;
static const struct pp_counted_event cycles = {.code = 0};
static const struct pp_counted_event fast = {.code = 2};
static const struct pp_counted_event user_ticks = {.code = 1, .filter_bits = 0x54};
static const struct pp_counter_plan none = {0};

struct run {
    struct k3_probe probe;
    struct pp_source_options options;
    struct pp_k3 k3;
    struct pp_gate gate;
    struct pp_counter_hardware hardware;
    void *state;
    struct pp_exchange result;
    pp_error error;
};

static struct run *start(struct k3_rig *rig, bool on_disk)
{
    struct run *run = calloc(1, sizeof *run);
    assert_non_null(run);
    k3_probe_init(&run->probe, rig);
    run->options.journal_on_disk = on_disk;
    struct pp_attachment *attachment = &run->k3.attachment;
    attachment->probe = &run->probe.probe;
    attachment->options = &run->options;
    assert_true(pp_catalog_find("am275x", &attachment->chip, attachment->target_name, NULL));
    assert_true(pp_k3.attach(attachment, NULL));
    run->state = engine->open(attachment, &run->gate, &run->hardware, NULL);
    assert_non_null(run->state);
    return run;
}

static bool try_exchange(struct run *run, unsigned unit, const struct pp_counter_plan *next)
{
    run->result = (struct pp_exchange){0};
    return engine->exchange(run->state, unit, next, &run->result, &run->error);
}

static void exchange(struct run *run, unsigned unit, const struct pp_counter_plan *next)
{
    if (!try_exchange(run, unit, next))
        fail_msg("%s", run->error.message);
}

static bool end(struct run *run)
{
    bool ok = engine->close(run->state, NULL) && pp_k3.detach(&run->k3.attachment, NULL);
    pp_event_list_free(&run->k3.attachment.events);
    free(run);
    return ok;
}

static void expect_left_alone(struct k3_rig *rig)
{
    assert_int_equal(json_array_size(k3_truth(rig, "left_changed")), 0);
    k3_expect_hazard(rig, NULL);
}

static void a_chain_does_not_tear_wherever_the_carry_falls(void **state)
{
    static const char truth[] = "ctset.dsp0.counts.0.count";
    struct k3_rig *rig = *state;
    struct run *run = start(rig, false);
    exchange(run, ON_DSP0, &(struct pp_counter_plan){{{&cycles, 4, true}}, 1});
    uint64_t before = k3_number(rig, truth);
    k3_read(rig, DSP0);
    uint64_t step = (k3_number(rig, truth) - before) / 2;
    unsigned reads = run->probe.list_reads;
    for (uint64_t wraps = 1; wraps <= 16; wraps++, reads++) {
        k3_pass(rig, wraps * WRAP - wraps * step - k3_number(rig, truth));
        before = k3_number(rig, truth);
        exchange(run, ON_DSP0, NULL);
        assert_int_equal(run->result.ended[0].state, PP_READING_GOOD);
        assert_in_range(run->result.ended[0].value, before, k3_number(rig, truth));
    }
    /* Some carries fell inside a reading. */
    assert_true(run->probe.list_reads >= reads + 2);
    exchange(run, ON_DSP0, &none);
    assert_int_equal(run->result.ended[0].value, k3_number(rig, truth));
    assert_true(end(run));
    expect_left_alone(rig);
}

static void the_firmwares_overflow_flag_is_not_consumed(void **state)
{
    struct run *run = start(*state, false);
    run->probe.forbidden = DSP0 + 0xA00;
    assert_int_equal(run->hardware.units[ON_DSP0].free, 0xF6);
    exchange(run, ON_DSP0, &(struct pp_counter_plan){{{&cycles, 1, false}, {&fast, 2, false}}, 2});
    k3_pass(*state, WRAP);
    exchange(run, ON_DSP0, &none);
    assert_true(end(run));
    assert_int_equal(k3_read(*state, DSP0 + 0xA00) & 0x41, 0x41);
    expect_left_alone(*state);
}

static void counters_start_and_stop_at_one_instant(void **state)
{
    struct run *run = start(*state, false);
    exchange(run, ON_DSP1, &(struct pp_counter_plan){{{&cycles, 2, false}, {&cycles, 23, false}}, 2});
    k3_pass(*state, PP_MS);
    exchange(run, ON_DSP1, &none);
    assert_true(run->result.ended[0].value > PP_MS);
    assert_int_equal(run->result.ended[0].value, run->result.ended[1].value);
    assert_true(end(run));
    expect_left_alone(*state);
}

static void counters_that_the_group_register_lacks_are_switched_singly(void **state)
{
    struct run *run = start(*state, false);
    run->probe.narrow_group = true;
    exchange(run, ON_DSP1, &(struct pp_counter_plan){{{&cycles, 2, false}, {&fast, 20, false}}, 2});
    k3_pass(*state, PP_MS);
    exchange(run, ON_DSP1, &none);
    assert_true(run->result.ended[1].value > PP_MS / 4);
    assert_int_equal(run->result.ended[0].value, k3_number(*state, "ctset.dsp1.counts.0.count"));
    assert_int_equal(run->result.ended[1].value, k3_number(*state, "ctset.dsp1.counts.1.count"));
    assert_true(end(run));
    expect_left_alone(*state);
}

static void the_group_register_is_left_to_a_firmware_that_switches_counters(void **state)
{
    struct run *run = start(*state, false);
    run->probe.group_extra = 1 << 3;
    exchange(run, ON_DSP0, &(struct pp_counter_plan){{{&cycles, 1, false}}, 1});
    k3_pass(*state, PP_MS);
    exchange(run, ON_DSP0, &none);
    assert_int_equal(run->probe.group_writes, 0);
    assert_true(run->result.ended[0].value > PP_MS);
    assert_int_equal(run->result.ended[0].value, k3_number(*state, "ctset.dsp0.counts.0.count"));
    assert_true(end(run));
    expect_left_alone(*state);
}

static void a_counter_that_runs_without_an_owner_is_not_taken(void **state)
{
    struct k3_rig *rig = *state;
    k3_write(rig, SYSTEM + 0xA80, 0x40000000);
    k3_write(rig, SYSTEM + 0xA00, 0x10001);
    k3_write(rig, SYSTEM + 0xA80, 0);
    k3_write(rig, SYSTEM + 0xA84, 0x40000000);
    struct run *run = start(rig, false);
    assert_int_equal(run->hardware.units[ON_SYSTEM].free, 0xC);
    assert_string_equal(run->hardware.units[ON_SYSTEM].obstacle,
                        "ownership: the firmware holds counter 0, and another debugger holds counter 1");
    assert_true(end(run));
}

static void a_zeroed_counter_does_not_pass_for_a_wrap(void **state)
{
    struct run *run = start(*state, false);
    exchange(run, ON_DSP0, &(struct pp_counter_plan){{{&cycles, 1, false}, {&fast, 2, false}}, 2});
    k3_pass(*state, 300 * PP_MS);
    exchange(run, ON_DSP0, NULL);
    k3_write(*state, DSP0 + 0x9F8, 1 << 1);
    k3_pass(*state, 100 * PP_MS);
    exchange(run, ON_DSP0, NULL);
    assert_int_equal(run->result.ended[0].state, PP_READING_VOID);
    assert_int_equal(run->result.ended[1].state, PP_READING_GOOD);
    assert_string_equal(run->result.cause, "something zeroed counter 1");
    assert_true(end(run));
}

static void expect_reason(struct run *run, const struct pp_counter_slot *slot, const char *beginning)
{
    char reason[PP_REASON_SIZE] = "";
    engine->diagnose(run->state, ON_DSP0, slot, reason);
    reason[strlen(beginning)] = '\0';
    assert_string_equal(reason, beginning);
}

static void each_reason_for_a_zero_is_told_apart(void **state)
{
    static const struct pp_counted_event silent = {.code = 40};
    static const struct pp_counted_event halted = {.code = 0, .filter_bits = 1};
    const struct pp_counter_plan plan = {{{&silent, 1, false}, {&halted, 2, false}}, 2};
    struct run *run = start(*state, false);
    exchange(run, ON_DSP0, &plan);
    expect_reason(run, &plan.slots[0], "input:");
    expect_reason(run, &plan.slots[1], "filter:");
    k3_write(*state, DSP0 + 0x9F0, 0x3);
    expect_reason(run, &plan.slots[1], "enable:");
    k3_fault(*state, "counter-taken", true);
    expect_reason(run, &plan.slots[0], "ownership:");
    k3_fault(*state, "dsp0-off", true);
    expect_reason(run, &plan.slots[0], "power:");
    assert_true(end(run));
}

static bool remove_file(void *context, const char *path)
{
    (void)context;
    pp_path_remove(path);
    return true;
}

/* A probe that is gone for good leaves the target as kill -9 would. */
static void a_run_cut_off_at_any_access_is_cleaned_up_by_the_next(void **state)
{
    const struct pp_counter_plan first = {{{&cycles, 0, true}, {&user_ticks, 2, false}}, 2};
    const struct pp_counter_plan second = {{{&user_ticks, 0, false}, {&fast, 3, false}}, 2};
    char home[PP_PATH_SIZE];
    char folder[PP_PATH_SIZE];
    assert_true(pp_path_make_private(home, NULL));
    setenv("XDG_STATE_HOME", home, 1);
    unsigned stride = pp_environment("PP_FULL_TESTS") ? 1 : 7;
    unsigned cuts = 0;
    unsigned needed = 0;
    for (bool finished = false; !finished; cuts++) {
        struct run *run = start(*state, true);
        run->probe.dead_from = run->probe.accesses + 1 + stride * cuts;
        finished = try_exchange(run, ON_SYSTEM, &first) && try_exchange(run, ON_SYSTEM, &second) &&
                   try_exchange(run, ON_SYSTEM, &none);
        end(run);
        needed += json_array_size(k3_truth(*state, "left_changed")) > 0;
        assert_true(end(start(*state, true)));
        expect_left_alone(*state);
    }
    print_message("%u of %u cuts left something to clean up\n", needed, cuts);
    assert_true(needed > cuts / 2);
    assert_true(pp_path_state(folder, NULL));
    pp_path_list(folder, "", remove_file, NULL);
    pp_path_remove(folder);
    pp_path_remove(home);
}

static void the_wire_does_not_follow_the_cores_gigahertz(void **state)
{
    struct run *run = start(*state, false);
    assert_int_equal(run->probe.probe.info.wire_hz, 10000000);
    assert_true(end(run));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        k3_test(a_chain_does_not_tear_wherever_the_carry_falls),
        k3_test(the_firmwares_overflow_flag_is_not_consumed),
        k3_test(counters_start_and_stop_at_one_instant),
        k3_test(counters_that_the_group_register_lacks_are_switched_singly),
        k3_test(the_group_register_is_left_to_a_firmware_that_switches_counters),
        k3_test(a_counter_that_runs_without_an_owner_is_not_taken),
        k3_test(the_wire_does_not_follow_the_cores_gigahertz),
        k3_test(a_zeroed_counter_does_not_pass_for_a_wrap),
        k3_test(each_reason_for_a_zero_is_told_apart),
        k3_test(a_run_cut_off_at_any_access_is_cleaned_up_by_the_next),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
