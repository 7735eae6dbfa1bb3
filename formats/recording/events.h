/* events.h: batches of events as the columns of a chunk, which compress far better than rows. */
#pragma once
#include "base/event_list.h"
#include "formats/recording/fields.h"

enum {
    PP_CHUNK_MAX_EVENTS = 128 * 1024,
    PP_CHUNK_MAX_BATCHES = 16 * 1024,
};

enum pp_column {
    PP_COLUMN_STATE,
    PP_COLUMN_BATCHES,
    PP_COLUMN_TIMES,
    PP_COLUMN_OTHERS,
    PP_COLUMN_KINDS,
    PP_COLUMN_CORES,
    PP_COLUMN_COUNTS,                     /* Of samples: a column for each of two bytes. */
    PP_COLUMN_PCS = PP_COLUMN_COUNTS + 2, /* A column for each of four bytes. */
    PP_COLUMNS = PP_COLUMN_PCS + 4
};

/* Start with one that is all zeros. */
struct pp_event_columns {
    struct pp_buffer columns[PP_COLUMNS];
    size_t event_count, batch_count;
    uint64_t begin_ns, end_ns;
    uint64_t time_ns; /* The latest in the column of times. */
};

/* Empties the columns for a chunk that follows the one in them, and stores what is in force. */
void pp_event_columns_begin(struct pp_event_columns *columns, const struct pp_event_list *state);
void pp_event_columns_add(struct pp_event_columns *columns, const struct pp_batch *batch);
void pp_event_columns_free(struct pp_event_columns *columns);

/* A chunk's events, read back. Start with one that is all zeros. */
struct pp_chunk_events {
    struct pp_event_list state; /* In force when the chunk began. */
    struct pp_event_list events;
    struct pp_batch *batches;
    size_t batch_count, batch_capacity;
    bool out_of_memory;
};

/* False if the contents make no sense, or if memory ran out. Events of unknown kinds are left out. */
bool pp_chunk_events_decode(struct pp_chunk_events *chunk, struct pp_fields contents, uint64_t begin_ns);
void pp_chunk_events_free(struct pp_chunk_events *chunk);
