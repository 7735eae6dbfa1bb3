/* swo.c: raw SWO bytes, as OpenOCD, pyOCD and Orbuculum save them. They have no header and no times. */
#include <inttypes.h>

#include "base/array.h"
#include "base/warning.h"
#include "formats/import/elf_fit.h"
#include "formats/input_reader.h"

enum {
    PIECE_BYTES = 8 * 1024,       /* Its events stay in the first-level cache. */
    PATIENCE_BYTES = 1024 * 1024, /* Give up on a file that has shown no packet by now. */
    /* Any large file has stretches that read as packets. Mostly garbage is a capture only if it has this
     * many. */
    CONVINCING_SAMPLES = 1000,
    CONVINCING_SHARE = 100, /* And if they are one in so many of its bytes. */
    GARBLED_PERCENT = 10,
};

struct import {
    struct pp_trace_decoder *decoder;
    struct pp_symbols *symbols;
    struct pp_sink sink;
    struct pp_event_list events;
    struct pp_elf_fit fit;
    const char *diagnosis; /* Of the latest garbage, if there was any. */
};

static bool send(struct import *import, pp_error *err)
{
    if (import->events.out_of_memory)
        return pp_fail_memory(err);
    pp_elf_fit_add(&import->fit, import->symbols, &import->events);
    struct pp_batch batch = pp_event_list_batch(&import->events, PP_TIMES_ABSENT, 0);
    if (batch.count > 0)
        import->sink.take(import->sink.context, &batch);
    pp_event_list_clear(&import->events);
    return true;
}

static bool decode_all(struct import *import, struct pp_input_stream *stream, pp_error *err)
{
    for (;;) {
        if (!pp_input_stream_fill(stream, 1, err))
            return false;
        struct pp_trace_status status = pp_trace_status(import->decoder);
        if (status.verdict == PP_TRACE_GARBAGE)
            import->diagnosis = pp_trace_diagnosis(import->decoder);
        if (stream->size == 0 || (status.packets == 0 && status.bytes >= PATIENCE_BYTES))
            break;
        size_t size = PP_MIN(stream->size, PIECE_BYTES);
        pp_trace_decode(import->decoder, stream->bytes, size, 0, 0, &import->events);
        pp_input_stream_skip(stream, size);
        if (!send(import, err))
            return false;
    }
    pp_trace_finish(import->decoder, 0, &import->events);
    return send(import, err);
}

static bool is_trace(const struct pp_trace_status *status)
{
    if (status->packets == 0)
        return false;
    return status->damaged_bytes * 2 < status->bytes ||
           (status->samples >= CONVINCING_SAMPLES && status->samples * CONVINCING_SHARE >= status->bytes);
}

static bool refuse(const struct import *import, const char *path, enum pp_framing framing, pp_error *err)
{
    pp_fail(err, PP_E_FORMAT, "%s is not a usable ITM stream: %s", path,
            import->diagnosis ? import->diagnosis : pp_trace_diagnosis(import->decoder));
    if (framing != PP_FRAMING_AUTO)
        return pp_hint(err, "let probeprof find the framing itself; if that fails too, check the baud rate");
    return pp_hint(err,
                   "capture again as NRZ (UART), at the trace clock divided by TPIU_ACPR + 1; that clock "
                   "changes when the firmware starts its PLL");
}

static void describe(struct import *import, const struct pp_trace_status *status)
{
    struct pp_event_list *out = &import->events;
    pp_event_list_add_text(out, PP_EVENT_SETTING, 0, PP_SETTING_INPUT, "raw SWO");
    if (status->framing != PP_FRAMING_TPIU)
        pp_event_list_add_text(out, PP_EVENT_SETTING, 0, PP_SETTING_FRAMING, "plain");
    else if (status->source_id == 0)
        pp_event_list_add_text(out, PP_EVENT_SETTING, 0, PP_SETTING_FRAMING, "TPIU frames");
    else
        pp_event_list_add_text(out, PP_EVENT_SETTING, 0, PP_SETTING_FRAMING, "TPIU frames, source %u",
                               status->source_id);

    pp_elf_fit_warn(&import->fit, import->symbols, out);
    if (import->diagnosis && status->damaged_bytes * 100 > status->bytes * GARBLED_PERCENT)
        pp_event_list_add_text(out, PP_EVENT_WARNING, 0, PP_WARN_SWO_GARBLED,
                               "%.0f%% of the capture is garbage and was left out: %s",
                               100.0 * (double)status->damaged_bytes / (double)status->bytes,
                               import->diagnosis);
    if (status->samples == 0)
        pp_event_list_add_text(out, PP_EVENT_WARNING, 0, PP_WARN_NO_SAMPLES,
                               "the capture holds %" PRIu64
                               " trace packets but no PC samples; set PCSAMPLENA "
                               "and CYCCNTENA in DWT_CTRL before capturing, or use `probeprof record`",
                               status->packets);
    else
        pp_event_list_add_text(
            out, PP_EVENT_WARNING, 0, PP_WARN_ALIASING_UNCHECKED,
            "aliasing could not be checked in a capture file: code that runs in step with the "
            "sampling period may read too high or too low");
}

static bool import_stream(struct import *import, struct pp_input_stream *stream, enum pp_framing framing,
                          pp_error *err)
{
    if (!decode_all(import, stream, err))
        return false;
    struct pp_trace_status status = pp_trace_status(import->decoder);
    if (!is_trace(&status))
        return refuse(import, stream->path, framing, err);
    describe(import, &status);
    return send(import, err);
}

static bool read_swo(struct pp_input_stream *stream, const struct pp_input_options *options,
                     struct pp_symbols *symbols, struct pp_sink sink, pp_error *err)
{
    struct pp_trace_options trace = {.framing = options->framing, .code = pp_symbols_image(symbols)};
    struct import import = {.decoder = pp_trace_decoder_new(&trace), .symbols = symbols, .sink = sink};
    bool ok = import.decoder ? import_stream(&import, stream, options->framing, err) : pp_fail_memory(err);
    pp_trace_decoder_free(import.decoder);
    pp_event_list_free(&import.events);
    return ok;
}

static bool could_be_swo(const uint8_t *head, size_t size)
{
    return pp_input_other_kind(head, size) == NULL;
}

const struct pp_input_reader pp_swo_reader = {
    .format = {"swo", "raw SWO bytes, with or without TPIU frames"},
    .recognises = could_be_swo,
    .read = read_swo,
};
