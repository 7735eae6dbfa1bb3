#include "tests/statistics/trial.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/os/clock.h"
#include "base/random.h"
#include "profile/profile.h"
#include "tests/statistics/tape_probe.h"

enum {
    FULL_RUNS = 100,
    QUICK_RUNS = 10,
    RUN_SECONDS = 10,
};

struct firmware {
    struct sim_tape *tape;
    struct pp_symbols *symbols;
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

static void capture_into(struct pp_profile *profile, struct pp_probe *probe,
                         const struct pp_capture_options *options)
{
    pp_error err;
    struct pp_sink sink = {take_batch, profile};
    struct pp_core *core = pp_core_attach(probe, &(struct pp_core_options){.target = "stm32f103"}, &err);
    check(core != NULL, &err);
    struct pp_capture *capture = pp_capture_new(core, options, &err);
    check(capture != NULL, &err);
    while (pp_capture_time_ns(capture) < RUN_SECONDS * PP_SECOND)
        check(pp_capture_step(capture, sink, &err), &err);
    check(pp_capture_finish(capture, sink, &err), &err);
    pp_capture_free(capture);
    check(pp_core_detach(core, &err), &err);
}

/* A third of the boards keep exact step with the host. The others have a crystal or an RC oscillator. */
static double clock_error_ppm(uint64_t seed, uint64_t *random)
{
    const double most_ppm[] = {0, 50, 10000};
    return most_ppm[seed % 3] * ((double)pp_random_between(random, 0, 20000) / 10000 - 1);
}

static struct pp_summary *run_once(const struct trial *trial, const struct firmware *firmware, uint64_t seed,
                                   trial_judge *judge, void *context)
{
    uint64_t random = seed;
    struct sim_options board_options = {.seed = pp_random(&random)};
    board_options.clock_error_ppm = clock_error_ppm(seed, &random);
    struct sim_board *board = sim_board_from_tape(firmware->tape, &board_options);
    struct sim_error board_err;
    if (trial->fault && !sim_board_set_fault(board, trial->fault, &board_err))
        fail_msg("%s", board_err.text);
    struct pp_probe *probe = tape_probe_open(board, !trial->single_reads, pp_random(&random));
    struct pp_profile *profile = pp_profile_new(firmware->symbols);
    assert_true(probe && profile);

    sim_board_mark(board);
    struct pp_capture_options options = {.method = trial->method,
                                         .samples_per_s = trial->samples_per_s,
                                         .symbols = firmware->symbols,
                                         .seed = pp_random(&random)};
    capture_into(profile, probe, &options);
    pp_error err;
    struct pp_summary *summary = pp_profile_summarise(profile, &(struct pp_summary_options){0}, &err);
    check(summary != NULL, &err);
    judge(context, summary, sim_board_truth(board));

    pp_profile_free(profile);
    pp_probe_close(probe);
    sim_board_free(board);
    return summary;
}

static struct firmware open_firmware(const struct trial *trial)
{
    char path[4096];
    struct sim_error tape_err;
    snprintf(path, sizeof path, "%s/%s.tape", PP_TAPE_DIR, trial->tape ? trial->tape : trial->firmware);
    struct firmware firmware = {sim_tape_open(path, &tape_err), pp_symbols_new()};
    if (!firmware.tape)
        fail_msg("%s", tape_err.text);
    pp_error err;
    snprintf(path, sizeof path, "%s/%s.elf", PP_FIRMWARE_DIR, trial->firmware);
    check(pp_symbols_add_elf(firmware.symbols, path, &err), &err);
    return firmware;
}

static uint64_t number_from_environment(const char *name)
{
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 10) : 0;
}

bool trial_is_full(void)
{
    return number_from_environment("PP_FULL_TESTS");
}

unsigned trial_run(struct trial trial, trial_judge *judge, void *context)
{
    unsigned runs = trial_is_full() ? FULL_RUNS : QUICK_RUNS;
    runs *= trial.repeats ? trial.repeats : 1;
    uint64_t first_seed = number_from_environment("PP_FIRST_SEED");
    struct firmware firmware = open_firmware(&trial);
    for (unsigned run = 0; run < runs; run++)
        pp_summary_free(run_once(&trial, &firmware, first_seed + run, judge, context));
    pp_symbols_free(firmware.symbols);
    sim_tape_close(firmware.tape);
    return runs;
}

struct share_sum {
    const char *function;
    double sum;
};

static void add_true_share(void *context, const struct pp_summary *summary, const struct sim_truth *truth)
{
    struct share_sum *shares = context;
    (void)summary;
    shares->sum += true_share(truth, &(struct pp_row){.name = shares->function});
}

struct trial_series trial_keep(struct trial trial, uint64_t first_seed, unsigned count, const char *function)
{
    struct firmware firmware = open_firmware(&trial);
    struct trial_series series = {firmware.symbols, calloc(count, sizeof(struct pp_summary *)), count, 0};
    assert_non_null(series.summaries);
    struct share_sum shares = {function, 0};
    first_seed += number_from_environment("PP_FIRST_SEED");
    for (unsigned run = 0; run < count; run++)
        series.summaries[run] = run_once(&trial, &firmware, first_seed + run, add_true_share, &shares);
    series.true_share = shares.sum / count;
    sim_tape_close(firmware.tape);
    return series;
}

void trial_series_free(struct trial_series *series)
{
    for (unsigned run = 0; run < series->count; run++)
        pp_summary_free(series->summaries[run]);
    free(series->summaries);
    pp_symbols_free(series->symbols);
}

double true_share(const struct sim_truth *truth, const struct pp_row *row)
{
    if (row->kind == PP_ROW_SLEEP)
        return truth->overall.sleep_share;
    for (size_t i = 0; i < truth->overall.function_count; i++) {
        if (strcmp(truth->overall.functions[i].name, row->name) == 0)
            return truth->overall.functions[i].share;
    }
    return 0;
}

double share_of(const struct pp_summary *summary, const char *function)
{
    for (size_t i = 0; i < summary->row_count; i++) {
        if (strcmp(summary->rows[i].name, function) == 0)
            return summary->rows[i].share.value;
    }
    return 0;
}

bool is_warned_of(const struct pp_summary *summary, enum pp_warning code)
{
    for (size_t i = 0; i < summary->warning_count; i++) {
        if (summary->warnings[i].code == code)
            return true;
    }
    return false;
}
