#include <inttypes.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/warning.h"
#include "formats/input_reader.h"
#include "formats/recording/chunk.h"
#include "formats/recording/events.h"
#include "formats/recording/names.h"

struct playback {
    struct pp_chunk_reader chunks;
    struct pp_symbols *symbols;
    struct pp_sink sink;
    struct pp_chunk_events decoded;
    struct pp_event_list notes; /* Events that the reader adds. */
    struct pp_recorded_elfs elfs;
    uint64_t next_names, next_events; /* The chunk numbers that should come next. */
    enum pp_timing timing;
    uint64_t end_ns, missing_ns;
    bool knows_elfs, lost_events, lost_names, finished;
};

static bool is_recorded(const struct pp_recorded_elfs *elfs, uint64_t code_hash)
{
    for (size_t i = 0; i < elfs->count; i++) {
        if (elfs->elfs[i].code_hash == code_hash)
            return true;
    }
    return false;
}

static bool check_elfs(struct playback *playback, struct pp_fields contents, pp_error *err)
{
    playback->knows_elfs = playback->knows_elfs || pp_names_take_elfs(contents, &playback->elfs);
    if (!playback->knows_elfs || playback->elfs.count == 0)
        return true;
    for (size_t i = 0; i < pp_symbols_elf_count(playback->symbols); i++) {
        const struct pp_elf_identity *elf = pp_symbols_elf(playback->symbols, i);
        if (!is_recorded(&playback->elfs, pp_symbols_code_hash(playback->symbols, i))) {
            pp_fail(err, PP_E_ARGUMENT, "the code in %s is not the code that %s was recorded with", elf->path,
                    playback->chunks.stream->path);
            return pp_hint(err, "leave out --elf: the recording holds its own names and lines, from %s",
                           playback->elfs.elfs[0].path);
        }
    }
    return true;
}

static bool restore_names(struct playback *playback, uint32_t number, struct pp_fields contents,
                          pp_error *err)
{
    if (number < playback->next_names) /* The second copy. */
        return true;
    playback->lost_names |= number > playback->next_names;
    playback->next_names = number + UINT64_C(1);
    if (playback->knows_elfs && playback->elfs.count > 0 &&
        pp_symbols_elf_count(playback->symbols) == playback->elfs.count)
        return true;
    bool ok = pp_names_restore(&contents, playback->symbols, err);
    playback->lost_names |= contents.broken;
    return ok;
}

static bool send_notes(struct playback *playback, pp_error *err)
{
    if (playback->notes.out_of_memory)
        return pp_fail_memory(err);
    struct pp_batch batch = pp_event_list_batch(&playback->notes, playback->timing, playback->end_ns);
    if (batch.count > 0)
        playback->sink.take(playback->sink.context, &batch);
    pp_event_list_clear(&playback->notes);
    return true;
}

/* Marks the time of the missing chunks as a gap, and restates what they may have changed. */
static bool bridge_gap(struct playback *playback, uint64_t resume_ns, pp_error *err)
{
    if (resume_ns < playback->end_ns)
        resume_ns = playback->end_ns;
    if (playback->decoded.batch_count > 0)
        playback->timing = playback->decoded.batches[0].timing;
    else if (resume_ns > 0 && playback->timing == PP_TIMES_ABSENT)
        playback->timing = PP_TIMES_ESTIMATED;

    pp_event_list_add(&playback->notes, PP_EVENT_GAP_BEGIN, playback->end_ns, 0, PP_GAP_NOT_RECORDED);
    pp_event_list_add(&playback->notes, PP_EVENT_GAP_END, resume_ns, 0, 0);
    struct pp_batch state = pp_event_list_batch(&playback->decoded.state, playback->timing, resume_ns);
    pp_event_list_add_batch(&playback->notes, &state);
    playback->lost_events = true;
    playback->missing_ns += resume_ns - playback->end_ns;
    playback->end_ns = resume_ns;
    return send_notes(playback, err);
}

static bool play_events(struct playback *playback, struct pp_chunk_header header, struct pp_fields contents,
                        pp_error *err)
{
    struct pp_chunk_events *decoded = &playback->decoded;
    if (header.number < playback->next_events ||
        !pp_chunk_events_decode(decoded, contents, header.begin_ns)) {
        playback->chunks.damaged_bytes += contents.size;
        return !decoded->out_of_memory || pp_fail_memory(err);
    }
    if (header.number > playback->next_events && !bridge_gap(playback, header.begin_ns, err))
        return false;
    playback->next_events = header.number + UINT64_C(1);
    playback->finished = header.kind == PP_CHUNK_END;

    for (size_t i = 0; i < decoded->batch_count; i++) {
        playback->timing = decoded->batches[i].timing;
        playback->end_ns = decoded->batches[i].end_ns = PP_MAX(decoded->batches[i].end_ns, playback->end_ns);
        playback->sink.take(playback->sink.context, &decoded->batches[i]);
    }
    return true;
}

