#include "ui/tui/header.h"

#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "profile/units.h"
#include "ui/tui/figures.h"

enum {
    GRID_LINES = 3,
    WIDEST_FIRST_COLUMN = 64,
    MIDDLE_COLUMN = 19,
    LAST_COLUMN = 17,
    LEAST_WIDTH_FOR_GRID = 66,
    LEAST_HEIGHT_FOR_GRID = 15,
    LEAST_HEIGHT_FOR_METERS = 6,
    LEAST_TITLE_WIDTH = 16,
};

static struct pp_number si(double value, const char *unit)
{
    struct pp_number number;
    pp_format_si(number.text, sizeof number.text, value, unit);
    return number;
}

static struct pp_number duration(double seconds)
{
    struct pp_number number;
    unsigned whole = (unsigned)fmin(seconds, UINT32_MAX);
    if (whole < 60)
        snprintf(number.text, sizeof number.text, "%.1f s", seconds);
    else if (whole < 3600)
        snprintf(number.text, sizeof number.text, "%u min %02u s", whole / 60, whole % 60);
    else
        snprintf(number.text, sizeof number.text, "%u h %02u min", whole / 3600, whole / 60 % 60);
    return number;
}

static void describe_scope(const struct pp_view *view, char *text, size_t size)
{
    const struct pp_summary *summary = view->summary;
    char awake[64];
    bool limited = summary->context.kind != PP_ANYWHERE;
    snprintf(awake, sizeof awake, "%s%s%.32s%s", summary->options.awake ? "time awake, " : "",
             limited ? "in " : "", pp_context_title(&summary->context), limited ? ", " : "");
    const char *range = view->model.cleared ? "since clear" : "whole run";
    char traced[32] = "";
    if (summary->units && summary->units->in_cycles)
        snprintf(traced, sizeof traced, "%.20s cycles", pp_count(summary->units->length).text);
    else if (summary->units)
        pp_format_ns(traced, sizeof traced, (double)summary->units->length);
    if (*traced)
        snprintf(text, size, " %.40s, %s ", summary->input, traced);
    else if (summary->options.recent)
        snprintf(text, size, " %slast %.0f s ", awake, fmax(summary->duration_s, 1));
    else if (summary->timed)
        snprintf(text, size, " %s%s, %s ", awake, range, duration(summary->duration_s).text);
    else
        snprintf(text, size, " %s%s ", awake, range);
}

void pp_header_draw_title(const struct pp_view *view, struct pp_area *area)
{
    struct pp_pen pen = pp_area_top(area);
    pp_pen_paint(&pen, PP_STYLE_TITLE);
    if (view->model.paused)
        pp_pen_text_right(&pen, PP_STYLE_ATTENTION, " PAUSED ");
    else if (view->model.live)
        pp_pen_text_right(&pen, PP_STYLE_LIVE, " LIVE ");

    char scope[160];
    describe_scope(view, scope, sizeof scope);
    if (pp_pen_room(&pen) >= (int)strlen(scope) + LEAST_TITLE_WIDTH)
        pp_pen_text_right(&pen, PP_STYLE_TITLE, scope);
    if (pp_pen_room(&pen) >= 2 * LEAST_TITLE_WIDTH)
        pp_pen_text(&pen, PP_STYLE_TITLE, " probeprof ");
    pp_pen_left(&pen, 1);
    if (view->cores->next_core || view->summary->core_index)
        pp_pen_printf(&pen, PP_STYLE_TITLE, "core %u of ", view->summary->core_index);
    pp_pen_tail(&pen, PP_STYLE_TITLE, view->options->title);
}

static void draw_unknown(struct pp_pen *pen)
{
    pp_pen_text(pen, PP_STYLE_FAINT, "-");
}

static void draw_pair(struct pp_pen *pen, const char *first, const char *second)
{
    if (!*first && !*second)
        draw_unknown(pen);
    pp_pen_text(pen, PP_STYLE_STRONG, first);
    pp_pen_printf(pen, PP_STYLE_PLAIN, "%s%s", *first && *second ? ", " : "", second);
}

