#include "formats/input.h"

#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "base/os/path.h"
#include "formats/import/swo_pin.h"
#include "formats/input_reader.h"

enum {
    HEAD_BYTES = 256 * 1024,
};

/* The first that recognises a file reads it, so those with the weakest marks come last. */
static const struct pp_input_reader *const readers[] = {
    &pp_recording_reader,   &pp_sigrok_reader,      &pp_dsview_reader,    &pp_saleae_reader,
    &pp_orbflow_reader,     &pp_vcd_reader,         &pp_chrome_reader,    &pp_gem5_reader,
    &pp_sigrok_text_reader, &pp_dsview_text_reader, &pp_level_csv_reader, &pp_uart_csv_reader,
    &pp_pc_list_reader,     &pp_swo_reader,
};

const struct pp_input_format *pp_input_format(size_t index)
{
    return index < PP_COUNT(readers) ? &readers[index]->format : NULL;
}

static const struct pp_input_reader *named(struct pp_input_stream *stream, const char *name, pp_error *err)
{
    for (size_t i = 0; i < PP_COUNT(readers); i++) {
        if (strcasecmp(readers[i]->format.name, name) == 0)
            return !readers[i]->is_text || pp_input_stream_as_text(stream, err) ? readers[i] : NULL;
    }
    pp_fail(err, PP_E_ARGUMENT, "there is no input format named '%s'", name);
    pp_hint(err, "`probeprof list formats` shows them");
    return NULL;
}

static const struct pp_input_reader *first_to_recognise(const struct pp_input_stream *stream, bool as_text)
{
    for (size_t i = 0; stream->size > 0 && i < PP_COUNT(readers); i++) {
        if (readers[i]->is_text == as_text &&
            readers[i]->recognises(stream->bytes, PP_MIN(stream->size, HEAD_BYTES)))
            return readers[i];
    }
    return NULL;
}

static const struct pp_input_reader *recognise(struct pp_input_stream *stream, pp_error *err)
{
    /* The first few bytes of a binary file can pass for text, so its mark counts first. */
    const struct pp_input_reader *reader = first_to_recognise(stream, false);
    bool is_text = !reader && pp_input_is_text(stream->bytes, stream->size);
    if (is_text && !pp_input_stream_as_text(stream, err))
        return NULL;
    reader = is_text ? first_to_recognise(stream, true) : reader;
    if (reader)
        return reader;
    pp_fail(err, PP_E_FORMAT, "%s is %s, not a recording or a capture in a known format", stream->path,
            is_text ? "a text file" : pp_input_other_kind(stream->bytes, stream->size));
    pp_hint(err, "`probeprof list formats` shows what can be read, and --input-format names one; the "
                 "firmware's ELF goes after --elf");
    return NULL;
}

static const struct pp_input_reader *choose(struct pp_input_stream *stream, const char *name, pp_error *err)
{
    if (!pp_input_stream_fill(stream, HEAD_BYTES, err))
        return NULL;
    if (stream->size > 0)
        return name ? named(stream, name, err) : recognise(stream, err);
    pp_fail(err, PP_E_FORMAT, "%s is empty", stream->path);
    pp_hint(err, "if it is a capture, no SWO data arrived: check the pin, and that trace was switched on");
    return NULL;
}

bool pp_input_read(const char *path, const struct pp_input_options *options, struct pp_symbols *symbols,
                   struct pp_sink sink, pp_error *err)
{
    struct pp_input input = {.options = options, .symbols = symbols, .sink = sink};
    bool is_open = options->held.file ? pp_input_stream_open_held(&input.stream, path, &options->held, err)
                                      : pp_input_stream_open(&input.stream, path, err);
    const struct pp_input_reader *reader = is_open ? choose(&input.stream, options->format, err) : NULL;
    input.stream.progress = options->progress;
    input.format = reader ? &reader->format : NULL;
    bool ok = reader && (reader->scan ? pp_swo_pin_import(&input, reader, err) : reader->read(&input, err));
    pp_input_stream_close(&input.stream);
    return ok;
}

bool pp_input_is_recording(const char *path)
{
    if (strcmp(path, "-") == 0 || !pp_path_is_regular(path)) /* Looking into a pipe would use up its bytes. */
        return false;
    struct pp_input_stream stream;
    bool is_recording = pp_input_stream_open(&stream, path, NULL) && pp_input_stream_fill(&stream, 1, NULL) &&
                        stream.size > 0 && pp_recording_reader.recognises(stream.bytes, stream.size);
    pp_input_stream_close(&stream);
    return is_recording;
}

bool pp_input_has_spans(const char *path)
{
    if (strcmp(path, "-") == 0 || !pp_path_is_regular(path))
        return false;
    struct pp_input_stream stream;
    const struct pp_input_reader *reader =
        pp_input_stream_open(&stream, path, NULL) ? choose(&stream, NULL, NULL) : NULL;
    pp_input_stream_close(&stream);
    return reader == &pp_chrome_reader || reader == &pp_gem5_reader;
}
