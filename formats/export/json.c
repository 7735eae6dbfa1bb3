/* json.c: the report for scripts. docs/json.md describes each field. */
#include "base/array.h"
#include "formats/export/json_writer.h"
#include "formats/export/writers.h"

enum {
    SCHEMA = 1
};

static void (*const PARTS[])(struct writer *w, const struct pp_summary *core) = {
    pp_json_units, pp_json_stacks,    pp_json_branches, pp_json_exceptions,
    pp_json_tasks, pp_json_variables, pp_json_itm,
};

static void put_set_up(struct writer *w)
{
    const struct pp_summary *summary = w->summary;
    put_known_text(w, w->root, "target", summary->target);
    put_known_text(w, w->root, "cpu", summary->core);
    put_known_text(w, w->root, "probe", summary->probe);
    put_known_text(w, w->root, "input", summary->input);
    put_known_text(w, w->root, "method", summary->method);
    if (summary->event_period) {
        put_known_text(w, w->root, "sampled_event", summary->sampled_event);
        put_count(w, w->root, "event_period", summary->event_period);
    }
    if (summary->timed) {
        put(w, w->root, "start_s", json_real(summary->start_s));
        put(w, w->root, "duration_s", json_real(summary->duration_s));
        put(w, w->root, "gap_s", json_real(summary->gap_s));
    }
    put_known_count(w, w->root, "clock_hz", summary->clock_hz);
    put_known_count(w, w->root, "baud", summary->baud);
    put_known_count(w, w->root, "period_cycles", summary->period_cycles);
    put_known_text(w, w->root, "line", summary->line);
    put_known_text(w, w->root, "framing", summary->framing);
    put(w, w->root, "awake", json_boolean(summary->options.awake));
    if (!summary->context.kind)
        return;
    json_t *context = put(w, w->root, "context", json_object());
    put(w, context, "name", json_string(pp_context_title(&summary->context)));
    put_count(w, context, "placed_samples", summary->placed_samples);
}

static void put_intrusion(struct writer *w, json_t *object, const struct pp_summary *summary)
{
    json_t *intrusion = put(w, object, "intrusion", json_object());
    put_count(w, intrusion, "halts", summary->halts);
    put(w, intrusion, "halted_s", json_real(summary->halted_s));
    if (summary->halts)
        put(w, intrusion, "longest_halt_s", json_real(summary->longest_halt_s));
}

static void put_totals(struct writer *w, json_t *object, const struct pp_summary *summary)
{
    json_t *samples = put(w, object, "samples", json_object());
    put_count(w, samples, "total", summary->samples.total);
    put_count(w, samples, "sleep", summary->samples.sleep);
    put_count(w, samples, "unknown", summary->samples.unknown);
    put_count(w, samples, "polled", summary->samples.polled);
    put_count(w, samples, "damaged", summary->samples.damaged);
    put_count(w, samples, "lost", summary->samples.lost);
    put_count(w, samples, "lost_in_chip", summary->samples.lost_in_chip);
    put_count(w, samples, "lost_in_probe", summary->samples.lost_in_probe);
    put_count(w, object, "overflows", summary->overflows);

    put_intrusion(w, object, summary);
    if (!summary->load_unknown)
        put_share(w, put(w, object, "sleep", json_object()), summary->sleep);
}

/* Counts are added up, and sleep is the mean. The cores' errors need not be independent, so its bounds are
 * too. */
static void put_totals_of_all(struct writer *w)
{
    struct pp_summary all = {0};
    double count = 0;
    for (const struct pp_summary *core = w->summary; core; core = core->next_core) {
        all.samples.total += core->samples.total;
        all.load_unknown |= core->load_unknown;
        all.samples.sleep += core->samples.sleep;
        all.samples.unknown += core->samples.unknown;
        all.samples.polled += core->samples.polled;
        all.samples.damaged += core->samples.damaged;
        all.samples.lost += core->samples.lost;
        all.samples.lost_in_chip += core->samples.lost_in_chip;
        all.samples.lost_in_probe += core->samples.lost_in_probe;
        all.overflows += core->overflows;
        all.halts += core->halts;
        all.halted_s += core->halted_s;
        if (core->longest_halt_s > all.longest_halt_s)
            all.longest_halt_s = core->longest_halt_s;
        count++;
        all.sleep.value += (core->sleep.value - all.sleep.value) / count;
        all.sleep.low += (core->sleep.low - all.sleep.low) / count;
        all.sleep.high += (core->sleep.high - all.sleep.high) / count;
    }
    if (pp_summary_is_counts_only(w->summary))
        put_intrusion(w, w->root, &all);
    else
        put_totals(w, w->root, &all);
}

