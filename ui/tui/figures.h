/* figures.h: the columns of numbers that start every list, and how their values are written. */
#pragma once
#include "profile/summary.h"
#include "ui/tui/canvas.h"

struct pp_figures {
    struct pp_share share;
    uint64_t samples; /* With none, and no share, the columns stay blank. */
    bool from_polling;
    double bar; /* From 0 to 1. */
    enum pp_style style;
};

struct pp_number {
    char text[32];
};

/* "12.34%", "<0.01%" or "100.0%". */
struct pp_number pp_percent(double fraction);

/* "12.10-12.58", in per cent. */
struct pp_number pp_interval(struct pp_share share);

/* Every digit up to seven, then "12.35 M". */
struct pp_number pp_count(uint64_t count);

enum pp_style pp_heat(double fraction);

/* These draw the columns that leave `text_width` cells for what follows, and move the pen past them.
 * `sort_mark` goes on the share, or is NULL. */
void pp_figures_heading(struct pp_pen *pen, int text_width, const char *sort_mark);
void pp_figures_row(struct pp_pen *pen, int text_width, const struct pp_figures *figures);
