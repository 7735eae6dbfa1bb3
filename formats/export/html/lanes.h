/* lanes.h: the timeline's lanes of spans, instants and values. When they hold too much, the fullest is added
 * up in bins from then on. */
#pragma once
#include "formats/export/html/page.h"

enum pp_lane_role {
    PP_LANE_GAPS,
    PP_LANE_LOSSES,
    PP_LANE_HALTS,
    PP_LANE_HANDLER,
    PP_LANE_TASK,
    PP_LANE_VARIABLE,
    PP_LANE_COUNTER,
    PP_LANE_TEXT,
    PP_LANE_IMPORTED,
};

/* The first three tell one lane from another. The rest counts only when it is first used. */
struct pp_lane_key {
    enum pp_lane_role role;
    unsigned core, id;
    const char *group, *name; /* `group` may be NULL. */
    bool of_values;
};

enum pp_mark_flag {
    PP_MARK_IS_INEXACT = 1 << 0,
    PP_MARK_IS_UNPAIRED = 1 << 1,
    PP_MARK_IS_INSTANT = 1 << 2,
    PP_MARK_HAS_VALUE = 1 << 3, /* Of a span: how much of it was active. */
};

/* A value that ends where it begins holds until the next. */
struct pp_mark {
    uint64_t begin, end;
    const char *label, *note; /* Either may be NULL. */
    unsigned flags, depth;
    double value;
    uint64_t exact_cycles; /* For the lane's histogram; 0 if not known. */
};

struct pp_page_lanes;

/* Marks should lie from `begin` to `end`. NULL if memory ran out. */
struct pp_page_lanes *pp_page_lanes_new(struct pp_page *page, uint64_t begin, uint64_t end);
void pp_page_lanes_free(struct pp_page_lanes *lanes);

void pp_page_lanes_add(struct pp_page_lanes *lanes, const struct pp_lane_key *key,
                       const struct pp_mark *mark);

void pp_page_lanes_put(struct pp_page_lanes *lanes, json_t *timeline);