static void draw_chip(struct pp_pen *pen, const struct pp_summary *summary)
{
    draw_pair(pen, summary->target, summary->core);
}

static void draw_probe(struct pp_pen *pen, const struct pp_summary *summary)
{
    draw_pair(pen, "", *summary->probe ? summary->probe : summary->input);
}

static bool by_swo(const struct pp_summary *summary)
{
    return strcmp(summary->method, "swo") == 0;
}

static void draw_method(struct pp_pen *pen, const struct pp_summary *summary)
{
    if (summary->event_period) {
        pp_pen_printf(pen, PP_STYLE_PLAIN, "every %u ", summary->event_period);
        pp_pen_text(pen, PP_STYLE_STRONG, summary->sampled_event);
        return;
    }
    if (summary->by_blocks) {
        draw_pair(pen, "PC FIFO", "");
        return;
    }
    if (!by_swo(summary)) {
        draw_pair(pen, strcmp(summary->method, "pcsr") == 0 ? "PCSR polling" : summary->method, "");
        return;
    }
    pp_pen_text(pen, PP_STYLE_STRONG, "SWO");
    if (summary->baud)
        pp_pen_printf(pen, PP_STYLE_PLAIN, ", %s", si(summary->baud, "baud").text);
    if (summary->period_cycles)
        pp_pen_printf(pen, PP_STYLE_PLAIN, ", every %u cycles", summary->period_cycles);
}

static void draw_clock(struct pp_pen *pen, const struct pp_summary *summary)
{
    double hz = summary->clock_hz ? summary->clock_hz : summary->counts.units[0].mean_hz;
    draw_pair(pen, hz > 0 ? si(hz, "Hz").text : "", "");
}

static void draw_rate(struct pp_pen *pen, const struct pp_summary *summary)
{
    if (summary->timed && summary->samples.total)
        pp_pen_printf(pen, PP_STYLE_STRONG, "%s/s", si(summary->samples_per_s, "").text);
    else
        draw_unknown(pen);
}

static void draw_samples(struct pp_pen *pen, const struct pp_summary *summary)
{
    pp_pen_text(pen, PP_STYLE_STRONG, pp_count(summary->samples.total).text);
}

static void draw_trouble(struct pp_pen *pen, uint64_t count)
{
    pp_pen_text(pen, count ? PP_STYLE_WARNING : PP_STYLE_PLAIN, pp_count(count).text);
}

/* An overflow loses at least something, even where the input gives no way to tell how much. */
static void draw_lost(struct pp_pen *pen, const struct pp_summary *summary)
{
    double lost = (double)summary->samples.lost;
    if (lost > 0)
        pp_pen_text(pen, PP_STYLE_WARNING, pp_percent(lost / (lost + (double)summary->samples.total)).text);
    else if (summary->overflows)
        pp_pen_text(pen, PP_STYLE_WARNING, "some");
    else
        draw_trouble(pen, 0);
}

static void draw_damaged(struct pp_pen *pen, const struct pp_summary *summary)
{
    draw_trouble(pen, summary->samples.damaged);
}

static void draw_halts(struct pp_pen *pen, const struct pp_summary *summary)
{
    draw_trouble(pen, summary->halts);
    if (summary->halts)
        pp_pen_printf(pen, PP_STYLE_WARNING, ", %.0f ms", ceil(summary->halted_s * 1000));
}

static bool knows_load(const struct pp_summary *summary)
{
    return !summary->load_unknown && (summary->samples.total || summary->sleep.value > 0);
}

static void draw_load(struct pp_pen *pen, const struct pp_summary *summary)
{
    if (knows_load(summary))
        pp_pen_text(pen, PP_STYLE_STRONG, pp_percent(pp_summary_load(summary).value).text);
    else
        draw_unknown(pen);
}

