/* diff_json.c: a diff for scripts. */
#include <math.h>
#include <string.h>

#include "formats/export/gate.h"
#include "formats/export/json_writer.h"

static void put_finite(struct writer *w, json_t *object, const char *key, double value)
{
    if (isfinite(value))
        put(w, object, key, json_real(value));
}

static void put_run(struct writer *w, const char *key, const char *name, const struct pp_summary *summary)
{
    json_t *run = put(w, w->root, key, json_object());
    put(w, run, "file", json_string(name));
    put_known_text(w, run, "target", summary->target);
    put_known_text(w, run, "method", summary->method);
    if (summary->timed)
        put(w, run, "duration_s", json_real(summary->duration_s));
    put_known_count(w, run, "clock_hz", summary->clock_hz);
    uint64_t samples = 0;
    for (const struct pp_summary *core = summary; core; core = core->next_core)
        samples += core->samples.total;
    put_count(w, run, "samples", samples);
    pp_json_warnings(w, put(w, run, "warnings", json_array()), summary);
}

static void put_change(struct writer *w, json_t *changes, const struct pp_change *change)
{
    static const char *const TRENDS[] = {[PP_TREND_UP] = "up",
                                         [PP_TREND_DOWN] = "down",
                                         [PP_TREND_UNKNOWN] = "unknown",
                                         [PP_TREND_NOISE] = "noise"};
    const struct pp_reading *reading = change->reading;
    json_t *object = push(w, changes, json_object());
    put(w, object, "kind", json_string(pp_subject_name(reading->subject)));
    put(w, object, "name", json_string(reading->name));
    if (reading->subject == PP_SUBJECT_EXCEPTION)
        put(w, object, "exception", json_string(reading->key));
    if (reading->subject == PP_SUBJECT_COUNTER)
        put(w, object, "unit", json_string(strrchr(reading->key, '@') + 1));
    else
        put_count(w, object, "core", reading->core);
    put(w, object, "figure", json_string(pp_aspect_name(reading->aspect)));
    put(w, object, "verdict", json_string(TRENDS[change->trend]));
    put_finite(w, object, "old", change->old_value);
    put_finite(w, object, "new", change->new_value);
    put_finite(w, object, "change", change->change.value);
    put_finite(w, object, "change_low", change->change.low);
    put_finite(w, object, "change_high", change->change.high);
    if (change->in_old != change->in_new)
        put(w, object, "only_in", json_string(change->in_old ? "old" : "new"));
    if (change->trend == PP_TREND_UNKNOWN)
        put(w, object, "reason", json_string(change->doubt));
}

void pp_export_diff_json(const struct pp_diff_report *report, struct pp_buffer *out)
{
    const struct pp_diff *diff = report->diff;
    struct writer w = {.root = json_object()};
    put_count(&w, w.root, "schema", 1);
    put_run(&w, "old", report->old_name, diff->old_run.summary);
    put_run(&w, "new", report->new_name, diff->new_run.summary);
    put_count(&w, w.root, "compared", diff->compared);
    json_t *changes = put(&w, w.root, "changes", json_array());
    for (size_t i = 0; i < diff->count; i++)
        put_change(&w, changes, &diff->changes[i]);
    json_t *notes = put(&w, w.root, "notes", json_array());
    for (size_t i = 0; i < diff->note_count; i++)
        push(&w, notes, json_string(diff->notes[i].text));
    out->out_of_memory |= w.failed;
    pp_json_finish(w.root, out);
}
