/* Counts hardware events for a second, as `probeprof stat` does.
 *
 *     cc count.c $(pkg-config --cflags --libs probeprof) -o count
 *     ./count [EVENTS [CHIP]]          for instance: ./count '{cycles,instructions}' stm32f103
 */
#include <inttypes.h>
#include <probeprof.h>
#include <stdio.h>
#include <unistd.h>

static int print_totals(pp_run *run, pp_error *error)
{
    pp_count count = {.size = sizeof count};
    int result;
    for (size_t i = 0; (result = pp_read(run, i, &count, error)) == PP_OK; i++) {
        if (count.counted_fraction > 0)
            printf("%-24s %s%" PRIu64 " (counted %.0f%% of %.2f s)\n", count.event,
                   count.flags & (PP_IS_AT_LEAST | PP_IS_AT_MOST) ? "about " : "", count.estimate,
                   100 * count.counted_fraction, (double)count.enabled_ns / 1e9);
        else
            printf("%-24s not counted: %s\n", count.event, count.note);
    }
    if (result < 0)
        return result;

    pp_metric metric = {.size = sizeof metric};
    for (size_t i = 0; (result = pp_read_metric(run, i, &metric, error)) == PP_OK; i++)
        printf("%-24s %.4g\n", metric.name, metric.value);
    return result;
}

static int count_events(pp_target *target, const char *events, pp_error *error)
{
    pp_run_options options = {.size = sizeof options, .events = events};
    pp_run *run;
    int result = pp_run_new(target, &options, &run, error);
    if (result == PP_OK)
        result = pp_start(run, error);
    if (result == PP_OK) {
        sleep(1); /* A test would make the board do its work here. */
        result = pp_stop(run, error);
    }
    if (result == PP_OK)
        result = print_totals(run, error);
    pp_run_free(run);
    return result;
}

int main(int argc, char **argv)
{
    pp_target_options options = {.size = sizeof options, .target = argc > 2 ? argv[2] : NULL};
    pp_target *target;
    pp_error error;
    int result = pp_open(&options, &target, &error);
    if (result == PP_OK)
        result = count_events(target, argc > 1 ? argv[1] : NULL, &error);
    pp_close(target);
    if (result < 0)
        fprintf(stderr, "count: %s\n%s\n", error.message, error.hint);
    return result < 0;
}