static void put_cores(struct writer *w)
{
    json_t *cores = put(w, w->root, "cores", json_array());
    for (const struct pp_summary *core = w->summary; core; core = core->next_core) {
        json_t *object = push(w, cores, json_object());
        put_count(w, object, "core", core->core_index);
        put_known_text(w, object, "cpu", core->core);
        put_known_text(w, object, "method", core->method);
        put_known_count(w, object, "clock_hz", core->clock_hz);
        if (core->timed)
            put(w, object, "gap_s", json_real(core->gap_s));
        put_totals(w, object, core);
    }
}

static void put_row(struct writer *w, json_t *object, unsigned core, const struct pp_row *row)
{
    if (*row->name)
        put(w, object, "name", json_string(row->name));
    if (row->kind == PP_ROW_CODE)
        put(w, object, "file", json_string(row->file));
    if (row->line)
        put_count(w, object, "line", row->line);
    if (row->function)
        put_count(w, object, "address", row->function->start);
    put_count(w, object, "core", core);
    put_count(w, object, "samples", row->samples);
    put_share(w, object, row->share);
    if (row->from_polling)
        put(w, object, "from_polling", json_true());
}

/* Each core's rows are in order already, so the largest that is left is at the head of one of them. */
static void put_rows(struct writer *w, const char *key, bool by_function, enum pp_row_kind kind)
{
    json_t *array = put(w, w->root, key, json_array());
    for (size_t taken[PP_PROFILE_CORES] = {0};;) {
        const struct pp_row *largest = NULL;
        unsigned owner = 0;
        for (const struct pp_summary *core = w->summary; core; core = core->next_core) {
            size_t next = taken[core->core_index];
            if (next == (by_function ? core->function_count : core->row_count))
                continue;
            const struct pp_row *row = (by_function ? core->functions : core->rows) + next;
            if (!largest || row->share.value > largest->share.value) {
                largest = row;
                owner = core->core_index;
            }
        }
        if (!largest)
            return;
        taken[owner]++;
        if (largest->kind == kind)
            put_row(w, push(w, array, json_object()), owner, largest);
    }
}

static void put_pcs(struct writer *w, json_t *pcs, const struct pp_summary *core)
{
    for (size_t i = 0; i < core->pc_count; i++) {
        if (!core->pcs[i].samples)
            continue;
        json_t *pc = push(w, pcs, json_object());
        put_count(w, pc, "address", core->pcs[i].address);
        put_count(w, pc, "samples", core->pcs[i].samples);
        if (w->summary->next_core)
            put_count(w, pc, "core", core->core_index);
    }
}

static void put_tables(struct writer *w)
{
    enum pp_grouping grouping = w->summary->options.grouping;
    put_rows(w, "functions", true, PP_ROW_CODE);
    if (grouping != PP_BY_FUNCTION)
        put_rows(w, grouping == PP_BY_FILE ? "files" : "lines", false, PP_ROW_CODE);
    put_rows(w, "unknown", true, PP_ROW_UNKNOWN);
    json_t *pcs = put(w, w->root, "pcs", json_array());
    for (const struct pp_summary *core = w->summary; core; core = core->next_core)
        put_pcs(w, pcs, core);
}

json_t *pp_json_report(const struct pp_summary *summary)
{
    struct writer w = {.summary = summary, .root = json_object()};
    put_count(&w, w.root, "schema", SCHEMA);
    put_set_up(&w);
    if (!summary->units)
        put_totals_of_all(&w);
    if (!summary->units && !pp_summary_is_counts_only(summary)) {
        put_cores(&w);
        put_tables(&w);
    }
    pp_json_counts(&w);
    for (size_t i = 0; i < PP_COUNT(PARTS); i++)
        for (const struct pp_summary *core = summary; core; core = core->next_core)
            PARTS[i](&w, core);
    pp_json_warnings(&w, put(&w, w.root, "warnings", json_array()), summary);
    if (!w.failed)
        return w.root;
    json_decref(w.root);
    return NULL;
}

bool pp_export_json(const struct pp_summary *summary, struct pp_buffer *out, pp_error *err)
{
    pp_json_finish(pp_json_report(summary), out);
    return !out->out_of_memory || pp_fail_memory(err);
}
