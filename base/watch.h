/* watch.h: a watched variable as events, so that a recording shows its values without the ELF.
 *
 * Part 0 of PP_EVENT_WATCH is "ADDRESS KIND SIZE FIRST_BIT BIT_COUNT READS WRITES NAME", in decimal. Later
 * parts list enumerators, as "VALUE NAME VALUE NAME ...". */
#pragma once
#include "base/event_list.h"
#include "base/value.h"

enum {
    PP_FIRST_WATCH = 4, /* Lower numbers are comparators that another tool set up. */
    PP_MOST_WATCHES = 16,
};

struct pp_watch {
    char name[200];
    uint32_t address; /* 0 if it has no fixed one. */
    struct pp_value_type type;
    bool reads, writes;
};

void pp_watch_announce(const struct pp_watch *watch, unsigned number, struct pp_event_list *events);

/* Makes one that has no name yet an unsigned word, called after its number. */
void pp_watch_assume(struct pp_watch *watch, unsigned number);

/* Takes a part of the announcement, and ignores one that makes no sense. False if memory ran out. */
bool pp_watch_take(struct pp_watch *watch, unsigned part, const char *text);

void pp_watch_free(struct pp_watch *watch);

/* `bytes` has room for 8, of which those after `size` are 0. */
void pp_watch_add_poll(struct pp_event_list *events, unsigned number, uint64_t time_ns, const uint8_t *bytes,
                       uint32_t size);
