/* input_reader.h: what a file format provides, to be listed in input.c's table. */
#pragma once
#include "formats/input.h"

struct pp_channels;

/* One reading of one file. */
struct pp_input {
    struct pp_input_stream stream;
    const struct pp_input_options *options;
    const struct pp_input_format *format;
    struct pp_symbols *symbols;
    struct pp_sink sink;
};

struct pp_input_reader {
    struct pp_input_format format;
    bool is_text; /* It gets UTF-8 with no byte-order mark. */
    /* Looks at the first bytes of the file: some hundred kilobytes, and at least one. */
    bool (*recognises)(const uint8_t *head, size_t size);
    /* One of these two. A waveform only says how its channels change. */
    bool (*read)(struct pp_input *input, pp_error *err);
    bool (*scan)(struct pp_input *input, struct pp_channels *channels, pp_error *err);
};

extern const struct pp_input_reader pp_recording_reader, pp_swo_reader, pp_orbflow_reader, pp_uart_csv_reader;
extern const struct pp_input_reader pp_sigrok_reader, pp_dsview_reader, pp_vcd_reader, pp_level_csv_reader,
    pp_saleae_reader;
extern const struct pp_input_reader pp_dsview_text_reader, pp_sigrok_text_reader, pp_pc_list_reader;
extern const struct pp_input_reader pp_chrome_reader, pp_gem5_reader;

/* Names a kind of file that is given by mistake, such as "an ELF file". NULL if it is none of them. */
const char *pp_input_other_kind(const uint8_t *head, size_t size);
bool pp_input_is_text(const uint8_t *head, size_t size);
