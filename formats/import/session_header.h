/* session_header.h: the INI text that describes a sigrok or DSView capture. */
#pragma once
#include "formats/import/archive.h"
#include "formats/import/channels.h"
#include "formats/input_reader.h"

struct pp_session_header {
    unsigned first_probe; /* The number that the file gives to channel 0. For the caller to set. */
    uint32_t unit_bytes;  /* Of a sample of all channels. */
    uint32_t device_mode;
    char data_name[64];
};

/* Also declares the channels and sets their rate. */
bool pp_session_header_read(const struct pp_input *input, struct pp_archive *archive, const char *member,
                            struct pp_channels *channels, struct pp_session_header *header, pp_error *err);
