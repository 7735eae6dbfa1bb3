#include "formats/export/tables.h"

#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "profile/branches.h"
#include "profile/counts/figures.h"
#include "profile/exceptions.h"
#include "profile/tasks.h"
#include "profile/units.h"
#include "profile/variables.h"

#define FILL(cells, ...) fill(cells, (struct pp_cell[]){__VA_ARGS__}, sizeof((struct pp_cell[]){__VA_ARGS__}))

static bool fill(struct pp_cell *cells, const struct pp_cell *values, size_t size)
{
    memcpy(cells, values, size);
    return true;
}

static struct pp_cell text(const char *value)
{
    return (struct pp_cell){PP_CELL_TEXT, .text = value};
}

static struct pp_cell path(const char *value)
{
    return (struct pp_cell){PP_CELL_PATH, .text = value};
}

static struct pp_cell count(uint64_t value)
{
    return (struct pp_cell){PP_CELL_COUNT, .count = value};
}

static struct pp_cell address(uint32_t value)
{
    return (struct pp_cell){PP_CELL_ADDRESS, .count = value};
}

static struct pp_cell real(double value)
{
    return (struct pp_cell){PP_CELL_REAL, .real = value};
}

static struct pp_cell share(double value)
{
    return (struct pp_cell){PP_CELL_SHARE, .real = value};
}

static struct pp_cell when(bool known, struct pp_cell cell)
{
    return known ? cell : (struct pp_cell){0};
}

static bool hotspot_row(const struct pp_summary *core, size_t index, struct pp_cell *cells)
{
    if (index >= core->row_count || !core->samples.total)
        return false;
    const struct pp_row *row = &core->rows[index];
    return FILL(cells, text(row->name), share(row->share.value), share(row->share.low),
                share(row->share.high), count(row->samples), path(row->file),
                when(row->line, count(row->line)),
                when(row->function, address(row->function ? row->function->start : 0)));
}

static bool pc_row(const struct pp_summary *core, size_t index, struct pp_cell *cells)
{
    return index < core->pc_count && FILL(cells, address(core->pcs[index].address),
                                          share(core->pcs[index].share), count(core->pcs[index].samples));
}

static bool interrupt_row(const struct pp_summary *core, size_t index, struct pp_cell *cells)
{
    if (!core->exceptions || index >= core->exceptions->count)
        return false;
    const struct pp_handler_row *row = &core->exceptions->handlers[index];
    return FILL(cells, text(row->name), text(row->exception), count(row->number), count(row->count),
                when(row->share >= 0, share(row->share)), when(row->total.exact, count(row->total.least)),
                when(row->total.mean >= 0, real(row->total.mean)),
                when(row->total.exact, count(row->total.p99)), when(row->total.exact, count(row->total.most)),
                count(row->inexact));
}

static bool task_row(const struct pp_summary *core, size_t index, struct pp_cell *cells)
{
    if (!core->tasks || index >= core->tasks->count)
        return false;
    const struct pp_task_row *row = &core->tasks->tasks[index];
    return FILL(cells, text(row->name), share(row->share.value), share(row->share.low),
                share(row->share.high), count(row->samples),
                when(core->tasks->switches, count(row->switches)),
                when(row->longest_run_cycles, count(row->longest_run_cycles)));
}

static bool variable_row(const struct pp_summary *core, size_t index, struct pp_cell *cells)
{
    if (!core->variables || index >= core->variables->count)
        return false;
    const struct pp_variable_row *row = &core->variables->variables[index];
    const struct pp_value_type *type = &row->watch.type;
    return FILL(cells, text(row->watch.name), when(row->has_value, real(pp_value_number(type, row->latest))),
                when(row->has_range, real(pp_value_number(type, row->least))),
                when(row->has_range, real(pp_value_number(type, row->most))), count(row->writes),
                count(row->reads), count(row->polls));
}

static bool call_row(const struct pp_summary *core, size_t index, struct pp_cell *cells)
{
    if (!core->stacks || index >= core->stacks->function_count)
        return false;
    const struct pp_call_row *row = &core->stacks->functions[index];
    return FILL(cells, text(row->name), share(row->total.value), count(row->total_samples),
                share(row->own.value), count(row->own_samples), path(row->file));
}

static bool branch_row(const struct pp_summary *core, size_t index, struct pp_cell *cells)
{
    if (!core->branches || index >= core->branches->count)
        return false;
    const struct pp_branch_row *row = &core->branches->branches[index];
    return FILL(cells, text(row->source.name), text(row->destination.name),
                text(pp_branch_kind_name(row->kind)), count(row->count), address(row->from),
                address(row->to));
}

static struct pp_cell measure_of(const struct pp_unit_summary *units)
{
    return text(units->in_cycles ? "cycles" : "ns");
}

static bool span_row(const struct pp_summary *core, size_t index, struct pp_cell *cells)
{
    if (!core->units || index >= core->units->span_count)
        return false;
    const struct pp_span_row *row = &core->units->spans[index];
    return FILL(cells, text(row->name), text(row->group), text(row->unit), count(row->count),
                count(row->instants), count(row->total), when(row->count, count(row->least)),
                when(row->count, real(pp_span_row_mean(row))), when(row->count, count(row->most)),
                measure_of(core->units));
}

static bool unit_row(const struct pp_summary *core, size_t index, struct pp_cell *cells)
{
    if (!core->units || index >= core->units->unit_count)
        return false;
    const struct pp_unit_row *row = &core->units->units[index];
    return FILL(cells, text(row->name), text(row->group), count(row->spans), share(row->busy_share),
                count(row->busy), measure_of(core->units));
}

