/* text_exceptions.c: the tables of interrupts. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "formats/export/text_writer.h"
#include "profile/exceptions.h"

static struct pp_figure count_if(bool known, uint64_t count)
{
    return known ? pp_grouped(count) : (struct pp_figure){"-"};
}

/* With one decimal while it is small. */
static struct pp_figure real(double value, bool approximate)
{
    struct pp_figure figure = {"-"};
    if (value >= 999.95)
        snprintf(figure.text, sizeof figure.text, "%s%.28s", approximate ? "~" : "",
                 pp_grouped((uint64_t)llround(value)).text);
    else if (value >= 0)
        snprintf(figure.text, sizeof figure.text, "%s%.1f", approximate ? "~" : "", value);
    return figure;
}

static void write_counts(const struct pp_handler_row *row, struct pp_buffer *out)
{
    struct pp_figure share = {"-"};
    if (row->share >= 0)
        snprintf(share.text, sizeof share.text, "%s%.2f%%", row->own.approximate ? "~" : "",
                 100 * row->share);
    pp_buffer_printf(out, "%7s %11s %11s %6u %11s  %s", share.text, pp_grouped(row->count).text,
                     real(row->per_s, false).text, row->deepest, pp_grouped(row->inexact).text, row->name);
    if (strcmp(row->name, row->exception) != 0)
        pp_buffer_printf(out, " (%s)", row->exception);
    pp_buffer_printf(out, "\n");
}

static void write_durations(const char *label, const struct pp_durations *cycles, struct pp_buffer *out)
{
    pp_buffer_printf(out, "%7s %11s %11s %11s %11s\n", label, count_if(cycles->exact, cycles->least).text,
                     real(cycles->mean, cycles->approximate).text, count_if(cycles->exact, cycles->p99).text,
                     count_if(cycles->exact, cycles->most).text);
}

static void write_cycles(const struct pp_handler_row *row, struct pp_buffer *out)
{
    const struct pp_periods *period = &row->period;
    if (row->total.mean < 0 && !period->count)
        return;
    pp_buffer_printf(out, strcmp(row->name, row->exception) != 0 ? "%s (%s)\n" : "%s\n", row->name,
                     row->exception);
    write_durations("own", &row->own, out);
    write_durations("total", &row->total, out);
    if (period->count)
        pp_buffer_printf(out, "%7s %11s %11s %11s %11s %11s\n", "period", pp_grouped(period->least).text,
                         real(period->mean, false).text, "", pp_grouped(period->most).text,
                         real(period->jitter, false).text);
}

void pp_text_exceptions(const struct pp_summary *core, const char *of_core, struct pp_buffer *out)
{
    const struct pp_exception_summary *table = core->exceptions;
    if (!table)
        return;
    pp_buffer_printf(out, "\nInterrupts%s", of_core);
    if (!table->count) {
        pp_buffer_printf(out, ": none was taken.\n");
        return;
    }
    bool inexact = false, approximate = false;
    for (size_t i = 0; i < table->count; i++) {
        inexact |= table->handlers[i].inexact != 0;
        approximate |= table->handlers[i].own.approximate;
    }
    if (table->share >= 0)
        pp_buffer_printf(out, ": %s%.2f%% of the time", approximate ? "~" : "", 100 * table->share);
    pp_buffer_printf(out, "\n%7s %11s %11s %6s %11s  Handler\n", "Share", "Count", "Per second", "Depth",
                     "Inexact");
    for (size_t i = 0; i < table->count; i++)
        write_counts(&table->handlers[i], out);
    if (table->share < 0) {
        pp_buffer_printf(out, "\nNo run had a timestamp at both its ends, so there are no durations.\n");
        return;
    }
    pp_buffer_printf(out, "\n%7s %11s %11s %11s %11s %11s\n", "Cycles", "Least", "Mean", "99%", "Most",
                     "Jitter");
    for (size_t i = 0; i < table->count; i++)
        write_cycles(&table->handlers[i], out);
    if (inexact)
        pp_buffer_printf(out,
                         "\nAn inexact run lost a packet or got a late timestamp. It is in no extreme.\n");
    if (approximate)
        pp_buffer_printf(out,
                         "~ Most runs were inexact, so they are in this figure, which may be far off.\n");
}
