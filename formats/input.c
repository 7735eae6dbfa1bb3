#include "formats/input.h"

#include "base/array.h"
#include "base/os/path.h"
#include "formats/input_reader.h"

enum {
    HEAD_BYTES = 4096,
};

/* The first that recognises a file reads it. Raw SWO has no mark of its own, so it comes last. */
static const struct pp_input_reader *const readers[] = {
    &pp_recording_reader,
    &pp_swo_reader,
};

const struct pp_input_format *pp_input_format(size_t index)
{
    return index < PP_COUNT(readers) ? &readers[index]->format : NULL;
}

static const struct pp_input_reader *recognise(struct pp_input_stream *stream, pp_error *err)
{
    if (!pp_input_stream_fill(stream, HEAD_BYTES, err))
        return NULL;
    if (stream->size == 0) {
        pp_fail(err, PP_E_FORMAT, "%s is empty", stream->path);
        pp_hint(err,
                "if it is a capture, no SWO data arrived: check the pin, and that trace was switched on");
        return NULL;
    }

    size_t size = PP_MIN(stream->size, HEAD_BYTES);
    for (size_t i = 0; i < PP_COUNT(readers); i++) {
        if (readers[i]->recognises(stream->bytes, size))
            return readers[i];
    }
    pp_fail(err, PP_E_FORMAT, "%s is %s, not a recording or raw SWO bytes", stream->path,
            pp_input_other_kind(stream->bytes, size));
    pp_hint(err,
            "give a .ppr file from `probeprof record`, or the bytes that a probe captured from the SWO pin; "
            "the firmware's ELF goes after --elf");
    return NULL;
}

bool pp_input_read(const char *path, const struct pp_input_options *options, struct pp_symbols *symbols,
                   struct pp_sink sink, pp_error *err)
{
    struct pp_input_stream stream;
    const struct pp_input_reader *reader =
        pp_input_stream_open(&stream, path, err) ? recognise(&stream, err) : NULL;
    bool ok = reader && reader->read(&stream, options, symbols, sink, err);
    pp_input_stream_close(&stream);
    return ok;
}

bool pp_input_is_recording(const char *path)
{
    if (!pp_path_is_regular(path)) /* Looking into a pipe would use up its bytes. */
        return false;
    struct pp_input_stream stream;
    bool is_recording =
        pp_input_stream_open(&stream, path, NULL) && recognise(&stream, NULL) == &pp_recording_reader;
    pp_input_stream_close(&stream);
    return is_recording;
}
