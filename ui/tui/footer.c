#include "ui/tui/footer.h"

#include <stdarg.h>
#include <string.h>

#include "base/array.h"
#include "base/os/clock.h"
#include "ui/tui/keys.h"
#include "ui/tui/prompt.h"

enum {
    MESSAGE_SECONDS = 5,
    LEAST_HEIGHT_FOR_KEYS = 5,
};

void pp_footer_say(struct pp_view *view, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(view->message, sizeof view->message, format, arguments);
    va_end(arguments);
    view->message_style = PP_STYLE_TITLE;
    view->message_until_ns = pp_now_ns() + MESSAGE_SECONDS * PP_SECOND;
}

void pp_footer_complain(struct pp_view *view, const pp_error *err)
{
    pp_footer_say(view, "Error: %s%s%s", err->message, *err->hint ? "; " : "", err->hint);
    view->message_style = PP_STYLE_ALARM;
    view->message_until_ns = UINT64_MAX;
}

void pp_footer_dismiss(struct pp_view *view)
{
    *view->message = '\0';
}

bool pp_footer_expire(struct pp_view *view)
{
    if (!*view->message || pp_now_ns() < view->message_until_ns)
        return false;
    pp_footer_dismiss(view);
    return true;
}

/* 0 for a key that is not in the bar. */
static int width_in_bar(const struct pp_view *view, const struct pp_key *key)
{
    return key->label && pp_key_offered(view, key) ? (int)(strlen(key->name) + strlen(key->label)) + 3 : 0;
}

/* Draws the keys that fit and still leave `reserved` cells. */
static void draw_keys(const struct pp_view *view, struct pp_pen *pen, const struct pp_key *keys, int reserved)
{
    for (const struct pp_key *key = keys; key->act; key++) {
        int width = width_in_bar(view, key);
        if (!width || width > pp_pen_room(pen) - reserved)
            continue;
        pp_pen_printf(pen, PP_STYLE_KEY, " %s", key->name);
        pp_pen_printf(pen, PP_STYLE_PLAIN, " %s ", key->label);
    }
}

static void draw_key_bar(const struct pp_view *view, struct pp_pen *pen)
{
    const struct pp_screen *front = pp_view_front(view);
    int reserved = 0;
    for (const struct pp_key *key = pp_general_keys; key->act; key++)
        reserved += width_in_bar(view, key);
    draw_keys(view, pen, front->keys, reserved);
    if (!front->is_page)
        draw_keys(view, pen, pp_figure_keys, reserved);
    draw_keys(view, pen, pp_general_keys, 0);
}

void pp_footer_draw(const struct pp_view *view, struct pp_area *area)
{
    if (view->question) {
        struct pp_pen pen = pp_area_bottom(area);
        pp_prompt_draw(view, &pen);
    } else if (area->height >= LEAST_HEIGHT_FOR_KEYS) {
        struct pp_pen pen = pp_area_bottom(area);
        draw_key_bar(view, &pen);
    }
    int height = pp_area_paragraph_height(area, 1, view->message);
    struct pp_area place = pp_area_split_bottom(area, PP_MIN(height, area->height / 2));
    pp_area_paragraph(&place, view->message_style, 1, place.height, view->message);
}
