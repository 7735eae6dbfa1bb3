#include "targets/counters/scheduler.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/os/clock.h"
#include "base/random.h"
#include "base/text.h"
#include "targets/counters/gate.h"
#include "targets/counters/unit.h"

#define LONGEST_WAIT (20 * PP_MS)
#define RETRY_TIME (100 * PP_MS)
#define READ_TIME (100 * PP_MS) /* Where reading is free. */
#define FREE_TURN (40 * PP_MS)
#define USUAL_HALTING_TURN (250 * PP_MS)
#define LONGEST_TURN PP_SECOND

enum {
    ROUNDS_IN_A_RUN = 8, /* Each event gets so many turns, spread over the run, where a turn costs a stop. */
    TURN_PER_HALT = 25,
    TURN_PER_CHANGE = 10,
};

struct timed_unit {
    struct pp_counting_unit unit;
    uint64_t read_due_ns, turn_due_ns;
    bool reached, lost;
};

struct pp_scheduler {
    struct pp_counting_run run;
    struct pp_event_table table;
    struct pp_gate gate;
    struct timed_unit units[PP_MOST_UNITS];
    uint64_t interval_due_ns;
    uint64_t change_ns; /* How long a change of turn takes, smoothed. */
    uint64_t random;
    bool begun, told_not_counted, told_zero;
};

const char *pp_scheduler_table(const struct pp_counter_engine *engine, const struct pp_chip *chip,
                               size_t index)
{
    if (chip->events[0])
        return index ? NULL : chip->events;
    return engine->tables ? engine->tables[index] : NULL;
}

static bool try_table(const char *name, const struct pp_count_request *request, struct pp_counted_event *only,
                      pp_error *err)
{
    struct pp_event_table table = {0};
    struct pp_selection *selection = calloc(1, sizeof *selection);
    if (!selection)
        return pp_fail_memory(err);
    bool ok = pp_event_table_load(&table, name, request->event_files, err) &&
              pp_selection_add_request(selection, &table, request, err);
    if (ok && request->sample_period && (!pp_count_request_has_events(request) || selection->count != 1))
        ok = pp_fail(err, PP_E_ARGUMENT, "--period samples on one event, which -e must name");
    if (ok && only)
        *only = selection->events[0].counted;
    free(selection);
    pp_event_table_free(&table);
    return ok;
}

/* Without the chip, any table that knows the events may be the right one. The first speaks for them all. */
bool pp_scheduler_trigger(const struct pp_counter_engine *engine, const struct pp_chip *chip,
                          const struct pp_count_request *request, struct pp_counted_event *trigger,
                          pp_error *err)
{
    pp_error cause = {0};
    for (size_t i = 0; pp_scheduler_table(engine, chip, i); i++)
        if (try_table(pp_scheduler_table(engine, chip, i), request, trigger, i ? NULL : &cause))
            return true;
    return cause.code
               ? pp_pass_on(err, &cause)
               : pp_fail(err, PP_E_FORMAT, "the file of the %s has no `events` in [chip]", chip->family);
}

static bool check_gate(const struct pp_counter_engine *engine, const struct pp_source_options *options,
                       struct pp_gate *gate, pp_error *err)
{
    const struct pp_count_request *request = &options->counting;
    bool lacks_between = request->between && !(engine->gates & PP_GATE_BETWEEN);
    if (lacks_between || (request->condition && !(engine->gates & PP_GATE_WHILE))) {
        pp_fail(err, PP_E_UNSUPPORTED, "this chip's counters cannot do %s",
                lacks_between ? "--between" : "--while");
        return pp_hint(err, "%s",
                       engine->gates & PP_GATE_WHILE ? "--while VAR=VALUE works on it"
                       : engine->gates & PP_GATE_BETWEEN
                           ? "--between START,END works on it"
                           : "--interval shows how the counts change with time");
    }
    return pp_gate_resolve(request, options->symbols, gate, err);
}

bool pp_scheduler_check(const struct pp_counter_engine *engine, const struct pp_chip *chip,
                        const struct pp_source_options *options, pp_error *err)
{
    struct pp_gate gate;
    return pp_scheduler_trigger(engine, chip, &options->counting, NULL, err) &&
           check_gate(engine, options, &gate, err);
}

