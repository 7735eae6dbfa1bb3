/* orbflow.c: Orbuculum's COBS frames. Each holds a trace ID, that source's bytes, and a checksum. */
#include <inttypes.h>
#include <string.h>

#include "base/array.h"
#include "base/warning.h"
#include "formats/import/trace_import.h"

static const char mark[] = "%%ORBFLOW1.0.0%%";

enum {
    MOST_FRAME_BYTES = 8192, /* Twice what Orbuculum sends. */
    FULL_BLOCK = 0xFF,
};

/* Returns the frame's size, or 0 if it is broken. */
static size_t unstuff(const uint8_t *stuffed, size_t size, uint8_t frame[MOST_FRAME_BYTES])
{
    size_t count = 0;
    for (size_t at = 0; at < size;) {
        size_t block = stuffed[at];
        if (block > size - at)
            return 0;
        memcpy(frame + count, stuffed + at + 1, block - 1);
        count += block - 1;
        at += block;
        if (block != FULL_BLOCK && at < size)
            frame[count++] = 0;
    }
    uint8_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum = (uint8_t)(sum + frame[i]);
    return sum == 0 && count >= 2 ? count : 0;
}

static bool feed_frames(struct pp_trace_import *import, struct pp_input_stream *stream, pp_error *err)
{
    uint64_t broken = 0;
    bool is_cut = false;
    while (pp_input_stream_fill(stream, MOST_FRAME_BYTES, err)) {
        if (stream->size == 0) {
            if (broken)
                PP_IMPORTED_WARN(&import->capture, PP_WARN_LINE_ERRORS,
                                 "%" PRIu64 " of the file's frames were damaged, and were left out", broken);
            if (is_cut)
                PP_IMPORTED_WARN(&import->capture, PP_WARN_TRUNCATED, "the file ends inside a frame");
            return true;
        }
        size_t window = PP_MIN(stream->size, MOST_FRAME_BYTES);
        const uint8_t *end = memchr(stream->bytes, 0, window);
        size_t size = end ? (size_t)(end - stream->bytes) : window;
        uint8_t frame[MOST_FRAME_BYTES];
        size_t count = end ? unstuff(stream->bytes, size, frame) : 0;
        is_cut = !end && window < MOST_FRAME_BYTES;
        broken += size > 0 && count == 0 && !is_cut;
        pp_input_stream_skip(stream, size + (end != NULL));
        bool is_source = count > 2 && frame[0] != PP_TPIU_ID_PADDING && frame[0] <= PP_TPIU_ID_LAST_SOURCE;
        if (is_source &&
            !pp_trace_import_feed(import, frame[0], (struct pp_trace_bytes){frame + 1, NULL, count - 2}, err))
            return false;
    }
    return false;
}

static bool has_mark(const uint8_t *head, size_t size)
{
    return size >= strlen(mark) && memcmp(head, mark, strlen(mark)) == 0;
}

static bool read_orbflow(struct pp_input *input, pp_error *err)
{
    if (has_mark(input->stream.bytes, input->stream.size)) /* What the TCP port serves has none. */
        pp_input_stream_skip(&input->stream, strlen(mark));
    struct pp_trace_import import = {.capture = {.input = input}};
    bool ok = feed_frames(&import, &input->stream, err) && pp_trace_import_finish(&import, err);
    pp_trace_import_free(&import);
    return ok;
}

const struct pp_input_reader pp_orbflow_reader = {
    .format = {"orbflow", "orbflow capture", "Orbuculum's frames, as saved from an ORBTrace"},
    .recognises = has_mark,
    .read = read_orbflow,
};
