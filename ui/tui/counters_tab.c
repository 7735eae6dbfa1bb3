/* counters_tab.c: hardware counters: totals, the latest interval, metrics and advice. */
#include <limits.h>
#include <math.h>

#include "base/array.h"
#include "base/text.h"
#include "profile/counts/figures.h"
#include "ui/tui/tabs.h"

enum {
    NAME_WIDTH = 26,
    FIGURE_WIDTH = 17,
    COUNTED_WIDTH = 9,
};

struct columns {
    struct pp_pen name, total, latest, counted, rest;
};

static struct columns split(struct pp_pen pen)
{
    struct columns columns;
    pp_pen_left(&pen, 1);
    columns.name = pp_pen_left(&pen, PP_MIN(NAME_WIDTH, PP_MAX(pp_pen_room(&pen) - FIGURE_WIDTH, 8)));
    columns.total = pp_pen_left(&pen, FIGURE_WIDTH);
    columns.latest = pp_pen_left(&pen, pp_pen_room(&pen) >= FIGURE_WIDTH ? FIGURE_WIDTH : 0);
    columns.counted = pp_pen_left(&pen, pp_pen_room(&pen) >= COUNTED_WIDTH ? COUNTED_WIDTH : 0);
    pp_pen_left(&pen, 2);
    columns.rest = pen;
    return columns;
}

static const struct pp_count_period *latest_of(const struct pp_count_summary *counts)
{
    return counts->interval_count ? &counts->intervals[counts->interval_count - 1] : NULL;
}

static double rate_in(const struct pp_count_summary *counts, size_t interval, size_t counter)
{
    const struct pp_count_period *period = &counts->intervals[interval];
    double seconds = period->counting_s[counts->counters[counter].core];
    return period->counts[counter].counted && seconds > 0 ? (double)period->counts[counter].count / seconds
                                                          : -1;
}

static void draw_history(struct pp_pen *pen, const struct pp_count_summary *counts, size_t counter)
{
    size_t first =
        counts->interval_count - PP_MIN(counts->interval_count, (size_t)PP_MAX(pp_pen_room(pen), 0));
    double greatest = 1;
    for (size_t i = first; i < counts->interval_count; i++)
        greatest = fmax(greatest, rate_in(counts, i, counter));
    for (size_t i = first; i < counts->interval_count; i++) {
        double height = rate_in(counts, i, counter) / greatest * PP_GLYPH_STEPS;
        pp_pen_text(pen, PP_STYLE_COOL,
                    height < 0 ? " " : pen->theme->glyphs->spark[(int)fmin(height, PP_GLYPH_STEPS - 1)]);
    }
}

static struct pp_count_figure figure_of(const struct pp_counter *counter, const struct pp_count *count)
{
    return count->has_per_pass && counter->role != PP_COUNTER_PASSES
               ? pp_quantity_figure((struct pp_quantity){count->per_pass, count->bound})
               : pp_count_figure(count);
}

static void write_counter(const struct pp_count_summary *counts, size_t index, struct pp_area *area)
{
    const struct pp_counter *counter = &counts->counters[index];
    const struct pp_count *total = &counts->total.counts[index];
    struct columns row = split(pp_area_top(area));
    pp_pen_text(&row.name, PP_STYLE_PLAIN, counter->event);
    pp_pen_text_right(&row.total, total->counted ? PP_STYLE_STRONG : PP_STYLE_FAINT,
                      figure_of(counter, total).text);
    if (latest_of(counts) && total->counted)
        pp_pen_text_right(&row.latest, PP_STYLE_PLAIN,
                          figure_of(counter, &latest_of(counts)->counts[index]).text);
    if (total->counted)
        pp_pen_printf(&row.counted, total->counted_fraction < 1 ? PP_STYLE_WARNING : PP_STYLE_FAINT,
                      "%8.0f%%", floor(100 * total->counted_fraction));
    draw_history(&row.rest, counts, index);
}

static void write_metric(const struct pp_count_summary *counts, size_t index, struct pp_area *area)
{
    const struct pp_metric *metric = &counts->metrics[index];
    struct columns row = split(pp_area_top(area));
    pp_pen_text(&row.name, PP_STYLE_LABEL, metric->title);
    pp_pen_text_right(&row.total, PP_STYLE_STRONG,
                      pp_metric_figure(metric, &counts->total.metrics[index]).text);
    if (latest_of(counts))
        pp_pen_text_right(&row.latest, PP_STYLE_PLAIN,
                          pp_metric_figure(metric, &latest_of(counts)->metrics[index]).text);
    pp_pen_printf(&row.counted, PP_STYLE_FAINT, " %s", pp_metric_unit(metric));
}

