#include "formats/export/html/watched.h"

#include <string.h>

#include "base/bytes.h"
#include "profile/tasks.h"

static void add_to_task(struct pp_watched *watched, unsigned task, const struct pp_mark *mark)
{
    struct pp_lane_key key = {PP_LANE_TASK, watched->summary->core_index, task,
                              .name = pp_task_name(&watched->names, task)};
    pp_page_lanes_add(watched->lanes, &key, mark);
}

/* `moment` is NULL unless a switch ends it. */
static void end_run(struct pp_watched *watched, const struct pp_moment *moment, uint64_t at)
{
    bool exact = moment && moment->dating == PP_DATED_EXACTLY && watched->began_exactly;
    if (watched->task_known)
        add_to_task(watched, watched->task_switch.detail,
                    &(struct pp_mark){watched->task_at, at, .flags = moment ? 0 : PP_MARK_IS_INEXACT,
                                      .exact_cycles = exact ? moment->cycles - watched->task_cycles : 0});
    watched->task_known = false;
}

/* A kernel also writes the pointer when it picks the same task again, so the first write may be no switch. */
static void take_switch(struct pp_watched *watched, const struct pp_event *event,
                        const struct pp_moment *moment, uint64_t at)
{
    bool known = watched->task_known;
    if (known && event->value == watched->task_switch.value && event->detail == watched->task_switch.detail)
        return;
    end_run(watched, moment, at);
    watched->task_known = true;
    watched->began_exactly = known && moment->dating == PP_DATED_EXACTLY;
    watched->task_switch = *event;
    watched->task_at = at;
    watched->task_cycles = moment->cycles;
}

/* Polls tell only what share of a stretch each task had. */
static void end_polls(struct pp_watched *watched)
{
    for (unsigned task = 0; watched->poll_count && task < PP_MOST_TASKS; task++)
        if (watched->polls[task])
            add_to_task(watched, task,
                        &(struct pp_mark){watched->polls_from, watched->polls_to, .note = "by polling",
                                          .flags = PP_MARK_HAS_VALUE,
                                          .value = watched->polls[task] / (double)watched->poll_count});
    memset(watched->polls, 0, sizeof watched->polls);
    watched->poll_count = 0;
    watched->polls_from = watched->polls_to;
}

/* A round of polls comes in the order of the tasks. */
static void take_polls(struct pp_watched *watched, const struct pp_event *event, uint64_t at)
{
    if (event->detail <= watched->last_polled)
        end_polls(watched);
    watched->last_polled = event->detail;
    watched->polls_to = at;
    watched->polls[event->detail] += event->value;
    watched->poll_count += event->value;
}

static void add_value(struct pp_watched *watched, unsigned number, uint64_t bits, uint64_t at)
{
    struct pp_watch *watch = &watched->watches[number];
    pp_watch_assume(watch, number);
    uint8_t bytes[8];
    pp_put_le64(bytes, bits);
    uint64_t value = pp_value_from_bytes(&watch->type, bytes);
    char text[64];
    pp_value_format(text, sizeof text, &watch->type, value);
    pp_page_lanes_add(watched->lanes,
                      &(struct pp_lane_key){PP_LANE_VARIABLE, watched->summary->core_index, number, NULL,
                                            watch->name, true},
                      &(struct pp_mark){at, .note = text, .value = pp_value_number(&watch->type, value)});
}

bool pp_watched_take_event(struct pp_watched *watched, const struct pp_batch *batch,
                           const struct pp_event *event, uint64_t at)
{
    const struct pp_task_summary *tasks = watched->summary->tasks;
    unsigned number = event->detail >> PP_DATA_COMPARATOR_SHIFT;
    if (event->kind == PP_EVENT_TASK_NAME) {
        pp_task_names_take(&watched->names, batch, event);
    } else if (event->kind == PP_EVENT_TASK_POLLS && tasks && !tasks->traced &&
               event->detail < PP_MOST_TASKS) {
        take_polls(watched, event, at);
    } else if (event->kind == PP_EVENT_GAP_END) {
        end_polls(watched);
        watched->polls_from = watched->polls_to = at;
    } else if (number >= PP_WATCH_NUMBERS) {
        return true;
    } else if (event->kind == PP_EVENT_WATCH) {
        return pp_watch_take(&watched->watches[number], event->detail & 0xFF, pp_event_text(batch, event));
    } else if (event->kind == PP_EVENT_POLLED_UPPER) {
        watched->upper_words[number] = event->value;
    } else if (event->kind == PP_EVENT_POLLED_VALUE) {
        add_value(watched, number, (uint64_t)watched->upper_words[number] << 32 | event->value, at);
    }
    return true;
}

void pp_watched_take_packet(struct pp_watched *watched, const struct pp_event *event,
                            const struct pp_moment *moment, uint64_t at)
{
    const struct pp_task_summary *tasks = watched->summary->tasks;
    unsigned number = event->detail >> PP_DATA_COMPARATOR_SHIFT;
    if (event->kind == PP_EVENT_TASK_SWITCH && tasks && tasks->traced && event->detail < PP_MOST_TASKS)
        take_switch(watched, event, moment, at);
    else if (pp_event_breaks_trace(event))
        end_run(watched, NULL, at);
    else if (event->kind == PP_EVENT_DATA_VALUE && event->detail & PP_DATA_SIZE_BITS &&
             number < PP_WATCH_NUMBERS)
        add_value(watched, number, event->value, at);
}

void pp_watched_finish(struct pp_watched *watched, uint64_t at)
{
    end_run(watched, NULL, at);
    end_polls(watched);
}

void pp_watched_free(struct pp_watched *watched)
{
    for (size_t i = 0; i < PP_WATCH_NUMBERS; i++)
        pp_watch_free(&watched->watches[i]);
}
