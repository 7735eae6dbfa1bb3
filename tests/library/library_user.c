/* A program that uses only probeprof.h, against the board that library_test.sh has started.
 * Usage: library_user TESTS ELF [CHIP], where TESTS is a pattern of the names below. */
#include <locale.h>
#include <math.h>
#include <probeprof.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/test.h"

enum {
    PATIENCE_MS = 20000,
    MS = 1000000,
};

#define RUN(...) (&(pp_run_options){.size = sizeof(pp_run_options), __VA_ARGS__})

static const char *elf, *chip;
static pp_target *target;
static pp_error error;
static pp_event event = {.size = sizeof event};

static void expect(int result, int wanted)
{
    if (result != wanted)
        fail_msg("the result is %d, not %d: %s", result, wanted, result < 0 ? error.message : "");
}

static void open_target(uint64_t flags)
{
    pp_target_options options = {.size = sizeof options, .elf = elf, .target = chip, .flags = flags};
    expect(pp_open(&options, &target, &error), PP_OK);
}

static int close_target(void **state)
{
    (void)state;
    pp_close(target);
    target = NULL;
    return 0;
}

static pp_run *start(const pp_run_options *options)
{
    pp_run *run;
    expect(pp_run_new(target, options, &run, &error), PP_OK);
    expect(pp_start(run, &error), PP_OK);
    return run;
}

static void expect_refusal(const pp_run_options *options, int code, const char *words)
{
    pp_run *run;
    int result = pp_run_new(target, options, &run, &error);
    expect(result ? result : pp_start(run, &error), code);
    if (!strstr(error.message, words))
        fail_msg("'%s' does not have '%s'", error.message, words);
    pp_run_free(run);
}

static void await(pp_run *run, uint32_t kind)
{
    do {
        expect(pp_next(run, &event, PATIENCE_MS, &error), PP_OK);
        assert_true(event.time_ns < (uint64_t)PATIENCE_MS * MS);
    } while (event.kind != kind);
}

static const char *function_at(uint64_t address)
{
    pp_symbol symbol = {.size = sizeof symbol};
    assert_true(pp_resolve(target, address, &symbol) >= 0);
    return symbol.name;
}

static void any_struct_may_be_older_or_newer(void **state)
{
    (void)state;
    struct {
        pp_target_options known;
        uint64_t later;
    } newer = {{.size = sizeof newer, .elf = elf}, 1};
    expect(pp_open(&newer.known, &target, &error), PP_E_UNSUPPORTED);
    assert_null(target);
    expect(pp_open(&(pp_target_options){.elf = elf}, &target, &error), PP_E_ARGUMENT);
    newer.later = 0;
    expect(pp_open(&newer.known, &target, NULL), PP_OK);

    /* No larger than it says, so that ASan sees a byte too many. */
    const pp_run_options short_options = {.size = offsetof(pp_run_options, between), .events = "cycles"};
    void *options = memcpy(malloc(short_options.size), &short_options, short_options.size);
    pp_run *run = start(options);
    free(options);
    expect(pp_stop(run, &error), PP_OK);
    pp_count older = {.size = offsetof(pp_count, note), .step = 77};
    expect(pp_read(run, 0, &older, &error), PP_OK);
    assert_string_equal(older.event, "cycles");
    assert_true(older.size == offsetof(pp_count, note) && !older.note && older.step == 77);
    struct {
        pp_count known;
        uint64_t later;
    } longer = {{.size = sizeof longer}, 1};
    expect(pp_read(run, 0, &longer.known, &error), PP_OK);
    assert_true(longer.known.size == sizeof longer && longer.later == 0);
}

static void any_misuse_is_refused(void **state)
{
    (void)state;
    pp_target_options options = {.size = sizeof options, .target = "stm32f130"};
    expect(pp_open(&options, &target, &error), PP_E_ARGUMENT);
    options = (pp_target_options){.size = sizeof options, .elf = "absent.elf"};
    assert_true(pp_open(&options, &target, &error) < 0 && strstr(error.message, "absent.elf"));
    expect(pp_start(NULL, &error), PP_E_ARGUMENT);
    open_target(0);
    assert_string_equal(pp_event_name(target, 0), "cycles");
    assert_null(pp_event_name(target, 100000));
    expect_refusal(RUN(.events = "cylces"), PP_E_ARGUMENT, "cylces");
    expect_refusal(RUN(.capture = 1 << 20), PP_E_UNSUPPORTED, "0x100000");
    expect_refusal(RUN(.task = "idle"), PP_E_ARGUMENT, "PP_CAPTURE_PC");
    expect_refusal(RUN(.watch = "a,,b"), PP_E_ARGUMENT, "empty");
    expect_refusal(RUN(.capture = PP_CAPTURE_PC, .rate_hz = 1ULL << 32), PP_E_ARGUMENT, "rate_hz");
    expect_refusal(RUN(.capture = PP_CAPTURE_STACKS), PP_E_NEEDS_HALT, "stops the core");
    expect_refusal(RUN(.capture = PP_CAPTURE_TASKS), PP_E_UNSUPPORTED, "tasks");
    expect_refusal(RUN(.watch = "no_such_variable"), PP_E_UNSUPPORTED, "no_such_variable");

    pp_run *first = start(NULL), *second;
    expect(pp_start(first, &error), PP_E_ARGUMENT);
    expect(pp_run_new(target, NULL, &second, &error), PP_OK);
    expect(pp_next(second, &event, 0, &error), PP_E_ARGUMENT);
    expect(pp_start(second, &error), PP_E_BUSY);
    expect(pp_stop(first, &error), PP_OK);
    expect(pp_start(second, &error), PP_OK);
    expect(pp_export("absent.ppr", "out.json",
                     &(pp_export_options){sizeof(pp_export_options), .format = "jsn"}, &error),
           PP_E_ARGUMENT);
}