static void draw_history(struct pp_pen *pen, const struct pp_summary *summary)
{
    size_t count = summary->load_history_count;
    for (size_t i = count - PP_MIN(count, (size_t)pp_pen_room(pen)); i < count; i++) {
        double load = summary->load_history[i];
        if (!(load >= 0)) {
            pp_pen_left(pen, 1);
            continue;
        }
        int step = (int)fmin(load * PP_GLYPH_STEPS, PP_GLYPH_STEPS - 1);
        enum pp_style style = load >= 0.9 ? PP_STYLE_HOT : load >= 0.7 ? PP_STYLE_WARM : PP_STYLE_COOL;
        pp_pen_text(pen, style, pen->theme->glyphs->spark[step]);
    }
}

static void draw_load_in_full(struct pp_pen *pen, const struct pp_summary *summary)
{
    struct pp_pen figures = pp_pen_left(pen, (int)strlen("99.99% (99.99-99.99) "));
    struct pp_share load = pp_summary_load(summary);
    draw_load(&figures, summary);
    if (knows_load(summary))
        pp_pen_printf(&figures, PP_STYLE_FAINT, " (%s)", pp_interval(load).text);
    pp_pen_right(pen, 1);
    draw_history(pen, summary);
}

struct meter {
    const char *label;
    void (*draw)(struct pp_pen *pen, const struct pp_summary *summary);
};

static const struct meter grid[GRID_LINES][3] = {
    {{"Chip  ", draw_chip}, {"Clock  ", draw_clock}, {"Lost   ", draw_lost}},
    {{"Probe ", draw_probe}, {"Rate   ", draw_rate}, {"Damaged", draw_damaged}},
    {{"Method", draw_method}, {"Samples", draw_samples}, {"Halts  ", draw_halts}},
};

static const struct meter load_meter = {"CPU   ", draw_load_in_full};

static const struct meter brief_meters[] = {
    {"CPU", draw_load},    {"Rate", draw_rate},   {"Lost", draw_lost},
    {"Halts", draw_halts}, {"Clock", draw_clock}, {"Method", draw_method},
};

static void draw_meter(struct pp_pen *pen, const struct meter *meter, const struct pp_summary *summary)
{
    pp_pen_printf(pen, PP_STYLE_LABEL, " %s ", meter->label);
    meter->draw(pen, summary);
}

static void draw_grid(const struct pp_summary *summary, struct pp_area *area)
{
    int spare = area->width - MIDDLE_COLUMN - LAST_COLUMN;
    const int widths[] = {PP_MIN(spare, WIDEST_FIRST_COLUMN), MIDDLE_COLUMN, area->width};
    for (size_t line = 0; line < GRID_LINES; line++) {
        struct pp_pen pen = pp_area_top(area);
        for (size_t column = 0; column < PP_COUNT(widths); column++) {
            struct pp_pen cell = pp_pen_left(&pen, widths[column]);
            draw_meter(&cell, &grid[line][column], summary);
        }
    }
    struct pp_pen pen = pp_area_top(area);
    draw_meter(&pen, &load_meter, summary);
}

void pp_header_draw_core(const struct pp_summary *summary, bool in_focus, struct pp_area *area)
{
    struct pp_pen pen = pp_area_top(area);
    pp_pen_printf(&pen, in_focus ? PP_STYLE_SORTED : PP_STYLE_LABEL, "%cCore %u ", in_focus ? '>' : ' ',
                  summary->core_index);
    pp_pen_text(&pen, PP_STYLE_LABEL, " CPU ");
    draw_load_in_full(&pen, summary);
}

void pp_header_draw_meters(const struct pp_summary *summary, struct pp_area *area)
{
    if (summary->units)
        return;
    if (area->width >= LEAST_WIDTH_FOR_GRID && area->height >= LEAST_HEIGHT_FOR_GRID) {
        draw_grid(summary, area);
    } else if (area->height >= LEAST_HEIGHT_FOR_METERS) {
        struct pp_pen pen = pp_area_top(area);
        for (size_t i = 0; i < PP_COUNT(brief_meters); i++) {
            if (pp_pen_room(&pen) < (int)strlen(brief_meters[i].label) + (int)strlen("  99.99%"))
                break;
            draw_meter(&pen, &brief_meters[i], summary);
            pp_pen_left(&pen, 1);
        }
    }
}
