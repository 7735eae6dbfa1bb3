#include "formats/input_stream.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/utf16.h"

enum {
    LEAST_READ = 64 * 1024,
};

static bool is_standard(const char *path)
{
    return strcmp(path, "-") == 0;
}

static struct pp_file *open_input(const char *path, pp_error *err)
{
    return is_standard(path) ? pp_file_standard_input(err) : pp_file_open(path, err);
}

static struct pp_file *copy_to_scratch(struct pp_file *pipe, pp_error *err)
{
    struct pp_file *copy = pp_file_scratch(err);
    char piece[LEAST_READ];
    bool ok = copy;
    for (size_t got = sizeof piece; ok && got == sizeof piece;)
        ok = pp_file_read(pipe, piece, sizeof piece, &got, err) && pp_file_write(copy, piece, got, err);
    if (!ok)
        pp_file_close(copy);
    return ok ? copy : NULL;
}

bool pp_input_hold(const char *path, struct pp_held_input *held, pp_error *err)
{
    held->file = open_input(path, err);
    if (held->file && (is_standard(path) || !pp_file_size(held->file))) {
        struct pp_file *pipe = held->file;
        held->file = copy_to_scratch(pipe, err);
        pp_file_close(pipe);
    }
    held->size = held->file ? pp_file_size(held->file) : 0;
    return held->file != NULL;
}

static bool start(struct pp_input_stream *stream, const char *path, struct pp_file *file, uint64_t most_bytes)
{
    *stream = (struct pp_input_stream){
        .path = is_standard(path) ? "standard input" : path, .file = file, .most_bytes = most_bytes};
    return file != NULL;
}

bool pp_input_stream_open(struct pp_input_stream *stream, const char *path, pp_error *err)
{
    return start(stream, path, open_input(path, err), UINT64_MAX);
}

bool pp_input_stream_open_held(struct pp_input_stream *stream, const char *path,
                               const struct pp_held_input *held, pp_error *err)
{
    return start(stream, path, pp_file_again(held->file, err), held->size);
}

void pp_input_stream_close(struct pp_input_stream *stream)
{
    pp_file_close(stream->file);
    free(stream->buffer);
    pp_buffer_free(&stream->unconverted);
}

static bool make_room(struct pp_input_stream *stream, size_t extra, pp_error *err)
{
    if (stream->size > 0)
        memmove(stream->buffer, stream->bytes, stream->size);
    bool has_room = PP_RESERVE(stream->buffer, stream->capacity, stream->size + extra);
    stream->bytes = stream->buffer;
    return has_room || pp_fail_memory(err);
}

/* Converts the last `size` bytes of the window, and those left over before. */
static bool convert(struct pp_input_stream *stream, size_t size, pp_error *err)
{
    struct pp_buffer *raw = &stream->unconverted;
    stream->size -= size;
    pp_buffer_append(raw, stream->bytes + stream->size, size);
    if (raw->out_of_memory)
        return pp_fail_memory(err);
    if (!make_room(stream, 2 * raw->size + 1, err))
        return false;
    size_t used = 0;
    stream->size +=
        pp_utf16_to_utf8((const uint8_t *)pp_buffer_text(raw), raw->size,
                         stream->encoding == PP_INPUT_UTF16_BIG, stream->buffer + stream->size, &used);
    pp_buffer_consume(raw, used);
    return true;
}

bool pp_input_stream_fill(struct pp_input_stream *stream, size_t size, pp_error *err)
{
    while (stream->size < size && !stream->ended) {
        size_t wanted = PP_MAX(size - stream->size, LEAST_READ);
        size_t allowed = (size_t)PP_MIN(wanted, stream->most_bytes - stream->read_bytes);
        size_t got = 0;
        if (!make_room(stream, wanted, err) ||
            !pp_file_read(stream->file, stream->buffer + stream->size, allowed, &got, err))
            return false;
        stream->size += got;
        stream->read_bytes += got;
        stream->ended = got < wanted;
        if (stream->encoding != PP_INPUT_BYTES && !convert(stream, got, err))
            return false;
        if (stream->progress.tell)
            stream->progress.tell(stream->progress.context, stream->read_bytes, pp_file_size(stream->file));
    }
    return true;
}

bool pp_input_stream_as_text(struct pp_input_stream *stream, pp_error *err)
{
    if (stream->size >= 3 && memcmp(stream->bytes, "\357\273\277", 3) == 0)
        pp_input_stream_skip(stream, 3);
    bool big_endian = false;
    if (!pp_utf16_has_mark(stream->bytes, stream->size, &big_endian))
        return true;
    stream->encoding = big_endian ? PP_INPUT_UTF16_BIG : PP_INPUT_UTF16_LITTLE;
    pp_input_stream_skip(stream, 2);
    return convert(stream, stream->size, err);
}

void pp_input_stream_skip(struct pp_input_stream *stream, size_t size)
{
    stream->bytes += size;
    stream->size -= size;
}
