#include "targets/e200/notes.h"

#include <string.h>

#include "base/bytes.h"

static const char signature[16] = "probeprof e200 1";

enum {
    WORDS = sizeof(struct pp_e200_notes) / sizeof(uint32_t),
    FILE_SIZE = sizeof signature + sizeof(struct pp_e200_notes),
};

void pp_e200_notes_load(struct pp_e200_notes *notes, struct pp_file *file, uint32_t idcode)
{
    uint8_t bytes[FILE_SIZE];
    uint32_t words[WORDS] = {0};
    size_t got = 0;
    if (file && pp_file_read_at(file, 0, bytes, sizeof bytes, &got, NULL) && got == sizeof bytes &&
        memcmp(bytes, signature, sizeof signature) == 0)
        for (size_t i = 0; i < WORDS; i++)
            words[i] = pp_get_le32(bytes + sizeof signature + 4 * i);
    memcpy(notes, words, sizeof *notes);
    if (notes->idcode != idcode || notes->phase > PP_PHASE_SCRATCH || notes->vector_counter >= E200_COUNTERS)
        *notes = (struct pp_e200_notes){.idcode = idcode};
}

bool pp_e200_notes_save(const struct pp_e200_notes *notes, struct pp_file *file, pp_error *err)
{
    uint8_t bytes[FILE_SIZE];
    uint32_t words[WORDS];
    memcpy(words, notes, sizeof *notes);
    memcpy(bytes, signature, sizeof signature);
    for (size_t i = 0; i < WORDS; i++)
        pp_put_le32(bytes + sizeof signature + 4 * i, words[i]);
    return !file || pp_file_rewrite(file, bytes, sizeof bytes, err);
}
