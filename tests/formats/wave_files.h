/* wave_files.h: a wave in the file of each logic analyser, on a channel named SWO beside a clock. */
#pragma once
#include "tests/protocols/waves.h"

struct member {
    char name[32];
    const void *data;
    size_t size;
};

void write_zip(const struct member *members, size_t count, struct pp_buffer *file);

typedef void wave_writer(const struct wave *wave, double sample_hz, struct pp_buffer *file);
wave_writer write_sigrok, write_wide_sigrok, write_dsview, write_vcd, write_saleae_csv, write_sigrok_csv,
    write_saleae_0, write_saleae_1;
