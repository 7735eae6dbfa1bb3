/* time_order.h: puts lines of text that come a little out of step into time order, in bounded memory. */
#pragma once
#include <stdint.h>

#include "base/buffer.h"
#include "base/heap.h"

/* Start with one that is all zeros, but for the first two fields. */
struct pp_time_order {
    /* Times never go back: a line that came too late for its place takes that of the line before. */
    void (*take)(void *context, uint64_t time_ns, const char *line);
    void *context;

    struct pp_heap waiting;
    uint64_t added, latest_ns, passed_ns;
    bool out_of_memory;
};

/* Lines of one time keep their order. */
void pp_time_order_add(struct pp_time_order *order, uint64_t time_ns, const struct pp_buffer *line);

/* Passes on those that are left, and frees the memory. */
bool pp_time_order_finish(struct pp_time_order *order, pp_error *err);
