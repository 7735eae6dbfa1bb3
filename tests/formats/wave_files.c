#include "tests/formats/wave_files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zip.h>

#include "base/array.h"

enum {
    SWO_BIT = 4,
    CLOCK_SAMPLES = 7,
    MEMBERS = 12, /* More than 9, so that their order is not that of their names. */
};

void write_zip(const struct member *members, size_t count, struct pp_buffer *file)
{
    zip_source_t *memory = zip_source_buffer_create(NULL, 0, 0, NULL);
    zip_source_keep(memory);
    zip_t *zip = zip_open_from_source(memory, ZIP_TRUNCATE, NULL);
    for (size_t i = 0; i < count; i++) {
        zip_source_t *contents = zip_source_buffer(zip, members[i].data, members[i].size, 0);
        zip_int64_t index = zip_file_add(zip, members[i].name, contents, 0);
        if (index < 0)
            zip_source_free(contents);
        else
            zip_set_file_compression(zip, (zip_uint64_t)index, ZIP_CM_DEFLATE, 6);
    }
    zip_close(zip);
    zip_source_open(memory);
    char piece[4096];
    for (zip_int64_t size; (size = zip_source_read(memory, piece, sizeof piece)) > 0;)
        pp_buffer_append(file, piece, (size_t)size);
    zip_source_close(memory);
    zip_source_free(memory);
}

static struct pp_buffer samples_of(const struct wave *wave)
{
    struct pp_buffer samples = {0};
    sample_wave(wave, SWO_BIT, &samples);
    for (size_t i = 0; i < samples.size; i++)
        samples.data[i] = (char)(samples.data[i] | (int)(i / CLOCK_SAMPLES % 2));
    return samples;
}

static size_t add_members(struct member *members, const char *start, size_t first,
                          const struct pp_buffer *data)
{
    for (size_t i = 0; i < MEMBERS; i++) {
        size_t begin = data->size * i / MEMBERS;
        members[i] =
            (struct member){.data = data->data + begin, .size = data->size * (i + 1) / MEMBERS - begin};
        snprintf(members[i].name, sizeof members[i].name, "%s%zu", start, first + i);
    }
    return MEMBERS;
}

static void write_session(struct pp_buffer *samples, unsigned unit_bytes, double sample_hz,
                          struct pp_buffer *file)
{
    struct pp_buffer text = {0};
    pp_buffer_printf(&text,
                     "[global]\nsigrok version=0.5.2\n\n[device 1]\ncapturefile=logic-1\ntotal probes=%u\n"
                     "samplerate=%g MHz\ntotal analog=0\nprobe%u=CLK\nprobe%u=SWO\nunitsize=%u\n",
                     8 * unit_bytes, sample_hz / 1e6, 8 * unit_bytes - 7, 8 * unit_bytes - 7 + SWO_BIT,
                     unit_bytes);
    struct member members[2 + MEMBERS] = {{"version", "2", 1}, {"metadata", text.data, text.size}};
    write_zip(members, 2 + add_members(members + 2, "logic-1-", 1, samples), file);
    pp_buffer_free(&text);
    pp_buffer_free(samples);
}

void write_sigrok(const struct wave *wave, double sample_hz, struct pp_buffer *file)
{
    struct pp_buffer samples = samples_of(wave);
    write_session(&samples, 1, sample_hz, file);
}

void write_wide_sigrok(const struct wave *wave, double sample_hz, struct pp_buffer *file)
{
    struct pp_buffer samples = samples_of(wave), wide = {0};
    for (size_t i = 0; i < samples.size; i++)
        pp_buffer_append(&wide, (char[]){0, -1, samples.data[i]}, 3);
    write_session(&wide, 3, sample_hz, file);
    pp_buffer_free(&samples);
}

