/* notices.h: why the figures are in doubt, or missing. */
#pragma once
#include "ui/tui/view.h"

enum pp_style pp_warning_style(unsigned code);

/* The gap that the run is in, and the gravest warnings. */
void pp_notices_draw(const struct pp_view *view, struct pp_area *area);

/* In place of a list that has no samples to show. */
void pp_notices_explain_silence(const struct pp_view *view, struct pp_area *area);

/* In place of a list that is empty for a reason of its own. */
void pp_notices_explain(struct pp_area *area, const char *headline, const char *detail);