static void warn_of_damage(struct playback *playback)
{
    if (playback->chunks.damaged_bytes == 0 && !playback->lost_events && !playback->lost_names)
        return;
    struct pp_buffer cost = {0};
    if (playback->missing_ns > 0)
        pp_buffer_printf(&cost, "%.1f s of the run are left out", (double)playback->missing_ns / 1e9);
    else if (playback->lost_events)
        pp_buffer_printf(&cost, "some of its events are left out");
    else
        pp_buffer_printf(&cost, playback->finished ? "no events were lost" : "its last events may be lost");
    pp_event_list_add_text(&playback->notes, PP_EVENT_WARNING, playback->end_ns, PP_WARN_RECORDING_DAMAGED,
                           "the recording is damaged (%" PRIu64 " bytes skipped): %s%s",
                           playback->chunks.damaged_bytes, pp_buffer_text(&cost),
                           playback->lost_names ? "; some names are missing, which --elf would supply" : "");
    pp_buffer_free(&cost);
}

static bool play(struct playback *playback, pp_error *err)
{
    bool ok = true;
    while (ok && !playback->finished) {
        struct pp_chunk_header header;
        struct pp_fields contents;
        if (!pp_chunk_read(&playback->chunks, &header, &contents, err))
            return false;
        if (header.kind == PP_CHUNK_NONE)
            break;
        if (header.kind == PP_CHUNK_ELFS)
            ok = check_elfs(playback, contents, err);
        else if (header.kind == PP_CHUNK_NAMES)
            ok = restore_names(playback, header.number, contents, err);
        else if (header.kind == PP_CHUNK_EVENTS || header.kind == PP_CHUNK_END)
            ok = play_events(playback, header, contents, err);
    }
    if (!ok)
        return false;

    warn_of_damage(playback);
    if (!playback->finished)
        pp_event_list_add_text(
            &playback->notes, PP_EVENT_WARNING, playback->end_ns, PP_WARN_TRUNCATED,
            "the recording was cut off, by a killed run, a full disk or an unfinished copy; "
            "this is all that reached the file");
    if (!playback->knows_elfs && pp_symbols_elf_count(playback->symbols) > 0)
        pp_event_list_add_text(&playback->notes, PP_EVENT_WARNING, playback->end_ns, PP_WARN_ELF_UNCHECKED,
                               "the recording no longer says which ELF it was made with, so the given one is "
                               "taken on trust");
    return send_notes(playback, err);
}

static bool read_recording(struct pp_input *input, pp_error *err)
{
    struct playback *playback = calloc(1, sizeof *playback);
    if (!playback)
        return pp_fail_memory(err);
    playback->symbols = input->symbols;
    playback->sink = input->sink;
    bool ok = pp_chunk_reader_open(&playback->chunks, &input->stream, err) && play(playback, err);
    pp_chunk_reader_close(&playback->chunks);
    pp_chunk_events_free(&playback->decoded);
    pp_event_list_free(&playback->notes);
    free(playback);
    return ok;
}

const struct pp_input_reader pp_recording_reader = {
    .format = {"ppr", "recording", "a recording made by probeprof"},
    .recognises = pp_chunk_is_file_header,
    .read = read_recording,
};

bool pp_recording_elfs(const char *path, struct pp_recorded_elfs *elfs, pp_error *err)
{
    elfs->count = 0;
    if (!pp_input_is_recording(path))
        return true;
    struct pp_input_stream stream;
    struct pp_chunk_reader chunks = {0};
    struct pp_chunk_header header;
    struct pp_fields contents;
    bool ok = pp_input_stream_open(&stream, path, err) && pp_chunk_reader_open(&chunks, &stream, err) &&
              pp_chunk_read(&chunks, &header, &contents, err);
    if (ok && header.kind == PP_CHUNK_ELFS && !pp_names_take_elfs(contents, elfs))
        elfs->count = 0;
    pp_chunk_reader_close(&chunks);
    pp_input_stream_close(&stream);
    return ok;
}
