/* text_tasks.c: the table of tasks. */
#include "formats/export/text_writer.h"
#include "profile/tasks.h"

static void write_share(struct pp_share share, struct pp_buffer *out)
{
    struct pp_share percent = pp_in_percent(share);
    pp_buffer_printf(out, "%6.2f%% %6.2f - %6.2f", percent.value, percent.low, percent.high);
}

static void write_times(const struct pp_task_row *row, uint32_t clock_hz, struct pp_buffer *out)
{
    pp_buffer_printf(out, " %9s %11s %11s %11s", pp_grouped(row->switches).text,
                     pp_task_time(row->longest_run_cycles, clock_hz).text,
                     pp_task_time(row->out_cycles, clock_hz).text,
                     pp_task_time(row->longest_out_cycles, clock_hz).text);
}

void pp_text_tasks(const struct pp_summary *core, const char *of_core, struct pp_buffer *out)
{
    const struct pp_task_summary *table = core->tasks;
    if (!table)
        return;
    pp_buffer_printf(out, "\nTasks%s: %s, ", of_core, table->rtos);
    if (!table->count) {
        pp_buffer_printf(out, "none was seen.\n");
        return;
    }
    if (table->switches)
        pp_buffer_printf(out, "%s switches%s\n", pp_grouped(table->switches).text,
                         table->traced ? "" : "; the shares are polled");
    else
        pp_buffer_printf(out, "polled\n");
    pp_buffer_printf(out, "%7s %15s", "Share", "95% interval");
    if (table->switches)
        pp_buffer_printf(out, " %9s %11s %11s %11s", "Switches", "Longest run", "Out in all", "Longest out");
    pp_buffer_printf(out, "  Task\n");
    for (const struct pp_task_row *row = table->tasks; row < table->tasks + table->count; row++) {
        write_share(row->share, out);
        if (table->switches)
            write_times(row, core->clock_hz, out);
        pp_buffer_printf(out, "  %s%s\n", row->name, row->idle ? " (idle)" : "");
    }
    write_share(table->interrupts, out);
    if (table->switches)
        pp_buffer_printf(out, " %9s %11s %11s %11s", "", "", "", "");
    pp_buffer_printf(out, "  [interrupts]\n");
}
