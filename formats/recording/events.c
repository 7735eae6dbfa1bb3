#include "formats/recording/events.h"

#include <stdlib.h>

#include "base/array.h"

enum {
    TICK_NS = 1000 * 1000, /* The estimated time of a sample is kept to this. */
    SLICE_EVENTS = 1024,
};

static bool has_pc(uint8_t kind)
{
    return kind != PP_EVENT_SWO_SLEEP && kind != PP_EVENT_POLLED_SLEEP;
}

static void put_other(struct pp_buffer *out, const struct pp_batch *batch, const struct pp_event *event)
{
    pp_put_number(out, event->detail);
    if (pp_event_has_text(event))
        pp_put_string(out, pp_event_text(batch, event));
    else
        pp_put_number(out, event->value);
}

void pp_event_columns_begin(struct pp_event_columns *columns, const struct pp_event_list *state)
{
    for (size_t i = 0; i < PP_COLUMNS; i++)
        pp_buffer_clear(&columns->columns[i]);
    columns->event_count = columns->batch_count = 0;
    columns->begin_ns = columns->time_ns = columns->end_ns;

    struct pp_buffer *out = &columns->columns[PP_COLUMN_STATE];
    struct pp_batch batch = pp_event_list_batch(state, PP_TIMES_ABSENT, 0);
    for (size_t i = 0; i < batch.count; i++) {
        pp_buffer_append(out, (uint8_t[]){batch.events[i].kind, batch.events[i].core}, 2);
        put_other(out, &batch, &batch.events[i]);
    }
    out->out_of_memory |= state->out_of_memory;
}

static void put_time_run(struct pp_event_columns *columns, size_t count, uint64_t time_ns)
{
    struct pp_buffer *out = &columns->columns[PP_COLUMN_TIMES];
    bool on_tick = time_ns % TICK_NS == 0;
    uint64_t unit_ns = on_tick ? TICK_NS : 1;
    pp_put_number(out, count << 1 | on_tick);
    pp_put_step(out, columns->time_ns / unit_ns, time_ns / unit_ns);
    columns->time_ns = time_ns;
}

static void put_times(struct pp_event_columns *columns, const struct pp_batch *batch)
{
    /* Rounding never takes a sample back into the batch before, or past an event that keeps its time. */
    uint64_t barrier_ns = columns->end_ns;
    uint64_t run_ns = 0;
    size_t run = 0;
    for (size_t i = 0; i < batch->count; i++) {
        const struct pp_event *event = &batch->events[i];
        uint64_t time_ns = event->time_ns;
        bool frequent = event->kind <= PP_EVENT_OVERFLOW || event->kind >= PP_EVENT_EXCEPTION;
        if (batch->timing == PP_TIMES_ESTIMATED && frequent)
            time_ns = PP_MAX(time_ns - time_ns % TICK_NS, time_ns >= barrier_ns ? barrier_ns : 0);
        else
            barrier_ns = time_ns;

        if (run > 0 && time_ns != run_ns) {
            put_time_run(columns, run, run_ns);
            run = 0;
        }
        run_ns = time_ns;
        run++;
    }
    if (run > 0)
        put_time_run(columns, run, run_ns);
}

/* Gathers the bytes of some events first, since appending them one by one would be most of the cost. */
static void put_slice(struct pp_event_columns *columns, const struct pp_batch *batch, size_t first,
                      size_t count)
{
    uint8_t kinds[SLICE_EVENTS], cores[SLICE_EVENTS], counts[2][SLICE_EVENTS], pcs[4][SLICE_EVENTS];
    size_t sample_count = 0, pc_count = 0;
    for (size_t i = 0; i < count; i++) {
        const struct pp_event *event = &batch->events[first + i];
        kinds[i] = event->kind;
        cores[i] = event->core;
        if (!pp_event_is_sample(event)) {
            put_other(&columns->columns[PP_COLUMN_OTHERS], batch, event);
            continue;
        }
        for (unsigned byte = 0; byte < 2; byte++)
            counts[byte][sample_count] = (uint8_t)(event->detail >> 8 * byte);
        for (unsigned byte = 0; byte < 4; byte++)
            pcs[byte][pc_count] = (uint8_t)(event->value >> 8 * byte);
        sample_count++;
        pc_count += has_pc(event->kind);
    }

    pp_buffer_append(&columns->columns[PP_COLUMN_KINDS], kinds, count);
    pp_buffer_append(&columns->columns[PP_COLUMN_CORES], cores, count);
    for (unsigned byte = 0; byte < 2; byte++)
        pp_buffer_append(&columns->columns[PP_COLUMN_COUNTS + byte], counts[byte], sample_count);
    for (unsigned byte = 0; byte < 4; byte++)
        pp_buffer_append(&columns->columns[PP_COLUMN_PCS + byte], pcs[byte], pc_count);
}

