/* totals.c: the lists of a run's summary, an item at a time. */
#include "api/library/run.h"
#include "base/array.h"
#include "base/os/thread.h"
#include "base/warning.h"
#include "profile/profile.h"

/* Gives the caller item `index`. False past the last. */
typedef bool item_writer(const struct pp_summary *summary, size_t index, struct pp_strings *strings,
                         void *item);

static uint32_t bound_flags(enum pp_bound bound)
{
    return (bound & PP_AT_LEAST ? PP_IS_AT_LEAST : 0U) | (bound & PP_AT_MOST ? PP_IS_AT_MOST : 0U);
}

static bool write_count(const struct pp_summary *summary, size_t index, struct pp_strings *strings,
                        void *item)
{
    const struct pp_count_summary *counts = &summary->counts;
    for (size_t i = 0; i < counts->counter_count; i++) {
        const struct pp_counter *counter = &counts->counters[i];
        if (counter->role == PP_COUNTER_HIDDEN || index--)
            continue;
        struct pp_count total =
            counts->total.counts[i].counted ? counts->total.counts[i] : (struct pp_count){0};
        const pp_count count = {.event = pp_strings_keep(strings, counter->event),
                                .note = pp_strings_keep(strings, counter->note),
                                .unit = pp_strings_keep(strings, counts->units[counter->core].name),
                                .count = total.raw,
                                .estimate = total.count,
                                .step = PP_MAX(counter->step, 1),
                                .enabled_ns = (uint64_t)(counts->total.counting_s[counter->core] * 1e9),
                                .counted_fraction = total.counted_fraction,
                                .core = counter->core,
                                .flags = bound_flags(total.bound)};
        pp_sized_give(item, &count, sizeof count);
        return true;
    }
    return false;
}

static bool write_clock(const struct pp_count_summary *counts, size_t index, void *item)
{
    for (uint32_t core = 0; core < counts->unit_count; core++) {
        const struct pp_count_unit *unit = &counts->units[core];
        const pp_metric clocks[] = {
            {0, "clock_hz", "Mean clock", "Hz", unit->mean_hz, core, 0},
            {0, "least_clock_hz", "Least clock", "Hz", unit->least_hz, core, 0},
            {0, "greatest_clock_hz", "Greatest clock", "Hz", unit->greatest_hz, core, 0},
        };
        for (size_t i = 0; i < PP_COUNT(clocks); i++) {
            if (clocks[i].value > 0 && !index--) {
                pp_sized_give(item, &clocks[i], sizeof clocks[i]);
                return true;
            }
        }
    }
    return false;
}

static bool write_metric(const struct pp_summary *summary, size_t index, struct pp_strings *strings,
                         void *item)
{
    const struct pp_count_summary *counts = &summary->counts;
    for (size_t i = 0; i < counts->metric_count; i++) {
        const struct pp_metric_value *value = &counts->total.metrics[i];
        if (!value->known || index--)
            continue;
        const pp_metric metric = {.name = pp_strings_keep(strings, counts->metrics[i].name),
                                  .title = pp_strings_keep(strings, counts->metrics[i].title),
                                  .unit = pp_strings_keep(strings, counts->metrics[i].unit),
                                  .value = value->quantity.value,
                                  .core = counts->metrics[i].core,
                                  .flags = bound_flags(value->quantity.bound)};
        pp_sized_give(item, &metric, sizeof metric);
        return true;
    }
    return write_clock(counts, index, item);
}

static bool write_hotspot(const struct pp_summary *core, size_t index, struct pp_strings *strings, void *item)
{
    for (; core && index >= core->row_count; core = core->next_core)
        index -= core->row_count;
    if (!core)
        return false;
    const struct pp_row *row = &core->rows[index];
    const pp_hotspot hotspot = {.name = pp_strings_keep(strings, row->name),
                                .address = row->function ? row->function->start : 0,
                                .samples = row->samples,
                                .share = row->share.value,
                                .share_low = row->share.low,
                                .share_high = row->share.high,
                                .core = core->core_index,
                                .flags = row->kind == PP_ROW_SLEEP ? PP_IS_IDLE : 0};
    pp_sized_give(item, &hotspot, sizeof hotspot);
    return true;
}

static bool write_warning(const struct pp_summary *core, size_t index, struct pp_strings *strings, void *item)
{
    for (; core && index >= core->warning_count; core = core->next_core)
        index -= core->warning_count;
    if (!core)
        return false;
    const struct pp_summary_warning *found = &core->warnings[index];
    const pp_warning warning = {.code = pp_warning_name(found->code),
                                .message = found->message,
                                .core_name = pp_strings_keep(strings, core->core),
                                .core = core->core_index,
                                .flags = pp_warning_is_note(found->code) ? PP_IS_NOTE : 0};
    pp_sized_give(item, &warning, sizeof warning);
    return true;
}

static bool look(pp_run *run, struct pp_look *latest, size_t index, pp_error *err)
{
    if (!latest->summary || index <= latest->index) {
        pp_summary_free(latest->summary);
        const struct pp_summary_options options = {.counts.latest_intervals = 1};
        pp_lock_acquire(run->profile_lock);
        latest->summary = pp_profile_summarise(run->profile, &options, err);
        pp_lock_release(run->profile_lock);
    }
    latest->index = index;
    return latest->summary;
}

static int read_item(pp_run *run, enum pp_run_list list, size_t index, void *item, pp_error *error)
{
    static const struct {
        const char *type;
        item_writer *write;
    } lists[PP_LISTS] = {[PP_LIST_COUNTS] = {"pp_count", write_count},
                         [PP_LIST_METRICS] = {"pp_metric", write_metric},
                         [PP_LIST_HOTSPOTS] = {"pp_hotspot", write_hotspot},
                         [PP_LIST_WARNINGS] = {"pp_warning", write_warning}};
    struct pp_call call;
    pp_call_begin(&call);
    bool ok = pp_run_check_started(run, &call.error) && pp_sized_check(item, lists[list].type, &call.error) &&
              look(run, &run->looks[list], index, &call.error);
    bool found = ok && lists[list].write(run->looks[list].summary, index, &run->target->strings, item);
    ok = ok && (!run->target->strings.out_of_memory || pp_fail_memory(&call.error));
    return pp_call_end(&call, ok, found ? PP_OK : PP_END, error);
}

int pp_read(pp_run *run, size_t index, pp_count *count, pp_error *error)
{
    return read_item(run, PP_LIST_COUNTS, index, count, error);
}

int pp_read_metric(pp_run *run, size_t index, pp_metric *metric, pp_error *error)
{
    return read_item(run, PP_LIST_METRICS, index, metric, error);
}

int pp_read_hotspot(pp_run *run, size_t index, pp_hotspot *hotspot, pp_error *error)
{
    return read_item(run, PP_LIST_HOTSPOTS, index, hotspot, error);
}

int pp_read_warning(pp_run *run, size_t index, pp_warning *warning, pp_error *error)
{
    return read_item(run, PP_LIST_WARNINGS, index, warning, error);
}
