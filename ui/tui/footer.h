/* footer.h: the bottom of the screen: a passing message, and the key bar or a question. */
#pragma once
#include "ui/tui/view.h"

/* A remark stays for a few seconds, an error until the next key. */
void pp_footer_say(struct pp_view *view, const char *format, ...) PP_PRINTF(2, 3);
void pp_footer_complain(struct pp_view *view, const pp_error *err);
void pp_footer_dismiss(struct pp_view *view);

/* True if a message has just run out. */
bool pp_footer_expire(struct pp_view *view);

void pp_footer_draw(const struct pp_view *view, struct pp_area *area);
