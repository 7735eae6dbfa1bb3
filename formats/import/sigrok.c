/* sigrok.c: a session file of PulseView or sigrok-cli (.sr). A sample is some bytes, with a bit per channel.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/bytes.h"
#include "formats/import/session_header.h"

enum {
    MOST_UNIT_BYTES = PP_MOST_CHANNELS / 8,
    PIECE = PP_ARCHIVE_PIECE_BYTES,
};

struct scan {
    struct pp_archive *archive;
    struct pp_channels *channels;
    size_t unit_bytes;
    uint64_t samples;
    size_t held; /* Members need not end with a sample. */
    uint8_t data[PIECE + 8 * MOST_UNIT_BYTES];
    uint8_t bits[PIECE / 8 + 8];
};

static void gather_bits(struct scan *scan, unsigned number, size_t count)
{
    const uint8_t *data = scan->data + number / 8;
    for (size_t i = 0; i * 8 < count; i++, data += 8 * scan->unit_bytes) {
        uint64_t eight = 0;
        if (scan->unit_bytes == 1)
            eight = pp_get_le64(data);
        else
            for (size_t sample = 0; sample < 8; sample++)
                eight |= (uint64_t)data[sample * scan->unit_bytes] << 8 * sample;
        /* The product has the low bit of each byte side by side in its top byte. */
        scan->bits[i] =
            (uint8_t)((eight >> number % 8 & UINT64_C(0x0101010101010101)) * UINT64_C(0x0102040810204080) >>
                      56);
    }
}

static bool scan_member(struct scan *scan, const char *name, pp_error *err)
{
    struct pp_channels *channels = scan->channels;
    if (!pp_archive_begin_member(scan->archive, name, err))
        return false;
    for (size_t got = 0;
         pp_archive_read(scan->archive, scan->data + scan->held, PIECE - scan->held, &got, err);) {
        if (got == 0)
            return true;
        size_t count = (scan->held + got) / scan->unit_bytes;
        for (struct pp_channel *each = channels->items; each < channels->items + channels->count; each++) {
            if (!each->is_wanted || each->number / 8 >= scan->unit_bytes)
                continue;
            gather_bits(scan, each->number, count);
            if (!pp_channels_samples(channels, each, scan->samples, scan->bits, count, err))
                return false;
        }
        scan->samples += count;
        scan->held = (scan->held + got) % scan->unit_bytes;
        memmove(scan->data, scan->data + count * scan->unit_bytes, scan->held);
    }
    return false;
}

static bool scan_members(struct pp_input *input, struct scan *scan, pp_error *err)
{
    struct pp_session_header header = {.first_probe = 1, .unit_bytes = 1, .data_name = "logic-1"};
    if (!pp_session_header_read(input, scan->archive, "metadata", scan->channels, &header, err))
        return false;
    if (header.unit_bytes == 0 || header.unit_bytes > MOST_UNIT_BYTES)
        return pp_fail(err, PP_E_FORMAT, "%s has samples of %" PRIu32 " bytes, where 1 to %d can be read",
                       input->stream.path, header.unit_bytes, MOST_UNIT_BYTES);
    scan->unit_bytes = header.unit_bytes;
    char name[sizeof header.data_name + 24];
    snprintf(name, sizeof name, "%s-", header.data_name);
    size_t count = pp_archive_count(scan->archive, name);
    if (count == 0)
        return scan_member(scan, header.data_name, err);
    for (size_t i = 1; i <= count; i++) {
        snprintf(name, sizeof name, "%s-%zu", header.data_name, i);
        if (!scan_member(scan, name, err))
            return false;
    }
    return true;
}

static bool scan_session(struct pp_input *input, struct pp_channels *channels, pp_error *err)
{
    struct scan *scan = calloc(1, sizeof *scan);
    if (!scan)
        return pp_fail_memory(err);
    scan->channels = channels;
    scan->archive = pp_archive_open(&input->stream, err);
    bool ok = scan->archive && scan_members(input, scan, err);
    pp_archive_close(scan->archive);
    free(scan);
    return ok;
}

static bool is_session(const uint8_t *head, size_t size)
{
    return pp_archive_shows(head, size, "metadata") || pp_archive_shows(head, size, "logic-1") ||
           pp_archive_shows(head, size, "version");
}

const struct pp_input_reader pp_sigrok_reader = {
    .format = {"sigrok", "sigrok capture", "a waveform saved by PulseView or sigrok-cli (.sr)"},
    .recognises = is_session,
    .scan = scan_session,
};