void write_dsview(const struct wave *wave, double sample_hz, struct pp_buffer *file)
{
    struct pp_buffer samples = samples_of(wave), text = {0}, clock = {0}, swo = {0};
    for (size_t i = 0; i + 8 <= samples.size; i += 8) {
        unsigned clock_bits = 0, swo_bits = 0;
        for (unsigned bit = 0; bit < 8; bit++) {
            clock_bits |= ((unsigned)(uint8_t)samples.data[i + bit] & 1U) << bit;
            swo_bits |= ((unsigned)(uint8_t)samples.data[i + bit] >> SWO_BIT & 1U) << bit;
        }
        pp_buffer_append(&clock, &(uint8_t){(uint8_t)clock_bits}, 1);
        pp_buffer_append(&swo, &(uint8_t){(uint8_t)swo_bits}, 1);
    }
    pp_buffer_printf(&text,
                     "[version]\nversion = 3\n[header]\ndevice mode = 0\ntotal samples = 999999999\n"
                     "samplerate = %g MHz\nprobe0 = CLK\nprobe4 = SWO\n",
                     sample_hz / 1e6);
    struct member members[1 + 2 * MEMBERS] = {{"header", text.data, text.size}};
    add_members(members + 1 + add_members(members + 1, "L-0/", 0, &clock), "L-4/", 0, &swo);
    write_zip(members, PP_COUNT(members), file);
    pp_buffer_free(&samples);
    pp_buffer_free(&text);
    pp_buffer_free(&clock);
    pp_buffer_free(&swo);
}

void write_vcd(const struct wave *wave, double sample_hz, struct pp_buffer *file)
{
    pp_buffer_printf(
        file,
        "META samplerate: %.0f\n$comment\n Acquisition with 2/8 channels at %g MHz\n$end\n"
        "$timescale\n 10ps\n$end\n$var wire 1 # CLK $end\n$var wire 8 ! bus [7:0] $end\n"
        "$var wire 1 #$ SWO $end\n$enddefinitions $end\n#5000000000\n$dumpvars x# b0101 ! %d#$ $end\n",
        sample_hz, sample_hz / 1e6, wave->first_level);
    for (size_t i = 0; i <= wave->count; i++) {
        pp_buffer_printf(file, "#%.0f",
                         5e9 + (double)(i < wave->count ? wave->edges[i] : wave->samples) * 1e11 / sample_hz);
        pp_buffer_printf(file, i < wave->count ? " %d#$ %d#\n" : "\n", wave->first_level == i % 2,
                         (int)(i / 2 % 2));
    }
}

void write_saleae_csv(const struct wave *wave, double sample_hz, struct pp_buffer *file)
{
    pp_buffer_printf(file, "Time [s],CLK,SWO\n-0.000100000,X,%d\n", wave->first_level);
    for (size_t i = 0; i < wave->count; i++)
        pp_buffer_printf(file, "%.9f,1,%d\n", (double)wave->edges[i] / sample_hz - 1e-4,
                         wave->first_level == i % 2);
    pp_buffer_printf(file, "%.9f,1,%d\n", (double)wave->samples / sample_hz - 1e-4, wave->first_level);
}

void write_sigrok_csv(const struct wave *wave, double sample_hz, struct pp_buffer *file)
{
    struct pp_buffer samples = samples_of(wave);
    pp_buffer_printf(
        file, "; CSV generated by libsigrok\n; Channels (2/8): CLK, SWO\n; Samplerate: %g MHz\nlogic,logic\n",
        sample_hz / 1e6);
    for (size_t i = 0; i < samples.size; i++)
        pp_buffer_append(file,
                         (char[]){"01"[samples.data[i] & 1], ',', "01"[samples.data[i] >> SWO_BIT], '\n'}, 4);
    pp_buffer_free(&samples);
}

#define PUT(file, type, value) pp_buffer_append(file, &(type){value}, sizeof(type))

static void write_saleae(const struct wave *wave, double sample_hz, uint32_t version, struct pp_buffer *file)
{
    pp_buffer_printf(file, "<SALEAE>");
    PUT(file, uint32_t, version);
    PUT(file, uint32_t, 0);
    if (version)
        PUT(file, uint64_t, 1);
    PUT(file, uint32_t, wave->first_level);
    if (version)
        PUT(file, double, sample_hz);
    PUT(file, double, -1);
    PUT(file, double, (double)wave->samples / sample_hz - 1);
    PUT(file, uint64_t, wave->count);
    for (size_t i = 0; i < wave->count; i++)
        PUT(file, double, (double)wave->edges[i] / sample_hz - 1);
}

void write_saleae_0(const struct wave *wave, double sample_hz, struct pp_buffer *file)
{
    write_saleae(wave, sample_hz, 0, file);
}

void write_saleae_1(const struct wave *wave, double sample_hz, struct pp_buffer *file)
{
    write_saleae(wave, sample_hz, 1, file);
}
