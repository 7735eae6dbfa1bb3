#include "api/doctor_report.h"

#include <inttypes.h>

#include "api/firmware.h"
#include "base/os/clock.h"
#include "base/os/file.h"
#include "base/os/path.h"
#include "base/os/system.h"
#include "base/text.h"
#include "probe/libraries.h"
#include "probe/traffic.h"

enum {
    MOST_TRAFFIC_BYTES = 16 << 20 /* Bug trackers refuse much larger files. */
};

struct report {
    struct pp_file *file;
    const struct pp_doctor_listener *listener;
    uint64_t begin_ns, size;
    struct pp_buffer line, results;
    pp_error failure; /* Its code is 0 while all is well. */
};

static void put(struct report *report, const struct pp_buffer *text)
{
    report->size += text->size;
    if (text->out_of_memory)
        pp_fail_memory(&report->failure);
    if (!report->failure.code)
        pp_file_write(report->file, text->data, text->size, &report->failure);
}

static void log_line(void *context, const char *text)
{
    struct report *report = context;
    if (report->size >= MOST_TRAFFIC_BYTES)
        return;
    struct pp_buffer *line = &report->line;
    pp_buffer_clear(line);
    pp_buffer_printf(line, "%9.6f %s\n", (double)(pp_now_ns() - report->begin_ns) / 1e9, text);
    if (report->size + line->size >= MOST_TRAFFIC_BYTES)
        pp_buffer_printf(line, "The rest of the traffic is left out.\n");
    put(report, line);
}

static void take_step(void *context, const char *name, enum pp_grade grade, const char *finding)
{
    struct report *report = context;
    struct pp_buffer step = {0};
    pp_buffer_printf(&step, "step: %-5s %-12s %s", pp_grade_name(grade), name, finding);
    log_line(report, pp_buffer_text(&step));
    pp_buffer_free(&step);
    pp_buffer_printf(&report->results, "%-5s %-12s %s\n", pp_grade_name(grade), name, finding);
    report->listener->step(report->listener->context, name, grade, finding);
}

static void add_text(struct pp_buffer *text, const char *option, const char *value)
{
    char printable[256];
    pp_text_printable(printable, sizeof printable, value ? value : "");
    if (value)
        pp_buffer_printf(text, " %s %s", option, printable);
}

static void add_number(struct pp_buffer *text, const char *option, uint32_t value)
{
    if (value)
        pp_buffer_printf(text, " %s %" PRIu32, option, value);
}

static void add_options(struct pp_buffer *text, const struct pp_options *options)
{
    add_text(text, "--probe", options->probe.spec ? options->probe.spec : "auto");
    for (const char *const *file = options->probe.openocd_files; file && *file; file++)
        add_text(text, "-f", *file);
    add_text(text, "--target", options->target);
    add_number(text, "--core", options->cores.index);
    add_text(text, "--swo-from", options->swo_from);
    if (options->method != PP_METHOD_AUTO)
        add_text(text, "--method", options->method == PP_METHOD_SWO ? "swo" : "pcsr");
    add_number(text, "--clock", options->clock_hz);
    add_number(text, "--baud", options->baud);
    add_number(text, "--rate", options->samples_per_s);
    add_number(text, "--speed", options->probe.wire_hz);
    for (const char *const *file = options->elf_paths; file && *file; file++)
        add_text(text, "--elf", pp_path_name(*file));
}

static void write_head(struct report *report, const char *version, const struct pp_options *options)
{
    struct pp_buffer text = {0};
    pp_buffer_printf(&text, "probeprof doctor report\n\nVersion:   %s\nSystem:    ", version);
    pp_system_describe(&text);
    pp_buffer_printf(&text, "\nLibraries: ");
    pp_probe_name_libraries(&text);
    pp_buffer_printf(&text, "\nOptions:  ");
    add_options(&text, options);
    pp_buffer_printf(&text,
                     "\n\nTraffic, without the contents of memory or of SWO. Times are in seconds; > is "
                     "sent, and < received.\nThe results follow it.\n\n");
    put(report, &text);
    pp_buffer_free(&text);
}

static void write_results(struct report *report, const struct pp_diagnosis *diagnosis,
                          const pp_error *refusal)
{
    struct pp_buffer text = {0};
    pp_buffer_printf(&text, "\nResults%s\n\n%s\n",
                     report->listener->interrupted() ? " of a run that was interrupted" : "",
                     pp_buffer_text(&report->results));
    if (refusal || diagnosis->grade != PP_GRADE_OK)
        pp_buffer_printf(&text, "Cause:  %s\nRemedy: %s\n", refusal ? refusal->message : diagnosis->cause,
                         refusal ? refusal->hint : diagnosis->remedy);
    pp_buffer_printf(&text, "This set-up can do: %s\n", diagnosis->abilities);
    put(report, &text);
    pp_buffer_free(&text);
}

static bool check_request(const char *path, const struct pp_options *options, pp_error *err)
{
    if (options->method == PP_METHOD_HALT)
        return pp_fail(err, PP_E_ARGUMENT,
                       "--report never halts the core, so it cannot go with --method halt");
    if (!pp_firmware_is_elf(path))
        return true;
    pp_fail(err, PP_E_ARGUMENT, "the report would overwrite the ELF, %s", path);
    return pp_hint(err, "name a file for it, as in: probeprof doctor --report report.txt app.elf");
}

bool pp_doctor_report(const char *path, const char *version, const struct pp_options *options,
                      const struct pp_doctor_listener *listener, struct pp_diagnosis *diagnosis,
                      pp_error *err)
{
    struct report report = {.listener = listener, .begin_ns = pp_now_ns()};
    report.file = check_request(path, options, err) ? pp_file_create(path, err) : NULL;
    if (!report.file)
        return false;
    write_head(&report, version, options);
    pp_error refusal;
    bool ok = !report.failure.code && pp_file_commit(report.file, &report.failure);
    if (ok) {
        struct pp_traffic traffic = {.write = log_line, .context = &report};
        struct pp_options logged = *options;
        logged.probe.traffic = &traffic;
        const struct pp_doctor_listener own = {take_step, listener->interrupted, &report};
        ok = pp_doctor_examine(&logged, &own, diagnosis, &refusal) || pp_pass_on(err, &refusal);
        write_results(&report, diagnosis, ok ? NULL : &refusal);
    }
    pp_file_close(report.file);
    pp_buffer_free(&report.line);
    pp_buffer_free(&report.results);
    return report.failure.code ? pp_pass_on(err, &report.failure) : ok;
}
