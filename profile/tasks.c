/* tasks.c: follows an RTOS's switches, and counts the polls of its current task. */
#include "profile/tasks.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/event_list.h"
#include "base/warning.h"
#include "profile/analysis.h"
#include "profile/summarise.h"
#include "profile/task_counts.h"

enum {
    PENDSV = 14,
    STEP_NS = 50 * 1000 * 1000,
};

/* Since time last passed. */
struct step {
    uint64_t cycles[PP_MOST_TASKS], polls[PP_MOST_TASKS];
    uint64_t all_cycles, all_polls, unknown_cycles, handler_polls;
};

struct tasks {
    struct pp_analysis_setup setup;
    struct pp_task_names names;
    struct pp_task_counts counts;
    struct pp_load_history load;
    uint64_t start_ns, now_ns;
    struct step step;

    bool dated; /* Whether `cycles` is known. */
    uint64_t cycles;
    bool known; /* Whether `current` and `block` are. */
    uint16_t current;
    uint32_t block, exception;
    /* Rises wherever a switch may have been missed or undated, so that no run or wait reaches across. */
    uint64_t chain;
    uint64_t entered_cycles, entered_chain;
};

static bool wakes_on(const struct pp_event *event)
{
    return event->kind == PP_EVENT_TASK_NAME;
}

static void take_sample(struct pp_task_counts *counts, const struct pp_event *event)
{
    struct pp_task_count *before = &counts->tasks[event->detail & PP_TASK_BITS];
    bool changed = event->detail & PP_TASK_CHANGED;
    counts->polled++;
    counts->dropped += changed;
    if (!(event->detail & PP_TASK_IN_HANDLER))
        return;
    before->interrupted += !changed;
    before->maybe_interrupted += changed;
    counts->tasks[event->value & PP_TASK_BITS].maybe_interrupted += changed;
}

static bool post_polls(struct tasks *tasks, const uint64_t *by_task, size_t task_count,
                       const uint64_t by_mode[2])
{
    struct pp_load_bin load = {0};
    for (size_t task = 0; task < task_count; task++) {
        bool idle = task == PP_NO_TASK ? *tasks->names.names[1] : tasks->names.idle[task];
        tasks->counts.tasks[task].polls += by_task[task];
        tasks->step.polls[task] += by_task[task];
        tasks->step.all_polls += by_task[task];
        load.polled_total += (double)by_task[task];
        load.polled_awake += idle ? 0 : (double)by_task[task];
    }
    tasks->step.handler_polls += by_mode[1];
    pp_load_history_add(&tasks->load, tasks->now_ns - tasks->start_ns, &load);
    struct pp_stretch *stretch = &tasks->counts.stretches.items[tasks->counts.stretches.open];
    return (!task_count || pp_stretch_add(stretch, PP_POLLS_BY_TASK, by_task, task_count, 1)) &&
           pp_stretch_add(stretch, PP_POLLS_BY_MODE, by_mode, 2, 1);
}

static void end_step(struct tasks *tasks)
{
    struct step *step = &tasks->step;
    bool traced = step->all_cycles > step->unknown_cycles;
    double all = (double)(traced ? step->all_cycles : step->all_polls);
    for (size_t task = 0; task < PP_MOST_TASKS && all > 0; task++)
        tasks->counts.tasks[task].likely_interrupted +=
            (double)step->handler_polls * (double)(traced ? step->cycles : step->polls)[task] / all;
    memset(step, 0, sizeof *step);
}

