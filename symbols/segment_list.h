/* segment_list.h: the code of several files that are on one chip together. Start with one of all zeros. */
#pragma once
#include "base/error.h"
#include "base/image.h"

struct pp_segment_list {
    struct pp_segment *items; /* Sorted by run address; none overlap. */
    size_t count, capacity;
};

/* Fails if the image could not be on a chip together with those in the list. */
bool pp_segment_list_check(const struct pp_segment_list *list, struct pp_image image, pp_error *err);

/* False, with the list unchanged, if memory ran out. */
bool pp_segment_list_add(struct pp_segment_list *list, struct pp_image image);
