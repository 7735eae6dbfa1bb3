/* recent.h: the events of the last three seconds or so, kept to be counted on their own.
 * Start with one that is all zeros. */
#pragma once
#include "base/event_list.h"
#include "profile/ledger.h"

enum {
    PP_RECENT_PAGES = 13
};

/* A quarter of a second, or less if it fills up. */
struct pp_recent_page {
    struct pp_event_list list;
    struct pp_pace pace; /* At its start. */
    uint64_t start_ns;
};

struct pp_recent {
    struct pp_recent_page pages[PP_RECENT_PAGES]; /* A ring. */
    uint64_t pages_begun;
    struct pp_pace pace;
    uint64_t now_ns;
};

/* Forgets the events, and keeps the pace. */
void pp_recent_clear(struct pp_recent *recent);
void pp_recent_free(struct pp_recent *recent);

/* For batches with times. */
void pp_recent_add(struct pp_recent *recent, const struct pp_batch *batch);

/* A new ledger of the events kept. NULL if memory ran out. */
struct pp_ledger *pp_recent_count(const struct pp_recent *recent, struct pp_symbols *symbols);