void pp_event_columns_add(struct pp_event_columns *columns, const struct pp_batch *batch)
{
    put_times(columns, batch);
    for (size_t first = 0; first < batch->count; first += SLICE_EVENTS)
        put_slice(columns, batch, first, PP_MIN(batch->count - first, SLICE_EVENTS));

    struct pp_buffer *out = &columns->columns[PP_COLUMN_BATCHES];
    pp_put_number(out, batch->count);
    pp_put_number(out, batch->timing);
    pp_put_step(out, columns->end_ns, batch->end_ns);
    columns->end_ns = batch->end_ns;
    columns->event_count += batch->count;
    columns->batch_count++;
}

void pp_event_columns_free(struct pp_event_columns *columns)
{
    for (size_t i = 0; i < PP_COLUMNS; i++)
        pp_buffer_free(&columns->columns[i]);
}

static bool is_known(uint8_t kind)
{
    return (kind >= PP_EVENT_SWO_PC && kind <= PP_EVENT_POLLED_SLEEP) ||
           (kind >= PP_EVENT_OVERFLOW && kind <= PP_EVENT_DAMAGED) ||
           (kind >= PP_EVENT_STACK && kind <= PP_EVENT_BRANCH_TO) ||
           (kind >= PP_EVENT_CLOCK && kind <= PP_EVENT_HALT) ||
           (kind >= PP_EVENT_COUNT_SPAN && kind <= PP_EVENT_CLOCK_READING) ||
           (kind >= PP_EVENT_COUNTER && kind <= PP_EVENT_COUNT_GATE) ||
           (kind >= PP_EVENT_SETTING && kind <= PP_EVENT_HANDLER_NAME) ||
           (kind >= PP_EVENT_LANE && kind <= PP_EVENT_SPAN_NOTE) ||
           (kind >= PP_EVENT_SPAN_BEGIN && kind <= PP_EVENT_LANE_VALUE) ||
           (kind >= PP_EVENT_EXCEPTION && kind <= PP_EVENT_COUNTER_WRAP) || kind == PP_EVENT_TASK_NAME ||
           kind == PP_EVENT_WATCH || (kind >= PP_EVENT_TASK_SWITCH && kind <= PP_EVENT_TASK_SAMPLE) ||
           (kind >= PP_EVENT_TRACE_TIME && kind <= PP_EVENT_POLLED_UPPER);
}

/* Completes an event that is no sample, and adds it. */
static void take_other(struct pp_fields *in, struct pp_event event, struct pp_event_list *list)
{
    event.detail = (uint16_t)pp_take_number(in, UINT16_MAX);
    char text[PP_FIELD_STRING_SIZE];
    struct pp_batch batch = {.events = &event, .count = 1, .text = text, .text_size = sizeof text};
    if (pp_event_has_text(&event))
        pp_take_string(in, text);
    else
        event.value = (uint32_t)pp_take_number(in, UINT32_MAX);
    if (is_known(event.kind))
        pp_event_list_add_batch(list, &batch);
}

static uint32_t take_bytes(struct pp_fields *columns, unsigned count)
{
    uint32_t value = 0;
    for (unsigned byte = 0; byte < count; byte++)
        value |= (uint32_t)pp_take_byte(&columns[byte]) << 8 * byte;
    return value;
}

