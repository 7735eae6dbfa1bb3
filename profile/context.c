#include "profile/context.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "base/event_list.h"
#include "base/text.h"
#include "base/warning.h"
#include "profile/summarise.h"

enum verdict {
    UNJUDGED,
    INSIDE,
    OUTSIDE,
};

enum {
    SLICE_EVENTS = 512
};

bool pp_context_parse(const char *text, struct pp_context *context)
{
    *context = (struct pp_context){0};
    if (snprintf(context->name, sizeof context->name, "%s", text) >= (int)sizeof context->name)
        return false;
    const char *name = pp_text_trim(context->name);
    pp_text_printable(context->name, sizeof context->name, memmove(context->name, name, strlen(name) + 1));
    context->kind = strcasecmp(context->name, "thread") == 0 ? PP_IN_THREAD_MODE
                    : strcasecmp(context->name, "handlers") == 0 || strcasecmp(context->name, "handler") == 0
                        ? PP_IN_HANDLER_MODE
                        : PP_IN_HANDLER;
    return *context->name;
}

const char *pp_context_title(const struct pp_context *context)
{
    return context->kind == PP_IN_THREAD_MODE    ? "thread mode"
           : context->kind == PP_IN_HANDLER_MODE ? "handler mode"
                                                 : context->name;
}

bool pp_context_filter_start(struct pp_context_filter *filter, const struct pp_context *wanted,
                             const struct pp_ledger *whole)
{
    filter->wanted = *wanted;
    filter->placed = 0;
    filter->matched = false;
    memset(filter->verdicts, UNJUDGED, sizeof filter->verdicts);
    pp_task_filter_start(&filter->task, wanted->kind == PP_IN_TASK ? wanted->name : "");
    pp_ledger_free(filter->ledger);
    filter->ledger = wanted->kind ? pp_ledger_new(whole->symbols, &whole->pace, whole->now_ns) : NULL;
    return filter->ledger || !wanted->kind;
}

void pp_context_filter_free(struct pp_context_filter *filter)
{
    pp_ledger_free(filter->ledger);
    pp_handler_names_free(&filter->names);
}

/* "IRQ28" is "irq 28". */
static bool same_title(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, " ");
        b += strspn(b, " ");
        if (!*a || tolower((unsigned char)*a) != tolower((unsigned char)*b))
            return !*a && !*b;
    }
}

static bool is_wanted(struct pp_context_filter *filter, unsigned exception)
{
    const struct pp_context *wanted = &filter->wanted;
    if (wanted->kind != PP_IN_HANDLER || exception == PP_THREAD_MODE)
        return wanted->kind == (exception == PP_THREAD_MODE ? PP_IN_THREAD_MODE : PP_IN_HANDLER_MODE);
    char title[16];
    pp_exception_title(exception, title);
    const char *name = pp_handler_name(&filter->names, filter->ledger->symbols, exception);
    uint32_t number;
    return same_title(wanted->name, title) || (name && strcasecmp(wanted->name, name) == 0) ||
           (pp_parse_u32(wanted->name, &number) && number == exception);
}

static bool is_inside(struct pp_context_filter *filter)
{
    uint8_t *verdict = &filter->verdicts[filter->exception];
    if (*verdict == UNJUDGED)
        *verdict = is_wanted(filter, filter->exception) ? INSIDE : OUTSIDE;
    filter->matched |= *verdict == INSIDE;
    return *verdict == INSIDE;
}

/* The few cycles between an exit and the next entry or return are left with the handler. */
static void follow(struct pp_context_filter *filter, const struct pp_event *event)
{
    if (event->kind == PP_EVENT_EXCEPTION && event->value < PP_EXCEPTIONS) {
        filter->traced = filter->known = true;
        filter->exception = event->value;
        if (filter->ledger)
            is_inside(filter);
    } else if (pp_event_breaks_trace(event)) {
        filter->known = false;
    }
}

/* A polled sample does not come in order with the trace, so nothing says where it was taken. */
static bool admits_sample(struct pp_context_filter *filter, const struct pp_event *sample)
{
    if (!filter->known || sample->kind > PP_EVENT_SWO_SLEEP)
        return false;
    filter->placed += sample->detail;
    return sample->kind == PP_EVENT_SWO_SLEEP ? filter->wanted.kind == PP_IN_THREAD_MODE : is_inside(filter);
}

static bool sets_pace(const struct pp_context_filter *filter, const struct pp_event *event)
{
    if (event->kind == PP_EVENT_UNCLOCKED_SLEEP)
        return filter->wanted.kind == PP_IN_THREAD_MODE;
    return event->kind >= PP_EVENT_CLOCK && event->kind <= PP_EVENT_GAP_END;
}

