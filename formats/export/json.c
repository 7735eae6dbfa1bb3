/* json.c: the report for scripts. docs/json.md describes each field. */
#include <jansson.h>

#include "base/warning.h"
#include "formats/export/writers.h"

enum {
    SCHEMA = 1
};

/* Any step can run out of memory. jansson accepts the NULLs that follow, so one flag serves for them all. */
struct writer {
    const struct pp_summary *summary;
    json_t *root;
    bool failed;
};

/* These two take over `value`, and return it for filling in. */
static json_t *put(struct writer *w, json_t *object, const char *key, json_t *value)
{
    w->failed |= json_object_set_new(object, key, value) != 0;
    return w->failed ? NULL : value;
}

static json_t *push(struct writer *w, json_t *array, json_t *value)
{
    w->failed |= json_array_append_new(array, value) != 0;
    return w->failed ? NULL : value;
}

static void put_count(struct writer *w, json_t *object, const char *key, uint64_t count)
{
    put(w, object, key, json_integer((json_int_t)count));
}

static void put_known_count(struct writer *w, const char *key, uint64_t count)
{
    if (count)
        put_count(w, w->root, key, count);
}

static void put_known_text(struct writer *w, const char *key, const char *text)
{
    if (*text)
        put(w, w->root, key, json_string(text));
}

static void put_share(struct writer *w, json_t *object, struct pp_share share)
{
    put(w, object, "share", json_real(share.value));
    put(w, object, "share_low", json_real(share.low));
    put(w, object, "share_high", json_real(share.high));
}

static void put_set_up(struct writer *w)
{
    const struct pp_summary *summary = w->summary;
    put_known_text(w, "target", summary->target);
    put_known_text(w, "cpu", summary->core);
    put_known_text(w, "probe", summary->probe);
    put_known_text(w, "input", summary->input);
    put_known_text(w, "method", summary->method);
    if (summary->timed) {
        put(w, w->root, "duration_s", json_real(summary->duration_s));
        put(w, w->root, "gap_s", json_real(summary->gap_s));
    }
    put_known_count(w, "clock_hz", summary->clock_hz);
    put_known_count(w, "baud", summary->baud);
    put_known_count(w, "period_cycles", summary->period_cycles);
    put_known_text(w, "framing", summary->framing);
    put(w, w->root, "awake", json_boolean(summary->options.awake));
}

static void put_totals(struct writer *w)
{
    const struct pp_summary *summary = w->summary;
    json_t *samples = put(w, w->root, "samples", json_object());
    put_count(w, samples, "total", summary->samples.total);
    put_count(w, samples, "sleep", summary->samples.sleep);
    put_count(w, samples, "unknown", summary->samples.unknown);
    put_count(w, samples, "polled", summary->samples.polled);
    put_count(w, samples, "damaged", summary->samples.damaged);
    put_count(w, samples, "lost", summary->samples.lost);
    put_count(w, samples, "lost_in_chip", summary->samples.lost_in_chip);
    put_count(w, samples, "lost_in_probe", summary->samples.lost_in_probe);
    put_count(w, w->root, "overflows", summary->overflows);

    json_t *intrusion = put(w, w->root, "intrusion", json_object());
    put_count(w, intrusion, "halts", summary->halts);
    put(w, intrusion, "halted_s", json_real(summary->halted_s));
    put_share(w, put(w, w->root, "sleep", json_object()), summary->sleep);
}

static void put_row(struct writer *w, json_t *object, const struct pp_row *row)
{
    if (*row->name)
        put(w, object, "name", json_string(row->name));
    if (row->kind == PP_ROW_CODE)
        put(w, object, "file", json_string(row->file));
    if (row->line)
        put_count(w, object, "line", row->line);
    if (row->function)
        put_count(w, object, "address", row->function->start);
    put_count(w, object, "core", w->summary->core_index);
    put_count(w, object, "samples", row->samples);
    put_share(w, object, row->share);
    if (row->from_polling)
        put(w, object, "from_polling", json_true());
}

static void put_rows(struct writer *w, const char *key, const struct pp_row *rows, size_t count,
                     enum pp_row_kind kind)
{
    json_t *array = put(w, w->root, key, json_array());
    for (size_t i = 0; i < count; i++) {
        if (rows[i].kind == kind)
            put_row(w, push(w, array, json_object()), &rows[i]);
    }
}

static void put_tables(struct writer *w)
{
    const struct pp_summary *summary = w->summary;
    put_rows(w, "functions", summary->functions, summary->function_count, PP_ROW_CODE);
    if (summary->options.grouping != PP_BY_FUNCTION)
        put_rows(w, summary->options.grouping == PP_BY_FILE ? "files" : "lines", summary->rows,
                 summary->row_count, PP_ROW_CODE);
    put_rows(w, "unknown", summary->functions, summary->function_count, PP_ROW_UNKNOWN);

    json_t *pcs = put(w, w->root, "pcs", json_array());
    for (size_t i = 0; i < summary->pc_count; i++) {
        if (!summary->pcs[i].samples)
            continue;
        json_t *pc = push(w, pcs, json_object());
        put_count(w, pc, "address", summary->pcs[i].address);
        put_count(w, pc, "samples", summary->pcs[i].samples);
    }
}

static void put_warnings(struct writer *w)
{
    json_t *warnings = put(w, w->root, "warnings", json_array());
    for (size_t i = 0; i < w->summary->warning_count; i++) {
        json_t *warning = push(w, warnings, json_object());
        put(w, warning, "code", json_string(pp_warning_name(w->summary->warnings[i].code)));
        put(w, warning, "message", json_string(w->summary->warnings[i].message));
    }
}

static int append_text(const char *text, size_t size, void *out)
{
    pp_buffer_append(out, text, size);
    return 0;
}

bool pp_export_json(const struct pp_summary *summary, struct pp_buffer *out, pp_error *err)
{
    struct writer w = {.summary = summary, .root = json_object()};
    put_count(&w, w.root, "schema", SCHEMA);
    put_set_up(&w);
    put_totals(&w);
    put_tables(&w);
    put_warnings(&w);
    bool ok = !w.failed && json_dump_callback(w.root, append_text, out, JSON_INDENT(2)) == 0;
    json_decref(w.root);
    pp_buffer_append(out, "\n", 1);
    return (ok && !out->out_of_memory) || pp_fail_memory(err);
}