static bool check_unit_names(const struct pp_counting_run *run, pp_error *err)
{
    struct pp_buffer names = {0};
    for (size_t i = 0; i < run->hardware.unit_count; i++)
        pp_buffer_printf(&names, "%s%s", i ? " " : "", run->hardware.units[i].name);
    bool ok = true;
    for (size_t i = 0; ok && i < run->selection.count; i++) {
        const char *units = run->selection.events[i].units;
        for (char name[PP_TABLE_TEXT_SIZE]; ok && pp_text_next_word(&units, name, sizeof name);) {
            if (pp_text_has_word(pp_buffer_text(&names), name))
                continue;
            pp_fail(err, PP_E_ARGUMENT, "this chip has no '%.60s' to count %s on", name,
                    run->selection.events[i].counted.label);
            ok = pp_hint(err, "it has: %s", pp_buffer_text(&names));
        }
    }
    pp_buffer_free(&names);
    return ok;
}

static void describe(struct pp_scheduler *scheduler)
{
    struct pp_event_list *events = &scheduler->run.attachment->events;
    const struct pp_count_request *request = &scheduler->run.attachment->options->counting;
    for (size_t i = 0; i < scheduler->table.metric_count; i++) {
        struct pp_table_metric metric = scheduler->table.metrics[i];
        for (char *bar; (bar = strchr(metric.title, '|')) || (bar = strchr(metric.unit, '|'));)
            *bar = '/';
        pp_event_list_add_text(events, PP_EVENT_METRIC, 0, (uint16_t)i, "%s|%s|%s|%s|%s|%s", metric.name,
                               metric.title, metric.unit, metric.formula, metric.cost, metric.advice);
    }
    if (scheduler->gate.kind)
        pp_event_list_add_text(events, PP_EVENT_COUNT_GATE, 0, 0, "%s %s",
                               request->between ? "between" : "while",
                               request->between ? request->between : request->condition);
}

/* Fails with the first reason if no unit has anything left to count. */
static bool check_something_is_counted(const struct pp_scheduler *scheduler, pp_error *err)
{
    const struct pp_counting_run *run = &scheduler->run;
    const char *reason = "";
    for (size_t i = 0; i < run->hardware.unit_count; i++) {
        const struct pp_counting_unit *unit = &scheduler->units[i].unit;
        if (pp_unit_is_busy(unit))
            return true;
        for (size_t event = 0; event < run->selection.count && !*reason; event++)
            reason = unit->events[event].note;
    }
    pp_fail(err, PP_E_UNSUPPORTED, "nothing can be counted: %s", reason);
    return pp_hint(err,
                   "`probeprof list events` describes the events, and `probeprof doctor` checks the chip");
}

static bool prepare(struct pp_scheduler *scheduler, pp_error *err)
{
    struct pp_counting_run *run = &scheduler->run;
    struct pp_attachment *attachment = run->attachment;
    const struct pp_count_request *request = &attachment->options->counting;
    if (!check_gate(run->engine, attachment->options, &scheduler->gate, err))
        return false;
    run->state = run->engine->open(attachment, &scheduler->gate, &run->hardware, err);
    if (!run->state)
        return false;
    const char *table =
        run->hardware.table ? run->hardware.table : pp_scheduler_table(run->engine, &attachment->chip, 0);
    if (!pp_event_table_load(&scheduler->table, table ? table : "", request->event_files, err) ||
        !pp_selection_add_request(&run->selection, &scheduler->table, request, err) ||
        !check_unit_names(run, err))
        return false;
    pp_selection_complete(&run->selection, &scheduler->table, scheduler->gate.kind, run->hardware.pass_code);
    describe(scheduler);
    for (unsigned i = 0; i < run->hardware.unit_count; i++) {
        struct pp_counting_unit *unit = &scheduler->units[i].unit;
        unit->run = run;
        unit->index = i;
        if (!pp_unit_bind(unit, err))
            return false;
    }
    if (run->engine->warm_up && !run->engine->warm_up(run->state, err))
        return false;
    for (unsigned i = 0; i < run->hardware.unit_count; i++)
        pp_unit_announce(&scheduler->units[i].unit);
    return (attachment->sampling || check_something_is_counted(scheduler, err)) &&
           (!run->hardware.halt_ns ||
            pp_attachment_permit_halts(attachment, "reading the counters", run->hardware.halt_ns,
                                       run->hardware.halt_risk, err));
}

