/* core_rows.h: the rows of several cores' summaries, lined up. */
#pragma once
#include "profile/summary.h"

struct pp_core_row {
    const struct pp_row *largest; /* That of the core where its share is largest. */
    const struct pp_row
        *by_core[PP_PROFILE_CORES]; /* In the summaries' order; NULL where it has no samples. */
};

/* Largest share first. The caller frees the array, before the summaries. NULL if memory ran out. */
struct pp_core_row *pp_core_rows(const struct pp_summary *summaries, size_t *count);
