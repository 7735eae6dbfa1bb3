/* display.h: curses, drawing into the terminal's queue so that it never waits and never exits. */
#pragma once
#include "base/error.h"
#include "ui/tui/canvas.h"

struct pp_display;

#define PP_CONTROL(letter) ((letter) - '@')

enum {
    PP_KEY_NONE = ERR,
    PP_KEY_ESCAPE = 27,
};

struct pp_display *pp_display_open(pp_error *err);

/* NULL is harmless. */
void pp_display_close(struct pp_display *display);

/* Waits for a key, a signal or the time. False if the terminal is gone. */
bool pp_display_wait(struct pp_display *display, uint64_t timeout_ns);

/* A byte, a curses key code, KEY_RESIZE or PP_KEY_NONE. Every form of Enter is KEY_ENTER, and every form of
 * Backspace is KEY_BACKSPACE. */
int pp_display_key(void);

/* Gives a blank screen to draw on. False while the terminal has not taken the previous frame. */
bool pp_display_begin_frame(struct pp_display *display, struct pp_area *screen);
void pp_display_end_frame(struct pp_display *display);

/* Makes the next frame repaint everything. */
void pp_display_repaint(void);

/* Returns to the shell until the job is continued. */
void pp_display_suspend(struct pp_display *display);
