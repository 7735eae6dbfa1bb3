/* names.h: what a recording keeps of the firmware: the ELFs' identity, and the names of sampled
 * PCs. */
#pragma once
#include "formats/recording.h"
#include "formats/recording/fields.h"

struct pp_name_writer;

void pp_names_put_elfs(struct pp_buffer *out, const struct pp_symbols *symbols);

/* False if the chunk makes no sense. */
bool pp_names_take_elfs(struct pp_fields contents, struct pp_recorded_elfs *elfs);

/* NULL if memory ran out. */
struct pp_name_writer *pp_name_writer_new(struct pp_symbols *symbols);
void pp_name_writer_free(struct pp_name_writer *writer);

/* Notes the PCs that were not sampled before. False if memory ran out. */
bool pp_name_writer_note(struct pp_name_writer *writer, const struct pp_batch *batch);

/* Describes noted PCs until `out` holds enough for one chunk. Leaves it empty when none are left. */
void pp_name_writer_put(struct pp_name_writer *writer, struct pp_buffer *out);

/* Restores the names in a chunk, other than those of code that an ELF in `symbols` describes.
 * Sets `contents->broken` if the chunk makes no sense. */
bool pp_names_restore(struct pp_fields *contents, struct pp_symbols *symbols, pp_error *err);
