/* input.h: reading a recording or a capture, whichever the content shows it to be. */
#pragma once
#include "base/event.h"
#include "protocols/trace_decoder.h"
#include "symbols/symbols.h"

struct pp_input_options {
    enum pp_framing framing; /* For raw SWO. */
};

/* Streams the file's events to `sink`. A recording's own names are restored into `symbols` unless that holds
 * the recorded ELFs. A file that is cut short or partly damaged gives what it holds, with a warning. */
bool pp_input_read(const char *path, const struct pp_input_options *options, struct pp_symbols *symbols,
                   struct pp_sink sink, pp_error *err);

/* Whether the file begins like a recording. False if it cannot be read. */
bool pp_input_is_recording(const char *path);

struct pp_input_format {
    const char *name, *description;
};

/* NULL past the last. */
const struct pp_input_format *pp_input_format(size_t index);
