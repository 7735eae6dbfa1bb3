/* cursor.h: a selection in a list that scrolls. Start with one that is all zeros. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

struct pp_cursor {
    size_t selected, first_shown;
    size_t count, page; /* As last drawn. */
    int pan;            /* Cells scrolled off to the left. */
};

/* False if the key is not one that moves. */
bool pp_cursor_move(struct pp_cursor *cursor, int key);

/* Keeps the selection inside the list and in sight. */
void pp_cursor_fit(struct pp_cursor *cursor, size_t count, int height);

/* Selects an item, and brings it to the middle if it is out of sight. */
void pp_cursor_jump(struct pp_cursor *cursor, size_t item);

/* Keeps the pan from going past the end of the widest text, which is `excess` cells too wide. */
void pp_cursor_limit_pan(struct pp_cursor *cursor, int excess);
