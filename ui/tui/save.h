/* save.h: asking where to save a recording, and saving it. */
#pragma once
#include "ui/tui/view.h"

void pp_save_ask(struct pp_view *view);