static bool count_row(const struct pp_summary *core, size_t index, struct pp_cell *cells)
{
    const struct pp_count_summary *counts = &core->counts;
    for (size_t i = 0; i < counts->counter_count; i++) {
        const struct pp_counter *counter = &counts->counters[i];
        const struct pp_count *total = &counts->total.counts[i];
        if (counter->role != PP_COUNTER_HIDDEN && !index--)
            return FILL(cells, text(counter->event), text(counts->units[counter->core].name),
                        when(total->counted, count(total->count)), text(pp_bound_name(total->bound)),
                        share(total->counted_fraction));
    }
    if (index >= counts->metric_count)
        return false;
    const struct pp_metric *metric = &counts->metrics[index];
    const struct pp_metric_value *total = &counts->total.metrics[index];
    double value = total->quantity.value;
    return FILL(cells, text(metric->name), text(counts->units[metric->core].name),
                when(total->known, strcmp(metric->unit, "%") == 0 ? share(value) : real(value)),
                text(pp_bound_name(total->quantity.bound)), when(false, count(0)));
}

#define SHARE_COLUMNS                                            \
    {"share", "Share", false}, {"share_low", "95% from", false}, \
    {                                                            \
        "share_high", "to", false                                \
    }

/* clang-format off */
static const struct pp_table TABLES[] = {
    {"hotspots", "Hotspots", "`probeprof record app.elf` takes PC samples",
     {{"name", "Function", true}, SHARE_COLUMNS, {"samples", "Samples", false}, {"file", "File", true},
      {"line", "Line", false}, {"address", NULL, false}}, hotspot_row},
    {"interrupts", "Interrupts", "record with --exceptions, over SWO",
     {{"name", "Handler", true}, {"exception", "Exception", true}, {"number", NULL, false}, {"count", "Count", false},
      {"share", "Share", false}, {"min_cycles", "Least cycles", false}, {"mean_cycles", "Mean", false},
      {"p99_cycles", "99%", false}, {"max_cycles", "Most", false}, {"inexact", "Inexact", false}}, interrupt_row},
    {"tasks", "Tasks", "record an RTOS with --tasks",
     {{"name", "Task", true}, SHARE_COLUMNS, {"samples", "Samples", false}, {"switches", "Switches", false},
      {"longest_run_cycles", "Longest run, cycles", false}}, task_row},
    {"variables", "Variables", "record with --watch VARIABLE",
     {{"name", "Variable", true}, {"latest", "Latest", false}, {"min", "Least", false}, {"max", "Most", false},
      {"writes", "Writes", false}, {"reads", "Reads", false}, {"polls", "Polls", false}}, variable_row},
    {"stacks", "Functions with their callees", "record with --stacks --allow-halt",
     {{"name", "Function", true}, {"total_share", "Total", false}, {"total_samples", "Stacks", false},
      {"own_share", "Own", false}, {"own_samples", NULL, false}, {"file", "File", true}}, call_row},
    {"branches", "Branches", "record with --branches",
     {{"from", "From", true}, {"to", "To", true}, {"kind", "Kind", true}, {"count", "Count", false},
      {"from_address", "At", false}, {"to_address", NULL, false}}, branch_row},
    {"spans", "Spans", "spans come from a gem5 log or a Chrome trace",
     {{"name", "Name", true}, {"group", "Group", true}, {"unit", "Unit", true}, {"count", "Count", false},
      {"instants", "Instants", false}, {"total", "Total", false}, {"min", "Least", false}, {"mean", "Mean", false},
      {"max", "Most", false}, {"measured_in", "In", true}}, span_row},
    {"units", "Units", "units come from a gem5 log or a Chrome trace",
     {{"name", "Unit", true}, {"group", "Group", true}, {"spans", "Spans", false}, {"busy_share", "Busy", false},
      {"busy", "For", false}, {"measured_in", "In", true}}, unit_row},
    {"counts", "Counts", "count with `probeprof stat`, or add -e EVENT when recording",
     {{"name", "Event or metric", true}, {"unit", "Unit", true}, {"value", "Value", false}, {"bound", "Bound", true},
      {"counted_fraction", "Counted for", false}}, count_row},
    {"pcs", NULL, "`probeprof record app.elf` takes PC samples",
     {{"address", "Address", false}, {"share", "Share", false}, {"samples", "Samples", false}}, pc_row},
};
/* clang-format on */

const struct pp_table *pp_table(size_t index)
{
    return index < PP_COUNT(TABLES) ? &TABLES[index] : NULL;
}

bool pp_table_has_rows(const struct pp_table *table, const struct pp_summary *summaries)
{
    struct pp_cell cells[PP_MOST_COLUMNS];
    for (const struct pp_summary *core = summaries; core; core = core->next_core)
        if (table->row(core, 0, cells))
            return true;
    return false;
}

const struct pp_table *pp_table_wanted(const char *name, const struct pp_summary *summaries, pp_error *err)
{
    for (const struct pp_table *table = TABLES; table < TABLES + PP_COUNT(TABLES); table++) {
        if (strcasecmp(table->name, name) != 0)
            continue;
        if (!summaries || pp_table_has_rows(table, summaries))
            return table;
        pp_fail(err, PP_E_UNSUPPORTED, "this input has no %s", table->name);
        pp_hint(err, "%s", table->source);
        return NULL;
    }
    struct pp_buffer names = {0};
    for (size_t i = 0; i < PP_COUNT(TABLES); i++)
        pp_buffer_printf(&names, "%s%s", i ? ", " : "", TABLES[i].name);
    pp_fail(err, PP_E_ARGUMENT, "there is no table named '%s'", name);
    pp_hint(err, "there are: %s", pp_buffer_text(&names));
    pp_buffer_free(&names);
    return NULL;
}
