/* Tasks and variables against the board's truth: the real capture on running firmware, in modelled time. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/os/clock.h"
#include "profile/profile.h"
#include "profile/tasks.h"
#include "profile/variables.h"
#include "sim/live.h"
#include "symbols/variables.h"
#include "targets/cortex_m/capture.h"
#include "tests/statistics/tape_probe.h"
#include "tests/test.h"

#define WARM_UP (400 * PP_MS)

struct run {
    const char *firmware, *chip, *fault;
    struct pp_capture_options options;
    struct pp_context context;
    uint64_t length_ns;
    bool from_the_start; /* If not, the profile and the truth both begin once SWO flows. */
    void (*prepare)(struct run *run), (*meanwhile)(struct run *run);

    struct sim_board *board;
    struct pp_summary *summary;
    const struct sim_truth *truth;
    struct sim_task_truth rtos; /* These two are from before the clean-up, which takes time. */
    uint64_t cycles;
};

static void check(bool ok, const pp_error *err)
{
    if (!ok)
        fail_msg("%s", err->message);
}

static void take_batch(void *profile, const struct pp_batch *batch)
{
    pp_profile_add(profile, batch);
}

static void capture_into(struct run *run, struct pp_probe *probe, struct pp_profile *profile)
{
    pp_error err;
    struct pp_sink sink = {take_batch, profile};
    struct pp_core *core = pp_core_attach(probe, &(struct pp_core_options){0}, &err);
    check(core, &err);
    struct pp_capture *capture = pp_capture_new(core, &run->options, &err);
    check(capture, &err);
    while (pp_capture_time_ns(capture) < WARM_UP)
        check(pp_capture_step(capture, sink, &err), &err);
    if (!run->from_the_start) {
        pp_profile_clear(profile);
        sim_board_mark(run->board);
    }
    if (run->meanwhile)
        run->meanwhile(run);
    while (pp_capture_time_ns(capture) < WARM_UP + run->length_ns)
        check(pp_capture_step(capture, sink, &err), &err);
    run->rtos = sim_board_truth(run->board)->rtos;
    run->cycles = sim_board_truth(run->board)->overall.cycles;
    check(pp_capture_finish(capture, sink, &err), &err);
    pp_capture_free(capture);
    check(pp_core_detach(core, &err), &err);
}

static void carry_out(struct run *run)
{
    char path[4096];
    pp_error err;
    struct sim_error board_err;
    snprintf(path, sizeof path, "%s/%s.elf", PP_FIRMWARE_DIR, run->firmware ? run->firmware : "demo-tasks");
    run->options.symbols = pp_symbols_new();
    check(pp_symbols_add_elf(run->options.symbols, path, &err), &err);
    run->board =
        sim_board_from_elf(run->chip, path, &(struct sim_options){.clock_error_ppm = 30}, &board_err);
    if (!run->board || (run->fault && !sim_board_set_fault(run->board, run->fault, &board_err)))
        fail_msg("%s", board_err.text);
    sim_board_advance(run->board, 10 * PP_MS);
    struct pp_probe *probe = tape_probe_open(run->board, true, run->options.seed);
    struct pp_profile *profile = pp_profile_new(run->options.symbols);
    pp_profile_limit(profile, &run->context);
    if (run->prepare)
        run->prepare(run);
    sim_board_mark(run->board);
    capture_into(run, probe, profile);
    pp_profile_finish(profile);
    run->summary = pp_profile_summarise(profile, &(struct pp_summary_options){0}, &err);
    check(run->summary, &err);
    run->truth = sim_board_truth(run->board);
    assert_int_equal(run->truth->halts + run->truth->stray_write_count + run->truth->hazard_count, 0);
    assert_true(!run->from_the_start || !run->truth->left_changed_count);
    pp_profile_free(profile);
    pp_probe_close(probe);
}

static void end(struct run *run)
{
    pp_summary_free(run->summary);
    sim_board_free(run->board);
    pp_symbols_free(run->options.symbols);
}

static bool warns_of(const struct run *run, enum pp_warning code)
{
    for (size_t i = 0; i < run->summary->warning_count; i++)
        if (run->summary->warnings[i].code == code)
            return true;
    return false;
}

static const struct pp_task_row *row_of(const struct run *run, const char *name)
{
    const struct pp_task_summary *table = run->summary->tasks;
    for (size_t i = 0; i < table->count; i++)
        if (strcmp(table->tasks[i].name, name) == 0)
            return &table->tasks[i];
    static const struct pp_task_row unseen = {.name = ""};
    return &unseen;
}

