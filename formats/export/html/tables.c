/* tables.c: the JSON report, and the figures that the page needs beside it. */
#include "base/array.h"
#include "base/text.h"
#include "base/warning.h"
#include "formats/export/html/page.h"
#include "profile/counts/figures.h"
#include "profile/units.h"

enum {
    MOST_SPAN_ROWS = 5000,
};

/* The page has what it shows of the other members in a smaller form. */
static void put_report(struct writer *w)
{
    static const char *const kept =
        "target cpu probe input method framing start_s duration_s gap_s clock_hz baud period_cycles awake "
        "context samples overflows intrusion cores functions unknown exceptions text tasks rtos variables "
        "counted counters metrics counter_units advice alarms";
    json_t *report = put(w, w->root, "report", pp_json_report(w->summary)), *value;
    const char *key;
    void *next;
    json_object_foreach_safe(report, next, key, value)
    {
        if (!pp_text_has_word(kept, key))
            json_object_del(report, key);
    }
    const json_t *variables = json_object_get(report, "variables");
    for (size_t i = 0; i < json_array_size(variables); i++) {
        json_object_del(json_array_get(variables, i), "history");
        json_object_del(json_array_get(variables, i), "accesses");
    }
    const struct pp_count_summary *counts = &w->summary->counts;
    for (size_t i = 0; counts->counter_count && i < counts->metric_count; i++)
        put(w, json_array_get(json_object_get(report, "metrics"), i), "figure",
            json_string(pp_metric_figure(&counts->metrics[i], &counts->total.metrics[i]).text));
}

static void put_warning(void *writer, const struct pp_summary *core, const struct pp_summary_warning *warning)
{
    struct writer *w = writer;
    json_t *object = push(w, shared_array(w, "warnings"), json_object());
    put(w, object, "code", json_string(pp_warning_name(warning->code)));
    put(w, object, "message", json_string(warning->message));
    put(w, object, "note", json_boolean(pp_warning_is_note(warning->code)));
    if (core)
        put_count(w, object, "core", core->core_index);
}

static void put_core(struct writer *w, const struct pp_summary *core)
{
    json_t *object = push(w, shared_array(w, "cores"), json_object());
    size_t distinct = 0;
    for (size_t i = 0; i < core->pc_count; i++)
        distinct += core->pcs[i].samples > 0;
    put_count(w, object, "core", core->core_index);
    put_count(w, object, "distinct_pcs", distinct);
    put(w, object, "samples_per_s", json_real(core->samples_per_s));
    put_share(w, put(w, object, "load", json_object()), pp_summary_load(core));
}

static void put_firmware(struct writer *w, const struct pp_symbols *symbols)
{
    json_t *elfs = shared_array(w, "elfs"), *functions = shared_array(w, "functions");
    for (size_t i = 0; i < pp_symbols_elf_count(symbols); i++) {
        char path[1024];
        pp_text_printable(path, sizeof path, pp_symbols_elf(symbols, i)->path);
        push(w, elfs, json_string(path));
    }
    for (size_t i = 0; i < pp_symbols_function_count(symbols); i++) {
        const struct pp_function *function = pp_symbols_function(symbols, i);
        push(w, functions,
             json_pack("[sII]", function->name, (json_int_t)function->start, (json_int_t)function->end));
    }
}

static void put_unit(struct writer *w, json_t *object, const struct pp_unit_row *row)
{
    put(w, object, "group", json_string(row->group));
    put(w, object, "name", json_string(row->name));
    put_count(w, object, "lanes", row->lanes);
    put_count(w, object, "spans", row->spans);
    put_count(w, object, "instants", row->instants);
    put_count(w, object, "unpaired", row->unpaired);
    put_count(w, object, "busy", row->busy);
    put(w, object, "busy_share", json_real(row->busy_share));
}

static void put_span(struct writer *w, json_t *object, const struct pp_span_row *row)
{
    put(w, object, "group", json_string(row->group));
    put(w, object, "unit", json_string(row->unit));
    put(w, object, "name", json_string(row->name));
    put_count(w, object, "count", row->count);
    put_count(w, object, "instants", row->instants);
    put_count(w, object, "total", row->total);
    put_count(w, object, "own", row->own);
    put_count(w, object, "least", row->least);
    put_count(w, object, "most", row->most);
}

static void put_imported(struct writer *w, const struct pp_unit_summary *imported)
{
    json_t *object = put(w, w->root, "imported", json_object());
    size_t listed = PP_MIN(imported->span_count, MOST_SPAN_ROWS);
    put(w, object, "in_cycles", json_boolean(imported->in_cycles));
    put_count(w, object, "length", imported->length);
    put_count(w, object, "unlisted", imported->span_count - listed);
    json_t *units = put(w, object, "units", json_array()), *spans = put(w, object, "spans", json_array());
    for (size_t i = 0; i < imported->unit_count; i++)
        put_unit(w, push(w, units, json_object()), &imported->units[i]);
    for (size_t i = 0; i < listed; i++)
        put_span(w, push(w, spans, json_object()), &imported->spans[i]);
}

void pp_page_add_tables(struct pp_page *page)
{
    struct writer *w = &page->w;
    put_report(w);
    if (w->summary->units)
        put_imported(w, w->summary->units);
    shared_array(w, "warnings");
    pp_summary_each_warning(w->summary, put_warning, w);
    for (const struct pp_summary *core = w->summary; core; core = core->next_core)
        put_core(w, core);
    put_firmware(w, page->export->symbols);
}
