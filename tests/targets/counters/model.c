#include "tests/targets/counters/model.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/os/clock.h"
#include "formats/export.h"
#include "profile/profile.h"
#include "targets/counters/scheduler.h"

enum {
    PASS_CODE = 100
};

struct chip {
    struct pp_probe probe;
    struct model *model;
    uint64_t now_ns;
    struct pp_counter_plan plans[PP_MOST_UNITS];
    bool tampered;
};

static uint64_t now_ns(struct pp_probe *probe)
{
    return ((struct chip *)probe)->now_ns;
}

static bool pass(struct pp_probe *probe, uint64_t ns, pp_error *err)
{
    (void)err;
    ((struct chip *)probe)->now_ns += ns;
    return true;
}

static void *open_engine(struct pp_attachment *attachment, const struct pp_gate *gate,
                         struct pp_counter_hardware *hardware, pp_error *err)
{
    (void)gate, (void)err;
    const struct model *model = ((struct chip *)attachment->probe)->model;
    *hardware = (struct pp_counter_hardware){.table = model->table,
                                             .unit_count = PP_MAX(model->units, 1),
                                             .halt_ns = model->halts ? PP_MS : 0,
                                             .pass_code = PASS_CODE};
    for (size_t i = 0; i < hardware->unit_count; i++) {
        snprintf(hardware->units[i].name, sizeof hardware->units[i].name, "core%u", (unsigned)i);
        hardware->units[i].free = (1U << model->counters) - 1;
    }
    return attachment->probe;
}

static bool assess(void *state, unsigned unit, const struct pp_counted_event *event,
                   struct pp_counter_needs *needs, pp_error *err)
{
    (void)state, (void)unit, (void)event, (void)needs, (void)err;
    return true;
}

static uint32_t reading(const struct chip *chip, unsigned unit, const struct pp_counted_event *event)
{
    const struct model *model = chip->model;
    double per_s = 1000.0 * event->code, seconds = (double)chip->now_ns / 1e9;
    for (const struct rate *rate = model->rates; rate->event; rate++)
        per_s = strcmp(rate->event, event->label) == 0 ? rate->per_s : per_s;
    seconds += model->faster_from_s > 0 ? fmax(seconds - model->faster_from_s, 0) : 0;
    return (uint32_t)(0xFFFFFF00 + (uint64_t)llround(per_s * seconds / (unit + 1)));
}

static bool exchange(void *state, unsigned unit, const struct pp_counter_plan *next,
                     struct pp_exchange *result, pp_error *err)
{
    (void)err;
    struct chip *chip = state;
    struct pp_counter_plan *plan = &chip->plans[unit];
    bool tampers = chip->model->tampered_at_s > 0 && !chip->tampered &&
                   (double)chip->now_ns >= chip->model->tampered_at_s * 1e9;
    chip->tampered |= tampers;
    chip->model->exchanges++;
    result->ended_ns = chip->now_ns;
    result->trouble = tampers ? PP_WARN_COUNTERS_CHANGED : 0;
    snprintf(result->cause, sizeof result->cause, "the firmware reprogrammed a counter");
    for (size_t slot = 0; slot < plan->count; slot++)
        result->ended[slot] =
            tampers
                ? (struct pp_counter_reading){12345, PP_READING_VOID}
                : (struct pp_counter_reading){reading(chip, unit, plan->slots[slot].event), PP_READING_GOOD};
    *plan = next ? *next : *plan;
    assert_in_range(plan->count, 0, chip->model->counters);
    for (size_t slot = 0; next && slot < plan->count; slot++)
        result->begun[slot].value = reading(chip, unit, plan->slots[slot].event);
    return true;
}

static bool close_engine(void *state, pp_error *err)
{
    (void)err;
    assert_int_equal(((struct chip *)state)->plans[0].count, 0);
    return true;
}

static struct pp_summary *summarise(struct pp_attachment *attachment, const struct model *model)
{
    struct pp_symbols *symbols = pp_symbols_new();
    struct pp_profile *profile = pp_profile_new(symbols);
    struct pp_batch batch =
        pp_event_list_batch(&attachment->events, PP_TIMES_ESTIMATED, pp_attachment_time(attachment));
    pp_profile_add(profile, &batch);
    struct pp_summary *summary =
        pp_profile_summarise(profile, &(struct pp_summary_options){.counts = model->options}, NULL);
    assert_non_null(summary);
    pp_profile_free(profile);
    pp_symbols_free(symbols);
    return summary;
}

struct pp_summary *model_run(struct model *model)
{
    static const struct pp_probe_ops ops = {.wait = pass, .now_ns = now_ns};
    static const struct pp_counter_engine engine = {.gates = PP_GATE_BETWEEN,
                                                    .open = open_engine,
                                                    .assess = assess,
                                                    .exchange = exchange,
                                                    .close = close_engine};
    struct chip chip = {.probe.ops = &ops, .model = model};
    const struct pp_source_options options = {
        .duration_ns = (uint64_t)llround(model->seconds * 1e9),
        .allow_halt = true,
        .counting = {.counts_only = true,
                     .events = (const char *const[]){model->events, NULL},
                     .interval_ns = (uint64_t)llround(model->interval_s * 1e9),
                     .alarms = model->options.alarms,
                     .for_power = model->options.power.given,
                     .between = model->between},
    };
    struct pp_attachment attachment = {.probe = &chip.probe, .options = &options};
    struct pp_scheduler *scheduler = pp_scheduler_new(&attachment, &engine, &model->error);
    while (scheduler && chip.now_ns < options.duration_ns)
        assert_true(pp_scheduler_step(scheduler, NULL));
    assert_true(!scheduler || pp_scheduler_finish(scheduler, NULL));
    struct pp_summary *summary = scheduler ? summarise(&attachment, model) : NULL;
    pp_scheduler_close(scheduler, NULL);
    pp_event_list_free(&attachment.events);
    return summary;
}

const struct pp_count *count_of(const struct pp_summary *summary, unsigned core, const char *event)
{
    size_t index = pp_count_summary_counter(&summary->counts, core, event);
    assert_int_not_equal(index, SIZE_MAX);
    return &summary->counts.total.counts[index];
}

double metric_of(const struct pp_summary *summary, const char *name)
{
    size_t index = pp_count_summary_metric(&summary->counts, 0, name);
    assert_int_not_equal(index, SIZE_MAX);
    assert_true(summary->counts.total.metrics[index].known);
    return summary->counts.total.metrics[index].quantity.value;
}

static bool append_piece(void *text, const struct pp_buffer *piece, pp_error *err)
{
    (void)err;
    pp_buffer_append(text, piece->data, piece->size);
    return true;
}

void assert_reported(const struct pp_summary *summary, const char *format, const char *wanted)
{
    struct pp_buffer text = {0};
    for (size_t i = 0; pp_export_format(i); i++)
        if (strcmp(pp_export_format(i)->name, format) == 0)
            assert_true(
                pp_export_run(&(struct pp_export){.summary = summary, .output = {append_piece, &text}},
                              pp_export_format(i), NULL));
    if (!strstr(pp_buffer_text(&text), wanted))
        fail_msg("'%s' is not in:\n%s", wanted, pp_buffer_text(&text));
    pp_buffer_free(&text);
}
