#include "ui/tui/prompt.h"

#include <limits.h>
#include <string.h>

void pp_prompt_ask(struct pp_view *view, const struct pp_question *question, const char *suggestion)
{
    view->question = question;
    if (suggestion)
        snprintf(view->answer, sizeof view->answer, "%s", suggestion);
}

static void finish(struct pp_view *view, bool accepted)
{
    const struct pp_question *question = view->question;
    view->question = NULL;
    question->answered(view, accepted);
}

static void edit(char *text, size_t size, int code)
{
    size_t length = strlen(text);
    if (code == PP_CONTROL('U')) {
        length = 0;
    } else if (code == KEY_BACKSPACE) {
        while (length && (text[--length] & 0xC0) == 0x80)
            continue;
    } else if (code >= ' ' && code <= UCHAR_MAX && length + 1 < size) {
        text[length++] = (char)code;
    }
    text[length] = '\0';
}

void pp_prompt_press(struct pp_view *view, int code)
{
    if (view->question->yes_or_no) {
        finish(view, code == 'y' || code == 'Y');
    } else if (code == KEY_ENTER || code == PP_KEY_ESCAPE) {
        finish(view, code == KEY_ENTER);
    } else {
        edit(view->answer, sizeof view->answer, code);
        if (view->question->changed)
            view->question->changed(view);
    }
}

void pp_prompt_draw(const struct pp_view *view, struct pp_pen *pen)
{
    const struct pp_question *question = view->question;
    pp_pen_printf(pen, question->yes_or_no ? PP_STYLE_WARNING : PP_STYLE_KEY, " %s ", question->label);
    if (pp_text_width(pen->theme, view->answer) + (int)strlen(question->hint) + 3 < pp_pen_room(pen)) {
        pp_pen_right(pen, 1);
        pp_pen_text_right(pen, PP_STYLE_FAINT, question->hint);
    }
    struct pp_pen text = *pen;
    pp_pen_right(&text, 1);
    pp_pen_tail(&text, PP_STYLE_STRONG, view->answer);
    pen->x = text.x;
    pp_pen_text(pen, PP_STYLE_SELECTED, " ");
}
