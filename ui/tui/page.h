/* page.h: what the screens of scrolling text have in common. */
#pragma once
#include "ui/tui/view.h"

extern const struct pp_key pp_page_keys[];

/* Opens the page, or closes it if it is open. */
void pp_page_toggle(struct pp_view *view, const struct pp_screen *page);

bool pp_page_navigate(struct pp_view *view, int key);

/* `write` takes the whole text's lines from the top of the area that it is given. */
void pp_page_draw(struct pp_view *view, struct pp_area *area,
                  void (*write)(const struct pp_view *view, struct pp_area *area));
