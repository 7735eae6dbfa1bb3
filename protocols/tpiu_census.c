#include "protocols/tpiu_census.h"

#include <stdbool.h>
#include <string.h>

#include "protocols/tpiu.h"

enum {
    LEAST_MARKS = 6, /* IDs and sync words. Fewer could be chance. */
};

static bool is_zeros(const uint8_t *bytes, size_t size)
{
    return size == 0 || (bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0);
}

static size_t census_from_start(const uint8_t *bytes, size_t size, uint8_t ids[PP_TPIU_CENSUS_IDS])
{
    size_t count = 0, marks = 0;
    uint8_t id = PP_TPIU_ID_TRIGGER; /* Any that is neither a source nor padding. */
    struct pp_tpiu_frame frame;
    for (size_t at = 0;; at += frame.wire_size) {
        pp_tpiu_parse(bytes + at, size - at, id, &frame);
        if (frame.type == PP_TPIU_INCOMPLETE || frame.type == PP_TPIU_INVALID)
            return frame.type == PP_TPIU_INCOMPLETE && marks >= LEAST_MARKS ? count : 0;
        marks += frame.type == PP_TPIU_SYNC ? frame.wire_size == 4 : frame.run_count - 1;
        for (size_t i = 0; frame.type == PP_TPIU_FRAME && i < frame.run_count; i++) {
            struct pp_tpiu_run run = frame.runs[i];
            id = run.id;
            if (id == PP_TPIU_ID_PADDING && !is_zeros(frame.data + run.start, run.size))
                return 0;
            if (id == PP_TPIU_ID_PADDING || id > PP_TPIU_ID_LAST_SOURCE || !run.size ||
                memchr(ids, id, count))
                continue;
            if (count == PP_TPIU_CENSUS_IDS)
                return 0;
            ids[count++] = id;
        }
    }
}

size_t pp_tpiu_census(const uint8_t *bytes, size_t size, uint8_t ids[PP_TPIU_CENSUS_IDS])
{
    for (size_t start = 0; start < PP_TPIU_FRAME_BYTES && start < size; start++) {
        size_t count = census_from_start(bytes + start, size - start, ids);
        if (count > 0)
            return count;
    }
    return 0;
}
