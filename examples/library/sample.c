/* Samples for two seconds. Prints the first samples as they come, then the hotspots, and writes run.ppr and
 * run.json.
 *
 *     cc sample.c $(pkg-config --cflags --libs probeprof) -o sample
 *     ./sample app.elf
 */
#include <inttypes.h>
#include <probeprof.h>
#include <stdio.h>

static int follow(pp_target *target, pp_run *run, pp_error *error)
{
    pp_event event = {.size = sizeof event};
    pp_symbol symbol = {.size = sizeof symbol};
    int result;
    for (int shown = 0; (result = pp_next(run, &event, -1, error)) == PP_OK;) {
        if (event.kind == PP_EV_PC && shown < 10 && pp_resolve(target, event.pc, &symbol) == PP_OK) {
            printf("%.6f s  %s+0x%" PRIx64 "  %s:%" PRIu32 "\n", (double)event.time_ns / 1e9, symbol.name,
                   event.pc - symbol.start, symbol.file, symbol.line);
            shown++;
        }
    }
    return result;
}

static int print_hotspots(pp_run *run, pp_error *error)
{
    pp_hotspot hotspot = {.size = sizeof hotspot};
    int result;
    for (size_t i = 0; (result = pp_read_hotspot(run, i, &hotspot, error)) == PP_OK; i++)
        printf("%6.2f%% (%.2f-%.2f)  %s\n", 100 * hotspot.share, 100 * hotspot.share_low,
               100 * hotspot.share_high, hotspot.name);
    if (result < 0)
        return result;

    pp_warning warning = {.size = sizeof warning};
    for (size_t i = 0; (result = pp_read_warning(run, i, &warning, error)) == PP_OK; i++)
        fprintf(stderr, "%s: %s\n", warning.code, warning.message);
    return result;
}

static int sample(pp_target *target, pp_error *error)
{
    pp_run_options options = {.size = sizeof options,
                              .capture = PP_CAPTURE_PC,
                              .duration_ns = 2000000000,
                              .record_path = "run.ppr"};
    pp_run *run;
    int result = pp_run_new(target, &options, &run, error);
    if (result >= 0)
        result = pp_start(run, error);
    if (result >= 0)
        result = follow(target, run, error);
    if (result >= 0)
        result = print_hotspots(run, error);
    pp_run_free(run);
    return result < 0 ? result : pp_export("run.ppr", "run.json", NULL, error);
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fprintf(stderr, "usage: sample app.elf\n");
        return 2;
    }
    pp_target_options options = {.size = sizeof options, .elf = argv[1]};
    pp_target *target;
    pp_error error;
    int result = pp_open(&options, &target, &error);
    if (result == PP_OK)
        result = sample(target, &error);
    pp_close(target);
    if (result < 0)
        fprintf(stderr, "sample: %s\n%s\n", error.message, error.hint);
    return result < 0;
}
