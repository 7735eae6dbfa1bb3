/* selection.h: the events of one run, from the words of -e.
 *
 *   LIST   ITEM,ITEM,...
 *   ITEM   EVENT, or a group {EVENT,EVENT,...} with MODS for all of it
 *   EVENT  a name, a number (57, 0x39 or r39), then MODS
 *   MODS   any of :FILTER, :FILTER=VALUE and @UNIT */
#pragma once
#include "targets/counters/event_table.h"

enum pp_event_role {
    PP_ROLE_SHOWN,
    PP_ROLE_TERM,   /* Only a sum needs it. */
    PP_ROLE_CLOCK,  /* Counted where there is room, to measure the clock. */
    PP_ROLE_PASSES, /* Counted in every turn. */
};

struct pp_selected_event {
    struct pp_counted_event counted;
    enum pp_event_role role;
    char asked[PP_EVENT_LABEL_SIZE]; /* The user's spellings, with blanks between. */
    char units[PP_TABLE_TEXT_SIZE];  /* Their names; "" for all. */
    const char *sum;                 /* The table's; NULL if it is counted itself. */
    uint64_t terms;                  /* The set of events in its sum. */
    bool is_clock;
};

/* A set of events has a bit for each index. */
typedef uint64_t pp_event_set;

/* Start with one that is all zeros. */
struct pp_selection {
    struct pp_selected_event events[PP_MOST_COUNTED];
    size_t count;
    pp_event_set groups[PP_MOST_COUNTED]; /* Each is counted at one time. A lone event is a group too. */
    size_t group_count;
};

/* Adds the request's lists, or else the table's default set, and what its alarms and --power need. An event
 * that comes twice is kept once. `table` must outlive the selection. */
bool pp_selection_add_request(struct pp_selection *selection, const struct pp_event_table *table,
                              const struct pp_count_request *request, pp_error *err);

/* Puts the events so far behind the gate, and adds what the scheduler itself wants counted. */
void pp_selection_complete(struct pp_selection *selection, const struct pp_event_table *table,
                           enum pp_gate_kind gate, uint32_t pass_code);

static inline bool pp_event_set_has(pp_event_set set, size_t index)
{
    return set >> index & 1;
}