static bool add(void *state, const struct pp_batch *batch)
{
    struct tasks *tasks = state;
    uint64_t by_task[PP_MOST_TASKS] = {0}, by_mode[2] = {0};
    size_t task_count = 0;
    for (const struct pp_event *event = batch->events; event < batch->events + batch->count; event++) {
        if (event->kind == PP_EVENT_TASK_NAME) {
            pp_task_names_take(&tasks->names, batch, event);
        } else if (event->kind == PP_EVENT_TASK_POLLS && event->detail < PP_MOST_TASKS) {
            by_task[event->detail] += event->value;
            tasks->counts.sightings++;
            task_count = PP_MAX(task_count, event->detail + 1U);
        } else if (event->kind == PP_EVENT_MODE_POLLS && event->value <= event->detail) {
            by_mode[0] += event->detail - event->value;
            by_mode[1] += event->value;
        } else if (event->kind == PP_EVENT_TASK_SAMPLE) {
            take_sample(&tasks->counts, event);
        } else if (event->kind == PP_EVENT_CLOCK) {
            tasks->counts.clock_error = event->detail / 1e4;
        } else if (event->kind == PP_EVENT_UNCLOCKED_SLEEP && tasks->dated) {
            tasks->counts.unclocked_us += event->value;
        }
    }
    uint64_t before_ns = tasks->now_ns;
    bool ok = post_polls(tasks, by_task, task_count, by_mode);
    tasks->now_ns = PP_MAX(before_ns, batch->end_ns);
    if (tasks->now_ns > before_ns)
        end_step(tasks);
    return ok &&
           pp_stretches_advance(&tasks->counts.stretches, tasks->now_ns / STEP_NS - before_ns / STEP_NS);
}

/* With no task, a kernel may wait inside PendSV. */
static void pass_cycles(struct tasks *tasks, uint64_t cycles)
{
    uint64_t passed = tasks->dated ? cycles - tasks->cycles : 0;
    tasks->dated = true;
    tasks->cycles = cycles;
    if (!tasks->known) {
        tasks->counts.unknown_cycles += passed;
        tasks->step.unknown_cycles += passed;
        return;
    }
    struct pp_task_count *count = &tasks->counts.tasks[tasks->current];
    count->cycles += passed;
    tasks->step.cycles[tasks->current] += passed;
    tasks->step.all_cycles += passed;
    if (tasks->exception && !(tasks->exception == PENDSV && tasks->current == PP_NO_TASK))
        count->handler_cycles += passed;
}

static void end_run(struct tasks *tasks, uint64_t cycles)
{
    struct pp_task_count *count = &tasks->counts.tasks[tasks->current];
    if (tasks->entered_chain == tasks->chain)
        count->longest_run = PP_MAX(count->longest_run, cycles - tasks->entered_cycles);
    count->left_cycles = cycles;
    count->left_chain = tasks->chain;
}

/* A kernel also writes the pointer when it picks the same task again. So the first write of all only says
 * which one runs. */
static void take_switch(struct tasks *tasks, const struct pp_event *event, const struct pp_moment *moment)
{
    if (tasks->known && event->value == tasks->block && event->detail == tasks->current)
        return;
    struct pp_task_count *count = &tasks->counts.tasks[event->detail];
    bool timed = tasks->known && moment->dating != PP_UNDATED;
    count->switches += tasks->known;
    tasks->counts.switches += tasks->known;
    if (timed)
        end_run(tasks, moment->cycles);
    if (timed && count->left_chain == tasks->chain) {
        count->out_cycles += moment->cycles - count->left_cycles;
        count->longest_out = PP_MAX(count->longest_out, moment->cycles - count->left_cycles);
    }
    tasks->chain += !timed;
    tasks->entered_chain = timed ? tasks->chain : 0;
    tasks->entered_cycles = moment->cycles;
    tasks->known = true;
    tasks->current = event->detail;
    tasks->block = event->value;
}

static void take_packet(void *state, const struct pp_event *event, const struct pp_moment *moment)
{
    struct tasks *tasks = state;
    if (pp_event_breaks_trace(event)) {
        bool is_loss = event->kind != PP_EVENT_GAP_BEGIN && event->kind != PP_EVENT_SETTING;
        tasks->counts.breaks += tasks->known && is_loss;
        tasks->known = false;
        tasks->dated &= is_loss;
        tasks->exception = 0;
        return;
    }
    if (moment->dating != PP_UNDATED)
        pass_cycles(tasks, moment->cycles);
    if (event->kind == PP_EVENT_TASK_SWITCH && event->detail < PP_MOST_TASKS)
        take_switch(tasks, event, moment);
    else if (event->kind == PP_EVENT_EXCEPTION)
        tasks->exception = event->value;
    else if (pp_event_is_sample(event) && tasks->known)
        tasks->counts.tasks[tasks->current].swo_samples += event->detail;
}

