#include "profile/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/buffer.h"
#include "profile/summarise.h"

void *pp_summary_allocate(struct pp_summary *summary, size_t size)
{
    if (!PP_RESERVE(summary->texts, summary->text_capacity, summary->text_count + 1))
        return NULL;
    char *memory = calloc(1, size);
    if (memory)
        summary->texts[summary->text_count++] = memory;
    return memory;
}

const char *pp_summary_keep(struct pp_summary *summary, const char *text)
{
    size_t size = strlen(text) + 1;
    char *copy = pp_summary_allocate(summary, size);
    return copy ? memcpy(copy, text, size) : NULL;
}

bool pp_summary_warn(struct pp_summary *summary, unsigned code, const char *format, ...)
{
    struct pp_buffer message = {0};
    va_list arguments;
    va_start(arguments, format);
    pp_buffer_vprintf(&message, format, arguments);
    va_end(arguments);
    const char *kept = message.out_of_memory ? NULL : pp_summary_keep(summary, pp_buffer_text(&message));
    pp_buffer_free(&message);
    if (kept && summary->warning_count < PP_MAX_WARNINGS)
        summary->warnings[summary->warning_count++] = (struct pp_summary_warning){code, kept};
    return kept;
}

static void free_one(struct pp_summary *summary)
{
    for (size_t i = 0; i < summary->text_count; i++)
        free(summary->texts[i]);
    pp_count_summary_free(&summary->counts);
    free(summary->texts);
    if (summary->rows != summary->functions)
        free(summary->rows);
    free(summary->functions);
    free(summary->pcs);
    free(summary->warnings);
    free(summary);
}

void pp_summary_free(struct pp_summary *summary)
{
    for (struct pp_summary *next; summary; summary = next) {
        next = summary->next_core;
        free_one(summary);
    }
}

const struct pp_summary *pp_summary_of_core(const struct pp_summary *summaries, unsigned core)
{
    for (const struct pp_summary *summary = summaries; summary; summary = summary->next_core)
        if (summary->core_index == core)
            return summary;
    return summaries;
}

static bool all_have_warning(const struct pp_summary *summaries, const struct pp_summary_warning *warning)
{
    bool found = true;
    for (const struct pp_summary *summary = summaries; summary && found; summary = summary->next_core) {
        found = false;
        for (size_t i = 0; i < summary->warning_count; i++)
            found |= summary->warnings[i].code == warning->code &&
                     strcmp(summary->warnings[i].message, warning->message) == 0;
    }
    return found;
}

const char *pp_summary_find_warning(const struct pp_summary *core, unsigned code)
{
    for (size_t i = 0; i < core->warning_count; i++)
        if (core->warnings[i].code == code)
            return core->warnings[i].message;
    return NULL;
}

void pp_summary_each_warning(const struct pp_summary *summaries,
                             void (*take)(void *context, const struct pp_summary *core,
                                          const struct pp_summary_warning *warning),
                             void *context)
{
    for (const struct pp_summary *summary = summaries; summary; summary = summary->next_core) {
        for (size_t i = 0; i < summary->warning_count; i++) {
            bool common = all_have_warning(summaries, &summary->warnings[i]);
            if (!common || summary == summaries)
                take(context, common ? NULL : summary, &summary->warnings[i]);
        }
    }
}

/* A part varies as its row does, scaled down, and by the chance of which of the row's samples fall in it. So
 * the smaller it is, the less it has of the dependence between those samples. */
static double effective_samples_of_part(const struct pp_summary *summary, const struct pp_row *row,
                                        double share)
{
    if (row->effective_samples <= 0)
        return (double)summary->samples.total;
    double whole = row->share.value;
    if (share >= whole)
        return row->effective_samples;
    double from_row = share / whole * (1 - whole) / (1 - share);
    return 1 / (from_row / row->effective_samples + (1 - from_row) / row->drawn_samples);
}

struct pp_share pp_summary_part(const struct pp_summary *summary, const struct pp_row *row, uint64_t samples,
                                double share)
{
    if (samples == row->samples && share >= row->share.value * (1 - 1e-9))
        return row->share;
    double effective_samples = effective_samples_of_part(summary, row, share);
    double allowance = share * row->allowance + row->pc_doubt;
    struct pp_share part = pp_widened(pp_binomial_interval(share, effective_samples), allowance, allowance);
    part.high = fmax(fmin(part.high, row->share.high), part.value);
    return part;
}
