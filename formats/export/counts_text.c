/* counts_text.c: counts for people. Units stand side by side. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "formats/export/counts.h"
#include "profile/counts/figures.h"

enum {
    COUNT_COLUMNS = 17,
    NAME_COLUMNS = 28,
    PAGE_COLUMNS = 80,
    MOST_ADVICE = 5,
};

/* A row stands for the counters of one name, and is written for the first of them. */
static bool starts_row(const struct pp_count_summary *counts, size_t index)
{
    const struct pp_counter *counter = &counts->counters[index];
    for (const struct pp_counter *other = counts->counters; other < counter; other++)
        if (other->role != PP_COUNTER_HIDDEN && strcmp(other->event, counter->event) == 0)
            return false;
    return counter->role != PP_COUNTER_HIDDEN;
}

static bool starts_metric_row(const struct pp_count_summary *counts, size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (strcmp(counts->metrics[i].name, counts->metrics[index].name) == 0)
            return false;
    return true;
}

static void end_line(struct pp_buffer *out)
{
    while (out->size && out->data[out->size - 1] == ' ')
        out->size--;
    pp_buffer_printf(out, "\n");
}

static void write_unit_names(const struct pp_count_summary *counts, const char *lone, const char *rest,
                             struct pp_buffer *out)
{
    bool several = pp_count_summary_units_in_use(counts) > 1;
    for (unsigned core = 0; core < counts->unit_count; core++)
        if (counts->units[core].name[0])
            pp_buffer_printf(out, "%*s ", COUNT_COLUMNS, several ? counts->units[core].name : lone);
    pp_buffer_printf(out, " %s\n", rest);
}

/* Rounded down, so that only the whole time reads 100%. */
static void write_fraction(double fraction, struct pp_buffer *out)
{
    if (fraction < 1)
        pp_buffer_printf(out, "scaled from %.1f%% of the time  ", floor(1e3 * fraction) / 10);
}

static void write_count_row(const struct pp_count_summary *counts, const struct pp_count_period *period,
                            const struct pp_counter *first, struct pp_buffer *out)
{
    struct pp_buffer means = {0};
    double least_fraction = 1;
    for (unsigned core = 0; core < counts->unit_count; core++) {
        size_t index = pp_count_summary_counter(counts, core, first->event);
        const struct pp_count *count = index == SIZE_MAX ? NULL : &period->counts[index];
        if (counts->units[core].name[0])
            pp_buffer_printf(out, "%*s ", COUNT_COLUMNS, count ? pp_count_figure(count).text : "-");
        if (count && count->counted)
            least_fraction = fmin(least_fraction, count->counted_fraction);
        if (count && count->has_per_pass && first->role != PP_COUNTER_PASSES)
            pp_buffer_printf(&means, "%s%s", means.size ? " and " : "",
                             pp_quantity_figure((struct pp_quantity){count->per_pass, count->bound}).text);
    }
    pp_buffer_printf(out, " %-*s ", NAME_COLUMNS, first->event);
    if (means.size)
        pp_buffer_printf(out, "%s a pass  ", pp_buffer_text(&means));
    write_fraction(least_fraction, out);
    if (first->step > 1 && period == &counts->total)
        pp_buffer_printf(out, "in steps of %u", first->step);
    end_line(out);
    pp_buffer_free(&means);
}

static void write_metric_row(const struct pp_count_summary *counts, const struct pp_count_period *period,
                             const struct pp_metric *first, struct pp_buffer *out)
{
    for (unsigned core = 0; core < counts->unit_count; core++) {
        size_t index = pp_count_summary_metric(counts, core, first->name);
        if (counts->units[core].name[0])
            pp_buffer_printf(out, "%*s ", COUNT_COLUMNS,
                             index == SIZE_MAX ? "-" : pp_metric_figure(first, &period->metrics[index]).text);
    }
    pp_buffer_printf(out, " %-*s %s%s%s", NAME_COLUMNS, first->name, first->title,
                     *pp_metric_unit(first) ? ", " : "", pp_metric_unit(first));
    end_line(out);
}

static void write_breach(const struct pp_count_summary *counts, const struct pp_breach *breach,
                         struct pp_buffer *out)
{
    bool several = pp_count_summary_units_in_use(counts) > 1;
    pp_buffer_printf(out, "ALARM %s: %s%s%s\n", counts->alarms[breach->alarm].text,
                     pp_quantity_figure((struct pp_quantity){breach->value, PP_EXACT}).text,
                     several ? " on " : "", several ? counts->units[breach->core].name : "");
}

void pp_counts_write_intervals(const struct pp_count_summary *counts, size_t first, struct pp_buffer *out)
{
    size_t breach = 0;
    for (size_t p = 0; p < counts->interval_count; p++) {
        const struct pp_count_period *period = &counts->intervals[p];
        bool wanted = counts->first_interval + p >= first;
        if (wanted && (!first && !p)) {
            pp_buffer_printf(out, "%9s ", "Until (s)");
            write_unit_names(counts, "Count", "Event", out);
        }
        for (size_t i = 0; wanted && i < counts->counter_count; i++) {
            if (!starts_row(counts, i))
                continue;
            pp_buffer_printf(out, "%9.3f ", period->end_s);
            write_count_row(counts, period, &counts->counters[i], out);
        }
        for (; breach < counts->breach_count && counts->breaches[breach].period == period; breach++) {
            if (!wanted)
                continue;
            pp_buffer_printf(out, "%9.3f ", period->end_s);
            write_breach(counts, &counts->breaches[breach], out);
        }
    }
}

