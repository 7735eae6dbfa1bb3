#include "ui/tui/canvas.h"

#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>
#include <wchar.h>

#include "base/array.h"

struct character {
    wchar_t code;
    int width;
    size_t size; /* In bytes. */
};

static struct character read_character(const struct pp_theme *theme, const char *text)
{
    struct character unknown = {L'?', 1, 1};
    while ((text[unknown.size] & 0xC0) == 0x80 && (*text & 0x80))
        unknown.size++;
    wchar_t code = (unsigned char)*text;
    mbstate_t state = {0};
    if (code >= 0x80 && (!theme->utf8 || mbrtowc(&code, text, unknown.size, &state) != unknown.size))
        return unknown;
    int width = wcwidth(code);
    /* Accents stay. Terminals disagree on the width of the invisible marks from U+2000 up. */
    if (width < 0 || (width == 0 && code >= 0x2000))
        return unknown;
    return (struct character){code, width, unknown.size};
}

int pp_text_width(const struct pp_theme *theme, const char *text)
{
    int width = 0;
    while (*text) {
        struct character character = read_character(theme, text);
        width += character.width;
        text += character.size;
    }
    return width;
}

/* The end of the longest start of `text` that fits. */
static const char *fit(const struct pp_theme *theme, const char *text, int width)
{
    while (*text) {
        struct character character = read_character(theme, text);
        if (character.width > width)
            break;
        width -= character.width;
        text += character.size;
    }
    return text;
}

const char *pp_text_after(const struct pp_theme *theme, const char *text, int width)
{
    while (*text && width > 0) {
        struct character character = read_character(theme, text);
        width -= character.width;
        text += character.size;
    }
    return text;
}

static void use_style(const struct pp_pen *pen, enum pp_style style)
{
    attrset((int)pen->theme->styles[pen->selected ? PP_STYLE_SELECTED : style]);
}

static void put(struct pp_pen *pen, enum pp_style style, const char *text, const char *end)
{
    use_style(pen, style);
    for (int start = pen->x; text < end;) {
        struct character character = read_character(pen->theme, text);
        if (character.width)
            mvaddnwstr(pen->y, pen->x, &character.code, 1);
        else if (pen->x > start)
            addnwstr(&character.code, 1);
        pen->x += character.width;
        text += character.size;
    }
}

void pp_pen_text(struct pp_pen *pen, enum pp_style style, const char *text)
{
    if (pp_pen_room(pen) <= 0)
        return;
    const char *end = fit(pen->theme, text, pp_pen_room(pen));
    if (!*end) {
        put(pen, style, text, end);
        return;
    }
    const char *mark = pen->theme->glyphs->cut;
    put(pen, style, text, fit(pen->theme, text, pp_pen_room(pen) - 1));
    put(pen, style, mark, mark + strlen(mark));
    pen->x = pen->end;
}

void pp_pen_tail(struct pp_pen *pen, enum pp_style style, const char *text)
{
    int excess = pp_text_width(pen->theme, text) - pp_pen_room(pen);
    if (excess > 0) {
        pp_pen_text(pen, style, pen->theme->glyphs->cut);
        text = pp_text_after(pen->theme, text, excess + 1);
    }
    pp_pen_text(pen, style, text);
}

void pp_pen_printf(struct pp_pen *pen, enum pp_style style, const char *format, ...)
{
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    pp_pen_text(pen, style, text);
}

struct pp_pen pp_pen_left(struct pp_pen *pen, int width)
{
    struct pp_pen part = *pen;
    pen->x = part.end = PP_MIN(pen->x + PP_MAX(width, 0), pen->end);
    return part;
}

struct pp_pen pp_pen_right(struct pp_pen *pen, int width)
{
    struct pp_pen part = *pen;
    pen->end = part.x = PP_MAX(pen->end - PP_MAX(width, 0), pen->x);
    return part;
}

void pp_pen_text_right(struct pp_pen *pen, enum pp_style style, const char *text)
{
    struct pp_pen part = pp_pen_right(pen, pp_text_width(pen->theme, text));
    pp_pen_text(&part, style, text);
}

void pp_pen_paint(const struct pp_pen *pen, enum pp_style style)
{
    use_style(pen, style);
    for (int x = pen->x; x < pen->end; x++)
        mvaddch(pen->y, x, ' ');
}

void pp_pen_bar(struct pp_pen *pen, enum pp_style style, double fraction)
{
    if (!(fraction > 0))
        return;
    long steps = lround(fmin(fraction, 1) * pp_pen_room(pen) * PP_GLYPH_STEPS);
    for (steps = PP_MAX(steps, 1); steps > 0; steps -= PP_GLYPH_STEPS)
        pp_pen_text(pen, style, pen->theme->glyphs->bar[PP_MIN(steps, PP_GLYPH_STEPS) - 1]);
}

struct pp_pen pp_area_top(struct pp_area *area)
{
    struct pp_pen pen = {.theme = area->theme};
    area->lines_asked++;
    if (area->lines_to_skip > 0) {
        area->lines_to_skip--;
    } else if (area->height > 0) {
        area->height--;
        pen.y = area->y++;
        pen.x = area->x;
        pen.end = area->x + area->width;
    }
    return pen;
}

struct pp_area pp_area_split_bottom(struct pp_area *area, int height)
{
    height = PP_MIN(height, area->height);
    area->height -= height;
    return (struct pp_area){.theme = area->theme,
                            .x = area->x,
                            .y = area->y + area->height,
                            .width = area->width,
                            .height = height};
}

struct pp_pen pp_area_bottom(struct pp_area *area)
{
    struct pp_area line = pp_area_split_bottom(area, 1);
    return pp_area_top(&line);
}

/* Where to break a line: at the last blank that fits, or failing that inside the word. */
static const char *line_end(const struct pp_theme *theme, const char *text, int width)
{
    const char *end = fit(theme, text, PP_MAX(width, 2));
    if (!*end)
        return end;
    for (const char *blank = end; blank > text; blank--) {
        if (*blank == ' ')
            return blank;
    }
    return end;
}

void pp_area_paragraph(struct pp_area *area, enum pp_style style, int margin, int most_lines,
                       const char *text)
{
    for (int line = 1; *text && line <= most_lines; line++) {
        struct pp_pen pen = pp_area_top(area);
        pp_pen_paint(&pen, style);
        pp_pen_left(&pen, margin);
        pp_pen_right(&pen, 1);
        const char *end = line_end(area->theme, text, area->width - margin - 1);
        if (line == most_lines || pp_pen_room(&pen) < 2)
            pp_pen_text(&pen, style, text);
        else
            put(&pen, style, text, end);
        text = end + strspn(end, " ");
    }
}

int pp_area_paragraph_height(const struct pp_area *area, int margin, const char *text)
{
    struct pp_area trial = {.theme = area->theme, .width = area->width};
    pp_area_paragraph(&trial, PP_STYLE_PLAIN, margin, INT_MAX, text);
    return trial.lines_asked;
}
