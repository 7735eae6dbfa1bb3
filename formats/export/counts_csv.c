/* counts_csv.c: counts for spreadsheets, a row for each value (RFC 4180, with plain line ends). */
#include <inttypes.h>

#include "formats/export/counts.h"
#include "profile/counts/figures.h"

#define HEADINGS "period,start_s,end_s,core,unit,kind,name,value,bound,counted_fraction,per_pass,note\n"

struct rows {
    const struct pp_count_summary *counts;
    const struct pp_count_period *period;
    struct pp_buffer *out;
};

static void begin_row(const struct rows *rows, unsigned core, const char *kind, const char *name)
{
    pp_buffer_printf(rows->out, "%s,%.6f,%.6f,%u,",
                     rows->period == &rows->counts->total ? "total" : "interval", rows->period->start_s,
                     rows->period->end_s, core);
    pp_csv_write_text(rows->counts->units[core].name, ',', rows->out);
    pp_csv_write_text(kind, ',', rows->out);
    pp_csv_write_text(name, ',', rows->out);
}

static void write_value(const struct rows *rows, unsigned core, const char *kind, const char *name,
                        struct pp_quantity quantity)
{
    begin_row(rows, core, kind, name);
    pp_buffer_printf(rows->out, "%.10g,%s,,,\n", quantity.value, pp_bound_name(quantity.bound));
}

static void write_count(const struct rows *rows, const struct pp_counter *counter,
                        const struct pp_count *count)
{
    begin_row(rows, counter->core, "event", counter->event);
    if (count->counted)
        pp_buffer_printf(rows->out, "%" PRIu64, count->count);
    pp_buffer_printf(rows->out, ",%s,%.6g,", pp_bound_name(count->bound), count->counted_fraction);
    if (count->has_per_pass && counter->role != PP_COUNTER_PASSES)
        pp_buffer_printf(rows->out, "%.10g", count->per_pass);
    pp_buffer_printf(rows->out, ",");
    pp_csv_write_text(rows->period == &rows->counts->total ? counter->note : "", '\n', rows->out);
}

/* `*breach` moves past those of the period. */
static void write_period(const struct rows *rows, size_t *breach)
{
    const struct pp_count_summary *counts = rows->counts;
    for (size_t i = 0; i < counts->counter_count; i++)
        if (counts->counters[i].role != PP_COUNTER_HIDDEN)
            write_count(rows, &counts->counters[i], &rows->period->counts[i]);
    for (size_t i = 0; i < counts->metric_count; i++)
        if (rows->period->metrics[i].known)
            write_value(rows, counts->metrics[i].core, "metric", counts->metrics[i].name,
                        rows->period->metrics[i].quantity);
    for (; *breach < counts->breach_count && counts->breaches[*breach].period == rows->period; ++*breach) {
        const struct pp_breach *each = &counts->breaches[*breach];
        write_value(rows, each->core, "alarm", counts->alarms[each->alarm].text,
                    (struct pp_quantity){each->value, PP_EXACT});
    }
}

void pp_counts_write_csv_intervals(const struct pp_count_summary *counts, size_t first, struct pp_buffer *out)
{
    size_t breach = 0;
    if (!first && counts->interval_count)
        pp_buffer_printf(out, HEADINGS);
    for (size_t i = 0; i < counts->interval_count; i++) {
        if (counts->first_interval + i >= first)
            write_period(&(struct rows){counts, &counts->intervals[i], out}, &breach);
        while (breach < counts->breach_count && counts->breaches[breach].period == &counts->intervals[i])
            breach++;
    }
}

static void write_unit(const struct rows *rows, unsigned core)
{
    const struct pp_count_unit *unit = &rows->counts->units[core];
    if (unit->mean_hz > 0) {
        write_value(rows, core, "clock", "least_hz", (struct pp_quantity){unit->least_hz, PP_EXACT});
        write_value(rows, core, "clock", "mean_hz", (struct pp_quantity){unit->mean_hz, PP_EXACT});
        write_value(rows, core, "clock", "greatest_hz", (struct pp_quantity){unit->greatest_hz, PP_EXACT});
    }
    if (unit->energy.known) {
        write_value(rows, core, "energy", "joules",
                    (struct pp_quantity){unit->energy.joules, unit->energy.mean_mw.bound});
        write_value(rows, core, "energy", "mean_mw", unit->energy.mean_mw);
    }
}

void pp_counts_write_csv(const struct pp_summary *summary, struct pp_buffer *out)
{
    const struct pp_count_summary *counts = &summary->counts;
    if (!counts->interval_count)
        pp_buffer_printf(out, HEADINGS);
    pp_counts_write_csv_intervals(counts, summary->options.intervals_written, out);
    const struct rows rows = {counts, &counts->total, out};
    write_period(&rows, &(size_t){0});
    for (unsigned core = 0; core < counts->unit_count; core++)
        write_unit(&rows, core);
}
