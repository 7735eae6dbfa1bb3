#include "formats/recording.h"

#include <stdlib.h>

#include "base/array.h"
#include "formats/recording/chunk.h"
#include "formats/recording/events.h"
#include "formats/recording/names.h"
#include "formats/recording/state.h"

enum {
    CHUNK_SPAN_NS = 500 * 1000 * 1000,
    MAX_TEXTS_AT_ONCE = 256,
    ENOUGH_OTHER_BYTES = 1024 * 1024,
    COPY_BYTES = 16 * 1024,
};

struct pp_recorder {
    struct pp_file *file;
    ZSTD_CCtx *zstd;
    struct pp_name_writer *names;
    struct pp_event_columns columns;
    struct pp_event_list state;
    uint32_t names_chunks, events_chunks;
    struct pp_buffer plain, packed;
    /* Names serve the whole run, so each chunk of them is written again a little later. */
    struct pp_buffer packed_names;
};

static bool write_bytes(struct pp_recorder *recorder, const struct pp_buffer *bytes, pp_error *err)
{
    return pp_file_write(recorder->file, bytes->data, bytes->size, err);
}

static bool write_start(struct pp_recorder *recorder, const struct pp_symbols *symbols, pp_error *err)
{
    if (pp_symbols_elf_count(symbols) > PP_MAX_RECORDED_ELFS) {
        pp_fail(err, PP_E_ARGUMENT, "a recording can describe at most %d ELF files", PP_MAX_RECORDED_ELFS);
        return pp_hint(err, "leave out those whose code does not run");
    }
    pp_chunk_put_file_header(&recorder->packed);
    pp_names_put_elfs(&recorder->plain, symbols);
    struct pp_chunk_header header = {.kind = PP_CHUNK_ELFS};
    for (int copy = 0; copy < 2; copy++) {
        if (!pp_chunk_pack(recorder->zstd, header, &recorder->plain, 1, &recorder->packed, err))
            return false;
    }
    return write_bytes(recorder, &recorder->packed, err);
}

struct pp_recorder *pp_recorder_new(struct pp_file *file, struct pp_symbols *symbols, pp_error *err)
{
    struct pp_recorder *recorder = calloc(1, sizeof *recorder);
    if (recorder)
        *recorder = (struct pp_recorder){
            .file = file, .zstd = ZSTD_createCCtx(), .names = pp_name_writer_new(symbols)};
    if (recorder && recorder->zstd && recorder->names ? write_start(recorder, symbols, err)
                                                      : pp_fail_memory(err))
        return recorder;
    pp_recorder_free(recorder);
    return NULL;
}

void pp_recorder_free(struct pp_recorder *recorder)
{
    if (!recorder)
        return;
    ZSTD_freeCCtx(recorder->zstd);
    pp_name_writer_free(recorder->names);
    pp_event_columns_free(&recorder->columns);
    pp_event_list_free(&recorder->state);
    pp_buffer_free(&recorder->plain);
    pp_buffer_free(&recorder->packed);
    pp_buffer_free(&recorder->packed_names);
    free(recorder);
}

static struct pp_chunk_header header_for(const struct pp_recorder *recorder, enum pp_chunk_kind kind,
                                         uint32_t number)
{
    return (struct pp_chunk_header){kind, number, recorder->columns.begin_ns, recorder->columns.end_ns};
}

static bool repeat_names(struct pp_recorder *recorder, pp_error *err)
{
    bool ok = write_bytes(recorder, &recorder->packed_names, err);
    pp_buffer_clear(&recorder->packed_names);
    return ok;
}

static bool write_new_names(struct pp_recorder *recorder, pp_error *err)
{
    for (;;) {
        pp_buffer_clear(&recorder->plain);
        pp_name_writer_put(recorder->names, &recorder->plain);
        if (recorder->plain.size == 0 && !recorder->plain.out_of_memory)
            return true;
        struct pp_chunk_header header = header_for(recorder, PP_CHUNK_NAMES, recorder->names_chunks++);
        if (!repeat_names(recorder, err) ||
            !pp_chunk_pack(recorder->zstd, header, &recorder->plain, 1, &recorder->packed_names, err) ||
            !write_bytes(recorder, &recorder->packed_names, err))
            return false;
    }
}