struct verdict {
    double worst_points;
    unsigned shares, covered;
};

static void judge_shares(const struct run *run, struct verdict *verdict)
{
    const struct sim_task_truth *truth = &run->rtos;
    assert_int_equal(truth->count, 7);
    for (const struct sim_task *task = truth->tasks; task < truth->tasks + truth->count; task++) {
        const struct pp_task_row *row = row_of(run, task->name);
        double share = (double)task->cycles / (double)run->cycles;
        print_message("%-12s %6.2f%% (%6.2f - %6.2f), truly %6.2f%%; %llu switches, truly %llu\n", task->name,
                      100 * row->share.value, 100 * row->share.low, 100 * row->share.high, 100 * share,
                      (unsigned long long)row->switches, (unsigned long long)task->switches);
        verdict->worst_points = fmax(verdict->worst_points, 100 * fabs(row->share.value - share));
        if (!*row->name)
            continue;
        verdict->shares++;
        verdict->covered += row->share.low <= share && share <= row->share.high;
    }
}

static struct verdict judge_series(struct run plan, void (*judge_more)(const struct run *run))
{
    struct verdict verdict = {0};
    plan.options.features.tasks = true;
    for (unsigned left = getenv("PP_FULL_TESTS") ? 10 : 1; left > 0; left--) {
        struct run run = plan;
        run.options.seed = left;
        carry_out(&run);
        judge_shares(&run, &verdict);
        judge_more(&run);
        end(&run);
    }
    print_message("largest error %.2f points; %u of %u in their intervals\n", verdict.worst_points,
                  verdict.covered, verdict.shares);
    return verdict;
}

/* A few switches fall between the ends of the truth and of the trace, and three in a row overflow the chip.
 */
static void judge_switches(const struct run *run)
{
    assert_true(run->summary->tasks->traced);
    const struct sim_task_truth *truth = &run->rtos;
    for (const struct sim_task *task = truth->tasks; task < truth->tasks + truth->count; task++) {
        const struct pp_task_row *row = row_of(run, task->name);
        assert_true(fabs((double)row->switches - (double)task->switches) <= 8 + (double)task->switches / 100);
        assert_true(fabs((double)row->longest_run_cycles - (double)task->longest_run) < 7200);
    }
    const struct pp_task_row *idle = row_of(run, "IDLE");
    assert_true(idle->idle && idle->share.value > run->summary->sleep.value + 0.1);
    assert_true(fabs(pp_summary_load(run->summary).value + idle->share.value - 1) < 1e-9);
    assert_true(row_of(run, "supervisor")->longest_out_cycles > 180 * UINT64_C(72000));
}

static void traced_shares_are_within_half_a_point(void **state)
{
    (void)state;
    assert_true(judge_series((struct run){.length_ns = 4 * PP_SECOND}, judge_switches).worst_points <= 0.5);
}

static void judge_traced(const struct run *run)
{
    assert_true(run->summary->tasks->traced);
}

static void sleep_that_stops_the_clock_is_idle(void **state)
{
    (void)state;
    struct run plan = {.fault = "sleep-stops-clock", .length_ns = 4 * PP_SECOND};
    struct verdict verdict = judge_series(plan, judge_traced);
    assert_true(verdict.covered >= 0.95 * verdict.shares);
    /* Half a point is missed here, even with the clock given: docs/tasks-and-variables.md says why. */
    plan.options.clock_hz = 72000000;
    verdict = judge_series(plan, judge_traced);
    assert_true(verdict.covered >= 0.95 * verdict.shares);
}

static void judge_polled(const struct run *run)
{
    const struct pp_task_summary *table = run->summary->tasks;
    assert_true(!table->traced && !table->switches && table->dropped > 0 && table->dropped < table->polled);
}

static void polled_shares_are_within_their_intervals(void **state)
{
    (void)state;
    struct run plan = {.options.method = PP_METHOD_PCSR, .length_ns = 4 * PP_SECOND};
    struct verdict verdict = judge_series(plan, judge_polled);
    assert_true(verdict.covered >= 0.95 * verdict.shares);
}

static void judge_overflow(const struct run *run)
{
    assert_true(warns_of(run, PP_WARN_SWITCHES_LOST) && !run->summary->tasks->traced);
}

static void a_full_link_leaves_the_shares_to_polling(void **state)
{
    (void)state;
    struct run plan = {.options.features.exceptions = true, .length_ns = 2 * PP_SECOND};
    struct verdict verdict = judge_series(plan, judge_overflow);
    assert_true(verdict.covered >= 0.95 * verdict.shares);
}

