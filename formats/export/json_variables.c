/* json_variables.c: the "variables" array. */
#include <math.h>

#include "formats/export/json_writer.h"
#include "profile/variables.h"

/* JSON has no infinity and no NaN. */
static json_t *number_of(const struct pp_value_type *type, uint64_t value)
{
    if (type->kind == PP_VALUE_SIGNED || (type->kind != PP_VALUE_FLOAT && value <= INT64_MAX))
        return json_integer((json_int_t)value);
    double number = pp_value_number(type, value);
    return isfinite(number) ? json_real(number) : json_null();
}

static void put_sites(struct writer *w, json_t *array, const struct pp_variable_row *row)
{
    for (const struct pp_access_site *site = row->sites; site < row->sites + row->site_count; site++) {
        json_t *object = push(w, array, json_object());
        put_known_count(w, object, "pc", site->pc);
        put_known_text(w, object, "function", site->location.function);
        put_known_text(w, object, "file", site->location.file);
        put_known_count(w, object, "line", site->location.line);
        put_count(w, object, "writes", site->writes);
        put_count(w, object, "reads", site->reads);
    }
}

static void put_accesses(struct writer *w, json_t *array, const struct pp_variable_row *row)
{
    for (const struct pp_access *access = row->accesses; access < row->accesses + row->access_count;
         access++) {
        json_t *object = push(w, array, json_object());
        if (row->timed)
            put(w, object, "time_s", json_real((double)access->time_ns / 1e9));
        put_known_count(w, object, "cycles", access->cycles);
        put(w, object, "access", json_string(access->written ? "write" : "read"));
        if (!access->partial)
            put(w, object, "value", number_of(&row->watch.type, access->value));
        put_known_count(w, object, "pc", access->pc);
    }
}

static void put_history(struct writer *w, json_t *array, const struct pp_variable_row *row)
{
    const struct pp_value_plot *plot = &row->plot;
    for (size_t i = 0; i < plot->count; i++) {
        if (!plot->bins[i].filled)
            continue;
        json_t *object = push(w, array, json_object());
        uint64_t time = plot->start + i * plot->width;
        if (row->timed)
            put(w, object, "time_s", json_real((double)time / 1e9));
        else
            put_count(w, object, "cycles", time);
        put(w, object, "min", json_real(plot->bins[i].least));
        put(w, object, "max", json_real(plot->bins[i].most));
    }
}

static void put_variable(struct writer *w, json_t *object, const struct pp_variable_row *row)
{
    static const char *const kinds[] = {"unsigned", "signed", "float", "bool", "pointer"};
    const struct pp_value_type *type = &row->watch.type;
    put_known_count(w, object, "address", row->watch.address);
    put(w, object, "type", json_string(type->enumerator_count ? "enum" : kinds[type->kind]));
    put_count(w, object, "size", type->size);
    put_count(w, object, "writes", row->writes);
    put_count(w, object, "reads", row->reads);
    put_count(w, object, "partial", row->partial);
    put_count(w, object, "polls", row->polls);
    if (row->has_value) {
        put(w, object, "latest", number_of(type, row->latest));
        put(w, object, "latest_text", json_string(pp_variable_text(row, true, row->latest).text));
    }
    if (row->has_range) {
        put(w, object, "min", number_of(type, row->least));
        put(w, object, "max", number_of(type, row->most));
    }
    put_sites(w, put(w, object, "sites", json_array()), row);
    put_history(w, put(w, object, "history", json_array()), row);
    put_accesses(w, put(w, object, "accesses", json_array()), row);
}

void pp_json_variables(struct writer *w, const struct pp_summary *core)
{
    for (size_t i = 0; core->variables && i < core->variables->count; i++) {
        json_t *object = push(w, shared_array(w, "variables"), json_object());
        put(w, object, "name", json_string(core->variables->variables[i].watch.name));
        put_count(w, object, "core", core->core_index);
        put_variable(w, object, &core->variables->variables[i]);
    }
}
