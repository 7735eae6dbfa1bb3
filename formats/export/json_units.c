/* json_units.c: "traced", "units", "spans" and "series", from imported spans. */
#include <stdio.h>

#include "formats/export/json_writer.h"
#include "profile/units.h"

/* As NAME_cycles or NAME_ns. */
static void put_length(struct writer *w, json_t *object, const struct pp_unit_summary *table,
                       const char *name, json_t *value)
{
    char key[32];
    snprintf(key, sizeof key, "%s_%s", name, table->in_cycles ? "cycles" : "ns");
    put(w, object, key, value);
}

static json_t *whole(uint64_t count)
{
    return count <= INT64_MAX ? json_integer((json_int_t)count) : json_real((double)count);
}

static void put_unit(struct writer *w, json_t *object, const struct pp_unit_summary *table,
                     const struct pp_unit_row *row)
{
    put(w, object, "group", json_string(row->group));
    put(w, object, "name", json_string(row->name));
    put_count(w, object, "lanes", row->lanes);
    put_count(w, object, "spans", row->spans);
    put_count(w, object, "instants", row->instants);
    put_count(w, object, "unpaired", row->unpaired);
    put_length(w, object, table, "busy", whole(row->busy));
    put(w, object, "busy_share", json_real(row->busy_share));
}

static void put_span(struct writer *w, json_t *object, const struct pp_unit_summary *table,
                     const struct pp_span_row *row)
{
    put(w, object, "group", json_string(row->group));
    put(w, object, "unit", json_string(row->unit));
    put(w, object, "name", json_string(row->name));
    put_count(w, object, "count", row->count);
    put_count(w, object, "instants", row->instants);
    put_count(w, object, "unpaired", row->unpaired);
    put_count(w, object, "cut", row->cut);
    if (!row->count)
        return;
    put_length(w, object, table, "total", whole(row->total));
    put_length(w, object, table, "own", whole(row->own));
    put_length(w, object, table, "min", whole(row->least));
    put_length(w, object, table, "mean", json_real(pp_span_row_mean(row)));
    put_length(w, object, table, "max", whole(row->most));
}

static void put_series(struct writer *w, json_t *object, const struct pp_series_row *row)
{
    put(w, object, "group", json_string(row->group));
    put(w, object, "name", json_string(row->name));
    put_count(w, object, "count", row->count);
    put(w, object, "min", json_real(row->least));
    put(w, object, "max", json_real(row->most));
    put(w, object, "last", json_real(row->last));
}

void pp_json_units(struct writer *w, const struct pp_summary *core)
{
    const struct pp_unit_summary *table = core->units;
    if (!table)
        return;
    json_t *traced = put(w, w->root, "traced", json_object());
    put_length(w, traced, table, "first", whole(table->first));
    put_length(w, traced, table, "length", whole(table->length));
    json_t *units = shared_array(w, "units"), *spans = shared_array(w, "spans");
    for (size_t i = 0; i < table->unit_count; i++)
        put_unit(w, push(w, units, json_object()), table, &table->units[i]);
    for (size_t i = 0; i < table->span_count; i++)
        put_span(w, push(w, spans, json_object()), table, &table->spans[i]);
    for (size_t i = 0; i < table->series_count; i++)
        put_series(w, push(w, shared_array(w, "series"), json_object()), &table->series[i]);
}
