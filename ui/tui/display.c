#include "ui/tui/display.h"

#include <locale.h>
#include <stdlib.h>
#include <term.h>

#include "base/array.h"
#include "base/os/path.h"
#include "base/os/terminal.h"

enum {
    ESCAPE_DELAY_MS = 50,
    LARGEST_SIDE = 2000, /* Curses exits if it cannot allocate a screen. */
};

struct pp_display {
    struct pp_terminal *terminal;
    SCREEN *screen;
    struct pp_theme theme;
};

/* Terminals often send these in place of what their description says. */
static const struct {
    const char *sequence;
    int key;
} common_keys[] = {
    {"\033[A", KEY_UP},     {"\033[B", KEY_DOWN},   {"\033[C", KEY_RIGHT}, {"\033[D", KEY_LEFT},
    {"\033[H", KEY_HOME},   {"\033[F", KEY_END},    {"\033[1~", KEY_HOME}, {"\033[4~", KEY_END},
    {"\033[5~", KEY_PPAGE}, {"\033[6~", KEY_NPAGE},
};

static bool check_terminal_type(FILE *output, pp_error *err)
{
    const char *type = pp_environment("TERM");
    int found = 0;
    if (!type) {
        pp_fail(err, PP_E_UNSUPPORTED, "the live view needs a terminal type, and TERM is not set");
    } else if (setupterm(type, fileno(output), &found) != OK) {
        pp_fail(err, PP_E_UNSUPPORTED, "the terminal type '%.60s' is not known on this computer", type);
    } else {
        bool addressable = cursor_address != NULL;
        del_curterm(cur_term);
        if (addressable)
            return true;
        pp_fail(err, PP_E_UNSUPPORTED, "a '%.60s' terminal cannot show the live view", type);
    }
    return pp_hint(err, "try TERM=xterm, or pipe the output through cat to get a plain table");
}

/* Curses sees only the queue, so it cannot ask the terminal itself. */
static bool follow_size(void)
{
    int height;
    int width;
    if (!pp_terminal_size(&height, &width))
        return false;
    height = PP_MIN(height, LARGEST_SIDE);
    width = PP_MIN(width, LARGEST_SIDE);
    if (!is_term_resized(height, width))
        return false;
    resize_term(height, width);
    pp_display_repaint();
    return true;
}

static void enter(void)
{
    refresh();
    keypad(stdscr, TRUE);
    curs_set(0);
}

/* Leaves the screen once, unseen, to learn which bytes do that. */
static void rehearse_leaving(struct pp_display *display)
{
    enter();
    refresh();
    pp_terminal_discard(display->terminal);
    endwin();
    pp_terminal_keep_for_crash(display->terminal);
}

static bool start_curses(struct pp_display *display, pp_error *err)
{
    FILE *output = pp_terminal_queue(display->terminal);
    if (!check_terminal_type(output, err))
        return false;
    setlocale(LC_CTYPE, "");
    display->screen = newterm(NULL, output, stdin);
    if (!display->screen)
        return pp_fail_memory(err);
    noecho();
    nodelay(stdscr, TRUE);
    meta(stdscr, TRUE); /* Keeps the eighth bit of input. What this writes is discarded below. */
    typeahead(-1);
    set_escdelay(ESCAPE_DELAY_MS);
    keypad(stdscr, TRUE);
    for (size_t i = 0; i < PP_COUNT(common_keys); i++) {
        if (!key_defined(common_keys[i].sequence))
            define_key(common_keys[i].sequence, common_keys[i].key);
    }
    pp_theme_init(&display->theme);
    rehearse_leaving(display);
    enter();
    return true;
}

struct pp_display *pp_display_open(pp_error *err)
{
    struct pp_display *display = calloc(1, sizeof *display);
    if (!display) {
        pp_fail_memory(err);
        return NULL;
    }
    display->terminal = pp_terminal_take(err);
    if (!display->terminal || !start_curses(display, err)) {
        pp_display_close(display);
        return NULL;
    }
    return display;
}

void pp_display_close(struct pp_display *display)
{
    if (!display)
        return;
    if (display->screen) {
        endwin();
        delscreen(display->screen);
    }
    pp_terminal_give_back(display->terminal);
    setlocale(LC_CTYPE, "C");
    free(display);
}

bool pp_display_wait(struct pp_display *display, uint64_t timeout_ns)
{
    return pp_terminal_wait(display->terminal, timeout_ns);
}

/* After Esc. Drops the rest of an unknown key's sequence, whose letters would act as commands. */
static bool skip_sequence(void)
{
    int next = getch();
    if (next != '[' && next != 'O') {
        if (next != ERR)
            ungetch(next);
        return false;
    }
    do
        next = getch();
    while (next >= ' ' && next < '@');
    return true;
}

int pp_display_key(void)
{
    if (follow_size())
        return KEY_RESIZE;
    /* Or getch would refresh, and queue a frame that the terminal is not ready for. */
    untouchwin(stdscr);
    int key = getch();
    while (key == PP_KEY_ESCAPE && skip_sequence())
        key = getch();
    if (key == '\n' || key == '\r')
        return KEY_ENTER;
    return key == '\b' || key == 0x7F ? KEY_BACKSPACE : key;
}

bool pp_display_begin_frame(struct pp_display *display, struct pp_area *screen)
{
    if (!pp_terminal_send(display->terminal))
        return false;
    follow_size();
    erase();
    *screen = (struct pp_area){.theme = &display->theme, .width = COLS, .height = LINES};
    return true;
}

void pp_display_end_frame(struct pp_display *display)
{
    move(LINES - 1, 0);
    refresh();
    pp_terminal_send(display->terminal);
}

void pp_display_repaint(void)
{
    clearok(curscr, TRUE);
}

void pp_display_suspend(struct pp_display *display)
{
    endwin();
    pp_terminal_suspend(display->terminal);
    enter();
}
