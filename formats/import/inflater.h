/* inflater.h: unpacks a deflated member of a ZIP archive with ISA-L, which on waveforms is several times as
 * fast as the zlib behind libzip. */
#pragma once
#include <isa-l/igzip_lib.h>
#include <stddef.h>
#include <zip.h>

struct pp_inflater {
    zip_file_t *member;
    uint32_t crc;
    struct inflate_state state;
    uint8_t packed[16 * 1024];
};

/* `member` was opened with ZIP_FL_COMPRESSED, and stays the caller's. */
void pp_inflater_begin(struct pp_inflater *inflater, zip_file_t *member, uint32_t crc);

/* Gives at least a byte unless the member has ended. Returns NULL, or else what is wrong with the member. */
const char *pp_inflater_read(struct pp_inflater *inflater, void *data, size_t size, size_t *got);
