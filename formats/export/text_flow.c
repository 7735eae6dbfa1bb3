/* text_flow.c: the tables of call stacks and of branches. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "formats/export/text_writer.h"
#include "profile/branches.h"

enum {
    MOST_FUNCTIONS = 25,
    MOST_LINKS = 4,
    MOST_BRANCHES = 25,
};

static void write_links(const struct pp_stack_summary *stacks, const char *label,
                        const struct pp_call_link *links, size_t count, struct pp_buffer *out)
{
    if (!count)
        return;
    pp_buffer_printf(out, "%36s%s ", "", label);
    for (size_t i = 0; i < PP_MIN(count, MOST_LINKS); i++)
        pp_buffer_printf(out, "%s%s %.1f%%", i ? ", " : "", stacks->functions[links[i].function].name,
                         100 * (double)links[i].samples / (double)stacks->samples);
    if (count > MOST_LINKS)
        pp_buffer_printf(out, " and %zu more", count - MOST_LINKS);
    pp_buffer_printf(out, "\n");
}

static void write_rest(size_t count, size_t shown, struct pp_buffer *out)
{
    if (count > shown)
        pp_buffer_printf(out, "%s more are in --format json.\n", pp_grouped(count - shown).text);
}

void pp_text_stacks(const struct pp_summary *core, const char *of_core, struct pp_buffer *out)
{
    const struct pp_stack_summary *stacks = core->stacks;
    if (!stacks)
        return;
    pp_buffer_printf(out, "\nCall stacks%s: ", of_core);
    if (!stacks->samples) {
        pp_buffer_printf(out, "none was taken. Run for longer, or raise --halt-budget.\n");
        return;
    }
    pp_buffer_printf(out, "%s taken, %s complete\n%7s %15s %8s  Function\n", pp_grouped(stacks->samples).text,
                     pp_grouped(stacks->by_end[PP_STACK_COMPLETE]).text, "Total", "95% interval", "Own");
    for (size_t i = 0; i < PP_MIN(stacks->function_count, MOST_FUNCTIONS); i++) {
        const struct pp_call_row *row = &stacks->functions[i];
        char interval[32];
        snprintf(interval, sizeof interval, "%.1f-%.1f", 100 * row->total.low, 100 * row->total.high);
        pp_buffer_printf(out, "%6.1f%% %15s %7.1f%%  %s\n", 100 * row->total.value, interval,
                         100 * row->own.value, row->name);
        write_links(stacks, "from ", row->callers, row->caller_count, out);
        write_links(stacks, "calls", row->callees, row->callee_count, out);
    }
    write_rest(stacks->function_count, MOST_FUNCTIONS, out);
}

static void write_place(const struct pp_named_frame *place, struct pp_buffer *out)
{
    const char *slash = strrchr(place->file, '/');
    pp_buffer_printf(out, "0x%08" PRIx32 " %s", place->frame.address, place->name);
    if (place->line)
        pp_buffer_printf(out, " (%s:%" PRIu32 ")", slash ? slash + 1 : place->file, place->line);
}

void pp_text_branches(const struct pp_summary *core, const char *of_core, struct pp_buffer *out)
{
    const struct pp_branch_summary *branches = core->branches;
    if (!branches)
        return;
    pp_buffer_printf(out, "\nBranches%s: %s records in %s runs%s\n", of_core,
                     pp_grouped(branches->records).text, pp_grouped(branches->runs).text,
                     branches->records && !branches->count ? ", none of that kind" : "");
    if (branches->count)
        pp_buffer_printf(out, "%7s %11s  %-16s  From -> to\n", "Share", "Count", "Kind");
    for (size_t i = 0; i < PP_MIN(branches->count, MOST_BRANCHES); i++) {
        const struct pp_branch_row *row = &branches->branches[i];
        pp_buffer_printf(out, "%6.2f%% %11s  %-16s  ", 100 * (double)row->count / (double)branches->records,
                         pp_grouped(row->count).text, pp_branch_kind_name(row->kind));
        write_place(&row->source, out);
        pp_buffer_printf(out, " -> ");
        write_place(&row->destination, out);
        pp_buffer_printf(out, "\n");
    }
    write_rest(branches->count, MOST_BRANCHES, out);
}
