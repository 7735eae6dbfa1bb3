/* warnings_screen.c: every warning in full. */
#include <limits.h>

#include "base/warning.h"
#include "ui/tui/notices.h"
#include "ui/tui/page.h"

static void write_warnings(const struct pp_view *view, struct pp_area *area)
{
    const struct pp_summary *summary = view->summary;
    if (!summary->warning_count) {
        pp_area_top(area);
        pp_area_paragraph(area, PP_STYLE_PLAIN, 3, INT_MAX, "There are no warnings.");
    }
    for (size_t i = 0; i < summary->warning_count; i++) {
        const struct pp_summary_warning *warning = &summary->warnings[i];
        pp_area_top(area);
        struct pp_pen pen = pp_area_top(area);
        pp_pen_printf(&pen, pp_warning_style(warning->code), " %s ", pp_warning_name(warning->code));
        pp_area_paragraph(area, PP_STYLE_PLAIN, 3, INT_MAX, warning->message);
    }
}

static void draw(struct pp_view *view, struct pp_area *area)
{
    pp_page_draw(view, area, write_warnings);
}

const struct pp_screen pp_warnings_screen = {
    .name = "Warnings", .keys = pp_page_keys, .is_page = true, .draw = draw, .navigate = pp_page_navigate};
