#include "formats/import/spans/sorter.h"

#include <stdlib.h>

#include "base/array.h"

enum {
    HELD_BYTES = 4 * 1024 * 1024, /* Also for the windows of all runs together, while they are merged. */
    WRITE_BYTES = 64 * 1024,
};

struct pp_sorted_run {
    uint64_t offset, end; /* Of what is not yet read from the file. */
    char *window;
    size_t at, size;
};

static int compare_marks(const struct pp_mark *a, const struct pp_mark *b)
{
    return a->time != b->time ? pp_compare_numbers(a->time, b->time)
           : a->end != b->end ? pp_compare_numbers(b->end, a->end)
                              : pp_compare_numbers(a->order, b->order);
}

static int compare_held(const void *a, const void *b)
{
    return compare_marks(*(const void *const *)a, *(const void *const *)b);
}

static const struct pp_mark *head_of(const struct pp_sorted_run *run)
{
    return (const void *)(run->window + run->at);
}

static int compare_runs(const void *a, const void *b)
{
    return compare_marks(head_of(a), head_of(b));
}

static void sort_held(struct pp_mark_sorter *sorter)
{
    if (sorter->count)
        qsort(sorter->index, sorter->count, sizeof *sorter->index, compare_held);
}

static bool spill(struct pp_mark_sorter *sorter, pp_error *err)
{
    if (!sorter->file)
        sorter->file = pp_file_scratch(err);
    if (!sorter->file)
        return false;
    if (!PP_RESERVE(sorter->runs, sorter->run_capacity, sorter->run_count + 1))
        return pp_fail_memory(err);
    sort_held(sorter);
    char piece[WRITE_BYTES];
    for (size_t i = 0, used = 0; i < sorter->count; i++) {
        size_t size = pp_mark_size(sorter->index[i]);
        memcpy(piece + used, sorter->index[i], size);
        used += size;
        if (used + sizeof(struct pp_mark) <= sizeof piece && i + 1 < sorter->count)
            continue;
        if (!pp_file_write(sorter->file, piece, used, err))
            return pp_hint(err, "a long trace is sorted in a scratch file; TMPDIR says where");
        used = 0;
    }
    sorter->runs[sorter->run_count++] =
        (struct pp_sorted_run){.offset = sorter->file_size, .end = sorter->file_size + sorter->held_size};
    sorter->file_size += sorter->held_size;
    sorter->held_size = sorter->count = 0;
    return true;
}

bool pp_mark_sorter_add(struct pp_mark_sorter *sorter, const struct pp_mark *mark, pp_error *err)
{
    if (sorter->held_size + sizeof *mark > HELD_BYTES && !spill(sorter, err))
        return false;
    if (!sorter->held)
        sorter->held = malloc(HELD_BYTES);
    if (!sorter->held || !PP_RESERVE(sorter->index, sorter->index_capacity, sorter->count + 1))
        return pp_fail_memory(err);
    size_t size = pp_mark_size(mark);
    sorter->index[sorter->count++] = memcpy(sorter->held + sorter->held_size, mark, size);
    sorter->held_size += size;
    return true;
}

/* Puts a run that has marks left among those to be merged, with the first of them whole in its window. */
static bool offer(struct pp_mark_sorter *sorter, struct pp_sorted_run *run, size_t window_size,
                  struct pp_heap *heap, pp_error *err)
{
    size_t left = run->size - run->at;
    if (left < sizeof(struct pp_mark) && run->offset < run->end) {
        size_t wanted = (size_t)PP_MIN(window_size - left, run->end - run->offset), got = 0;
        memmove(run->window, run->window + run->at, left);
        if (!pp_file_read_at(sorter->file, run->offset, run->window + left, wanted, &got, err))
            return false;
        if (got < wanted)
            return pp_fail(err, PP_E_IO, "a scratch file has lost its end");
        run->offset += got;
        run->at = 0;
        run->size = left + got;
    }
    return run->at == run->size || pp_heap_push(heap, run) || pp_fail_memory(err);
}

bool pp_mark_sorter_drain(struct pp_mark_sorter *sorter,
                          bool (*take)(void *context, const struct pp_mark *mark, pp_error *err),
                          void *context, pp_error *err)
{
    bool ok = true;
    if (!sorter->run_count) {
        sort_held(sorter);
        for (size_t i = 0; ok && i < sorter->count; i++)
            ok = take(context, sorter->index[i], err);
        return ok;
    }
    ok = spill(sorter, err);
    free(sorter->held);
    sorter->held = NULL;
    struct pp_heap heap = {.compare = compare_runs};
    size_t window_size = PP_MAX(HELD_BYTES / sorter->run_count, 4 * sizeof(struct pp_mark));
    for (struct pp_sorted_run *run = sorter->runs; ok && run < sorter->runs + sorter->run_count; run++) {
        run->window = malloc(window_size);
        ok = run->window ? offer(sorter, run, window_size, &heap, err) : pp_fail_memory(err);
    }
    while (ok && heap.count) {
        struct pp_sorted_run *run = pp_heap_pop(&heap);
        const struct pp_mark *mark = head_of(run);
        run->at += pp_mark_size(mark);
        ok = take(context, mark, err) && offer(sorter, run, window_size, &heap, err);
    }
    free(heap.items);
    return ok;
}

void pp_mark_sorter_free(struct pp_mark_sorter *sorter)
{
    for (size_t i = 0; i < sorter->run_count; i++)
        free(sorter->runs[i].window);
    free(sorter->runs);
    free(sorter->held);
    free(sorter->index);
    pp_file_close(sorter->file);
    *sorter = (struct pp_mark_sorter){0};
}
