#include "tests/flow/flow_run.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/os/clock.h"
#include "tests/statistics/tape_probe.h"

/* Unicorn allocates at every store, which the sanitizer makes slow. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
    return "malloc_context_size=0:quarantine_size_mb=1";
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

void flow_run_slow_down(struct flow_run *run, uint32_t hz)
{
    sim_board_advance(run->board, sim_board_now_ns(run->board) + 2 * PP_MS);
    sim_board_set_clock(run->board, hz);
}

static void check(bool ok, const pp_error *err)
{
    if (!ok)
        fail_msg("%s", err->message);
}

struct flow_run *flow_run_open(const char *chip, const char *firmware)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s.elf", PP_FIRMWARE_DIR, firmware);
    struct flow_run *run = calloc(1, sizeof *run);
    assert_non_null(run);
    struct sim_error board_err;
    run->board = sim_board_from_elf(chip, path, &(struct sim_options){.seed = 1}, &board_err);
    if (!run->board)
        fail_msg("%s", board_err.text);
    flow_run_slow_down(run, SLOW_HZ);
    run->probe = tape_probe_open(run->board, true, 2);
    run->symbols = pp_symbols_new();
    pp_error err;
    check(pp_symbols_add_elf(run->symbols, path, &err), &err);
    run->profile = pp_profile_new(run->symbols);
    return run;
}

void flow_run_start(struct flow_run *run, enum pp_method method, struct pp_feature_request features)
{
    pp_error err;
    sim_board_mark(run->board);
    run->core = pp_core_attach(run->probe, &(struct pp_core_options){0}, &err);
    check(run->core != NULL, &err);
    struct pp_capture_options options = {
        .method = method, .features = features, .symbols = run->symbols, .seed = 3};
    run->capture = pp_capture_new(run->core, &options, &err);
    check(run->capture != NULL, &err);
}

static void take_batch(void *context, const struct pp_batch *batch)
{
    struct flow_run *run = context;
    pp_profile_add(run->profile, batch);
    for (size_t i = 0; i < batch->count; i++) {
        if (pp_flow_read(&run->reader, &batch->events[i]) != PP_FLOW_STACK)
            continue;
        assert_true(PP_RESERVE(run->stacks, run->stack_capacity, run->stack_count + 1));
        run->stacks[run->stack_count++] = run->reader.stack;
    }
}

void flow_run_step(struct flow_run *run)
{
    pp_error err;
    check(pp_capture_step(run->capture, (struct pp_sink){take_batch, run}, &err), &err);
}

void flow_run_for(struct flow_run *run, double seconds)
{
    uint64_t end_ns = pp_capture_time_ns(run->capture) + (uint64_t)(seconds * PP_SECOND);
    while (pp_capture_time_ns(run->capture) < end_ns)
        flow_run_step(run);
}

void flow_run_end(struct flow_run *run)
{
    pp_error err;
    check(pp_capture_finish(run->capture, (struct pp_sink){take_batch, run}, &err), &err);
    pp_capture_free(run->capture);
    check(pp_core_detach(run->core, &err), &err);
    run->summary = pp_profile_summarise(run->profile, &(struct pp_summary_options){0}, &err);
    check(run->summary != NULL, &err);
}

void flow_run_close(struct flow_run *run)
{
    pp_summary_free(run->summary);
    pp_profile_free(run->profile);
    pp_symbols_free(run->symbols);
    pp_probe_close(run->probe);
    sim_board_free(run->board);
    free(run->stacks);
    free(run);
}

const char *flow_run_warning(const struct flow_run *run, enum pp_warning code)
{
    for (size_t i = 0; i < run->summary->warning_count; i++)
        if (run->summary->warnings[i].code == code)
            return run->summary->warnings[i].message;
    return "";
}