static bool pack_columns(struct pp_recorder *recorder, enum pp_chunk_kind kind, pp_error *err)
{
    pp_buffer_clear(&recorder->packed);
    return pp_chunk_pack(recorder->zstd, header_for(recorder, kind, recorder->events_chunks),
                         recorder->columns.columns, PP_COLUMNS, &recorder->packed, err);
}

static bool write_events(struct pp_recorder *recorder, pp_error *err)
{
    if (recorder->columns.batch_count == 0)
        return true;
    bool ok = write_new_names(recorder, err) && pack_columns(recorder, PP_CHUNK_EVENTS, err) &&
              write_bytes(recorder, &recorder->packed, err) && repeat_names(recorder, err);
    /* After a failure too, so that memory stays bounded and a reader sees that a chunk is missing. */
    recorder->events_chunks++;
    pp_event_columns_begin(&recorder->columns, &recorder->state);
    return ok;
}

/* Notes what is in force, for as many events as the chunk has room for. Returns how many those are. */
static size_t admit_events(struct pp_recorder *recorder, const struct pp_batch *batch)
{
    size_t most = PP_MIN(batch->count, PP_CHUNK_MAX_EVENTS - recorder->columns.event_count);
    size_t count = 0;
    for (size_t texts = 0; count < most && texts < MAX_TEXTS_AT_ONCE; count++) {
        const struct pp_event *event = &batch->events[count];
        if (!pp_event_is_sample(event)) {
            texts += pp_event_has_text(event);
            pp_recording_state_note(&recorder->state, batch, event);
        }
    }
    return count;
}

static bool is_due(const struct pp_event_columns *columns)
{
    return columns->end_ns - columns->begin_ns >= CHUNK_SPAN_NS ||
           columns->event_count == PP_CHUNK_MAX_EVENTS || columns->batch_count == PP_CHUNK_MAX_BATCHES ||
           columns->columns[PP_COLUMN_OTHERS].size >= ENOUGH_OTHER_BYTES;
}

bool pp_recorder_add(struct pp_recorder *recorder, const struct pp_batch *batch, pp_error *err)
{
    for (struct pp_batch rest = *batch;;) {
        struct pp_batch part = rest;
        part.count = admit_events(recorder, &rest);
        bool is_last = part.count == rest.count;
        if (!is_last)
            part.end_ns =
                PP_MIN(PP_MAX(part.events[part.count - 1].time_ns, recorder->columns.end_ns), rest.end_ns);

        pp_event_columns_add(&recorder->columns, &part);
        bool noted = pp_name_writer_note(recorder->names, &part);
        if (is_due(&recorder->columns) && !write_events(recorder, err))
            return false;
        if (!noted || is_last)
            return noted || pp_fail_memory(err);
        rest.events += part.count;
        rest.count -= part.count;
    }
}

bool pp_recorder_finish(struct pp_recorder *recorder, pp_error *err)
{
    return write_events(recorder, err) && pack_columns(recorder, PP_CHUNK_END, err) &&
           write_bytes(recorder, &recorder->packed, err);
}

bool pp_recorder_copy(struct pp_recorder *recorder, struct pp_file *copy, pp_error *err)
{
    if (!write_events(recorder, err))
        return false;
    size_t got = COPY_BYTES;
    for (uint64_t offset = 0; got == COPY_BYTES; offset += got) {
        uint8_t piece[COPY_BYTES];
        if (!pp_file_read_at(recorder->file, offset, piece, sizeof piece, &got, err) ||
            !pp_file_write(copy, piece, got, err))
            return false;
    }
    return pack_columns(recorder, PP_CHUNK_END, err) &&
           pp_file_write(copy, recorder->packed.data, recorder->packed.size, err);
}