static bool admits_for_task(struct pp_context_filter *filter, const struct pp_event *event,
                            struct pp_event *passed)
{
    *passed = *event;
    if (event->kind == PP_EVENT_UNCLOCKED_SLEEP)
        return filter->task.wants_idle;
    bool maybe_in_handler = filter->traced && !(filter->known && filter->exception == PP_THREAD_MODE);
    return sets_pace(filter, event) ||
           pp_task_filter_admits(&filter->task, passed, maybe_in_handler, &filter->placed);
}

bool pp_context_filter_take(struct pp_context_filter *filter, const struct pp_batch *batch,
                            const struct pp_event *event, struct pp_event *passed)
{
    if (event->kind == PP_EVENT_HANDLER_NAME && event->detail < PP_EXCEPTIONS) {
        filter->verdicts[event->detail] = UNJUDGED;
        if (!pp_handler_names_take(&filter->names, batch, event) && filter->ledger)
            filter->ledger->out_of_memory = true;
    }
    pp_task_filter_follow(&filter->task, batch, event);
    if (!filter->ledger)
        return false;
    follow(filter, event);
    if (filter->wanted.kind == PP_IN_TASK)
        return admits_for_task(filter, event, passed);
    *passed = *event;
    return pp_event_is_sample(event) ? admits_sample(filter, event) : sets_pace(filter, event);
}

void pp_context_filter_add(struct pp_context_filter *filter, const struct pp_batch *batch)
{
    struct pp_event passed[SLICE_EVENTS];
    struct pp_batch slice = {.events = passed, .timing = batch->timing};
    for (const struct pp_event *event = batch->events; event < batch->events + batch->count; event++) {
        slice.count += pp_context_filter_take(filter, batch, event, &passed[slice.count]);
        if (slice.count == SLICE_EVENTS) {
            pp_ledger_add(filter->ledger, &slice, NULL);
            slice.count = 0;
        }
    }
    slice.end_ns = batch->end_ns;
    if (filter->ledger)
        pp_ledger_add(filter->ledger, &slice, NULL);
    else
        filter->known = false;
}

void pp_context_filter_describe(struct pp_context_filter *filter, const struct pp_ledger *whole,
                                struct pp_summary *summary)
{
    const struct pp_tally *passed = &filter->ledger->tallies[PP_SAMPLER_SWO];
    double arrived = (double)PP_MAX(whole->tallies[PP_SAMPLER_SWO].total, 1);
    double lost = (double)(summary->samples.lost + summary->samples.damaged);
    filter->ledger->lost_in_chip = (uint64_t)(lost * (double)passed->total / arrived);
    summary->context = filter->wanted;
    summary->placed_samples = filter->placed;
    const struct pp_tally *used = passed->total ? passed : &filter->ledger->tallies[PP_SAMPLER_POLLING];
    summary->placed_by_polling = used != passed;
    summary->samples.total = used->total;
    summary->samples.sleep = used->sleep;
}

bool pp_context_filter_warn(const struct pp_context_filter *filter, bool aliased, struct pp_summary *summary)
{
    const char *title = pp_context_title(&filter->wanted);
    bool by_swo = filter->ledger->tallies[PP_SAMPLER_SWO].total;
    if (filter->wanted.kind == PP_IN_TASK &&
        !pp_task_filter_warn(&filter->task, by_swo, filter->traced, summary))
        return false;
    if (filter->wanted.kind == PP_IN_TASK && !by_swo)
        return true;
    if (summary->samples.total)
        return !aliased ||
               pp_summary_warn(
                   summary, PP_WARN_CONTEXT,
                   "The SWO samples alias, and polled ones cannot be placed in %s, so its shares may "
                   "be far off. Capture again at another --rate.",
                   title);
    if (!filter->traced)
        return pp_summary_warn(summary, PP_WARN_CONTEXT,
                               "No exception trace says which samples were taken in %s. Capture with "
                               "--exceptions, over SWO.",
                               title);
    if (!filter->matched)
        return pp_summary_warn(summary, PP_WARN_CONTEXT,
                               "No handler called %s has run. Name one from the table of interrupts, or give "
                               "thread or handlers.",
                               title);
    return filter->placed ||
           pp_summary_warn(
               summary, PP_WARN_CONTEXT,
               "Only SWO samples can be placed in %s, and none came beside the exception trace. A "
               "higher --baud makes room for them, and --rate keeps them on.",
               title);
}
