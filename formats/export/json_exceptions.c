/* json_exceptions.c: the "exceptions" array. What is unknown is absent. */
#include "formats/export/json_writer.h"
#include "profile/exceptions.h"

static void put_known_real(struct writer *w, json_t *object, const char *key, double value)
{
    if (value >= 0)
        put(w, object, key, json_real(value));
}

static void put_durations(struct writer *w, json_t *object, const struct pp_durations *cycles)
{
    put_count(w, object, "exact", cycles->exact);
    put_known_real(w, object, "mean_cycles", cycles->mean);
    if (cycles->approximate)
        put(w, object, "approximate", json_true());
    if (!cycles->exact)
        return;
    put_count(w, object, "min_cycles", cycles->least);
    put_count(w, object, "p99_cycles", cycles->p99);
    put_count(w, object, "max_cycles", cycles->most);
}

static void put_period(struct writer *w, json_t *object, const struct pp_periods *period)
{
    put_count(w, object, "count", period->count);
    put_count(w, object, "min_cycles", period->least);
    put(w, object, "mean_cycles", json_real(period->mean));
    put_count(w, object, "max_cycles", period->most);
    put(w, object, "jitter_cycles", json_real(period->jitter));
}

void pp_json_exceptions(struct writer *w, const struct pp_summary *core)
{
    if (!core->exceptions)
        return;
    json_t *array = shared_array(w, "exceptions");
    for (size_t i = 0; i < core->exceptions->count; i++) {
        const struct pp_handler_row *row = &core->exceptions->handlers[i];
        json_t *object = push(w, array, json_object());
        put_count(w, object, "number", row->number);
        put(w, object, "name", json_string(row->name));
        put(w, object, "exception", json_string(row->exception));
        put_count(w, object, "core", core->core_index);
        put_count(w, object, "count", row->count);
        put_count(w, object, "inexact", row->inexact);
        put_count(w, object, "max_depth", row->deepest);
        put_known_real(w, object, "per_s", row->per_s);
        put_known_real(w, object, "share", row->share);
        put_durations(w, object, &row->total);
        put_durations(w, put(w, object, "own", json_object()), &row->own);
        if (row->period.count)
            put_period(w, put(w, object, "period", json_object()), &row->period);
    }
}
