/* json_counts.c: counts for scripts. docs/counters.md describes each field. */
#include "formats/export/json_writer.h"
#include "profile/counts/figures.h"

static json_t *add_on_core(struct writer *w, json_t *array, const char *key, const char *name, unsigned core)
{
    json_t *object = push(w, array, json_object());
    put(w, object, key, json_string(name));
    put_count(w, object, "core", core);
    return object;
}

static void add_count(struct writer *w, json_t *array, const struct pp_counter *counter,
                      const struct pp_count *count, bool is_total)
{
    json_t *object = add_on_core(w, array, "event", counter->event, counter->core);
    put(w, object, "count", count->counted ? json_integer((json_int_t)count->count) : json_null());
    put(w, object, "counted_fraction", json_real(count->counted_fraction));
    if (count->counted && count->counted_fraction < 1)
        put_count(w, object, "raw_count", count->raw);
    put_known_text(w, object, "bound", pp_bound_name(count->bound));
    if (count->has_per_pass && counter->role != PP_COUNTER_PASSES)
        put(w, object, "per_pass", json_real(count->per_pass));
    if (!is_total)
        return;
    if (counter->step > 1)
        put_count(w, object, "step", counter->step);
    put_known_text(w, object, "sum", counter->sum);
    put_known_text(w, object, "note", counter->note);
}

static void put_period(struct writer *w, json_t *object, const struct pp_count_period *period)
{
    const struct pp_count_summary *counts = &w->summary->counts;
    bool is_total = period == &counts->total;
    json_t *array = put(w, object, "counters", json_array());
    for (size_t i = 0; i < counts->counter_count; i++)
        if (counts->counters[i].role != PP_COUNTER_HIDDEN)
            add_count(w, array, &counts->counters[i], &period->counts[i], is_total);
    array = put(w, object, "metrics", json_array());
    for (size_t i = 0; i < counts->metric_count; i++) {
        const struct pp_metric_value *value = &period->metrics[i];
        json_t *metric = add_on_core(w, array, "name", counts->metrics[i].name, counts->metrics[i].core);
        put(w, metric, "value", value->known ? json_real(value->quantity.value) : json_null());
        put_known_text(w, metric, "bound", value->known ? pp_bound_name(value->quantity.bound) : "");
        put_known_text(w, metric, "title", is_total ? counts->metrics[i].title : "");
        put_known_text(w, metric, "unit", is_total ? pp_metric_unit(&counts->metrics[i]) : "");
    }
}

static void put_units(struct writer *w)
{
    json_t *array = put(w, w->root, "counter_units", json_array());
    for (unsigned core = 0; core < w->summary->counts.unit_count; core++) {
        const struct pp_count_unit *unit = &w->summary->counts.units[core];
        if (!unit->name[0])
            continue;
        json_t *object = add_on_core(w, array, "name", unit->name, core);
        put(w, object, "counting_s", json_real(w->summary->counts.total.counting_s[core]));
        if (unit->mean_hz > 0)
            put(w, object, "clock",
                json_pack("{s:f,s:f,s:f}", "least_hz", unit->least_hz, "mean_hz", unit->mean_hz,
                          "greatest_hz", unit->greatest_hz));
        if (!unit->energy.known)
            continue;
        json_t *energy =
            put(w, object, "energy",
                json_pack("{s:f,s:f}", "joules", unit->energy.joules, "mean_mw", unit->energy.mean_mw.value));
        put_known_text(w, energy, "bound", pp_bound_name(unit->energy.mean_mw.bound));
        put_known_text(w, energy, "note", unit->energy.note);
    }
}

static void put_advice(struct writer *w)
{
    json_t *array = put(w, w->root, "advice", json_array());
    for (size_t rank = 0; rank < w->summary->counts.advice_count; rank++) {
        size_t index = w->summary->counts.advice[rank];
        const struct pp_metric *metric = &w->summary->counts.metrics[index];
        json_t *object = add_on_core(w, array, "metric", metric->name, metric->core);
        put(w, object, "cost", json_real(w->summary->counts.total.metrics[index].cost));
        put_known_text(w, object, "advice", metric->advice);
    }
}

static void put_alarms(struct writer *w)
{
    const struct pp_count_summary *counts = &w->summary->counts;
    json_t *array = counts->alarm_count ? put(w, w->root, "alarms", json_array()) : NULL;
    for (size_t i = 0; i < counts->alarm_count; i++) {
        json_t *alarm = push(w, array, json_object());
        put_known_text(w, alarm, "alarm", counts->alarms[i].text);
        put_count(w, alarm, "over", counts->alarms[i].over);
        put_count(w, alarm, "within", counts->alarms[i].within);
        put_count(w, alarm, "undecided", counts->alarms[i].undecided);
        json_t *breaches = put(w, alarm, "breaches", json_array());
        for (const struct pp_breach *breach = counts->breaches;
             breach < counts->breaches + counts->breach_count; breach++)
            if (breach->alarm == i)
                push(w, breaches,
                     json_pack("{s:f,s:f,s:i,s:f}", "start_s", breach->period->start_s, "end_s",
                               breach->period->end_s, "core", (int)breach->core, "value", breach->value));
    }
}

void pp_json_counts(struct writer *w)
{
    const struct pp_count_summary *counts = &w->summary->counts;
    if (!counts->counter_count)
        return;
    put_known_text(w, w->root, "counted", counts->gate);
    put_units(w);
    put_period(w, w->root, &counts->total);
    put_advice(w);
    put_alarms(w);
    json_t *intervals = counts->interval_count ? put(w, w->root, "intervals", json_array()) : NULL;
    for (size_t i = 0; i < counts->interval_count; i++) {
        json_t *interval = push(w, intervals, json_object());
        put(w, interval, "start_s", json_real(counts->intervals[i].start_s));
        put(w, interval, "end_s", json_real(counts->intervals[i].end_s));
        put_period(w, interval, &counts->intervals[i]);
    }
}
