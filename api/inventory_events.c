/* inventory_events.c: a chip's events, filters and metrics, as text. */
#include <stdio.h>

#include "api/inventory.h"
#include "targets/catalog.h"
#include "targets/counters/event_table.h"
#include "targets/counters/scheduler.h"

enum {
    NAME_COLUMNS = 28
};

static void write_remark(const char *lead, const char *text, struct pp_buffer *out)
{
    if (*text)
        pp_buffer_printf(out, " (%s %s)", lead, text);
}

static void write_event(const struct pp_table_event *event, struct pp_buffer *out)
{
    char number[16] = "";
    if (event->number.given)
        snprintf(number, sizeof number, "%u", event->number.value);
    pp_buffer_printf(out, "  %-*s %6s  %s", NAME_COLUMNS, event->name, number, event->description);
    write_remark("=", event->sum, out);
    write_remark("also", event->aliases, out);
    write_remark("only on", event->units, out);
    write_remark("takes no", event->without, out);
    pp_buffer_printf(out, "\n");
}

static void write_table(const struct pp_event_table *table, struct pp_buffer *out)
{
    pp_buffer_printf(out, "Events of the %s:\n", table->description);
    for (size_t i = 0; i < table->event_count; i++)
        write_event(&table->events[i], out);
    if (table->takes_numbers)
        pp_buffer_printf(out, "  Any number from %u to %u works too.\n", table->least_number,
                         table->most_number);
    pp_buffer_printf(out, "Without -e: %s\n%s", pp_buffer_text(&table->defaults),
                     table->filter_count ? "Filters:\n" : "");
    for (size_t i = 0; i < table->filter_count; i++) {
        const struct pp_table_filter *filter = &table->filters[i];
        char name[PP_EVENT_NAME_SIZE + 4];
        snprintf(name, sizeof name, ":%s%s", filter->name, filter->most.given ? "=N" : "");
        pp_buffer_printf(out, "  %-*s %s", NAME_COLUMNS, name, filter->description);
        write_remark("also", filter->aliases, out);
        write_remark("only with", filter->events, out);
        pp_buffer_printf(out, "\n");
    }
    pp_buffer_printf(out, "%s", table->metric_count ? "Metrics, shown when their events are counted:\n" : "");
    for (size_t i = 0; i < table->metric_count; i++) {
        pp_buffer_printf(out, "  %-*s %s", NAME_COLUMNS, table->metrics[i].name, table->metrics[i].title);
        write_remark("=", table->metrics[i].formula, out);
        pp_buffer_printf(out, "\n");
    }
}

/* Of several tables, a user's file need suit only one. */
bool pp_inventory_events(const char *target, const char *const *event_files, struct pp_buffer *out,
                         pp_error *err)
{
    struct pp_chip chip = {0};
    char name[PP_CHIP_NAME_SIZE];
    const struct pp_architecture *architecture =
        !target || pp_catalog_find(target, &chip, name, err) ? pp_architecture_of(&chip, err) : NULL;
    if (!architecture)
        return false;
    pp_error cause;
    pp_fail(&cause, PP_E_UNSUPPORTED, "this build counts no events on %s", architecture->title);
    size_t written = 0;
    for (size_t i = 0; architecture->counters && pp_scheduler_table(architecture->counters, &chip, i); i++) {
        struct pp_event_table table = {0};
        if (pp_event_table_load(&table, pp_scheduler_table(architecture->counters, &chip, i), event_files,
                                i ? NULL : &cause)) {
            pp_buffer_printf(out, "%s", written++ ? "\n" : "");
            write_table(&table, out);
        }
        pp_event_table_free(&table);
    }
    if (!target)
        pp_buffer_printf(out, "\nFor another kind of chip, add --target.\n");
    return written || pp_pass_on(err, &cause);
}
