/* input.h: reading a recording or a capture, whichever the content shows it to be. */
#pragma once
#include "base/event.h"
#include "formats/input_stream.h"
#include "protocols/trace_decoder.h"
#include "symbols/symbols.h"

enum {
    PP_LAST_TRACE_ID = 111,
};

struct pp_input_options {
    const char *format;      /* NULL: whichever the content shows. */
    enum pp_framing framing; /* Of SWO bytes. */
    uint32_t trace_id;       /* The one source to read; 0: each ITM source, as a core. */
    const char *channel;     /* Of a waveform, by name or number. NULL: the one that carries SWO. */
    uint32_t baud;           /* Of a waveform, to within a few percent. 0: measured. */
    uint32_t sample_hz;      /* The analyser's rate, where the file lacks it or has it wrong. */
    uint32_t clock_hz;       /* The core's, which no capture holds. */
    struct pp_progress progress;
    struct pp_held_input held; /* If it has a file, that is read, and the path only names it. */
};

/* Streams the file's events to `sink`; "-" is standard input. A recording's own names are restored into
 * `symbols` unless that holds the recorded ELFs. A file that is cut short or partly damaged gives what it
 * holds, with a warning. */
bool pp_input_read(const char *path, const struct pp_input_options *options, struct pp_symbols *symbols,
                   struct pp_sink sink, pp_error *err);

/* Whether the file begins like a recording. False if it cannot be read. */
bool pp_input_is_recording(const char *path);

/* The same for a trace of named spans, which needs no ELF. */
bool pp_input_has_spans(const char *path);

struct pp_input_format {
    const char *name;
    const char *title; /* As a report calls it. */
    const char *description;
};

/* NULL past the last. */
const struct pp_input_format *pp_input_format(size_t index);