static const char *unit_prefix(const struct pp_count_summary *counts, unsigned core, char prefix[40])
{
    snprintf(prefix, 40, "%s: ", counts->units[core].name);
    return pp_count_summary_units_in_use(counts) > 1 ? prefix : "";
}

void pp_counts_write_set_up(const struct pp_count_summary *counts, struct pp_buffer *out)
{
    for (unsigned core = 0; core < counts->unit_count; core++) {
        const struct pp_count_unit *unit = &counts->units[core];
        char least[24], mean[24], greatest[24], prefix[40];
        pp_format_si(least, sizeof least, unit->least_hz, "Hz");
        pp_format_si(mean, sizeof mean, unit->mean_hz, "Hz");
        pp_format_si(greatest, sizeof greatest, unit->greatest_hz, "Hz");
        if (unit->mean_hz > 0)
            pp_buffer_printf(out, "Clock     %sleast %s, mean %s, greatest %s\n",
                             unit_prefix(counts, core, prefix), least, mean, greatest);
    }
    if (counts->gate[0])
        pp_buffer_printf(out, "Counted   %s%s\n", counts->gate[0] == 'w' ? "roughly " : "", counts->gate);
}

static void write_indented(const char *text, struct pp_buffer *out)
{
    size_t column = PAGE_COLUMNS;
    for (size_t size; *(text += strspn(text, " ")); text += size) {
        size = strcspn(text, " ");
        if (column + 1 + size >= PAGE_COLUMNS) {
            pp_buffer_printf(out, "\n    ");
            column = 4;
        }
        pp_buffer_printf(out, " %.*s", (int)size, text);
        column += 1 + size;
    }
    pp_buffer_printf(out, "\n");
}

static void write_advice(const struct pp_count_summary *counts, struct pp_buffer *out)
{
    if (counts->advice_count)
        pp_buffer_printf(out, "\nWhat costs most, by estimate\n");
    for (size_t rank = 0; rank < PP_MIN(counts->advice_count, MOST_ADVICE); rank++) {
        const struct pp_metric *metric = &counts->metrics[counts->advice[rank]];
        const struct pp_metric_value *value = &counts->total.metrics[counts->advice[rank]];
        char prefix[40];
        pp_buffer_printf(out, "  %zu. %s%s: %s%s%s", rank + 1, unit_prefix(counts, metric->core, prefix),
                         metric->title, pp_metric_figure(metric, value).text,
                         *pp_metric_unit(metric) ? " " : "", pp_metric_unit(metric));
        write_indented(metric->advice, out);
    }
}

static void write_energy(const struct pp_count_summary *counts, struct pp_buffer *out)
{
    const char *gap = "\n";
    for (unsigned core = 0; core < counts->unit_count; core++) {
        const struct pp_energy *energy = &counts->units[core].energy;
        char prefix[40];
        if (!counts->units[core].name[0] || (!energy->known && !energy->note))
            continue;
        pp_buffer_printf(out, "%sEnergy    %s", gap, unit_prefix(counts, core, prefix));
        gap = "";
        if (energy->known)
            pp_buffer_printf(
                out, "%s mJ, a mean of %s mW, by your figures",
                pp_quantity_figure((struct pp_quantity){1e3 * energy->joules, energy->mean_mw.bound}).text,
                pp_quantity_figure(energy->mean_mw).text);
        pp_buffer_printf(out, "%s%s\n",
                         !energy->known ? "unknown: "
                         : energy->note ? "; "
                                        : "",
                         energy->note ? energy->note : "");
    }
}

static void write_alarms(const struct pp_count_summary *counts, struct pp_buffer *out)
{
    for (size_t i = 0; i < counts->alarm_count; i++) {
        const struct pp_alarm *alarm = &counts->alarms[i];
        pp_buffer_printf(out, "%sAlarm     %s: %s", i ? "" : "\n", alarm->text,
                         alarm->over     ? "OVER BUDGET"
                         : alarm->within ? "within budget"
                                         : "could not be checked");
        if (counts->interval_count && (alarm->over || alarm->within))
            pp_buffer_printf(out, " in %zu of %zu intervals", alarm->over ? alarm->over : alarm->within,
                             counts->interval_count);
        if (alarm->undecided && (alarm->over || alarm->within))
            pp_buffer_printf(out, "; %zu could not be checked", alarm->undecided);
        pp_buffer_printf(out, "\n");
    }
    for (size_t i = 0; !counts->interval_count && i < counts->breach_count; i++)
        write_breach(counts, &counts->breaches[i], out);
}

void pp_counts_write_totals(const struct pp_count_summary *counts, struct pp_buffer *out)
{
    write_unit_names(counts, "Count", "Event", out);
    for (size_t i = 0; i < counts->counter_count; i++)
        if (starts_row(counts, i))
            write_count_row(counts, &counts->total, &counts->counters[i], out);
    if (counts->metric_count) {
        pp_buffer_printf(out, "\n");
        write_unit_names(counts, "Value", "Metric", out);
    }
    for (size_t i = 0; i < counts->metric_count; i++)
        if (starts_metric_row(counts, i))
            write_metric_row(counts, &counts->total, &counts->metrics[i], out);
    write_advice(counts, out);
    write_energy(counts, out);
    write_alarms(counts, out);
}
