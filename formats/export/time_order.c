#include "formats/export/time_order.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

enum {
    MOST_WAITING = 1 << 18,
    LONGEST_WAIT_NS = 1000 * 1000 * 1000,
};

struct line {
    uint64_t time_ns, number;
    char text[];
};

static int compare_lines(const void *left, const void *right)
{
    const struct line *a = left, *b = right;
    return (a->time_ns != b->time_ns ? a->time_ns < b->time_ns : a->number < b->number) ? -1 : 1;
}

static void pass_on_first(struct pp_time_order *order)
{
    struct line *first = pp_heap_pop(&order->waiting);
    order->passed_ns = PP_MAX(order->passed_ns, first->time_ns);
    order->take(order->context, order->passed_ns, first->text);
    free(first);
}

static bool first_is_due(const struct pp_time_order *order)
{
    const struct line *first = order->waiting.count ? order->waiting.items[0] : NULL;
    return first &&
           (order->waiting.count > MOST_WAITING || order->latest_ns - first->time_ns > LONGEST_WAIT_NS);
}

void pp_time_order_add(struct pp_time_order *order, uint64_t time_ns, const struct pp_buffer *line)
{
    struct line *added = line->out_of_memory ? NULL : malloc(sizeof *added + line->size + 1);
    if (added) {
        *added = (struct line){time_ns, order->added++};
        memcpy(added->text, pp_buffer_text(line), line->size + 1);
    }
    order->waiting.compare = compare_lines;
    if (!added || !pp_heap_push(&order->waiting, added)) {
        free(added);
        order->out_of_memory = true;
    }
    order->latest_ns = PP_MAX(order->latest_ns, time_ns);
    while (first_is_due(order))
        pass_on_first(order);
}

bool pp_time_order_finish(struct pp_time_order *order, pp_error *err)
{
    while (order->waiting.count)
        pass_on_first(order);
    free(order->waiting.items);
    return !order->out_of_memory || pp_fail_memory(err);
}
