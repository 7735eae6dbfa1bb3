/* text.c: the report for people. Plain ASCII apart from names, and no colour, so that it suits a log too. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "base/warning.h"
#include "formats/export/counts.h"
#include "formats/export/text_writer.h"
#include "formats/export/writers.h"

enum {
    PAGE_COLUMNS = 80,
    LABEL_COLUMNS = 10,
};

static void (*const PARTS[])(const struct pp_summary *core, const char *of_core, struct pp_buffer *out) = {
    pp_text_units, pp_text_stacks,    pp_text_branches, pp_text_exceptions,
    pp_text_tasks, pp_text_variables, pp_text_itm,
};

static struct pp_figure with_unit(double value, const char *unit)
{
    struct pp_figure figure;
    pp_format_si(figure.text, sizeof figure.text, value, unit);
    return figure;
}

static void write_label(struct pp_buffer *out, const char *label)
{
    pp_buffer_printf(out, "%-*s", LABEL_COLUMNS, label);
}

/* A line of the parts that are not empty, if there are any. */
static void write_list(struct pp_buffer *out, const char *label, const char *const *parts, size_t count)
{
    bool begun = false;
    for (size_t i = 0; i < count; i++) {
        if (!*parts[i])
            continue;
        if (!begun)
            write_label(out, label);
        pp_buffer_printf(out, "%s%s", begun ? ", " : "", parts[i]);
        begun = true;
    }
    if (begun)
        pp_buffer_printf(out, "\n");
}

static void write_method(const struct pp_summary *summary, struct pp_buffer *out)
{
    if (!*summary->method)
        return;
    write_label(out, "Method");
    if (summary->event_period) {
        pp_buffer_printf(out, "a sample every %s %s; shares are of these, not of time\n",
                         pp_grouped(summary->event_period).text, summary->sampled_event);
        return;
    }
    if (summary->by_blocks) {
        pp_buffer_printf(out, "the PC FIFO, whose samples show functions and blocks, not lines\n");
        return;
    }
    if (strcmp(summary->method, "swo") != 0) {
        pp_buffer_printf(out, "%s\n",
                         strcmp(summary->method, "halt") == 0 ? "stopping the core for each PC"
                                                              : "polling the PC (DWT_PCSR)");
        return;
    }
    pp_buffer_printf(out, "SWO");
    if (summary->baud)
        pp_buffer_printf(out, " at %s", with_unit(summary->baud, "baud").text);
    if (*summary->line)
        pp_buffer_printf(out, ", %s", summary->line);
    if (*summary->framing && strcmp(summary->framing, "plain") != 0)
        pp_buffer_printf(out, " (%s)", summary->framing);
    if (summary->period_cycles)
        pp_buffer_printf(out, ", a sample every %s cycles", pp_grouped(summary->period_cycles).text);
    pp_buffer_printf(out, "\n");
}

static void write_core(const struct pp_summary *summary, const char *label, const char *chip,
                       struct pp_buffer *out)
{
    struct pp_figure clock = summary->clock_hz ? with_unit(summary->clock_hz, "Hz") : (struct pp_figure){0};
    const char *parts[] = {chip, summary->core, clock.text};
    write_list(out, label, parts, PP_COUNT(parts));
}

static void write_set_up(const struct pp_summary *summary, struct pp_buffer *out)
{
    if (summary->next_core)
        write_list(out, "Target", &summary->target, 1);
    else
        write_core(summary, "Target", summary->target, out);
    if (!summary->next_core && summary->core_index)
        pp_buffer_printf(out, "%-*s%u\n", LABEL_COLUMNS, "Core", summary->core_index);
    write_list(out, "Probe", &summary->probe, 1);
    write_list(out, "Input", &summary->input, 1);
    write_method(summary, out);
    if (!summary->timed || summary->units)
        return;
    write_label(out, "Duration");
    pp_buffer_printf(out, "%s%.2f s", summary->options.recent ? "the last " : "", summary->duration_s);
    if (summary->start_s > 0 && !summary->options.recent)
        pp_buffer_printf(out, " from %.2f s", summary->start_s);
    if (summary->gap_s > 0)
        pp_buffer_printf(out, ", with nothing known of the target for %.2f s", summary->gap_s);
    pp_buffer_printf(out, "\n");
}

static void write_samples(const struct pp_summary *summary, struct pp_buffer *out)
{
    write_label(out, "Samples");
    pp_buffer_printf(out, "%s", pp_grouped(summary->samples.total).text);
    if (summary->context.kind)
        pp_buffer_printf(out, " in %s, of %s placed", pp_context_title(&summary->context),
                         pp_grouped(summary->placed_samples).text);
    else if (summary->samples_per_s >= 1)
        pp_buffer_printf(out, " (%s a second)", pp_grouped((uint64_t)llround(summary->samples_per_s)).text);
    if (summary->samples.polled && !summary->context.kind)
        pp_buffer_printf(out, ", checked against %s polled", pp_grouped(summary->samples.polled).text);
    pp_buffer_printf(out, "\n");
    if (!summary->samples.total || summary->load_unknown)
        return;
    struct pp_share load = pp_in_percent(pp_summary_load(summary));
    write_label(out, "CPU load");
    pp_buffer_printf(out, "%.2f%% (%.2f - %.2f)\n", load.value, load.low, load.high);
}

