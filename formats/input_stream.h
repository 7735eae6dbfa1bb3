/* input_stream.h: a file or pipe that is read once, front to back, with a window to look ahead in. */
#pragma once
#include "base/os/file.h"

/* Is told now and then how much of an input has been read. `total` is 0 for a pipe. */
struct pp_progress {
    void (*tell)(void *context, uint64_t done, uint64_t total);
    void *context;
};

/* An input that reads the same each time, even if it came through a pipe or is still being written. */
struct pp_held_input {
    struct pp_file *file;
    uint64_t size;
};

/* "-" is standard input. The caller closes the file. */
bool pp_input_hold(const char *path, struct pp_held_input *held, pp_error *err);

enum pp_input_encoding {
    PP_INPUT_BYTES,
    PP_INPUT_UTF16_LITTLE,
    PP_INPUT_UTF16_BIG,
};

struct pp_input_stream {
    const char *path;
    const uint8_t *bytes; /* The window: `size` bytes from the position on. Moves when it is filled. */
    size_t size;
    struct pp_progress progress; /* Optional. */

    struct pp_file *file;
    uint8_t *buffer;
    size_t capacity;
    bool ended;
    uint64_t read_bytes, most_bytes;
    enum pp_input_encoding encoding;
    struct pp_buffer unconverted;
};

/* `path` must outlive the stream; "-" is standard input. Close it even if this fails. */
bool pp_input_stream_open(struct pp_input_stream *stream, const char *path, pp_error *err);
bool pp_input_stream_open_held(struct pp_input_stream *stream, const char *path,
                               const struct pp_held_input *held, pp_error *err);
void pp_input_stream_close(struct pp_input_stream *stream);

/* Makes the window at least `size` bytes long, unless the file ends first. */
bool pp_input_stream_fill(struct pp_input_stream *stream, size_t size, pp_error *err);

/* `size` is at most the window's. */
void pp_input_stream_skip(struct pp_input_stream *stream, size_t size);

/* At the start of a text: drops a byte-order mark, and from now turns UTF-16 into UTF-8. */
bool pp_input_stream_as_text(struct pp_input_stream *stream, pp_error *err);
