/* input_reader.h: what a file format provides, to be listed in input.c's table. */
#pragma once
#include "formats/input.h"
#include "formats/input_stream.h"

struct pp_input_reader {
    struct pp_input_format format;
    /* Looks at the first bytes of the file: some kilobytes, and at least one. */
    bool (*recognises)(const uint8_t *head, size_t size);
    bool (*read)(struct pp_input_stream *stream, const struct pp_input_options *options,
                 struct pp_symbols *symbols, struct pp_sink sink, pp_error *err);
};

extern const struct pp_input_reader pp_recording_reader;
extern const struct pp_input_reader pp_swo_reader;

/* Names a kind of file that is given by mistake, such as "an ELF file". NULL if it is none of them. */
const char *pp_input_other_kind(const uint8_t *head, size_t size);