static void write_clock_and_energy(const struct pp_count_unit *unit, struct pp_area *area)
{
    char least[24], mean[24], greatest[24];
    pp_format_si(least, sizeof least, unit->least_hz, "Hz");
    pp_format_si(mean, sizeof mean, unit->mean_hz, "Hz");
    pp_format_si(greatest, sizeof greatest, unit->greatest_hz, "Hz");
    if (unit->mean_hz > 0) {
        struct pp_pen pen = pp_area_top(area);
        pp_pen_printf(&pen, PP_STYLE_FAINT, " Clock: least %s, mean %s, greatest %s", least, mean, greatest);
    }
    if (unit->energy.known) {
        struct pp_pen pen = pp_area_top(area);
        pp_pen_printf(&pen, PP_STYLE_FAINT, " Power: %s mW%s%s",
                      pp_quantity_figure(unit->energy.mean_mw).text, unit->energy.note ? "; " : "",
                      unit->energy.note ? unit->energy.note : "");
    }
}

static void write_unit(const struct pp_count_summary *counts, unsigned core, struct pp_area *area)
{
    struct pp_pen pen = pp_area_top(area);
    pp_pen_paint(&pen, PP_STYLE_HEADING);
    struct columns heading = split(pen);
    pp_pen_printf(&heading.name, PP_STYLE_HEADING, "Events of %s", counts->units[core].name);
    pp_pen_text_right(&heading.total, PP_STYLE_HEADING, counts->gate[0] == 'b' ? "Mean of a pass" : "Total");
    pp_pen_text_right(&heading.latest, PP_STYLE_HEADING, latest_of(counts) ? "Last interval" : "");
    pp_pen_text_right(&heading.counted, PP_STYLE_HEADING, "Counted");
    pp_pen_text(&heading.rest, PP_STYLE_HEADING, latest_of(counts) ? "History" : "");
    for (size_t i = 0; i < counts->counter_count; i++)
        if (counts->counters[i].core == core && counts->counters[i].role != PP_COUNTER_HIDDEN)
            write_counter(counts, i, area);
    for (size_t i = 0; i < counts->metric_count; i++)
        if (counts->metrics[i].core == core)
            write_metric(counts, i, area);
    write_clock_and_energy(&counts->units[core], area);
}

static void write_counts(const struct pp_view *view, struct pp_area *area)
{
    const struct pp_count_summary *counts = &view->cores->counts;
    for (const struct pp_alarm *alarm = counts->alarms; alarm < counts->alarms + counts->alarm_count;
         alarm++) {
        struct pp_pen pen = pp_area_top(area);
        pp_pen_printf(&pen, alarm->over ? PP_STYLE_ALARM : PP_STYLE_FAINT,
                      " Alarm %s: over in %zu of the last %zu ", alarm->text, alarm->over,
                      alarm->over + alarm->within + alarm->undecided);
    }
    if (counts->gate[0]) {
        struct pp_pen pen = pp_area_top(area);
        pp_pen_printf(&pen, PP_STYLE_WARNING, " Counted %s", counts->gate);
    }
    for (unsigned core = 0; core < counts->unit_count; core++)
        if (counts->units[core].name[0])
            write_unit(counts, core, area);
    for (size_t rank = 0; rank < counts->advice_count; rank++) {
        const struct pp_metric *metric = &counts->metrics[counts->advice[rank]];
        struct pp_pen pen = pp_area_top(area);
        pp_pen_printf(&pen, PP_STYLE_WARNING, " %zu. %s on %s", rank + 1, metric->title,
                      counts->units[metric->core].name);
        pp_area_paragraph(area, PP_STYLE_PLAIN, 4, INT_MAX, metric->advice);
    }
}

static void draw(struct pp_view *view, struct pp_area *area)
{
    pp_tab_draw_text(view, area, write_counts);
}

static bool has_counters(const struct pp_summary *cores)
{
    return cores->counts.counter_count;
}

static const struct pp_screen screen = {
    .name = "Counters", .keys = pp_no_keys, .draw = draw, .navigate = pp_tab_navigate};

static const struct pp_term glossary[] = {
    {"Counted", "The part of the time in which the event had a counter. Its count is scaled up from that."},
    {">= <= ~", "A bound: some events were missed, as after an SWO overflow."},
    {"History", "The rate in each interval, beside the row's greatest."},
    {0},
};

const struct pp_tab pp_counters_tab = {.screen = &screen, .is_offered = has_counters, .glossary = glossary};
