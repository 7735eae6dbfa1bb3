#include "api/excerpt.h"

enum {
    MOST_CORES = 32
};

static bool describes_run(const struct pp_event *event)
{
    return event->kind == PP_EVENT_CLOCK || event->kind == PP_EVENT_PERIOD || event->kind == PP_EVENT_HALT ||
           pp_event_has_text(event);
}

static void set_gaps(struct pp_excerpt *excerpt, uint32_t wanted)
{
    for (unsigned core = 0; core < MOST_CORES; core++) {
        if (!((wanted ^ excerpt->in_gap) >> core & 1))
            continue;
        bool begins = wanted >> core & 1;
        pp_event_list_add(&excerpt->out, begins ? PP_EVENT_GAP_BEGIN : PP_EVENT_GAP_END,
                          pp_excerpt_time(excerpt, excerpt->taken_ns), 0, begins ? PP_GAP_RESET : 0);
        pp_event_list_set_core(&excerpt->out, core);
    }
    excerpt->in_gap = wanted;
}

void pp_excerpt_add(struct pp_excerpt *excerpt, const struct pp_batch *batch, bool keep)
{
    struct pp_event_list *out = &excerpt->out;
    for (size_t i = 0; i < batch->count; i++)
        if (pp_event_is_sample(&batch->events[i]) || batch->events[i].kind == PP_EVENT_GAP_BEGIN)
            excerpt->cores |= UINT32_C(1) << batch->events[i].core % MOST_CORES;
    set_gaps(excerpt, keep ? excerpt->in_source_gap : excerpt->cores);

    size_t kept = out->count;
    pp_event_list_add_batch(out, batch);
    for (size_t i = kept; i < out->count; i++) {
        struct pp_event event = out->events[i];
        uint32_t bit = UINT32_C(1) << event.core % MOST_CORES;
        if (event.kind == PP_EVENT_GAP_BEGIN)
            excerpt->in_source_gap |= bit;
        else if (event.kind == PP_EVENT_GAP_END)
            excerpt->in_source_gap &= ~bit;
        event.time_ns = pp_excerpt_time(excerpt, event.time_ns);
        if (keep || describes_run(&event))
            out->events[kept++] = event;
    }
    out->count = kept;
    if (keep)
        excerpt->in_gap = excerpt->in_source_gap;
    excerpt->taken_ns = batch->end_ns;
    struct pp_batch rest = pp_event_list_batch(out, batch->timing, pp_excerpt_time(excerpt, batch->end_ns));
    excerpt->sink.take(excerpt->sink.context, &rest);
    pp_event_list_clear(out);
}

void pp_excerpt_free(struct pp_excerpt *excerpt)
{
    pp_event_list_free(&excerpt->out);
}