static void release(void *state)
{
    pp_stretches_free(&((struct tasks *)state)->counts.stretches);
}

static void clear(void *state)
{
    struct tasks *tasks = state;
    release(tasks);
    double clock_error = tasks->counts.clock_error;
    memset(&tasks->counts, 0, sizeof tasks->counts);
    tasks->counts.clock_error = clock_error;
    memset(&tasks->load, 0, sizeof tasks->load);
    tasks->start_ns = tasks->now_ns;
    tasks->chain++;
}

static int by_share(const void *left, const void *right)
{
    const struct pp_task_row *a = left, *b = right;
    if (a->share.value != b->share.value)
        return a->share.value < b->share.value ? 1 : -1;
    return strcmp(a->name, b->name);
}

/* Sleep is mostly the idle task's. Where there is more of it than that, some other task sleeps too. */
static void count_idle_in_load(const struct tasks *tasks, const struct pp_task_summary *table,
                               struct pp_summary *summary)
{
    if (summary->options.recent || table->idle.value <= summary->sleep.value)
        return;
    summary->idle = table->idle;
    pp_load_history_read(&tasks->load, tasks->now_ns - tasks->start_ns, 0, true, summary);
}

static bool warn(const struct pp_task_summary *table, struct pp_summary *summary)
{
    return !table->breaks ||
           pp_summary_warn(
               summary, PP_WARN_SWITCHES_LOST,
               "Trace packets were lost in %" PRIu64
               " place%s, so switches may be missing%s. A higher --baud makes room on the link%s.",
               table->breaks, table->breaks == 1 ? "" : "s",
               table->traced ? "" : ", and the tasks' shares are polled",
               summary->exceptions ? ", and so does leaving out --exceptions" : "");
}

static bool summarise(void *state, struct pp_summary *summary)
{
    const struct tasks *tasks = state;
    struct pp_task_summary *table = pp_summary_allocate(summary, sizeof *table);
    struct pp_task_row *rows = pp_summary_allocate(summary, PP_MOST_TASKS * sizeof *rows);
    if (!table || !rows)
        return false;
    *table = (struct pp_task_summary){.rtos = pp_summary_keep(summary, tasks->names.rtos), .tasks = rows};
    uint16_t numbers[PP_MOST_TASKS];
    pp_task_counts_estimate(&tasks->counts, &tasks->names, summary, table, numbers);
    for (size_t i = 0; i < table->count; i++) {
        rows[i].name = pp_summary_keep(summary, pp_task_name(&tasks->names, numbers[i]));
        if (!rows[i].name)
            return false;
    }
    qsort(rows, table->count, sizeof *rows, by_share);
    summary->tasks = table;
    count_idle_in_load(tasks, table, summary);
    return table->rtos && warn(table, summary);
}

struct pp_task_time pp_task_time(uint64_t cycles, uint32_t clock_hz)
{
    struct pp_task_time time = {"-"};
    double us = clock_hz ? (double)cycles * 1e6 / clock_hz : 0;
    if (cycles && !clock_hz)
        snprintf(time.text, sizeof time.text, "%" PRIu64 " cyc", cycles);
    else if (us >= 1e6)
        snprintf(time.text, sizeof time.text, "%.2f s", us / 1e6);
    else if (cycles)
        snprintf(time.text, sizeof time.text, us >= 1e3 ? "%.2f ms" : "%.1f us", us >= 1e3 ? us / 1e3 : us);
    return time;
}

const struct pp_analysis pp_task_analysis = {
    .wakes_on = wakes_on,
    .size = sizeof(struct tasks),
    .release = release,
    .add = add,
    .dated = {.packet = take_packet},
    .clear = clear,
    .summarise = summarise,
};
