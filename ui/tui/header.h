/* header.h: the title bar, and the meters that describe the run. */
#pragma once
#include "ui/tui/view.h"

void pp_header_draw_title(const struct pp_view *view, struct pp_area *area);

/* On a small terminal they shrink to one line, and then to none. */
void pp_header_draw_meters(const struct pp_summary *summary, struct pp_area *area);

/* One line: the core's number and its load. */
void pp_header_draw_core(const struct pp_summary *summary, bool in_focus, struct pp_area *area);
