/* chunk.h: the container of a recording: its header, and checked, compressed chunks. */
#pragma once
#include <zstd.h>

#include "formats/input_stream.h"
#include "formats/recording/fields.h"

enum {
    PP_CHUNK_MAX_BYTES = 16 * 1024 * 1024, /* Packed or not. */
};

enum pp_chunk_kind {
    PP_CHUNK_NONE = 0, /* Never stored: the file has no more chunks. */
    PP_CHUNK_ELFS = 1,
    PP_CHUNK_NAMES = 2,
    PP_CHUNK_EVENTS = 3,
    PP_CHUNK_END = 4,
};

struct pp_chunk_header {
    uint32_t kind;
    uint32_t number; /* Among those of its kind. The end mark has the number after the last events'. */
    uint64_t begin_ns, end_ns;
};

void pp_chunk_put_file_header(struct pp_buffer *out);

/* Appends a chunk whose contents are `parts`, each as a block. Each part is compressed by its own statistics.
 */
bool pp_chunk_pack(ZSTD_CCtx *zstd, struct pp_chunk_header header, const struct pp_buffer *parts,
                   size_t count, struct pp_buffer *out, pp_error *err);

struct pp_chunk_reader {
    struct pp_input_stream *stream;
    ZSTD_DCtx *zstd;
    uint8_t *contents;
    size_t capacity;
    uint64_t damaged_bytes;
};

/* Also true if one of the file's first bytes is damaged. */
bool pp_chunk_is_file_header(const uint8_t *head, size_t size);

/* Reads the file's header. Close the reader even if this fails. */
bool pp_chunk_reader_open(struct pp_chunk_reader *reader, struct pp_input_stream *stream, pp_error *err);
void pp_chunk_reader_close(struct pp_chunk_reader *reader);

/* Finds the next whole chunk, passing over damage. `contents` is valid until the next call. */
bool pp_chunk_read(struct pp_chunk_reader *reader, struct pp_chunk_header *header, struct pp_fields *contents,
                   pp_error *err);
