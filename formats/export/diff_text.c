/* diff_text.c: a diff for people, as plain text or as Markdown for a pull request. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/warning.h"
#include "formats/export/gate.h"
#include "formats/export/text_writer.h"

enum column {
    OLD,
    NEW,
    CHANGE,
    INTERVAL,
    KIND,
    NAME, /* Last, so that a long one spoils nothing. */
    COLUMNS
};

struct row {
    struct pp_phrase cells[COLUMNS];
};

struct page {
    const struct pp_diff_report *report;
    struct pp_buffer *out;
    bool is_markdown;
    int widths[COLUMNS];
};

static const struct row HEADINGS = {{{"Old"}, {"New"}, {"Change"}, {"Interval"}, {"Figure"}, {"Name"}}};

/* Markdown, its HTML and its tables give a meaning to much punctuation. */
static void put_text(const struct page *page, const char *text)
{
    for (; *text; text++) {
        if (page->is_markdown && strchr("\\`*_[]<>|&~$#@!", *text))
            pp_buffer_append(page->out, "\\", 1);
        pp_buffer_append(page->out, text, 1);
    }
}

static const char *kind_of(const struct pp_reading *reading)
{
    static const char *const OF_HANDLERS[] = {"interrupt share", "interrupt rate", "interrupt mean",
                                              "interrupt longest"};
    return reading->subject == PP_SUBJECT_EXCEPTION ? OF_HANDLERS[reading->aspect]
                                                    : pp_subject_name(reading->subject);
}

static struct pp_phrase amount_of(enum pp_aspect aspect, double value, bool seen)
{
    return isnan(value) ? (struct pp_phrase){"?"}
           : seen       ? pp_amount_phrase(aspect, value)
                        : (struct pp_phrase){"-"};
}

static struct row row_of(const struct pp_change *change)
{
    enum pp_aspect aspect = change->reading->aspect;
    struct row row = {{
        [OLD] = amount_of(aspect, change->old_value, change->in_old),
        [NEW] = amount_of(aspect, change->new_value, change->in_new),
        [INTERVAL] = pp_range_phrase(aspect, change->change, true),
        [NAME] = change->title,
    }};
    if (!isnan(change->change.value))
        row.cells[CHANGE] = pp_change_phrase(aspect, change->change.value);
    snprintf(row.cells[KIND].text, sizeof row.cells[KIND].text, "%s", kind_of(change->reading));
    return row;
}

static void put_row(const struct page *page, const struct row *row)
{
    static const enum column MARKDOWN_ORDER[COLUMNS] = {NAME, KIND, OLD, NEW, CHANGE, INTERVAL};
    for (size_t i = 0; i < COLUMNS; i++) {
        if (page->is_markdown) {
            pp_buffer_printf(page->out, "| ");
            put_text(page, row->cells[MARKDOWN_ORDER[i]].text);
            pp_buffer_printf(page->out, " ");
        } else {
            int width = i == NAME ? 0 : i == KIND ? -page->widths[i] : page->widths[i];
            pp_buffer_printf(page->out, "  %*s", width, row->cells[i].text);
        }
    }
    pp_buffer_printf(page->out, page->is_markdown ? "|\n" : "\n");
}

static bool is_among(const struct pp_change *change, enum pp_trend first, enum pp_trend last)
{
    return change->trend >= first && change->trend <= last;
}

static size_t count_among(const struct pp_diff *diff, enum pp_trend first, enum pp_trend last)
{
    size_t count = 0;
    for (size_t i = 0; i < diff->count; i++)
        count += is_among(&diff->changes[i], first, last);
    return count;
}

static void measure_row(struct page *page, const struct row *row)
{
    for (size_t i = 0; i < COLUMNS; i++)
        page->widths[i] = PP_MAX(page->widths[i], (int)strlen(row->cells[i].text));
}

static void put_table(struct page *page, const char *title, enum pp_trend first, enum pp_trend last)
{
    const struct pp_diff *diff = page->report->diff;
    if (!count_among(diff, first, last))
        return;
    pp_buffer_printf(page->out, page->is_markdown ? "\n### %s\n\n" : "\n%s\n", title);
    memset(page->widths, 0, sizeof page->widths);
    measure_row(page, &HEADINGS);
    for (size_t i = 0; i < diff->count; i++) {
        struct row row = row_of(&diff->changes[i]);
        if (is_among(&diff->changes[i], first, last))
            measure_row(page, &row);
    }
    put_row(page, &HEADINGS);
    if (page->is_markdown)
        pp_buffer_printf(page->out, "|---|---|--:|--:|--:|--:|\n");
    for (size_t i = 0; i < diff->count; i++) {
        struct row row = row_of(&diff->changes[i]);
        if (is_among(&diff->changes[i], first, last))
            put_row(page, &row);
    }
}

