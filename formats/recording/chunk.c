#include "formats/recording/chunk.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/bytes.h"

enum {
    MAJOR_VERSION = 1,
    MINOR_VERSION = 0,
    CHECK_BYTES = 4,

    FILE_MAJOR_AT = 8,
    FILE_MINOR_AT = 10,
    FILE_HEADER_BYTES = 16,

    KIND_AT = 4,
    NUMBER_AT = 8,
    PACKED_SIZE_AT = 12,
    PLAIN_SIZE_AT = 16,
    BEGIN_AT = 20,
    END_AT = 28,
    CHUNK_HEADER_BYTES = 40,
};

static const uint8_t file_magic[] = {0x89, 'P', 'P', 'R', '\r', '\n', 0x1A, '\n'};
static const uint8_t chunk_magic[] = {0xB7, 'P', 'P', 'C'};

/* FNV-1a over all of a header but its last four bytes, which hold the result. */
static uint32_t check_of(const uint8_t *header, size_t size)
{
    uint32_t hash = UINT32_C(2166136261);
    for (size_t i = 0; i < size - CHECK_BYTES; i++)
        hash = (hash ^ header[i]) * UINT32_C(16777619);
    return hash;
}

static void seal(uint8_t *header, size_t size)
{
    pp_put_le32(header + size - CHECK_BYTES, check_of(header, size));
}

static bool is_sealed(const uint8_t *header, size_t size)
{
    return pp_get_le32(header + size - CHECK_BYTES) == check_of(header, size);
}

void pp_chunk_put_file_header(struct pp_buffer *out)
{
    uint8_t header[FILE_HEADER_BYTES];
    memcpy(header, file_magic, sizeof file_magic);
    pp_put_le16(header + FILE_MAJOR_AT, MAJOR_VERSION);
    pp_put_le16(header + FILE_MINOR_AT, MINOR_VERSION);
    seal(header, sizeof header);
    pp_buffer_append(out, header, sizeof header);
}

static bool compress(ZSTD_CCtx *zstd, const void *data, size_t size, ZSTD_EndDirective directive,
                     struct pp_buffer *out)
{
    ZSTD_inBuffer input = {data, size, 0};
    for (;;) {
        uint8_t piece[16384];
        ZSTD_outBuffer output = {piece, sizeof piece, 0};
        size_t left = ZSTD_compressStream2(zstd, &output, &input, directive);
        if (ZSTD_isError(left))
            return false;
        pp_buffer_append(out, piece, output.pos);
        if (input.pos == input.size && (left == 0 || directive == ZSTD_e_continue))
            return !out->out_of_memory;
    }
}

static bool compress_parts(ZSTD_CCtx *zstd, const struct pp_buffer *parts, size_t count, size_t *plain_size,
                           struct pp_buffer *out)
{
    ZSTD_CCtx_reset(zstd, ZSTD_reset_session_only);
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_checksumFlag, 1);

    struct pp_buffer length = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        pp_buffer_clear(&length);
        pp_put_number(&length, parts[i].size);
        *plain_size += length.size + parts[i].size;
        ok = !length.out_of_memory && !parts[i].out_of_memory &&
             compress(zstd, length.data, length.size, ZSTD_e_continue, out) &&
             compress(zstd, parts[i].data, parts[i].size, i + 1 < count ? ZSTD_e_flush : ZSTD_e_end, out);
    }
    pp_buffer_free(&length);
    return ok;
}

bool pp_chunk_pack(ZSTD_CCtx *zstd, struct pp_chunk_header header, const struct pp_buffer *parts,
                   size_t count, struct pp_buffer *out, pp_error *err)
{
    size_t start = out->size;
    size_t plain_size = 0;
    uint8_t bytes[CHUNK_HEADER_BYTES] = {0};
    pp_buffer_append(out, bytes, sizeof bytes);
    if (!compress_parts(zstd, parts, count, &plain_size, out))
        return pp_fail_memory(err);

    memcpy(bytes, chunk_magic, sizeof chunk_magic);
    pp_put_le32(bytes + KIND_AT, header.kind);
    pp_put_le32(bytes + NUMBER_AT, header.number);
    pp_put_le32(bytes + PACKED_SIZE_AT, (uint32_t)(out->size - start - sizeof bytes));
    pp_put_le32(bytes + PLAIN_SIZE_AT, (uint32_t)plain_size);
    pp_put_le64(bytes + BEGIN_AT, header.begin_ns);
    pp_put_le64(bytes + END_AT, header.end_ns);
    seal(bytes, sizeof bytes);
    memcpy(out->data + start, bytes, sizeof bytes);
    return true;
}

static bool is_chunk_header(const uint8_t *bytes)
{
    return memcmp(bytes, chunk_magic, sizeof chunk_magic) == 0 && is_sealed(bytes, CHUNK_HEADER_BYTES) &&
           pp_get_le32(bytes + KIND_AT) != PP_CHUNK_NONE &&
           pp_get_le32(bytes + PACKED_SIZE_AT) <= PP_CHUNK_MAX_BYTES &&
           pp_get_le32(bytes + PLAIN_SIZE_AT) <= PP_CHUNK_MAX_BYTES;
}

