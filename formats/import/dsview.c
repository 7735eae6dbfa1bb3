/* dsview.c: a capture saved by DSView (.dsl). Each channel has members of its own, eight samples to a byte.
 */
#include <stdio.h>
#include <stdlib.h>

#include "formats/import/session_header.h"

static bool scan_channel(struct pp_archive *archive, struct pp_channels *channels, struct pp_channel *channel,
                         uint8_t *bits, pp_error *err)
{
    char name[48];
    snprintf(name, sizeof name, "L-%u/", channel->number);
    size_t blocks = pp_archive_count(archive, name);
    uint64_t samples = 0;
    for (size_t block = 0; block < blocks && channel->is_wanted; block++) {
        snprintf(name, sizeof name, "L-%u/%zu", channel->number, block);
        if (!pp_archive_begin_member(archive, name, err))
            return false;
        for (size_t got = 1; got > 0; samples += 8 * got) {
            if (!pp_archive_read(archive, bits, PP_ARCHIVE_PIECE_BYTES, &got, err) ||
                !pp_channels_samples(channels, channel, samples, bits, 8 * got, err))
                return false;
        }
    }
    return true;
}

static bool scan_channels(struct pp_input *input, struct pp_archive *archive, struct pp_channels *channels,
                          uint8_t *bits, pp_error *err)
{
    struct pp_session_header header = {0};
    if (!pp_session_header_read(input, archive, "header", channels, &header, err))
        return false;
    if (header.device_mode != 0) {
        pp_fail(err, PP_E_FORMAT, "%s is an oscilloscope's or analogue capture", input->stream.path);
        return pp_hint(err, "capture the SWO pin in logic analyser mode");
    }
    if (pp_archive_count(archive, "L-") == 0) {
        pp_fail(err, PP_E_FORMAT, "%s %s", input->stream.path,
                pp_archive_has(archive, "data") ? "is in DSView's first format" : "holds no samples");
        return pp_hint(err, "open it in a current DSView and save it again");
    }
    for (size_t i = 0; i < channels->count; i++) {
        if (!scan_channel(archive, channels, &channels->items[i], bits, err))
            return false;
    }
    return true;
}

static bool scan_capture(struct pp_input *input, struct pp_channels *channels, pp_error *err)
{
    uint8_t *bits = calloc(1, PP_ARCHIVE_PIECE_BYTES);
    if (!bits)
        return pp_fail_memory(err);
    struct pp_archive *archive = pp_archive_open(&input->stream, err);
    bool ok = archive && scan_channels(input, archive, channels, bits, err);
    pp_archive_close(archive);
    free(bits);
    return ok;
}

static bool is_capture(const uint8_t *head, size_t size)
{
    return pp_archive_shows(head, size, "header") || pp_archive_shows(head, size, "L-");
}

const struct pp_input_reader pp_dsview_reader = {
    .format = {"dsview", "DSView capture", "a waveform saved by DSView (.dsl)"},
    .recognises = is_capture,
    .scan = scan_capture,
};