static void a_task_has_its_own_hotspots(void **state)
{
    (void)state;
    for (enum pp_method method = PP_METHOD_SWO; method <= PP_METHOD_PCSR; method++) {
        struct run run = {.options = {.method = method, .features.tasks = true},
                          .context = {PP_IN_TASK, "idle"},
                          .length_ns = PP_SECOND};
        if (method == PP_METHOD_SWO)
            run.context = (struct pp_context){PP_IN_TASK, "vibration"};
        carry_out(&run);
        assert_true(run.summary->row_count > 0);
        const char *hottest = run.summary->rows[0].name;
        if (method == PP_METHOD_SWO)
            assert_true(strcmp(hottest, "goertzel_power") == 0 && run.summary->rows[0].share.value > 0.8);
        else
            assert_true(strcmp(hottest, "check_stacks") == 0 || strstr(hottest, "AndSleep"));
        end(&run);
    }
}

static void other_kernels_are_recognised(void **state)
{
    (void)state;
    static const char *const kernels[][4] = {{"names-zephyr", "Zephyr", "work", "rest"},
                                             {"names-zephyr-bare", "Zephyr", "worker", "idler"},
                                             {"names-threadx", "ThreadX", "work", "[no task]"},
                                             {"names-rtx5", "RTX5", "work", "idler"}};
    for (size_t i = 0; i < 4; i++) {
        struct run run = {.firmware = kernels[i][0], .options.features.tasks = true, .length_ns = PP_SECOND};
        carry_out(&run);
        assert_string_equal(run.summary->tasks->rtos, kernels[i][1]);
        assert_true(fabs(row_of(&run, kernels[i][2])->share.value - 0.25) < 0.01);
        assert_true(row_of(&run, kernels[i][3])->idle);
        assert_true(fabs(pp_summary_load(run.summary).value - 0.25) < 0.02);
        assert_int_equal(warns_of(&run, PP_WARN_TASKS_UNNAMED), i == 1);
        end(&run);
    }
}

static uint32_t address_of(const struct run *run, const char *path)
{
    struct pp_variable variable;
    assert_true(pp_variable_find(run->options.symbols, path, &variable, NULL));
    uint32_t address = variable.address;
    pp_variable_free(&variable);
    return address;
}

static void spoil_a_name(struct run *run)
{
    assert_true(sim_board_write(run->board, address_of(run, "blocks[2].pcTaskName"), 0x9B325B1B));
}

static void a_corrupt_name_gives_way_to_the_address(void **state)
{
    (void)state;
    struct run run = {.options.features.tasks = true, .length_ns = 200 * PP_MS, .prepare = spoil_a_name};
    carry_out(&run);
    char name[32];
    snprintf(name, sizeof name, "task 0x%08x", address_of(&run, "blocks[2]"));
    assert_true(warns_of(&run, PP_WARN_TASK_CORRUPT) && row_of(&run, name)->share.value > 0.1);
    end(&run);
}

static const struct sim_watched *truth_of(const struct run *run, uint32_t address)
{
    const struct sim_trace_truth *trace = &run->truth->trace;
    size_t i = 0;
    while (i < trace->watched_count && trace->watched[i].address != address)
        i++;
    assert_true(i < trace->watched_count);
    return &trace->watched[i];
}

static void no_write_is_missed_on_either_kind_of_comparator(void **state)
{
    (void)state;
    static const char *const boards[][2] = {{"nested", NULL}, {"nested-m55", "cortex-m55"}};
    for (size_t board = 0; board < 2; board++) {
        struct run run = {.firmware = boards[board][0],
                          .chip = boards[board][1],
                          .options.features.watches = (const char *const[]){"motor.steps", NULL},
                          .length_ns = 600 * PP_MS,
                          .from_the_start = true};
        carry_out(&run);
        const struct pp_variable_row *row = run.summary->variables->variables;
        uint64_t writes = truth_of(&run, row->watch.address)->writes;
        print_message("%s: %llu writes, truly %llu\n", run.firmware, (unsigned long long)row->writes,
                      (unsigned long long)writes);
        /* The comparator stays on for a moment after SWO is last read. */
        assert_true(row->writes > 50 && row->writes <= writes && writes - row->writes <= 1);
        for (size_t i = 1; i < row->access_count; i++) {
            assert_int_equal(row->accesses[i].value, row->accesses[i - 1].value + 1);
            assert_true(fabs((double)(row->accesses[i].cycles - row->accesses[i - 1].cycles) - 360000) <
                        7200);
        }
        assert_true(row->site_count == 1 && row->sites[0].location.line);
        end(&run);
    }
}