struct pp_scheduler *pp_scheduler_new(struct pp_attachment *attachment,
                                      const struct pp_counter_engine *engine, pp_error *err)
{
    struct pp_scheduler *scheduler = calloc(1, sizeof *scheduler);
    if (!scheduler) {
        pp_fail_memory(err);
        return NULL;
    }
    scheduler->run.attachment = attachment;
    scheduler->run.engine = engine;
    scheduler->random = attachment->options->seed;
    scheduler->interval_due_ns = UINT64_MAX;
    if (prepare(scheduler, err))
        return scheduler;
    pp_scheduler_close(scheduler, NULL);
    return NULL;
}

/* A warning for the events that are not counted, or else for those that stay at 0. */
static void tell_notes(struct pp_scheduler *scheduler, bool lacking, bool *told)
{
    const struct pp_counting_run *run = &scheduler->run;
    struct pp_buffer text = {0};
    for (size_t i = 0; i < run->hardware.unit_count; i++) {
        const struct pp_counting_unit *unit = &scheduler->units[i].unit;
        pp_event_set left = 0;
        for (size_t event = 0; event < run->selection.count; event++)
            if (unit->events[event].note[0] && pp_unit_lacks(unit, event) == lacking &&
                run->selection.events[event].role != PP_ROLE_CLOCK &&
                run->selection.events[event].role != PP_ROLE_TERM)
                left |= (pp_event_set)1 << event;
        while (left) {
            const char *note = unit->events[__builtin_ctzll(left)].note, *separator = text.size ? " " : "";
            for (size_t event = 0; event < run->selection.count; event++) {
                if (!pp_event_set_has(left, event) || strcmp(unit->events[event].note, note) != 0)
                    continue;
                pp_buffer_printf(&text, "%s%s", separator, run->selection.events[event].counted.label);
                separator = ", ";
                left &= ~((pp_event_set)1 << event);
            }
            pp_buffer_printf(&text, " %s%s%s: %s%s", lacking ? "cannot be counted" : "stayed at 0",
                             run->hardware.unit_count > 1 ? " on " : "",
                             run->hardware.unit_count > 1 ? run->hardware.units[i].name : "", note,
                             note[strlen(note) - 1] == '.' ? "" : ".");
        }
    }
    if (text.size || *told)
        PP_ATTACHMENT_WARN(run->attachment, lacking ? PP_WARN_NOT_COUNTED : PP_WARN_COUNT_ZERO, "%s",
                           pp_buffer_text(&text));
    *told = text.size;
    pp_buffer_free(&text);
}

static void tell_news(struct pp_scheduler *scheduler)
{
    if (!scheduler->run.notes_changed)
        return;
    scheduler->run.notes_changed = false;
    tell_notes(scheduler, true, &scheduler->told_not_counted);
    tell_notes(scheduler, false, &scheduler->told_zero);
}

/* With intervals, each holds a whole number of rounds. */
static uint64_t turn_length_ns(const struct pp_scheduler *scheduler, size_t turns)
{
    const struct pp_source_options *options = scheduler->run.attachment->options;
    uint64_t halt_ns = scheduler->run.hardware.halt_ns, interval_ns = options->counting.interval_ns;
    uint64_t longest_ns = options->duration_ns ? options->duration_ns / (2 * turns) : LONGEST_TURN;
    uint64_t length_ns = PP_MAX(FREE_TURN, PP_MIN(TURN_PER_CHANGE * scheduler->change_ns, longest_ns));
    if (halt_ns) {
        uint64_t share_ns = options->duration_ns / (turns * ROUNDS_IN_A_RUN);
        length_ns =
            PP_MAX(share_ns ? PP_MIN(share_ns, LONGEST_TURN) : USUAL_HALTING_TURN, TURN_PER_HALT * halt_ns);
        if (options->duration_ns)
            length_ns = PP_MIN(length_ns, options->duration_ns / turns);
    }
    if (interval_ns)
        length_ns = interval_ns / (turns * PP_MAX(interval_ns / (turns * PP_MAX(length_ns, 1)), 1));
    return PP_MAX(length_ns, PP_MS);
}

