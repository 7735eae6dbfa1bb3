#include "formats/input_stream.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

enum {
    LEAST_READ = 64 * 1024,
};

bool pp_input_stream_open(struct pp_input_stream *stream, const char *path, pp_error *err)
{
    *stream = (struct pp_input_stream){.path = path, .file = pp_file_open(path, err)};
    return stream->file != NULL;
}

void pp_input_stream_close(struct pp_input_stream *stream)
{
    pp_file_close(stream->file);
    free(stream->buffer);
}

bool pp_input_stream_fill(struct pp_input_stream *stream, size_t size, pp_error *err)
{
    if (stream->size >= size || stream->ended)
        return true;
    if (stream->size > 0)
        memmove(stream->buffer, stream->bytes, stream->size);
    size_t wanted = PP_MAX(size - stream->size, LEAST_READ);
    bool has_room = PP_RESERVE(stream->buffer, stream->capacity, stream->size + wanted);
    stream->bytes = stream->buffer;
    if (!has_room)
        return pp_fail_memory(err);

    size_t got = 0;
    if (!pp_file_read(stream->file, stream->buffer + stream->size, wanted, &got, err))
        return false;
    stream->size += got;
    stream->ended = got < wanted;
    return true;
}

void pp_input_stream_skip(struct pp_input_stream *stream, size_t size)
{
    stream->bytes += size;
    stream->size -= size;
}