static void values_have_their_types(void **state)
{
    (void)state;
    static const char *const names[] = {"status.state",
                                        "status.trim",
                                        "status.temperature",
                                        "smoothed:r",
                                        "status.travel",
                                        "motor.speed",
                                        "xIdleTaskHandle->pcTaskName[1]",
                                        NULL};
    struct run run = {.options.features.watches = names, .length_ns = 1500 * PP_MS, .from_the_start = true};
    carry_out(&run);
    const struct pp_variable_row *rows = run.summary->variables->variables;
    assert_int_equal(run.summary->variables->count, 7);
    assert_string_equal(pp_variable_text(&rows[0], true, rows[0].least).text, "PARKED");
    assert_string_equal(pp_variable_text(&rows[0], true, rows[0].most).text, "RUNNING");
    assert_true(rows[1].writes > 0 && (int64_t)rows[1].least < 0 && (int64_t)rows[1].least >= -64);
    assert_string_equal(pp_variable_text(&rows[2], true, rows[2].least).text, "-4.5");
    assert_string_equal(pp_variable_text(&rows[2], true, rows[2].most).text, "46.5");
    assert_true(rows[3].reads > 100 && !rows[3].writes);
    assert_string_equal(rows[3].sites[0].location.function, "telemetry_task");
    assert_true(rows[4].polls > 20 && rows[4].latest > UINT32_MAX && rows[4].latest == rows[4].most);
    assert_true(!rows[5].writes && rows[5].polls > 20 && rows[5].most > 3000);
    assert_int_equal(rows[6].latest, 'D');
    assert_true(warns_of(&run, PP_WARN_VARIABLES_POLLED));
    end(&run);
}

/* Watchpoints on memory that is never touched. */
static void take_every_comparator(struct run *run)
{
    sim_board_write(run->board, 0xE000EDFC, 1 << 24);
    for (uint32_t n = 0; n < 4; n++) {
        sim_board_write(run->board, 0xE0001020 + 16 * n, 0x20000F00);
        sim_board_write(run->board, 0xE0001028 + 16 * n, 6);
    }
}

static void another_debuggers_comparators_are_left_alone(void **state)
{
    (void)state;
    struct run run = {
        .options.features = {.tasks = true, .watches = (const char *const[]){"motor.speed", NULL}},
        .length_ns = 300 * PP_MS,
        .from_the_start = true,
        .prepare = take_every_comparator};
    carry_out(&run);
    assert_true(warns_of(&run, PP_WARN_TASKS_POLLED) && warns_of(&run, PP_WARN_VARIABLES_POLLED));
    assert_int_equal(run.truth->trace.data_packets, 0);
    assert_true(run.summary->variables->variables->has_value && row_of(&run, "filter")->share.value > 0);
    end(&run);
}

static void press_reset(struct run *run)
{
    sim_board_reset(run->board);
}

/* The supervisor wakes every 50 ms until the motor parks. */
static void no_wait_reaches_across_a_reset(void **state)
{
    (void)state;
    struct run run = {.options.features.tasks = true,
                      .length_ns = 600 * PP_MS,
                      .from_the_start = true,
                      .meanwhile = press_reset};
    carry_out(&run);
    assert_true(warns_of(&run, PP_WARN_TARGET_RESET));
    assert_in_range(row_of(&run, "supervisor")->longest_out_cycles, 49 * 72000, 51 * 72000);
    end(&run);
}

int main(int count, char **words)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(traced_shares_are_within_half_a_point),
        cmocka_unit_test(sleep_that_stops_the_clock_is_idle),
        cmocka_unit_test(polled_shares_are_within_their_intervals),
        cmocka_unit_test(a_full_link_leaves_the_shares_to_polling),
        cmocka_unit_test(a_task_has_its_own_hotspots),
        cmocka_unit_test(other_kernels_are_recognised),
        cmocka_unit_test(a_corrupt_name_gives_way_to_the_address),
        cmocka_unit_test(no_write_is_missed_on_either_kind_of_comparator),
        cmocka_unit_test(values_have_their_types),
        cmocka_unit_test(another_debuggers_comparators_are_left_alone),
        cmocka_unit_test(no_wait_reaches_across_a_reset),
    };
    if (count > 1)
        cmocka_set_test_filter(words[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
