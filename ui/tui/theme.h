/* theme.h: colours named by meaning, and the symbols that the terminal can show. */
#pragma once
#include <curses.h>
#include <stdbool.h>

enum pp_style {
    PP_STYLE_PLAIN,
    PP_STYLE_STRONG,
    PP_STYLE_FAINT,
    PP_STYLE_LABEL,
    PP_STYLE_TITLE,
    PP_STYLE_HEADING,
    PP_STYLE_SORTED,
    PP_STYLE_SELECTED,
    PP_STYLE_KEY,
    PP_STYLE_LIVE,
    PP_STYLE_COOL,
    PP_STYLE_WARM,
    PP_STYLE_HOT,
    PP_STYLE_ASLEEP,
    PP_STYLE_INLINED,
    PP_STYLE_WARNING,
    PP_STYLE_ATTENTION,
    PP_STYLE_ALARM,
    PP_STYLE_COUNT
};

enum {
    PP_GLYPH_STEPS = 8
};

struct pp_glyphs {
    const char *bar[PP_GLYPH_STEPS];   /* From an eighth of a cell to a whole one. */
    const char *spark[PP_GLYPH_STEPS]; /* From lowest to highest. */
    const char *cut, *pointer, *descending, *ascending, *nesting;
};

struct pp_theme {
    attr_t styles[PP_STYLE_COUNT];
    const struct pp_glyphs *glyphs;
    bool utf8;
};

/* Chooses by the terminal, the locale and NO_COLOR. Curses must have been started. */
void pp_theme_init(struct pp_theme *theme);