/* What would come just before the end of the interval, or of the run, waits for that and shares its stop. */
static uint64_t snapped(const struct pp_scheduler *scheduler, uint64_t due_ns, uint64_t margin_ns)
{
    uint64_t duration_ns = scheduler->run.attachment->options->duration_ns;
    if (due_ns + margin_ns >= scheduler->interval_due_ns)
        return PP_MAX(due_ns, scheduler->interval_due_ns);
    return duration_ns && due_ns + margin_ns >= duration_ns ? UINT64_MAX : due_ns;
}

/* Turns keep to a grid, so that they get equal shares, with jitter, so that they do not keep step with the
 * firmware. */
static void plan_turn(struct pp_scheduler *scheduler, struct timed_unit *timed, uint64_t now_ns)
{
    timed->turn_due_ns = UINT64_MAX;
    if (timed->unit.turns.count < 2)
        return;
    uint64_t length_ns = turn_length_ns(scheduler, timed->unit.turns.count);
    uint64_t grid_ns = ((now_ns + length_ns / 2) / length_ns + 1) * length_ns;
    bool ends_interval = grid_ns + length_ns / 2 >= scheduler->interval_due_ns;
    uint64_t jitter_ns = pp_random_between(&scheduler->random, 0, length_ns / 2);
    timed->turn_due_ns = ends_interval
                             ? scheduler->interval_due_ns
                             : snapped(scheduler, grid_ns - length_ns / 4 + jitter_ns, length_ns / 3);
}

static void plan_reading(struct pp_scheduler *scheduler, struct timed_unit *timed, uint64_t now_ns)
{
    uint64_t wish_ns = scheduler->run.hardware.halt_ns ? UINT64_MAX : READ_TIME;
    uint64_t wait_ns = PP_MIN(wish_ns, pp_unit_safe_ns(&timed->unit));
    timed->read_due_ns = timed->lost         ? now_ns + RETRY_TIME
                         : timed->unit.stale ? now_ns
                                             : snapped(scheduler, now_ns + wait_ns, wait_ns / 8);
}

static void plan_interval(struct pp_scheduler *scheduler, uint64_t now_ns)
{
    const struct pp_source_options *options = scheduler->run.attachment->options;
    uint64_t interval_ns = options->counting.interval_ns;
    if (!interval_ns)
        return;
    /* The end of the run closes the last one. */
    uint64_t due_ns = ((now_ns + interval_ns / 4) / interval_ns + 1) * interval_ns;
    bool is_last = options->duration_ns && due_ns + interval_ns / 20 >= options->duration_ns;
    scheduler->interval_due_ns = is_last ? UINT64_MAX : due_ns;
}

static void end_interval(struct pp_scheduler *scheduler)
{
    struct pp_attachment *attachment = scheduler->run.attachment;
    uint64_t now_ns = pp_attachment_time(attachment);
    pp_event_list_add(&attachment->events, PP_EVENT_COUNT_INTERVAL, now_ns, 0, 0);
}

static bool exchange(struct pp_scheduler *scheduler, struct timed_unit *timed, enum pp_unit_move move,
                     pp_error *err)
{
    struct pp_attachment *attachment = scheduler->run.attachment;
    struct pp_probe *probe = attachment->probe;
    pp_error cause = {0};
    if (timed->lost && probe->ops->reconnect && !probe->ops->reconnect(probe, &cause) &&
        cause.code != PP_E_TARGET)
        return pp_pass_on(err, &cause);
    bool was_lost = timed->lost;
    timed->lost = !pp_unit_exchange(&timed->unit, move, &cause);
    if (timed->lost && (cause.code != PP_E_TARGET || !timed->reached))
        return pp_pass_on(err, &cause);
    timed->reached = true;
    if (timed->lost && !was_lost)
        PP_ATTACHMENT_WARN(attachment, PP_WARN_TARGET_LOST,
                           "The counters of %s could not be read at %.1f s: %s. That time is not counted.",
                           scheduler->run.hardware.units[timed->unit.index].name,
                           (double)pp_attachment_time(attachment) / 1e9, cause.message);
    return true;
}

