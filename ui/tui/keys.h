/* keys.h: the keys that screens have in common, and how a key finds its action. */
#pragma once
#include "ui/tui/view.h"

extern const struct pp_key pp_figure_keys[];  /* For every screen but the pages. */
extern const struct pp_key pp_general_keys[]; /* For all. */

bool pp_key_offered(const struct pp_view *view, const struct pp_key *key);
void pp_keys_press(struct pp_view *view, int code);
