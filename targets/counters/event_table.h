/* event_table.h: a chip's events, filters and metrics, from configs/events/ and the user's files.
 *
 *   [table]
 *   description = e200z7 performance monitor
 *   default = cycles,instructions,{loads,stores}    what `stat` counts without -e; further lines add to it
 *   clock = cycles                                  the event that ticks with the core, if there is one
 *   numbers = 0 255                                 the raw numbers that -e may give; none if left out
 *   include = arm-metrics                           another built-in file, read at this point
 *
 *   [events]
 *   loads = 15 Load instructions                    NAME = NUMBER DESCRIPTION
 *
 *   [event long_dcache_misses]                      more about an event, or a new one
 *   number = 152
 *   description = ...
 *   aliases = slow_misses
 *   counters = 0 1                                  only these can count it
 *   units = dsp0 dsp1                               only these have it
 *   without = u k                                   filters that it ignores, and so refuses
 *   sum = cycles - cpi + fold                       not counted itself, but worked out from others
 *
 *   [filter threshold]
 *   description = ...
 *   aliases = over
 *   bits = 0x20                                     for the engine: see pp_counted_event
 *   most = 8064                                     it takes a value, :threshold=N, up to this
 *   events = long_dcache_misses long_icache_misses  it goes only with these
 *   excludes = edge                                 it cannot go with these filters
 *
 *   [metric stall_share]                            shown when its events were counted
 *   title = Stalled cycles
 *   formula = stall_issue / cycles                  + - * / and brackets, on events, numbers and `seconds`
 *   unit = %                                        or any words, like "a cycle"
 *   cost = stall_issue / cycles                     the share of the time that it is thought to cost
 *   advice = ...                                    what usually helps; ranked by cost
 *
 * The metrics named sleep_share and stall_share are what --power goes by. A later key replaces an earlier
 * one, so a user's file can change anything. Names are in lower case, and - stands for _. */
#pragma once
#include "targets/counters/engine.h"

enum {
    PP_TABLE_TEXT_SIZE = 192
};

/* A list is its words, with blanks between them. */
struct pp_table_event {
    char name[PP_EVENT_NAME_SIZE];
    char description[PP_TABLE_TEXT_SIZE], sum[PP_TABLE_TEXT_SIZE];
    char aliases[PP_TABLE_TEXT_SIZE], units[PP_TABLE_TEXT_SIZE], without[PP_TABLE_TEXT_SIZE];
    struct pp_table_number {
        uint32_t value;
        bool given;
    } number;
    uint32_t counters; /* 0: any. */
};

struct pp_table_filter {
    char name[PP_EVENT_NAME_SIZE];
    char description[PP_TABLE_TEXT_SIZE];
    char aliases[PP_TABLE_TEXT_SIZE], events[PP_TABLE_TEXT_SIZE], excludes[PP_TABLE_TEXT_SIZE];
    struct pp_table_number bits, most;
};

struct pp_table_metric {
    char name[PP_EVENT_NAME_SIZE];
    char title[PP_TABLE_TEXT_SIZE], unit[PP_TABLE_TEXT_SIZE], advice[PP_TABLE_TEXT_SIZE];
    char formula[PP_TABLE_TEXT_SIZE], cost[PP_TABLE_TEXT_SIZE];
};

/* Start with one that is all zeros. */
struct pp_event_table {
    char description[PP_TABLE_TEXT_SIZE], clock[PP_TABLE_TEXT_SIZE];
    struct pp_buffer defaults;
    bool takes_numbers;
    uint32_t least_number, most_number;
    struct pp_table_event *events;
    struct pp_table_filter *filters;
    struct pp_table_metric *metrics;
    size_t event_count, event_capacity, filter_count, filter_capacity, metric_count, metric_capacity;
};

/* Reads a built-in table, and then the user's files (ended by NULL; may be NULL). Free it after a failure
 * too.
 */
bool pp_event_table_load(struct pp_event_table *table, const char *name, const char *const *user_files,
                         pp_error *err);

/* Adds one file's text. */
bool pp_event_table_add(struct pp_event_table *table, const char *origin, const char *text, size_t size,
                        pp_error *err);

void pp_event_table_free(struct pp_event_table *table);

/* By name or alias; NULL if there is none. */
const struct pp_table_event *pp_event_table_event(const struct pp_event_table *table, const char *name);
const struct pp_table_filter *pp_event_table_filter(const struct pp_event_table *table, const char *name);
