/* variables.h: what became of the watched variables. Values are as base/value.h takes them. */
#pragma once
#include "base/watch.h"
#include "profile/summary.h"
#include "profile/value_plot.h"

enum {
    PP_KEPT_ACCESSES = 1000,
    PP_MOST_ACCESS_SITES = 64,
};

struct pp_access {
    uint64_t time_ns, cycles; /* The second by the trace's timestamps. */
    uint64_t value;
    uint32_t pc; /* 0 if unknown. */
    bool written;
    bool partial; /* It touched only a part of the variable, so there is no value. */
};

struct pp_access_site {
    uint32_t pc; /* 0 for all whose PC was lost, and those beyond PP_MOST_ACCESS_SITES. */
    struct pp_location location;
    uint64_t writes, reads;
};

struct pp_variable_row {
    struct pp_watch watch; /* The summary owns its enumerators. */
    uint64_t writes, reads, partial, polls;
    bool has_value, has_range; /* A float that has only been NaN has no range. */
    uint64_t latest, least, most;
    bool timed; /* If not, accesses have no `time_ns`, and the plot goes by cycles, not nanoseconds. */
    struct pp_value_plot plot;
    struct pp_access_site sites[PP_MOST_ACCESS_SITES]; /* Busiest first. */
    size_t site_count;
    struct pp_access accesses[PP_KEPT_ACCESSES]; /* The latest, oldest first. */
    size_t access_count;
};

struct pp_variable_summary {
    struct pp_variable_row *variables;
    size_t count;
};

struct pp_value_text {
    char text[64];
};

static inline struct pp_value_text pp_variable_text(const struct pp_variable_row *row, bool known,
                                                    uint64_t value)
{
    struct pp_value_text out = {"-"};
    if (known)
        pp_value_format(out.text, sizeof out.text, &row->watch.type, value);
    return out;
}

/* "set_speed (motor.c:12)", or the address. */
void pp_access_site_title(const struct pp_access_site *site, char *out, size_t size);
