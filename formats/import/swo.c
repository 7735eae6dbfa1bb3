/* swo.c: raw SWO bytes, as OpenOCD, pyOCD and Orbuculum save them. They have no header and no times. */
#include "formats/import/trace_import.h"

static bool feed_all(struct pp_trace_import *import, struct pp_input_stream *stream, pp_error *err)
{
    while (stream->size > 0) {
        if (!pp_trace_import_feed(import, 0, (struct pp_trace_bytes){stream->bytes, NULL, stream->size}, err))
            return false;
        pp_input_stream_skip(stream, stream->size);
        if (!pp_input_stream_fill(stream, 1, err))
            return false;
    }
    return true;
}

static bool read_swo(struct pp_input *input, pp_error *err)
{
    struct pp_trace_import import = {.capture = {.input = input}};
    bool ok = feed_all(&import, &input->stream, err) && pp_trace_import_finish(&import, err);
    pp_trace_import_free(&import);
    return ok;
}

static bool could_be_swo(const uint8_t *head, size_t size)
{
    return pp_input_other_kind(head, size) == NULL;
}

const struct pp_input_reader pp_swo_reader = {
    .format = {"swo", "raw SWO", "raw SWO bytes, with or without TPIU frames"},
    .recognises = could_be_swo,
    .read = read_swo,
};