static bool pass_time(struct pp_scheduler *scheduler, pp_error *err)
{
    struct pp_counting_run *run = &scheduler->run;
    uint64_t now_ns = pp_attachment_time(run->attachment),
             duration_ns = run->attachment->options->duration_ns;
    uint64_t due_ns = PP_MIN(now_ns + LONGEST_WAIT, scheduler->interval_due_ns);
    if (duration_ns > now_ns)
        due_ns = PP_MIN(due_ns, duration_ns);
    for (const struct timed_unit *timed = scheduler->units;
         timed < scheduler->units + run->hardware.unit_count; timed++)
        if (pp_unit_is_busy(&timed->unit))
            due_ns = PP_MIN(due_ns, PP_MIN(timed->read_due_ns, timed->turn_due_ns));
    uint64_t wait_ns = run->attachment->sampling || due_ns < now_ns ? 0 : due_ns - now_ns;
    pp_error cause = {0};
    if (run->engine->tend && run->engine->tend(run->state, wait_ns, &cause))
        return true;
    /* The next exchange finds out what has become of a target that does not answer. */
    if (run->engine->tend && cause.code != PP_E_TARGET)
        return pp_pass_on(err, &cause);
    return !wait_ns || run->attachment->probe->ops->wait(run->attachment->probe, wait_ns, err);
}

bool pp_scheduler_step(struct pp_scheduler *scheduler, pp_error *err)
{
    struct pp_attachment *attachment = scheduler->run.attachment;
    if (scheduler->begun && !pass_time(scheduler, err))
        return false;
    uint64_t now_ns = pp_attachment_time(attachment);
    bool interval_over = now_ns >= scheduler->interval_due_ns;
    if (interval_over || !scheduler->begun)
        plan_interval(scheduler, now_ns);
    scheduler->begun = true;
    for (struct timed_unit *timed = scheduler->units;
         timed < scheduler->units + scheduler->run.hardware.unit_count; timed++) {
        bool turn_over = now_ns >= timed->turn_due_ns;
        if (!pp_unit_is_busy(&timed->unit) || !(interval_over || turn_over || now_ns >= timed->read_due_ns))
            continue;
        bool starts_over = timed->unit.stale;
        uint64_t before_ns = pp_attachment_time(attachment);
        if (!exchange(scheduler, timed, turn_over ? PP_UNIT_NEXT_TURN : PP_UNIT_READ, err))
            return false;
        if (turn_over)
            scheduler->change_ns = (scheduler->change_ns + pp_attachment_time(attachment) - before_ns) / 2;
        if (turn_over || starts_over)
            plan_turn(scheduler, timed, pp_attachment_time(attachment));
        plan_reading(scheduler, timed, pp_attachment_time(attachment));
    }
    if (interval_over)
        end_interval(scheduler);
    tell_news(scheduler);
    return attachment->sampling || check_something_is_counted(scheduler, err);
}

void pp_scheduler_observe(struct pp_scheduler *scheduler, const struct pp_batch *batch)
{
    if (scheduler->run.engine->observe)
        scheduler->run.engine->observe(scheduler->run.state, batch);
}

bool pp_scheduler_finish(struct pp_scheduler *scheduler, pp_error *err)
{
    bool ok = true;
    for (size_t i = 0; i < scheduler->run.hardware.unit_count; i++)
        if (scheduler->units[i].unit.touched)
            ok = exchange(scheduler, &scheduler->units[i], PP_UNIT_RELEASE, ok ? err : NULL) && ok;
    if (scheduler->begun && scheduler->run.attachment->options->counting.interval_ns)
        end_interval(scheduler);
    tell_news(scheduler);
    return ok;
}

bool pp_scheduler_close(struct pp_scheduler *scheduler, pp_error *err)
{
    if (!scheduler)
        return true;
    bool ok = !scheduler->run.state || scheduler->run.engine->close(scheduler->run.state, err);
    pp_event_table_free(&scheduler->table);
    free(scheduler);
    return ok;
}