bool pp_chunk_is_file_header(const uint8_t *head, size_t size)
{
    return memcmp(head, file_magic, PP_MIN(size, sizeof file_magic)) == 0 ||
           (size >= FILE_HEADER_BYTES + CHUNK_HEADER_BYTES && is_chunk_header(head + FILE_HEADER_BYTES));
}

bool pp_chunk_reader_open(struct pp_chunk_reader *reader, struct pp_input_stream *stream, pp_error *err)
{
    *reader = (struct pp_chunk_reader){.stream = stream, .zstd = ZSTD_createDCtx()};
    if (!reader->zstd)
        return pp_fail_memory(err);
    if (!pp_input_stream_fill(stream, FILE_HEADER_BYTES, err))
        return false;
    if (stream->size < FILE_HEADER_BYTES) {
        pp_fail(err, PP_E_FORMAT, "%s is a recording that was cut off inside its header", stream->path);
        return pp_hint(err, "copy the file again, or make a new recording");
    }

    unsigned major = pp_get_le16(stream->bytes + FILE_MAJOR_AT);
    if (!is_sealed(stream->bytes, FILE_HEADER_BYTES)) {
        reader->damaged_bytes = FILE_HEADER_BYTES;
    } else if (major > MAJOR_VERSION) {
        pp_fail(err, PP_E_FORMAT, "%s is a recording of format version %u, newer than this probeprof's %d",
                stream->path, major, MAJOR_VERSION);
        return pp_hint(err, "open it with a newer probeprof");
    }
    pp_input_stream_skip(stream, FILE_HEADER_BYTES);
    return true;
}

void pp_chunk_reader_close(struct pp_chunk_reader *reader)
{
    ZSTD_freeDCtx(reader->zstd);
    free(reader->contents);
}

enum chunk_state {
    CHUNK_WHOLE,
    CHUNK_CUT,
    CHUNK_DAMAGED,
};

/* Unpacks the chunk whose header is at the stream's position, and moves past it if it is whole. */
static bool unpack(struct pp_chunk_reader *reader, struct pp_chunk_header *header, struct pp_fields *contents,
                   enum chunk_state *state, pp_error *err)
{
    struct pp_input_stream *stream = reader->stream;
    size_t packed_size = pp_get_le32(stream->bytes + PACKED_SIZE_AT);
    size_t plain_size = pp_get_le32(stream->bytes + PLAIN_SIZE_AT);
    if (!pp_input_stream_fill(stream, CHUNK_HEADER_BYTES + packed_size, err))
        return false;
    if (!PP_RESERVE(reader->contents, reader->capacity, plain_size + 1))
        return pp_fail_memory(err);

    const uint8_t *bytes = stream->bytes;
    if (stream->size < CHUNK_HEADER_BYTES + packed_size) {
        *state = CHUNK_CUT;
    } else if (ZSTD_decompressDCtx(reader->zstd, reader->contents, plain_size, bytes + CHUNK_HEADER_BYTES,
                                   packed_size) == plain_size) {
        *state = CHUNK_WHOLE;
        *header = (struct pp_chunk_header){pp_get_le32(bytes + KIND_AT), pp_get_le32(bytes + NUMBER_AT),
                                           pp_get_le64(bytes + BEGIN_AT), pp_get_le64(bytes + END_AT)};
        *contents = (struct pp_fields){.bytes = reader->contents, .size = plain_size};
        pp_input_stream_skip(stream, CHUNK_HEADER_BYTES + packed_size);
    }
    return true;
}

bool pp_chunk_read(struct pp_chunk_reader *reader, struct pp_chunk_header *header, struct pp_fields *contents,
                   pp_error *err)
{
    struct pp_input_stream *stream = reader->stream;
    *header = (struct pp_chunk_header){.kind = PP_CHUNK_NONE};
    bool cut = false;
    uint64_t skipped = 0;
    for (;;) {
        if (!pp_input_stream_fill(stream, CHUNK_HEADER_BYTES, err))
            return false;
        if (stream->size < CHUNK_HEADER_BYTES)
            break;
        enum chunk_state state = CHUNK_DAMAGED;
        if (is_chunk_header(stream->bytes) && !unpack(reader, header, contents, &state, err))
            return false;
        if (state == CHUNK_WHOLE)
            break;
        cut |= state == CHUNK_CUT && skipped == 0;

        /* The size in a header is not trusted here, since bytes may be missing from the middle. */
        const uint8_t *next = memchr(stream->bytes + 1, chunk_magic[0], stream->size - 1);
        size_t size = next ? (size_t)(next - stream->bytes) : stream->size;
        pp_input_stream_skip(stream, size);
        skipped += size;
    }
    if (!cut || header->kind != PP_CHUNK_NONE)
        reader->damaged_bytes += skipped;
    return true;
}
