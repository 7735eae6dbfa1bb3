#include "profile/counts/summary.h"

#include <stdlib.h>
#include <string.h>

static void free_period(struct pp_count_period *period)
{
    free(period->counts);
    free(period->metrics);
    free(period->counting_s);
}

void pp_count_summary_free(struct pp_count_summary *summary)
{
    free_period(&summary->total);
    for (size_t i = 0; i < summary->interval_count; i++)
        free_period(&summary->intervals[i]);
    free(summary->intervals);
    free(summary->counters);
    free(summary->metrics);
    free(summary->advice);
    free(summary->alarms);
    free(summary->breaches);
    *summary = (struct pp_count_summary){0};
}

bool pp_count_summary_has_counts(const struct pp_count_summary *summary)
{
    for (size_t i = 0; i < summary->counter_count; i++)
        if (summary->total.counts[i].counted)
            return true;
    return false;
}

size_t pp_count_summary_counter(const struct pp_count_summary *summary, unsigned core, const char *event)
{
    for (size_t i = 0; i < summary->counter_count; i++)
        if (summary->counters[i].core == core && strcmp(summary->counters[i].event, event) == 0)
            return i;
    return SIZE_MAX;
}

size_t pp_count_summary_metric(const struct pp_count_summary *summary, unsigned core, const char *name)
{
    for (size_t i = 0; i < summary->metric_count; i++)
        if (summary->metrics[i].core == core && strcmp(summary->metrics[i].name, name) == 0)
            return i;
    return SIZE_MAX;
}

size_t pp_count_summary_units_in_use(const struct pp_count_summary *summary)
{
    size_t count = 0;
    for (size_t i = 0; i < summary->unit_count; i++)
        count += summary->units[i].name[0] != '\0';
    return count;
}