static void *stop_run(void *run)
{
    pp_stop(run, NULL);
    return NULL;
}

static void any_thread_may_stop(void **state)
{
    (void)state;
    open_target(0);
    pp_run *run = start(RUN(.capture = PP_CAPTURE_PC));
    await(run, PP_EV_PC);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, stop_run, run), 0);
    int result;
    while ((result = pp_next(run, &event, -1, &error)) == PP_OK)
        continue;
    pthread_join(thread, NULL);
    expect(result, PP_END);
}

static void samples_add_up_to_the_hotspots(void **state)
{
    (void)state;
    open_target(0);
    pp_run *run = start(
        RUN(.capture = PP_CAPTURE_PC, .method = "pcsr", .duration_ns = 500 * MS, .record_path = "run.ppr"));
    uint64_t pcs[4096], counts[4096], total = 0;
    size_t distinct = 0;
    int result;
    while ((result = pp_next(run, &event, PATIENCE_MS, &error)) == PP_OK) {
        if (event.kind != PP_EV_PC && event.kind != PP_EV_SLEEP)
            continue;
        size_t i = 0;
        while (i < distinct && pcs[i] != event.pc)
            i++;
        assert_true(i < 4096 && event.flags & PP_IS_POLLED);
        counts[i] = (i < distinct ? counts[i] : 0) + event.count;
        pcs[i] = event.pc;
        distinct += i == distinct;
        total += event.count;
    }
    expect(result, PP_END);
    pp_hotspot top = {.size = sizeof top};
    expect(pp_read_hotspot(run, 0, &top, &error), PP_OK);
    uint64_t in_top = 0;
    for (size_t i = 0; i < distinct; i++)
        in_top += strcmp(function_at(pcs[i]), top.name) == 0 ? counts[i] : 0;
    assert_true(top.samples > 0 && top.share_low < top.share && top.share < top.share_high);
    assert_int_equal(in_top, top.samples);

    pp_symbol symbol = {.size = sizeof symbol};
    expect(pp_resolve(target, top.address, &symbol), PP_OK);
    assert_true(symbol.start == top.address && symbol.first_line > 0 && strstr(symbol.first_file, ".c"));
    expect(pp_resolve(target, top.address + (1ULL << 32), &symbol), PP_END);
    expect(pp_export("run.ppr", "run.json", NULL, &error), PP_OK);
    expect(pp_export("run.ppr", "run.ppr", NULL, &error), PP_E_ARGUMENT);
    FILE *file = fopen("total", "w");
    assert_non_null(file);
    fprintf(file, "%llu\n", (unsigned long long)total);
    fclose(file);
}

static void trace_has_handlers_text_and_variables(void **state)
{
    (void)state;
    open_target(0);
    pp_run *run = start(RUN(.capture = PP_CAPTURE_EXCEPTIONS, .method = "pcsr", .itm_ports = 1 << 5,
                            .watch = " motor.speed"));
    for (bool timed = false; !timed;) {
        await(run, PP_EV_ENTER);
        pp_event entry = event;
        do
            await(run, PP_EV_EXIT);
        while (event.id != entry.id);
        assert_true(*event.name && strcmp(event.name, entry.name) == 0);
        timed = event.flags & entry.flags & PP_IS_TIMED && event.epoch == entry.epoch;
        if (timed)
            assert_in_range(event.cycles - entry.cycles, 10, 100000);
    }
    do
        await(run, PP_EV_ITM);
    while (event.id != 0);
    assert_true(event.count == 1 && strchr("line 0123456789\n", (int)event.value));
    do
        await(run, PP_EV_DATA);
    while (event.flags & PP_IS_POLLED || event.number >= 0 || !event.pc);
    assert_string_equal(event.name, "motor.speed");
    assert_true(event.flags & PP_IS_WRITE && event.number >= -100 &&
                (double)(int64_t)event.value == event.number);
    assert_string_equal(function_at(event.pc), "set_speed");
}

