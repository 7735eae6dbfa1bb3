#include "profile/recent.h"

#include "base/array.h"

enum {
    PAGE_NS = 250 * 1000 * 1000,
    PAGE_EVENTS = 128 * 1024, /* More than SWO at 24 Mbaud brings. */
};

void pp_recent_clear(struct pp_recent *recent)
{
    recent->pages_begun = 0;
}

void pp_recent_free(struct pp_recent *recent)
{
    for (size_t i = 0; i < PP_RECENT_PAGES; i++)
        pp_event_list_free(&recent->pages[i].list);
}

static struct pp_recent_page *begin_page(struct pp_recent *recent, uint64_t start_ns)
{
    struct pp_recent_page *page = &recent->pages[recent->pages_begun++ % PP_RECENT_PAGES];
    pp_event_list_clear(&page->list);
    page->pace = recent->pace;
    page->start_ns = start_ns;
    return page;
}

/* Moves time on, and returns the page for an event of that time. */
static struct pp_recent_page *page_at(struct pp_recent *recent, uint64_t time_ns)
{
    struct pp_recent_page *page = recent->pages_begun
                                      ? &recent->pages[(recent->pages_begun - 1) % PP_RECENT_PAGES]
                                      : begin_page(recent, recent->now_ns);
    recent->now_ns = PP_MAX(recent->now_ns, time_ns);
    uint64_t pages_passed = (recent->now_ns - page->start_ns) / PAGE_NS;
    uint64_t last_start_ns = page->start_ns + pages_passed * PAGE_NS;
    for (uint64_t left = PP_MIN(pages_passed, PP_RECENT_PAGES); left > 0; left--)
        page = begin_page(recent, last_start_ns - (left - 1) * PAGE_NS);
    return page->list.count < PAGE_EVENTS ? page : begin_page(recent, recent->now_ns);
}

void pp_recent_add(struct pp_recent *recent, const struct pp_batch *batch)
{
    for (size_t i = 0; i < batch->count; i++) {
        const struct pp_event *event = &batch->events[i];
        struct pp_event_list *list = &page_at(recent, event->time_ns)->list;
        if (!pp_event_is_sample(event))
            pp_pace_take(&recent->pace, event);
        if (list->count < list->capacity || pp_event_list_reserve(list, 1))
            list->events[list->count++] = *event;
    }
    page_at(recent, batch->end_ns);
}

struct pp_ledger *pp_recent_count(const struct pp_recent *recent, struct pp_symbols *symbols)
{
    uint64_t oldest = recent->pages_begun - PP_MIN(recent->pages_begun, PP_RECENT_PAGES);
    const struct pp_recent_page *first = &recent->pages[oldest % PP_RECENT_PAGES];
    struct pp_ledger *ledger = recent->pages_begun ? pp_ledger_new(symbols, &first->pace, first->start_ns)
                                                   : pp_ledger_new(symbols, &recent->pace, recent->now_ns);
    if (!ledger)
        return NULL;
    for (uint64_t i = oldest; i < recent->pages_begun; i++) {
        const struct pp_recent_page *page = &recent->pages[i % PP_RECENT_PAGES];
        struct pp_batch batch = pp_event_list_batch(&page->list, PP_TIMES_ESTIMATED, page->start_ns);
        pp_ledger_add(ledger, &batch, NULL);
        ledger->out_of_memory |= page->list.out_of_memory;
    }
    pp_ledger_add(ledger, &(struct pp_batch){.timing = PP_TIMES_ESTIMATED, .end_ns = recent->now_ns}, NULL);
    return ledger;
}