/* Each reason once. */
static void put_doubts(const struct page *page)
{
    const struct pp_diff *diff = page->report->diff;
    bool any = false;
    for (size_t i = 0; i < diff->count; i++) {
        const struct pp_change *change = &diff->changes[i];
        bool is_new = change->trend == PP_TREND_UNKNOWN;
        for (const struct pp_change *other = diff->changes; is_new && other < change; other++)
            is_new = other->trend != PP_TREND_UNKNOWN || strcmp(other->doubt, change->doubt) != 0;
        if (!is_new)
            continue;
        pp_buffer_printf(page->out, page->is_markdown ? "%s- " : "%s  - ",
                         any || !page->is_markdown ? "" : "\n");
        put_text(page, change->doubt);
        pp_buffer_printf(page->out, "\n");
        any = true;
    }
}

static void put_noise(struct page *page)
{
    const struct pp_diff *diff = page->report->diff;
    size_t count = count_among(diff, PP_TREND_NOISE, PP_TREND_NOISE);
    if (page->report->shows_noise)
        put_table(page, "Within noise", PP_TREND_NOISE, PP_TREND_NOISE);
    double widest = 0;
    for (const struct pp_change *change = diff->changes; change < diff->changes + diff->count; change++)
        if (change->trend == PP_TREND_NOISE && change->reading->aspect == PP_ASPECT_SHARE)
            widest = fmax(widest, fmax(change->change.high, -change->change.low));
    if (!count)
        return;
    pp_buffer_printf(page->out, "\n%zu figure%s within noise%s.", count, count == 1 ? " is" : "s are",
                     page->report->shows_noise ? "" : " (--all lists them)");
    if (widest > 0)
        pp_buffer_printf(page->out, " No share among them moved by more than %s.",
                         pp_change_phrase(PP_ASPECT_SHARE, widest).text + 1);
    pp_buffer_printf(page->out, "\n");
}

static void put_warning(void *context, const struct pp_summary *core,
                        const struct pp_summary_warning *warning)
{
    const struct page *page = context;
    (void)core;
    if (pp_warning_is_note(warning->code))
        return;
    pp_buffer_printf(page->out, "  - Warning (`%s`): ", pp_warning_name(warning->code));
    put_text(page, warning->message);
    pp_buffer_printf(page->out, "\n");
}

static void put_run(struct page *page, const char *label, const char *name, const struct pp_summary *summary)
{
    pp_buffer_printf(page->out, "%s%s: ", page->is_markdown ? "- " : "", label);
    put_text(page, name);
    if (*summary->target)
        put_text(page, ", ");
    put_text(page, summary->target);
    if (summary->timed)
        pp_buffer_printf(page->out, ", %.1f s", summary->duration_s);
    uint64_t samples = 0;
    for (const struct pp_summary *core = summary; core; core = core->next_core)
        samples += core->samples.total;
    if (samples)
        pp_buffer_printf(page->out, ", %s samples", pp_grouped(samples).text);
    pp_buffer_printf(page->out, "\n");
    /* Who reads a pull request does not see the standard error. */
    if (page->is_markdown)
        pp_summary_each_warning(summary, put_warning, page);
}

static void put_page(struct page page)
{
    const struct pp_diff *diff = page.report->diff;
    put_run(&page, "Old", page.report->old_name, diff->old_run.summary);
    put_run(&page, "New", page.report->new_name, diff->new_run.summary);
    for (size_t i = 0; i < diff->note_count; i++) {
        pp_buffer_printf(page.out, "%s", page.is_markdown ? "- " : "");
        put_text(&page, diff->notes[i].text);
        pp_buffer_printf(page.out, "\n");
    }
    if (!count_among(diff, PP_TREND_UP, PP_TREND_DOWN))
        pp_buffer_printf(page.out, "\nNo change stands out from the noise.\n");
    put_table(&page, "Changed", PP_TREND_UP, PP_TREND_DOWN);
    put_table(&page, "Cannot tell", PP_TREND_UNKNOWN, PP_TREND_UNKNOWN);
    put_doubts(&page);
    put_noise(&page);
    pp_buffer_printf(page.out, "%sThe intervals allow for comparing %zu figure%s at once.\n",
                     count_among(diff, PP_TREND_NOISE, PP_TREND_NOISE) ? "" : "\n", diff->compared,
                     diff->compared == 1 ? "" : "s");
}

void pp_export_diff_text(const struct pp_diff_report *report, struct pp_buffer *out)
{
    put_page((struct page){.report = report, .out = out});
}

void pp_export_diff_markdown(const struct pp_diff_report *report, struct pp_buffer *out)
{
    put_page((struct page){.report = report, .out = out, .is_markdown = true});
}
