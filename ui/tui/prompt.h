/* prompt.h: asking a question on the bottom line. The view's `answer` holds what is typed. */
#pragma once
#include "ui/tui/view.h"

/* `suggestion` is NULL to keep the previous answer. */
void pp_prompt_ask(struct pp_view *view, const struct pp_question *question, const char *suggestion);
void pp_prompt_press(struct pp_view *view, int code);
void pp_prompt_draw(const struct pp_view *view, struct pp_pen *pen);