/* `list` has room for the events. */
static void take_events(struct pp_fields *columns, size_t count, uint64_t time_ns, struct pp_event_list *list)
{
    for (size_t i = 0; i < count; i++) {
        struct pp_event event = {.time_ns = time_ns, .kind = pp_take_byte(&columns[PP_COLUMN_KINDS])};
        event.core = pp_take_byte(&columns[PP_COLUMN_CORES]);
        if (!pp_event_is_sample(&event)) {
            take_other(&columns[PP_COLUMN_OTHERS], event, list);
            continue;
        }
        event.detail = (uint16_t)take_bytes(&columns[PP_COLUMN_COUNTS], 2);
        event.value = has_pc(event.kind) ? take_bytes(&columns[PP_COLUMN_PCS], 4) : 0;
        if (is_known(event.kind))
            list->events[list->count++] = event;
    }
}

static bool take_batch(struct pp_fields *columns, uint64_t *time_ns, struct pp_batch *batch,
                       struct pp_event_list *list)
{
    struct pp_fields *batches = &columns[PP_COLUMN_BATCHES];
    struct pp_fields *times = &columns[PP_COLUMN_TIMES];
    size_t left = (size_t)pp_take_number(batches, columns[PP_COLUMN_KINDS].size);
    batch->timing = (enum pp_timing)pp_take_number(batches, PP_TIMES_EXACT);
    batch->end_ns = pp_take_step(batches, batch->end_ns);

    size_t first = list->count;
    while (left > 0) {
        size_t run = (size_t)pp_take_number(times, left << 1 | 1);
        if (run >> 1 == 0)
            return false;
        uint64_t unit_ns = run & 1 ? TICK_NS : 1;
        *time_ns = pp_take_step(times, *time_ns / unit_ns) * unit_ns;
        take_events(columns, run >> 1, *time_ns, list);
        left -= run >> 1;
    }
    batch->count = list->count - first;
    return true;
}

static bool take_batches(struct pp_chunk_events *chunk, struct pp_fields *columns, uint64_t begin_ns)
{
    uint64_t time_ns = begin_ns;
    struct pp_batch batch = {.end_ns = begin_ns};
    while (columns[PP_COLUMN_BATCHES].size > 0) {
        if (chunk->batch_count == PP_CHUNK_MAX_BATCHES ||
            !take_batch(columns, &time_ns, &batch, &chunk->events))
            return false;
        chunk->out_of_memory = !PP_RESERVE(chunk->batches, chunk->batch_capacity, chunk->batch_count + 1);
        if (chunk->out_of_memory)
            return false;
        chunk->batches[chunk->batch_count++] = batch;
    }

    /* Only now has the text stopped moving. */
    const struct pp_event *next = chunk->events.events;
    for (size_t i = 0; i < chunk->batch_count; i++) {
        chunk->batches[i].events = next;
        chunk->batches[i].text = chunk->events.text.data;
        chunk->batches[i].text_size = chunk->events.text.size;
        next += chunk->batches[i].count;
    }
    return true;
}

bool pp_chunk_events_decode(struct pp_chunk_events *chunk, struct pp_fields contents, uint64_t begin_ns)
{
    pp_event_list_clear(&chunk->state);
    pp_event_list_clear(&chunk->events);
    chunk->batch_count = 0;

    struct pp_fields columns[PP_COLUMNS];
    for (size_t i = 0; i < PP_COLUMNS; i++)
        columns[i] = pp_take_block(&contents);
    struct pp_fields *state = &columns[PP_COLUMN_STATE];
    while (state->size > 0 && !state->broken && chunk->state.count < PP_CHUNK_MAX_EVENTS) {
        struct pp_event event = {.time_ns = begin_ns, .kind = pp_take_byte(state)};
        event.core = pp_take_byte(state);
        take_other(state, event, &chunk->state);
    }

    size_t count = columns[PP_COLUMN_KINDS].size;
    bool ok = count <= PP_CHUNK_MAX_EVENTS && pp_event_list_reserve(&chunk->events, count + 1) &&
              take_batches(chunk, columns, begin_ns);
    for (size_t i = 0; i < PP_COLUMNS; i++)
        ok &= !columns[i].broken && columns[i].size == 0;
    chunk->out_of_memory |= chunk->state.out_of_memory || chunk->events.out_of_memory;
    return ok && !chunk->out_of_memory;
}

void pp_chunk_events_free(struct pp_chunk_events *chunk)
{
    pp_event_list_free(&chunk->state);
    pp_event_list_free(&chunk->events);
    free(chunk->batches);
}
