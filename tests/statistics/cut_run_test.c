/* A run loses its probe at each access in turn, as it does when it is killed. The next must put all back. */
#include <stdlib.h>

#include "base/os/clock.h"
#include "base/os/path.h"
#include "targets/source.h"
#include "tests/statistics/tape_probe.h"
#include "tests/test.h"

enum {
    STEPS = 8 /* Enough to start SWO. */
};

struct cut {
    struct pp_probe_ops ops;
    const struct pp_probe_ops *whole;
    int accesses_left; /* Negative once one was refused. */
};

static struct cut *cut_of(struct pp_probe *probe)
{
    return (struct cut *)probe->ops;
}

static bool passes(struct pp_probe *probe, pp_error *err)
{
    return --cut_of(probe)->accesses_left >= 0 || pp_fail(err, PP_E_PROBE, "the probe is gone");
}

static bool read_words(struct pp_probe *probe, uint32_t address, uint32_t *words, size_t count, pp_error *err)
{
    return passes(probe, err) && cut_of(probe)->whole->read(probe, address, words, count, err);
}

static bool write_value(struct pp_probe *probe, uint32_t address, uint32_t value, unsigned size,
                        pp_error *err)
{
    return passes(probe, err) && cut_of(probe)->whole->write(probe, address, value, size, err);
}

static void ignore(void *context, const struct pp_batch *batch)
{
    (void)context;
    (void)batch;
}

/* Returns whether the run was cut. */
static bool run_until_cut(struct pp_probe *probe, int accesses)
{
    struct cut cut = {*probe->ops, probe->ops, accesses};
    cut.ops.read = read_words;
    cut.ops.write = write_value;
    probe->ops = &cut.ops;
    const struct pp_source_options options = {.journal_on_disk = true, .clock_hz = 72000000};
    struct pp_source *source = pp_source_attach(probe, &options, NULL);
    for (int i = 0; source && i < STEPS && pp_source_step(source, (struct pp_sink){ignore, NULL}, NULL); i++)
        continue;
    pp_source_detach(source, NULL);
    probe->ops = cut.whole;
    return cut.accesses_left < 0;
}

static void cut_at_each_access(bool with_power)
{
    char folder[PP_PATH_SIZE], notes[PP_PATH_SIZE];
    assert_true(pp_path_make_private(folder, NULL));
    setenv("XDG_STATE_HOME", folder, 1);
    struct sim_error failure;
    struct sim_tape *tape = sim_tape_open(PP_TAPE_DIR "/tick-72.tape", &failure);
    assert_non_null(tape);
    bool was_cut = true;
    for (int accesses = 0; was_cut; accesses++) {
        struct sim_board *board = sim_board_from_tape(tape, &(struct sim_options){.seed = 1});
        struct pp_probe *probe = tape_probe_open(board, true, 1);
        sim_board_mark(board);
        was_cut = run_until_cut(probe, accesses);
        if (with_power) {
            sim_board_power_cycle(board, PP_MS);
            assert_true(probe->ops->wait(probe, 2 * PP_MS, NULL) && probe->ops->reconnect(probe, NULL));
        }
        const struct pp_source_options options = {.journal_on_disk = true, .attach_only = true};
        struct pp_source *source = pp_source_attach(probe, &options, NULL);
        assert_non_null(source);
        assert_true(pp_source_detach(source, NULL));
        const struct sim_truth *truth = sim_board_truth(board);
        if (truth->left_changed_count)
            fail_msg("a cut after %d accesses leaves %s changed", accesses, truth->left_changed[0].name);
        if (!was_cut)
            assert_true(truth->swo.samples_due > 0);
        pp_probe_close(probe);
        sim_board_free(board);
    }
    sim_tape_close(tape);
    assert_true(pp_path_state(notes, NULL));
    pp_path_remove(notes);
    pp_path_remove(folder);
    assert_false(pp_path_exists(folder));
}

static void the_next_run_puts_everything_back(void **state)
{
    (void)state;
    cut_at_each_access(false);
}

static void notes_that_a_power_cycle_has_outdated_change_nothing(void **state)
{
    (void)state;
    cut_at_each_access(true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_next_run_puts_everything_back),
        cmocka_unit_test(notes_that_a_power_cycle_has_outdated_change_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