static void write_loss(const struct pp_summary *summary, struct pp_buffer *out)
{
    const struct pp_sample_counts *samples = &summary->samples;
    const struct {
        uint64_t count;
        const char *what;
    } losses[] = {
        {samples->lost_in_chip, "in the chip"},
        {samples->lost_in_probe, "in the probe"},
        {samples->lost - samples->lost_in_chip - samples->lost_in_probe, "in this computer"},
        {samples->damaged, "damaged"},
        {summary->overflows, summary->overflows == 1 ? "overflow" : "overflows"},
    };
    write_label(out, "Loss");
    const char *separator = "";
    for (size_t i = 0; i < PP_COUNT(losses); i++) {
        if (!losses[i].count)
            continue;
        pp_buffer_printf(out, "%s%s %s", separator, pp_grouped(losses[i].count).text, losses[i].what);
        separator = ", ";
    }
    pp_buffer_printf(out, "%s\n", *separator ? "" : "none");
}

static void write_halts(const struct pp_summary *summary, struct pp_buffer *out)
{
    write_label(out, "Halts");
    if (summary->halts > 1 && summary->duration_s > 0)
        pp_buffer_printf(out, "%s, for %.3f ms in all (%.2f%% of the time); the longest %.3f ms\n",
                         pp_grouped(summary->halts).text, 1e3 * summary->halted_s,
                         100 * summary->halted_s / summary->duration_s, 1e3 * summary->longest_halt_s);
    else if (summary->halts)
        pp_buffer_printf(out, "%s, for %.3f ms in all\n", pp_grouped(summary->halts).text,
                         1e3 * summary->halted_s);
    else
        pp_buffer_printf(out, "none\n");
}

static void write_warning(void *buffer, const struct pp_summary *core,
                          const struct pp_summary_warning *warning)
{
    struct pp_buffer *out = buffer;
    size_t start = out->size;
    pp_buffer_printf(out, "%s %s", pp_warning_is_note(warning->code) ? "Note" : "WARNING",
                     pp_warning_name(warning->code));
    if (core)
        pp_buffer_printf(out, " on core %u", core->core_index);
    pp_buffer_printf(out, ":");
    size_t column = out->size - start;
    for (const char *word = warning->message; *(word += strspn(word, " "));) {
        size_t size = strcspn(word, " "), columns = pp_columns_of(word, size);
        if (column + 1 + columns >= PAGE_COLUMNS) {
            pp_buffer_printf(out, "\n ");
            column = 1;
        }
        pp_buffer_printf(out, " %.*s", (int)size, word);
        column += 1 + columns;
        word += size;
    }
    pp_buffer_printf(out, "\n\n");
}

static void write_parts(const struct pp_summary *summaries, struct pp_buffer *out)
{
    for (size_t i = 0; i < PP_COUNT(PARTS); i++) {
        for (const struct pp_summary *core = summaries; core; core = core->next_core) {
            char of_core[32] = "";
            if (summaries->next_core)
                snprintf(of_core, sizeof of_core, " on core %u", core->core_index);
            PARTS[i](core, of_core, out);
        }
    }
}

static void write_halts_of_all(const struct pp_summary *summary, struct pp_buffer *out)
{
    struct pp_summary all = {0};
    for (const struct pp_summary *core = summary; core; core = core->next_core) {
        all.halts += core->halts;
        all.halted_s += core->halted_s;
        all.longest_halt_s = PP_MAX(all.longest_halt_s, core->longest_halt_s);
        all.duration_s = core->duration_s;
    }
    write_halts(&all, out);
}

bool pp_export_text(const struct pp_summary *summary, struct pp_buffer *out, pp_error *err)
{
    bool sampled = !summary->units && !pp_summary_is_counts_only(summary);
    pp_counts_write_intervals(&summary->counts, summary->options.intervals_written, out);
    pp_buffer_printf(out, "%s",
                     summary->counts.interval_count && summary->options.intervals_written != SIZE_MAX ? "\n"
                                                                                                      : "");
    write_set_up(summary, out);
    pp_counts_write_set_up(&summary->counts, out);
    if (!sampled && !summary->units)
        write_halts_of_all(summary, out);
    for (const struct pp_summary *core = summary; sampled && core; core = core->next_core) {
        if (summary->next_core) {
            pp_buffer_printf(out, "\n");
            write_core(core, "Core", pp_grouped(core->core_index).text, out);
        }
        write_samples(core, out);
        write_loss(core, out);
        write_halts(core, out);
    }
    pp_buffer_printf(out, "\n");
    pp_summary_each_warning(summary, write_warning, out);
    if (summary->counts.counter_count) {
        pp_counts_write_totals(&summary->counts, out);
        pp_buffer_printf(out, "%s", sampled ? "\n" : "");
    }
    if (sampled)
        pp_text_hotspots(summary, out);
    write_parts(summary, out);
    return !out->out_of_memory || pp_fail_memory(err);
}
