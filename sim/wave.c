#include "sim/wave.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "sim/board_parts.h"

enum format {
    VCD,
    CSV,
    SALEAE,
    FORMAT_COUNT
};

enum {
    LONGEST_BURST = 8,
    SALEAE_COUNT_OFFSET = 36,
    LEAD_IN_NS = 10000 /* of idle line */
};

struct wave {
    struct pin_watcher watcher;
    FILE *file;
    enum format format;
    double origin_ns, span_ns;
    uint64_t edges;
    bool level;
};

static void write_level(const struct wave *wave, double time_ns)
{
    double seconds = time_ns * 1e-9;
    if (wave->format == VCD)
        fprintf(wave->file, "#%lld\n%d!\n", llround(time_ns), wave->level);
    else if (wave->format == CSV)
        fprintf(wave->file, "%.9f,%d\n", seconds, wave->level);
    else
        fwrite(&seconds, sizeof seconds, 1, wave->file);
}

static void drive(struct wave *wave, double time_ns, bool level)
{
    time_ns -= wave->origin_ns;
    if (level == wave->level || time_ns <= 0 || time_ns >= wave->span_ns)
        return;
    wave->level = level;
    wave->edges++;
    write_level(wave, time_ns);
}

static void drive_burst(struct wave *wave, double start_ns, double half_ns, const uint8_t *bytes,
                        unsigned size)
{
    unsigned bits = 1 + 8 * size;
    for (unsigned i = 0; i < bits; i++) {
        bool bit = i == 0 || bytes[(i - 1) / 8] >> (i - 1) % 8 & 1;
        drive(wave, start_ns + 2 * i * half_ns, bit);
        drive(wave, start_ns + (2 * i + 1) * half_ns, !bit);
    }
    drive(wave, start_ns + 2 * bits * half_ns, false);
}

static void see_bytes(struct pin_watcher *watcher, const struct tpiu *tpiu, double start_ns,
                      const uint8_t *bytes, unsigned size)
{
    struct wave *wave = (struct wave *)watcher;
    for (unsigned i = 0; tpiu->manchester && i < size; i += LONGEST_BURST)
        drive_burst(wave, start_ns + i * tpiu->byte_ns, tpiu->bit_ns, bytes + i,
                    (unsigned)smaller(size - i, LONGEST_BURST));
    for (unsigned i = 0; !tpiu->manchester && i < 10 * size; i++)
        drive(wave, start_ns + i * tpiu->bit_ns, ((unsigned)bytes[i / 10] << 1 | BIT(9)) >> i % 10 & 1);
}

static void write_header(const struct wave *wave)
{
    if (wave->format == SALEAE) {
        const uint32_t version_type_level[] = {0, 0, wave->level};
        const double begin_end_count[] = {0, wave->span_ns * 1e-9, 0};
        fputs("<SALEAE>", wave->file);
        fwrite(version_type_level, sizeof version_type_level, 1, wave->file);
        fwrite(begin_end_count, sizeof begin_end_count, 1, wave->file);
        return;
    }
    fputs(wave->format == CSV ? "Time [s],SWO\n"
                              : "$timescale 1 ns $end\n$scope module board $end\n$var wire 1 ! SWO $end\n"
                                "$upscope $end\n$enddefinitions $end\n",
          wave->file);
    write_level(wave, 0);
}

static bool finish(const struct wave *wave)
{
    bool ok = true;
    if (wave->format == SALEAE)
        ok = fseek(wave->file, SALEAE_COUNT_OFFSET, SEEK_SET) == 0 &&
             fwrite(&wave->edges, sizeof wave->edges, 1, wave->file);
    else
        write_level(wave, wave->span_ns);
    ok = ok && !ferror(wave->file);
    return fclose(wave->file) == 0 && ok;
}

bool sim_board_write_wave(struct sim_board *board, const char *path, uint64_t span_ns, struct sim_error *err)
{
    static const char *const endings[FORMAT_COUNT] = {".vcd", ".csv", ".bin"};
    struct chip *chip = &board->chip;
    struct wave wave = {.watcher = {see_bytes},
                        .origin_ns = chip->now_ns - LEAD_IN_NS,
                        .span_ns = (double)span_ns + LEAD_IN_NS,
                        .level = !chip->tpiu.manchester};
    const char *ending = strrchr(path, '.');
    while (wave.format < FORMAT_COUNT && !(ending && strcasecmp(ending, endings[wave.format]) == 0))
        wave.format++;
    if (chip->guest)
        return sim_fail(err, "%s has no SWO", chip->guest->kind->name);
    if (wave.format == FORMAT_COUNT)
        return sim_fail(err, "a waveform's name must end in .vcd, .csv or .bin");
    wave.file = fopen(path, "wbe");
    if (!wave.file)
        return sim_fail(err, "cannot write %.200s: %s", path, strerror(errno));
    write_header(&wave);
    chip->tpiu.watcher = &wave.watcher;
    sim_board_advance(board, sim_board_now_ns(board) + span_ns);
    tpiu_flush(chip, chip->now_ns);
    chip->tpiu.watcher = NULL;
    return finish(&wave) || sim_fail(err, "cannot write %.200s: %s", path, strerror(errno));
}
