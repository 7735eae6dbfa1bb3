#include "ui/tui/notices.h"

#include <limits.h>

#include "base/array.h"
#include "base/event.h"
#include "base/warning.h"

enum {
    LINES_PER_NOTICE = 6, /* Notices may take one line of the screen in this many. */
    LEAST_HEIGHT_FOR_NOTES = 12,
    TEXT_MARGIN = 3,
    PATIENCE_S = 2,
};

static const char *const gap_reasons[] = {
    [PP_GAP_RESET] = "The target was reset. Waiting for it to run, to set sampling up again.",
    [PP_GAP_NO_TARGET] = "The target does not answer. Waiting for it: check its power and the cable.",
    [PP_GAP_HALTED] = "Another debugger has halted the core. Waiting for it to be resumed.",
    [PP_GAP_CLOCK_CHANGE] = "The core's clock has changed. Waiting until it has been measured again.",
    [PP_GAP_NOT_RECORDED] = "This computer has fallen behind. Waiting for it to catch up.",
};

/* NULL unless a live run is in a gap. */
static const char *gap_reason(const struct pp_view *view)
{
    unsigned gap = view->summary->open_gap;
    if (!gap || !view->model.live)
        return NULL;
    return gap < PP_COUNT(gap_reasons) ? gap_reasons[gap] : "Waiting for the target.";
}

enum pp_style pp_warning_style(unsigned code)
{
    if (code == PP_WARN_ELF_MISMATCH || code == PP_WARN_RUN_FAILED)
        return PP_STYLE_ALARM;
    return pp_warning_is_note(code) ? PP_STYLE_FAINT : PP_STYLE_WARNING;
}

static bool is_note(const struct pp_summary_warning *warning)
{
    return pp_warning_style(warning->code) == PP_STYLE_FAINT;
}

static void describe(const struct pp_summary_warning *warning, char *text, size_t size)
{
    snprintf(text, size, "! %s: %s", pp_warning_name(warning->code), warning->message);
}

/* The last line on show says how to read the rest. */
static void draw_brief(const struct pp_summary_warning *warning, size_t more, bool last, struct pp_area *area)
{
    char text[1100];
    enum pp_style style = pp_warning_style(warning->code);
    struct pp_pen pen = pp_area_top(area);
    pp_pen_paint(&pen, style);
    pp_pen_left(&pen, 1);
    if (last && pp_pen_room(&pen) >= 40) {
        if (more)
            snprintf(text, sizeof text, " w: %zu more ", more);
        else
            snprintf(text, sizeof text, " w: read ");
        pp_pen_text_right(&pen, PP_STYLE_KEY, text);
    }
    describe(warning, text, sizeof text);
    pp_pen_text(&pen, style, text);
}

void pp_notices_draw(const struct pp_view *view, struct pp_area *area)
{
    const struct pp_summary *summary = view->summary;
    int budget = PP_MAX(area->height / LINES_PER_NOTICE, area->height > 2 ? 1 : 0);
    if (gap_reason(view) && summary->row_count && budget)
        pp_area_paragraph(area, PP_STYLE_ATTENTION, 1, 1, gap_reason(view));

    for (size_t i = 0; i < summary->warning_count && budget > 0; i++) {
        const struct pp_summary_warning *warning = &summary->warnings[i];
        size_t more = summary->warning_count - i - 1;
        if (is_note(warning) && area->height < LEAST_HEIGHT_FOR_NOTES)
            break;
        /* An alarm gets the room to be read where it is, and the next warning still gets a line. */
        if (pp_warning_style(warning->code) == PP_STYLE_ALARM && budget > 1) {
            char text[1100];
            describe(warning, text, sizeof text);
            int height = pp_area_paragraph_height(area, 1, text);
            pp_area_paragraph(area, PP_STYLE_ALARM, 1, 2 * budget - 1, text);
            budget = PP_MAX(budget - height, 1);
        } else {
            /* Mere notes share the last line, so that they do not crowd the table for the whole run. */
            budget = more && !is_note(warning + 1) ? budget - 1 : 0;
            draw_brief(warning, more, !budget, area);
        }
    }
}

void pp_notices_explain(struct pp_area *area, const char *headline, const char *detail)
{
    if (area->height > 4)
        pp_area_top(area);
    pp_area_paragraph(area, PP_STYLE_STRONG, TEXT_MARGIN, INT_MAX, headline);
    pp_area_paragraph(area, PP_STYLE_PLAIN, TEXT_MARGIN, INT_MAX, detail);
}

static void explain_wait(const struct pp_view *view, struct pp_area *area)
{
    const struct pp_summary *summary = view->summary;
    if (view->model.paused)
        pp_notices_explain(area, "Paused with no samples.", "Press p to resume.");
    else if (summary->duration_s < PATIENCE_S || summary->warning_count)
        pp_notices_explain(area, "Waiting for samples from the target.", "");
    else
        pp_notices_explain(area, "Waiting for samples from the target.",
                           "If none come, quit and run 'probeprof doctor', which checks each link from the "
                           "probe to the chip.");
}

void pp_notices_explain_silence(const struct pp_view *view, struct pp_area *area)
{
    const struct pp_summary *summary = view->summary;
    if (gap_reason(view))
        pp_notices_explain(area, gap_reason(view), "");
    else if (summary->options.awake && summary->sleep.value > 0)
        pp_notices_explain(area, "The core was asleep in every sample.", "Press a for shares of all time.");
    else if (view->model.live)
        explain_wait(view, area);
    else
        pp_notices_explain(area, "This file holds no samples.", "");

    for (size_t i = 0; i < summary->warning_count; i++) {
        pp_area_top(area);
        pp_area_paragraph(area, PP_STYLE_PLAIN, TEXT_MARGIN, INT_MAX, summary->warnings[i].message);
    }
}
