/* summarise.h: the steps that fill in a summary. Each returns false or NULL if memory ran out. */
#pragma once
#include "profile/estimate.h"

/* A copy of `text` that the summary owns. */
const char *pp_summary_keep(struct pp_summary *summary, const char *text);

/* Zeroed memory that the summary owns. */
void *pp_summary_allocate(struct pp_summary *summary, size_t size);

/* Adds a warning after the others. */
bool pp_summary_warn(struct pp_summary *summary, unsigned code, const char *format, ...) PP_PRINTF(3, 4);

/* Fills in the PCs, the rows, the functions and the count of unknown samples. */
bool pp_summary_add_rows(struct pp_summary *summary, const struct pp_estimates *estimates,
                         const struct pp_regions *regions);

/* Joins the source's warnings to those that the counts give. `all_time` are the estimates that include
 * sleep, and may be `shown`. The rest of the summary must be complete. */
bool pp_summary_add_warnings(struct pp_summary *summary, const struct pp_estimates *shown,
                             const struct pp_estimates *all_time, const struct pp_notes *notes);
