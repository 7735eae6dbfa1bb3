/* request.h: what the user wants counted, in the user's words. Zero is every field's default. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

struct pp_count_request {
    bool counts_only;               /* No PC samples; without `events`, the chip's default set. */
    const char *const *events;      /* Each as given to -e; ended by NULL. May be NULL. */
    const char *const *event_files; /* They add to the chip's table; ended by NULL. May be NULL. */
    uint64_t interval_ns;           /* Counts are also kept for each interval of this length. */
    const char *const *alarms; /* "NAME>LIMIT": what each needs is counted too. Ended by NULL; may be NULL. */
    bool for_power;            /* So are sleep and stalls. */
    bool watched;              /* Someone follows the counts live, so intervals are a second by default. */
    const char *between;       /* "START,END" */
    const char *condition;     /* "VAR=VALUE" */
    uint32_t sample_period;    /* Take a PC after every so many of the one event, and count nothing. */
};

static inline bool pp_count_request_has_events(const struct pp_count_request *request)
{
    return request->events && request->events[0];
}
