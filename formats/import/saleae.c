/* saleae.c: Logic 2's binary export of one digital channel: the times of its edges, in chunks. */
#include <inttypes.h>
#include <string.h>

#include "base/array.h"
#include "base/bytes.h"
#include "base/warning.h"
#include "formats/import/channels.h"
#include "formats/input_reader.h"

static const char mark[] = "<SALEAE>";

enum {
    HEADER_BYTES = 16,
    LEVEL_BYTES = 4,
    WORD = 8,
    LATEST_VERSION = 1,
};

struct scan {
    struct pp_input_stream *stream;
    struct pp_channels *channels;
    uint32_t version;
    double origin_s;
    bool is_cut;
};

/* NULL at the end of the file, and on failure. */
static const uint8_t *take(struct scan *scan, size_t size, pp_error *err)
{
    if (!pp_input_stream_fill(scan->stream, size, err))
        return NULL;
    scan->is_cut = scan->stream->size < size;
    if (scan->is_cut)
        return NULL;
    pp_input_stream_skip(scan->stream, size);
    return scan->stream->bytes - size;
}

static double get_double(const uint8_t *bytes)
{
    uint64_t bits = pp_get_le64(bytes);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static int64_t time_from(const struct scan *scan, const uint8_t *bytes)
{
    int64_t time_ps = pp_picoseconds((get_double(bytes) - scan->origin_s) * 1e12);
    return PP_MAX(time_ps, scan->channels->end_ps);
}

static bool scan_chunk(struct scan *scan, bool is_first, pp_error *err)
{
    struct pp_channels *channels = scan->channels;
    size_t rate_bytes = scan->version ? WORD : 0;
    const uint8_t *header = take(scan, LEVEL_BYTES + rate_bytes + 3 * (size_t)WORD, err);
    if (!header)
        return false;
    const uint8_t *times = header + LEVEL_BYTES + rate_bytes;
    if (rate_bytes && get_double(header + LEVEL_BYTES) >= 1)
        channels->sample_ps = 1e12 / get_double(header + LEVEL_BYTES);
    scan->origin_s = is_first ? get_double(times) : scan->origin_s;
    int64_t begin_ps = time_from(scan, times), end_ps = time_from(scan, times + WORD);
    uint64_t count = pp_get_le64(times + 2 * (size_t)WORD);
    bool level = pp_get_le32(header) != 0;
    if (begin_ps > channels->end_ps &&
        !(pp_channels_flush(channels, err) &&
          channels->consumer.skip(channels->consumer.context, channels->end_ps, begin_ps, err)))
        return false;
    channels->end_ps = begin_ps;
    for (uint64_t i = 0; pp_channels_level(channels, channels->items, channels->end_ps, level, err); i++) {
        const uint8_t *edge = i < count ? take(scan, WORD, err) : NULL;
        if (!edge) {
            channels->end_ps = i == count ? PP_MAX(channels->end_ps, end_ps) : channels->end_ps;
            return i == count;
        }
        channels->end_ps = time_from(scan, edge);
        level = !level;
    }
    return false;
}

static bool has_mark(const uint8_t *head, size_t size)
{
    return size >= strlen(mark) && memcmp(head, mark, strlen(mark)) == 0;
}

static bool scan_export(struct pp_input *input, struct pp_channels *channels, pp_error *err)
{
    struct scan scan = {.stream = &input->stream, .channels = channels};
    const uint8_t *header =
        has_mark(scan.stream->bytes, scan.stream->size) ? take(&scan, HEADER_BYTES, err) : NULL;
    if (!header || pp_get_le32(header + 8) > LATEST_VERSION || pp_get_le32(header + 12) != 0) {
        pp_fail(err, PP_E_FORMAT, "%s is no binary export of a digital channel by Logic 2, version 0 or 1",
                scan.stream->path);
        return pp_hint(err, "export the SWO pin's digital channel, as binary or as CSV");
    }
    scan.version = pp_get_le32(header + 8);
    pp_channels_declare(channels, PP_SLICE(""), 0);
    channels->choice = NULL; /* The file does not say which it is. */
    channels->items[0].is_wanted = true;

    const uint8_t *count = scan.version ? take(&scan, WORD, err) : NULL;
    uint64_t chunks = count ? pp_get_le64(count) : 1;
    bool ok = count || !scan.version;
    for (uint64_t i = 0; ok && i < chunks; i++)
        ok = scan_chunk(&scan, i == 0, err);
    if (scan.is_cut)
        pp_event_list_add_text(channels->warnings, PP_EVENT_WARNING, 0, PP_WARN_TRUNCATED,
                               "the file has fewer edges than its header says");
    return ok || scan.is_cut;
}

const struct pp_input_reader pp_saleae_reader = {
    .format = {"saleae", "Saleae binary export", "one digital channel exported by Saleae Logic 2 (.bin)"},
    .recognises = has_mark,
    .scan = scan_export,
};
