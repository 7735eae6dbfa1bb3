/* import_files FOLDER: writes a sigrok capture and a DSView export there, for import_bench.sh. */
#include <stdio.h>

#include "base/os/file.h"
#include "base/os/path.h"
#include "base/random.h"
#include "tests/formats/wave_files.h"
#include "tests/protocols/streams.h"

enum {
    CAPTURED_SAMPLES = 16000,
    ROWS = 5000000,
    CODE_BYTES = 0x4000,
};

static bool save(const char *folder, const char *name, struct pp_buffer *bytes)
{
    char path[PP_PATH_SIZE];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    pp_error err;
    bool ok =
        bytes->out_of_memory ? pp_fail_memory(&err) : pp_file_save(path, bytes->data, bytes->size, &err);
    if (!ok)
        fprintf(stderr, "import_files: %s\n", err.message);
    pp_buffer_free(bytes);
    return ok;
}

int main(int count, char **words)
{
    if (count != 2)
        return 2;
    /* Some 8 Mbaud at 24 MS/s, with the line busy a tenth of the time. sigrok fails on a sleep sample. */
    struct wave_shape shape = {.baud = 7.99e6, .sample_hz = 24e6, .most_burst = 99, .most_pause = 9000};
    struct pp_buffer bytes = {0}, capture = {0}, rows = {0};
    make_stream((struct traffic){1, CAPTURED_SAMPLES, FLASH_START, CODE_BYTES, 0, 0}, &bytes, NULL);
    struct wave wave = make_wave(shape, &bytes);
    write_sigrok(&wave, shape.sample_hz, &capture);
    free_wave(&wave);
    pp_buffer_free(&bytes);

    pp_buffer_printf(&rows, "Id,Time[ns],ARM ITM: Program counter\n");
    uint64_t seed = 1;
    for (int row = 1; row <= ROWS; row++)
        pp_buffer_printf(&rows, "%d,%.2f,PC: 0x%08x\n", row, row * 2666.67,
                         FLASH_START + (unsigned)pp_random_between(&seed, 0, CODE_BYTES / 2) * 2);
    bool saved = save(words[1], "capture.sr", &capture);
    return save(words[1], "export.txt", &rows) && saved ? 0 : 1;
}
