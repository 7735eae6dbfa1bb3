/* dsview_rows.h: the ID and the time that begin each row of a DSView decode export. */
#pragma once
#include "formats/import/cells.h"

struct pp_dsview_clock {
    double unit_ns;
    double origin_ns; /* Below 0 if the export begins before the trigger. */
    bool has_begun;
};

/* Reads the unit of time from the header. */
struct pp_dsview_clock pp_dsview_clock(struct pp_slice head);
uint64_t pp_dsview_time_ns(struct pp_dsview_clock *clock, double time);

/* Removes both from the front. False unless cells follow them. */
bool pp_dsview_row_begin(struct pp_slice *line, char separator, double *time);
