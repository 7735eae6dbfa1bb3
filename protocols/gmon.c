#include "protocols/gmon.h"

#include <string.h>

#include "base/bytes.h"

enum {
    FILE_HEADER_SIZE = 20,
    HISTOGRAM_TAG = 0,
    RECORD_HEADER_SIZE = 1 + 4 * 4 + 16, /* Tag; low, high, bucket count and rate; the unit's name. */
};

bool pp_gmon_read(const uint8_t *file, size_t size,
                  void (*visit)(void *context, struct pp_gmon_bucket bucket), void *context)
{
    if (size < FILE_HEADER_SIZE || memcmp(file, "gmon", 4) != 0)
        return false;
    for (size_t at = FILE_HEADER_SIZE; at < size;) {
        if (size - at < RECORD_HEADER_SIZE || file[at] != HISTOGRAM_TAG)
            return false;
        uint32_t low = pp_get_le32(file + at + 1);
        uint64_t span = pp_get_le32(file + at + 5) - low;
        uint64_t bucket_count = pp_get_le32(file + at + 9);
        at += RECORD_HEADER_SIZE;
        if (bucket_count > (size - at) / 2)
            return false;
        for (uint64_t i = 0; i < bucket_count; i++, at += 2) {
            uint16_t count = pp_get_le16(file + at);
            if (!count)
                continue;
            uint32_t start = (uint32_t)(span * i / bucket_count);
            uint32_t end = (uint32_t)(span * (i + 1) / bucket_count);
            visit(context, (struct pp_gmon_bucket){low + start, end - start, count});
        }
    }
    return true;
}
