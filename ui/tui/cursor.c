#include "ui/tui/cursor.h"

#include <curses.h>

#include "base/array.h"

enum {
    PAN_STEP = 8
};

static void move_up(struct pp_cursor *cursor, size_t distance)
{
    cursor->selected -= PP_MIN(distance, cursor->selected);
}

static void move_down(struct pp_cursor *cursor, size_t distance)
{
    cursor->selected = cursor->count ? PP_MIN(cursor->selected + distance, cursor->count - 1) : 0;
}

bool pp_cursor_move(struct pp_cursor *cursor, int key)
{
    switch (key) {
    case KEY_UP:
    case 'k':
        move_up(cursor, 1);
        return true;
    case KEY_DOWN:
    case 'j':
        move_down(cursor, 1);
        return true;
    case KEY_PPAGE:
        move_up(cursor, cursor->page);
        cursor->first_shown -= PP_MIN(cursor->page, cursor->first_shown);
        return true;
    case KEY_NPAGE:
        move_down(cursor, cursor->page);
        cursor->first_shown += cursor->page;
        return true;
    case KEY_HOME:
        move_up(cursor, cursor->selected);
        return true;
    case KEY_END:
        move_down(cursor, cursor->count);
        return true;
    case KEY_LEFT:
        cursor->pan = PP_MAX(cursor->pan - PAN_STEP, 0);
        return true;
    case KEY_RIGHT:
        cursor->pan += PAN_STEP;
        return true;
    default:
        return false;
    }
}

void pp_cursor_fit(struct pp_cursor *cursor, size_t count, int height)
{
    cursor->count = count;
    cursor->page = (size_t)PP_MAX(height, 1);
    move_down(cursor, 0);
    size_t last_start = count - PP_MIN(count, cursor->page);
    cursor->first_shown = PP_MIN(cursor->first_shown, PP_MIN(cursor->selected, last_start));
    if (cursor->selected >= cursor->first_shown + cursor->page)
        cursor->first_shown = cursor->selected + 1 - cursor->page;
}

void pp_cursor_jump(struct pp_cursor *cursor, size_t item)
{
    cursor->selected = item;
    if (item < cursor->first_shown || item + cursor->page / 4 >= cursor->first_shown + cursor->page)
        cursor->first_shown = item - PP_MIN(item, cursor->page / 2);
}

void pp_cursor_limit_pan(struct pp_cursor *cursor, int excess)
{
    cursor->pan = PP_MIN(cursor->pan, PP_MAX(excess, 0));
}
