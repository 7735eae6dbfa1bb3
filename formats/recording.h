/* recording.h: writing a .ppr file, which input.h reads. docs/recording-format.md has the layout. */
#pragma once
#include "base/event.h"
#include "base/os/file.h"
#include "symbols/symbols.h"

struct pp_recorder;

/* Writes the header and the identity of each ELF. `file` and `symbols` must outlive the recorder. */
struct pp_recorder *pp_recorder_new(struct pp_file *file, struct pp_symbols *symbols, pp_error *err);
void pp_recorder_free(struct pp_recorder *recorder);

/* Writes a chunk whenever the events in hand span half a second, with the names and lines of new PCs. */
bool pp_recorder_add(struct pp_recorder *recorder, const struct pp_batch *batch, pp_error *err);

/* Writes the events in hand, and the mark without which the file reads as truncated. */
bool pp_recorder_finish(struct pp_recorder *recorder, pp_error *err);

/* Writes all that was recorded so far to `copy`, as a finished recording. The recorder's own file must be
 * a scratch file; recording may go on afterwards. */
bool pp_recorder_copy(struct pp_recorder *recorder, struct pp_file *copy, pp_error *err);

enum {
    PP_MAX_RECORDED_ELFS = 16
};

struct pp_recorded_elf {
    char path[4096]; /* On the computer that made the recording. */
    uint64_t code_hash;
    uint16_t machine;
    bool big_endian, has_lines;
};

struct pp_recorded_elfs {
    struct pp_recorded_elf elfs[PP_MAX_RECORDED_ELFS];
    size_t count;
};

/* Reads only the start of a recording, to learn which ELFs it was made with. A pipe, or a file of another
 * kind, gives none and is not used up. */
bool pp_recording_elfs(const char *path, struct pp_recorded_elfs *elfs, pp_error *err);
