/* needs.c: what several formats need of the input, and what to record if it is not there. */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "formats/export/writers.h"

bool pp_export_check_samples(const struct pp_export *export, const char *format, pp_error *err)
{
    const struct pp_summary *summary = export->summary;
    const struct pp_summary *core = summary;
    while (!core->samples.total && core->next_core)
        core = core->next_core;
    if (core->samples.total)
        return true;
    if (summary->context.kind) {
        pp_fail(err, PP_E_UNSUPPORTED, "the %s format needs PC samples, and none was taken in %s", format,
                pp_context_title(&summary->context));
        return pp_hint(
            err, "the text report says why; --in needs a run with --exceptions, and --task one with --tasks");
    }
    pp_fail(err, PP_E_UNSUPPORTED, "the %s format needs PC samples, and this input has none", format);
    return pp_hint(
        err, "`probeprof record app.elf` takes some; spans and counts go to chrome, csv, markdown or events");
}

bool pp_export_check_functions(const struct pp_export *export, const char *format, pp_error *err)
{
    if (!pp_export_check_samples(export, format, err))
        return false;
    for (const struct pp_summary *core = export->summary; core; core = core->next_core)
        if (core->samples.total > core->samples.sleep + core->samples.unknown)
            return true;
    pp_fail(err, PP_E_UNSUPPORTED,
            "the %s format needs samples in functions, and these are all asleep or unknown", format);
    return pp_hint(err, "give the firmware with --elf, or record while it is busy");
}

bool pp_export_check_elf(const struct pp_export *export, const char *format, pp_error *err)
{
    if (pp_symbols_elf_count(export->symbols))
        return true;
    pp_fail(err, PP_E_UNSUPPORTED, "the %s format needs the firmware's ELF file", format);
    return pp_hint(err,
                   "give it with --elf; the one that a recording was made with has been moved or rebuilt");
}

struct pp_export_path pp_export_elf_path(const struct pp_export *export, size_t index, bool printable)
{
    struct pp_export_path path;
    pp_path_absolute(path.text, pp_symbols_elf(export->symbols, index)->path);
    if (printable)
        pp_text_printable(path.text, sizeof path.text, path.text);
    return path;
}

uint64_t pp_export_interval_ns(const struct pp_summary *core)
{
    if (core->period_cycles && core->clock_hz)
        return (uint64_t)llround(1e9 * core->period_cycles / core->clock_hz);
    return core->samples_per_s > 0 ? (uint64_t)llround(1e9 / core->samples_per_s) : 0;
}
