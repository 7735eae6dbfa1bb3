/* canvas.h: drawing that is clipped to its place, so that no screen has to mind the terminal's size.
 * All text is UTF-8; whatever the terminal cannot show becomes '?'. Widths are in cells. */
#pragma once
#include "base/error.h"
#include "ui/tui/theme.h"

/* The lines of the screen that are still free. */
struct pp_area {
    const struct pp_theme *theme;
    int x, y, width, height;
    int lines_to_skip; /* Scrolled off the top. */
    int lines_asked;   /* Whether they were shown or not. */
};

/* What is left of one line. */
struct pp_pen {
    const struct pp_theme *theme;
    int y, x, end;
    bool selected; /* Overrides every style. */
};

/* Each takes lines out of `area`. A pen for a line that does not fit draws nothing. */
struct pp_pen pp_area_top(struct pp_area *area);
struct pp_pen pp_area_bottom(struct pp_area *area);
struct pp_area pp_area_split_bottom(struct pp_area *area, int height);

/* Wraps text at blanks, between margins, on at most `most_lines` lines that are filled with `style`. */
void pp_area_paragraph(struct pp_area *area, enum pp_style style, int margin, int most_lines,
                       const char *text);

/* How many lines that would take. */
int pp_area_paragraph_height(const struct pp_area *area, int margin, const char *text);

int pp_text_width(const struct pp_theme *theme, const char *text);

/* The text after its first `width` cells. */
const char *pp_text_after(const struct pp_theme *theme, const char *text, int width);

static inline int pp_pen_room(const struct pp_pen *pen)
{
    return pen->end - pen->x;
}

/* Each takes cells out of `pen`, as a pen of their own. */
struct pp_pen pp_pen_left(struct pp_pen *pen, int width);
struct pp_pen pp_pen_right(struct pp_pen *pen, int width);

/* Text that is too long ends in a mark, or for pp_pen_tail begins with one. */
void pp_pen_text(struct pp_pen *pen, enum pp_style style, const char *text);
void pp_pen_tail(struct pp_pen *pen, enum pp_style style, const char *text);
void pp_pen_printf(struct pp_pen *pen, enum pp_style style, const char *format, ...) PP_PRINTF(3, 4);

/* Draws at the right end, and takes those cells out of `pen`. */
void pp_pen_text_right(struct pp_pen *pen, enum pp_style style, const char *text);

/* Paints the background of what is left, without moving. */
void pp_pen_paint(const struct pp_pen *pen, enum pp_style style);

void pp_pen_bar(struct pp_pen *pen, enum pp_style style, double fraction);
