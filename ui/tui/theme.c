#include "ui/tui/theme.h"

#include <string.h>

#include "base/os/locale.h"
#include "base/os/path.h"

enum {
    USERS_COLOUR = -1 /* The terminal's own, so that light and dark backgrounds both work. */
};

static const struct {
    short foreground, background;
    attr_t with_colour, without_colour;
} styles[PP_STYLE_COUNT] = {
    [PP_STYLE_PLAIN] = {USERS_COLOUR, USERS_COLOUR, A_NORMAL, A_NORMAL},
    [PP_STYLE_STRONG] = {USERS_COLOUR, USERS_COLOUR, A_BOLD, A_BOLD},
    [PP_STYLE_FAINT] = {USERS_COLOUR, USERS_COLOUR, A_DIM, A_DIM},
    [PP_STYLE_LABEL] = {COLOR_CYAN, USERS_COLOUR, A_NORMAL, A_NORMAL},
    [PP_STYLE_TITLE] = {COLOR_WHITE, COLOR_BLUE, A_BOLD, A_REVERSE},
    [PP_STYLE_HEADING] = {COLOR_BLACK, COLOR_GREEN, A_NORMAL, A_UNDERLINE},
    [PP_STYLE_SORTED] = {COLOR_BLACK, COLOR_CYAN, A_NORMAL, A_UNDERLINE | A_BOLD},
    [PP_STYLE_SELECTED] = {COLOR_BLACK, COLOR_CYAN, A_NORMAL, A_REVERSE},
    [PP_STYLE_KEY] = {COLOR_CYAN, USERS_COLOUR, A_BOLD, A_BOLD},
    [PP_STYLE_LIVE] = {COLOR_BLACK, COLOR_GREEN, A_NORMAL, A_REVERSE},
    [PP_STYLE_COOL] = {COLOR_GREEN, USERS_COLOUR, A_NORMAL, A_NORMAL},
    [PP_STYLE_WARM] = {COLOR_YELLOW, USERS_COLOUR, A_NORMAL, A_NORMAL},
    [PP_STYLE_HOT] = {COLOR_RED, USERS_COLOUR, A_BOLD, A_BOLD},
    [PP_STYLE_ASLEEP] = {COLOR_CYAN, USERS_COLOUR, A_NORMAL, A_NORMAL},
    [PP_STYLE_INLINED] = {COLOR_MAGENTA, USERS_COLOUR, A_BOLD, A_BOLD},
    [PP_STYLE_WARNING] = {COLOR_YELLOW, USERS_COLOUR, A_BOLD, A_BOLD},
    [PP_STYLE_ATTENTION] = {COLOR_BLACK, COLOR_YELLOW, A_NORMAL, A_BOLD},
    [PP_STYLE_ALARM] = {COLOR_WHITE, COLOR_RED, A_BOLD, A_REVERSE | A_BOLD},
};

static const struct pp_glyphs unicode_glyphs = {
    .bar = {"▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"},
    .spark = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"},
    .cut = "…",
    .pointer = "▸",
    .descending = "▾",
    .ascending = "▴",
    .nesting = "│ ",
};

static const struct pp_glyphs ascii_glyphs = {
    .bar = {".", ".", ".", ":", ":", ":", "#", "#"},
    .spark = {"_", ".", ":", "-", "=", "+", "*", "#"},
    .cut = "~",
    .pointer = ">",
    .descending = "v",
    .ascending = "^",
    .nesting = "| ",
};

/* The Linux console's fonts and DEC's terminals have no partial blocks, whatever the locale says. */
static bool has_blocks(const char *terminal)
{
    return strncmp(terminal, "linux", 5) != 0 && strncmp(terminal, "vt", 2) != 0;
}

void pp_theme_init(struct pp_theme *theme)
{
    theme->utf8 = pp_locale_is_utf8();
    theme->glyphs = theme->utf8 && has_blocks(termname()) ? &unicode_glyphs : &ascii_glyphs;

    bool colour = !pp_environment("NO_COLOR") && has_colors() && start_color() == OK &&
                  COLOR_PAIRS > PP_STYLE_COUNT && use_default_colors() == OK;
    for (int style = 0; style < PP_STYLE_COUNT; style++) {
        theme->styles[style] = colour ? styles[style].with_colour : styles[style].without_colour;
        if (colour && styles[style].foreground != USERS_COLOUR) {
            init_pair((short)style, styles[style].foreground, styles[style].background);
            theme->styles[style] |= (attr_t)COLOR_PAIR(style);
        }
    }
}
