#include "formats/import/channels.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/bytes.h"
#include "base/text.h"
#include "protocols/line_survey.h"

enum {
    BLOCK_EDGES = PP_SURVEY_EDGES,
    WORD_BITS = 64,
};

struct pp_channel *pp_channels_declare(struct pp_channels *channels, struct pp_slice name, unsigned number)
{
    if (channels->count == PP_MOST_CHANNELS) {
        channels->has_too_many = true;
        if (!channels->choice || !pp_slice_is(name, channels->choice))
            return NULL;
        channels->count--;
    }
    struct pp_channel *channel = &channels->items[channels->count++];
    *channel = (struct pp_channel){.number = number, .is_wanted = !channels->choice};
    if (name.size > 0)
        snprintf(channel->name, sizeof channel->name, "%.*s", (int)PP_MIN(name.size, sizeof channel->name),
                 name.at);
    else
        snprintf(channel->name, sizeof channel->name, "%u", number);
    return channel;
}

/* Names are often numbers, and then the name counts. */
static struct pp_channel *find_choice(struct pp_channels *channels)
{
    for (struct pp_channel *each = channels->items; each < channels->items + channels->count; each++) {
        if (pp_slice_is((struct pp_slice){each->name, strlen(each->name)}, channels->choice))
            return each;
    }
    uint32_t number = 0;
    for (size_t i = 0; pp_parse_u32(channels->choice, &number) && i < channels->count; i++) {
        if (channels->items[i].number == number)
            return &channels->items[i];
    }
    return NULL;
}

bool pp_channels_begin(struct pp_channels *channels, pp_error *err)
{
    if (channels->count == 0) {
        pp_fail(err, PP_E_FORMAT, "%s has no digital channel", channels->path);
        return pp_hint(err, "capture the SWO pin as a logic channel");
    }
    if (!channels->choice) {
        return !channels->has_too_many ||
               (pp_fail(err, PP_E_FORMAT, "%s has more than %d channels", channels->path, PP_MOST_CHANNELS) ||
                pp_hint(err, "name the one that has SWO with --channel"));
    }
    struct pp_channel *chosen = find_choice(channels);
    if (chosen) {
        chosen->is_wanted = true;
        return true;
    }
    struct pp_buffer names = {0};
    for (size_t i = 0; i < channels->count; i++)
        pp_buffer_printf(&names, "%s%s", i ? ", " : "", channels->items[i].name);
    pp_fail(err, PP_E_FORMAT, "%s has no channel '%s'", channels->path, channels->choice);
    pp_hint(err, "its channels are %s", pp_buffer_text(&names));
    pp_buffer_free(&names);
    return false;
}

bool pp_channels_set_rate(struct pp_channels *channels, uint32_t sample_hz, pp_error *err)
{
    if (sample_hz == 0) {
        pp_fail(err, PP_E_FORMAT, "%s does not say at what rate it was sampled", channels->path);
        return pp_hint(err, "give the analyser's rate with --sample-rate");
    }
    channels->sample_ps = 1e12 / sample_hz;
    return true;
}

static bool hand_on(struct pp_channels *channels, struct pp_channel *channel, pp_error *err)
{
    struct pp_edges edges = {channel->held_ps, channel->held,
                             channel->first_level == channel->edge_count % 2};
    channel->edge_count += channel->held;
    channel->held = 0;
    return edges.count == 0 || !channel->is_wanted ||
           channels->consumer.take(channels->consumer.context, (size_t)(channel - channels->items), edges,
                                   err);
}

static bool begin_channel(struct pp_channel *channel, bool level, pp_error *err)
{
    channel->level = channel->first_level = level;
    channel->held_ps = malloc(BLOCK_EDGES * sizeof *channel->held_ps);
    channel->has_level = channel->held_ps != NULL;
    if (!channel->has_level)
        pp_fail_memory(err);
    return channel->has_level;
}

bool pp_channels_level(struct pp_channels *channels, struct pp_channel *channel, int64_t time_ps, bool level,
                       pp_error *err)
{
    if (!channel->has_level)
        return begin_channel(channel, level, err);
    if (level == channel->level)
        return true;
    channel->level = level;
    channel->held_ps[channel->held++] = time_ps;
    return channel->held < BLOCK_EDGES || hand_on(channels, channel, err);
}

bool pp_channels_samples(struct pp_channels *channels, struct pp_channel *channel, uint64_t first,
                         const uint8_t *bits, size_t count, pp_error *err)
{
    if (count > 0 && !channel->has_level && !begin_channel(channel, bits[0] & 1, err))
        return false;
    for (size_t at = 0; at < count; at += WORD_BITS) {
        size_t size = PP_MIN(count - at, WORD_BITS);
        uint64_t word = pp_get_le64(bits + at / 8);
        uint64_t changes = (word ^ (word << 1 | channel->level)) & UINT64_MAX >> (WORD_BITS - size);
        if (!changes)
            continue;
        channel->level = word >> (size - 1) & 1;
        int64_t word_ps = pp_picoseconds((double)(first + at) * channels->sample_ps);
        int64_t *next = channel->held_ps + channel->held;
        for (; changes; changes &= changes - 1)
            *next++ = word_ps + (int64_t)(__builtin_ctzll(changes) * channels->sample_ps);
        channel->held = (size_t)(next - channel->held_ps);
        if (channel->held > BLOCK_EDGES - WORD_BITS && !hand_on(channels, channel, err))
            return false;
    }
    int64_t end_ps = pp_picoseconds((double)(first + count) * channels->sample_ps);
    channels->end_ps = PP_MAX(channels->end_ps, end_ps);
    return true;
}

bool pp_channels_flush(struct pp_channels *channels, pp_error *err)
{
    for (size_t i = 0; i < channels->count; i++) {
        if (!hand_on(channels, &channels->items[i], err))
            return false;
    }
    return true;
}

void pp_channels_free(struct pp_channels *channels)
{
    for (size_t i = 0; i < channels->count; i++)
        free(channels->items[i].held_ps);
}
