/* input_stream.h: a file or pipe that is read once, front to back, with a window to look ahead in. */
#pragma once
#include "base/os/file.h"

struct pp_input_stream {
    const char *path;
    const uint8_t *bytes; /* The window: `size` bytes from the position on. Moves when it is filled. */
    size_t size;

    struct pp_file *file;
    uint8_t *buffer;
    size_t capacity;
    bool ended;
};

/* `path` must outlive the stream. Close it even if this fails. */
bool pp_input_stream_open(struct pp_input_stream *stream, const char *path, pp_error *err);
void pp_input_stream_close(struct pp_input_stream *stream);

/* Makes the window at least `size` bytes long, unless the file ends first. */
bool pp_input_stream_fill(struct pp_input_stream *stream, size_t size, pp_error *err);

/* `size` is at most the window's. */
void pp_input_stream_skip(struct pp_input_stream *stream, size_t size);
