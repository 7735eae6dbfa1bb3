/* sorter.h: puts any number of marks in order, in a few megabytes and a scratch file. The order is by time,
 * then longest first, then as in the file. Start with one that is all zeros. */
#pragma once
#include "base/heap.h"
#include "base/os/file.h"
#include "formats/import/spans/mark.h"

struct pp_sorted_run;

struct pp_mark_sorter {
    char *held; /* Marks that are not in the file yet. */
    size_t held_size;
    const void **index;
    size_t count, index_capacity;

    struct pp_file *file;
    uint64_t file_size;
    struct pp_sorted_run *runs;
    size_t run_count, run_capacity;
};

bool pp_mark_sorter_add(struct pp_mark_sorter *sorter, const struct pp_mark *mark, pp_error *err);

/* Gives `take` every mark, once. Stops if that fails. */
bool pp_mark_sorter_drain(struct pp_mark_sorter *sorter,
                          bool (*take)(void *context, const struct pp_mark *mark, pp_error *err),
                          void *context, pp_error *err);
void pp_mark_sorter_free(struct pp_mark_sorter *sorter);