static void trace_filters_by_handler(void **state)
{
    (void)state;
    open_target(0);
    pp_run *run = start(RUN(.capture = PP_CAPTURE_PC, .context = "handlers", .rate_hz = 5000));
    for (int i = 0; i < 20; i++) {
        await(run, PP_EV_PC);
        assert_true(event.value > 0 && !(event.flags & PP_IS_POLLED));
        assert_string_not_equal(function_at(event.pc), "main");
    }
}

static void silent_swo_fails_the_start(void **state)
{
    (void)state;
    open_target(0);
    expect_refusal(RUN(.capture = PP_CAPTURE_EXCEPTIONS), PP_E_UNSUPPORTED, "SWO");
}

static void tasks_have_names_and_filter_samples(void **state)
{
    (void)state;
    open_target(0);
    pp_run *run = start(RUN(.capture = PP_CAPTURE_PC | PP_CAPTURE_TASKS, .task = "work", .method = "pcsr"));
    do
        await(run, PP_EV_TASK);
    while (strcmp(event.name, "work") != 0);
    uint32_t worker = event.task;
    for (int i = 0; i < 20; i++) {
        await(run, PP_EV_PC);
        assert_int_equal(event.task, worker);
    }
}

static void stacks_reach_main(void **state)
{
    (void)state;
    open_target(PP_ALLOW_HALT);
    pp_run *run = start(RUN(.capture = PP_CAPTURE_STACKS, .method = "pcsr", .halt_budget = 0.3));
    await(run, PP_EV_HALT);
    assert_true(event.value > 0);
    await(run, PP_EV_STACK);
    bool in_main = false;
    for (uint32_t i = 0; i < event.depth; i++)
        in_main |= strcmp(function_at(event.stack[i]), "main") == 0;
    assert_true(in_main && event.pc == event.stack[0] && !(event.flags & PP_IS_PARTIAL));
}

static void branches_call_the_starts_of_functions(void **state)
{
    (void)state;
    open_target(0);
    pp_run *run = start(RUN(.capture = PP_CAPTURE_BRANCHES, .branch_buffer = "mtb_buffer"));
    do
        await(run, PP_EV_BRANCH);
    while (strcmp(event.name, "call") != 0);
    pp_symbol callee = {.size = sizeof callee};
    expect(pp_resolve(target, event.address, &callee), PP_OK);
    assert_true(callee.start == event.address && *function_at(event.pc));
}

static void cores_can_take_turns(void **state)
{
    (void)state;
    open_target(0);
    for (uint32_t turn = 1; turn <= 3; turn++) {
        pp_run *run = start(RUN(.capture = PP_CAPTURE_PC, .core = turn % 2));
        await(run, PP_EV_PC);
        assert_int_equal(event.core, turn % 2);
        pp_run_free(run);
    }
}

/* Writes "EVENT COUNT" lines, for the script to compare with the board's. */
static void groups_are_counted_together(void **state)
{
    (void)state;
    open_target(PP_ALLOW_HALT);
    expect_refusal(RUN(.events = "{cycles,instructions,loads,stores,branches}"), PP_E_ARGUMENT,
                   "does not fit");
    pp_run *run = start(
        RUN(.events = "{cycles,instructions},loads,stores,branches,multiplies", .duration_ns = 1000 * MS));
    while (pp_next(run, &event, PATIENCE_MS, &error) == PP_OK)
        continue;
    FILE *file = fopen("counts", "w");
    assert_non_null(file);
    pp_count count = {.size = sizeof count};
    double fractions[6];
    for (size_t i = 0; i < 6; i++) {
        expect(pp_read(run, i, &count, &error), PP_OK);
        fractions[i] = count.counted_fraction;
        assert_true(fabs((double)count.estimate * count.counted_fraction / (double)count.count - 1) < 0.01);
        fprintf(file, "%s %llu\n", count.event, (unsigned long long)count.count);
    }
    fclose(file);
    expect(pp_read(run, 6, &count, &error), PP_END);
    assert_true(fractions[0] == fractions[1] && fractions[5] < 0.9);
}

int main(int count, char **words)
{
#define TEST(name) cmocka_unit_test_teardown(name, close_target)
    const struct CMUnitTest tests[] = {
        TEST(any_struct_may_be_older_or_newer),
        TEST(any_misuse_is_refused),
        TEST(any_thread_may_stop),
        TEST(samples_add_up_to_the_hotspots),
        TEST(trace_has_handlers_text_and_variables),
        TEST(trace_filters_by_handler),
        TEST(silent_swo_fails_the_start),
        TEST(tasks_have_names_and_filter_samples),
        TEST(stacks_reach_main),
        TEST(branches_call_the_starts_of_functions),
        TEST(cores_can_take_turns),
        TEST(groups_are_counted_together),
    };
    if (count < 3 || !setlocale(LC_NUMERIC, ""))
        return 2;
    cmocka_set_test_filter(words[1]);
    elf = words[2];
    chip = words[3];
    return cmocka_run_group_tests(tests, NULL, NULL);
}
