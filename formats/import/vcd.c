/* vcd.c: a Value Change Dump (IEEE 1364, section 18). Only wires of one bit are read. */
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "formats/import/channels.h"
#include "formats/import/text_lines.h"
#include "formats/input_reader.h"

enum {
    LONGEST_ID = 15,
    KEPT_WORDS = 4,
};

struct scan {
    struct pp_text_lines lines;
    struct pp_slice line, rest;
    struct pp_channels *channels;
    char ids[PP_MOST_CHANNELS][LONGEST_ID + 1];
    unsigned wires;
    double tick_ps;
    bool has_time;
    uint64_t first_tick, tick;
};

/* Valid until the next call. Its size is 0 at the end of the file, and on failure. */
static struct pp_slice next_word(struct scan *scan, pp_error *err)
{
    scan->rest = pp_slice_trim(scan->rest);
    if (scan->rest.size == 0 && pp_text_lines_next(&scan->lines, &scan->line, err))
        scan->rest = pp_slice_trim(scan->line);
    struct pp_slice word = {scan->rest.at, 0};
    while (word.size < scan->rest.size && (unsigned char)word.at[word.size] > ' ')
        word.size++;
    scan->rest = word.size ? pp_slice_from(scan->rest, word.size) : scan->rest;
    return word;
}

/* Reads up to $end, and keeps the first words. The last of those also gets the ones after it. */
static void read_command(struct scan *scan, char words[KEPT_WORDS][48], pp_error *err)
{
    memset(words, 0, KEPT_WORDS * sizeof *words);
    struct pp_slice word;
    for (size_t i = 0; (word = next_word(scan, err)).size && !pp_slice_is(word, "$end");
         i += i + 1 < KEPT_WORDS) {
        size_t used = strlen(words[i]);
        snprintf(words[i] + used, sizeof *words - used, "%s%.*s", used ? " " : "", (int)word.size, word.at);
    }
}

static double tick_of(const char *number, const char *unit)
{
    static const char *const units[] = {"fs", "ps", "ns", "us", "ms", "s"};
    struct pp_slice text = {number, strlen(number)};
    uint64_t count = 0;
    if (!pp_slice_take_decimal(&text, &count))
        return 0;
    text = text.size ? text : (struct pp_slice){unit, strlen(unit)};
    double femtoseconds = (double)count;
    for (size_t i = 0; i < PP_COUNT(units); i++, femtoseconds *= 1000) {
        if (pp_slice_is(text, units[i]))
            return femtoseconds / 1000;
    }
    return 0;
}

static void note_rate(struct scan *scan, struct pp_slice text)
{
    uint32_t hz = 0;
    if (text.at && pp_slice_hz(text, &hz))
        scan->channels->sample_ps = 1e12 / hz;
}

static bool read_definitions(struct scan *scan, pp_error *err)
{
    struct pp_channels *channels = scan->channels;
    for (struct pp_slice word; (word = next_word(scan, err)).size;) {
        bool is_scale = pp_slice_is(word, "$timescale"), is_variable = pp_slice_is(word, "$var");
        bool is_last = pp_slice_is(word, "$enddefinitions");
        if (word.at[0] != '$')
            continue;
        char words[KEPT_WORDS][48];
        read_command(scan, words, err);
        struct pp_slice name = {words[3], strlen(words[3])};
        if (is_scale)
            scan->tick_ps = tick_of(words[0], words[1]);
        else if (!is_variable) /* "Acquisition with 1/8 channels at 24 MHz" */
            note_rate(scan, pp_slice_after(name, "channels at"));
        struct pp_channel *channel =
            is_variable && strcmp(words[1], "1") == 0 && strlen(words[2]) <= LONGEST_ID
                ? pp_channels_declare(channels, name, scan->wires++)
                : NULL;
        if (channel)
            memcpy(scan->ids[channel - channels->items], words[2], LONGEST_ID);
        if (is_last && scan->tick_ps == 0)
            return pp_fail(err, PP_E_FORMAT, "%s has no $timescale, such as 100 ps", channels->path);
        if (is_last)
            return pp_channels_begin(channels, err);
    }
    return !scan->lines.failed && pp_fail(err, PP_E_FORMAT, "%s ends before $enddefinitions", channels->path);
}

static bool set_time(struct scan *scan, struct pp_slice digits)
{
    uint64_t tick = 0;
    if (!pp_slice_take_decimal(&digits, &tick) || digits.size > 0 || tick < scan->tick)
        return false;
    scan->first_tick = scan->has_time ? scan->first_tick : tick;
    scan->has_time = true;
    scan->tick = tick;
    scan->channels->end_ps = pp_picoseconds((double)(tick - scan->first_tick) * scan->tick_ps);
    return true;
}

static bool change(struct scan *scan, struct pp_slice id, bool level, pp_error *err)
{
    struct pp_channels *channels = scan->channels;
    for (size_t i = 0; id.size <= LONGEST_ID && i < channels->count; i++) {
        if (channels->items[i].is_wanted && !scan->ids[i][id.size] &&
            memcmp(scan->ids[i], id.at, id.size) == 0)
            return pp_channels_level(channels, &channels->items[i], channels->end_ps, level, err);
    }
    return true;
}

static bool read_changes(struct scan *scan, pp_error *err)
{
    for (struct pp_slice word; (word = next_word(scan, err)).size;) {
        char first = word.at[0];
        bool is_known = word.size > 1;
        if ((first == '0' || first == '1') && is_known) {
            if (!change(scan, pp_slice_from(word, 1), first == '1', err))
                return false;
        } else if (first == '#') {
            is_known = set_time(scan, pp_slice_from(word, 1));
        } else if (first && strchr("bBrR", first)) {
            bool is_bit = pp_slice_is(word, "b0") || pp_slice_is(word, "b1"), level = pp_slice_is(word, "b1");
            struct pp_slice id = next_word(scan, err);
            if (is_bit && id.size && !change(scan, id, level, err))
                return false;
        } else if (pp_slice_is(word, "$comment")) {
            char words[KEPT_WORDS][48];
            read_command(scan, words, err);
        } else {
            is_known &= first && strchr("$xXzZ", first);
        }
        if (!is_known) {
            pp_text_lines_count_skipped(&scan->lines, scan->line);
            scan->rest.size = 0;
        }
    }
    pp_text_lines_warn(&scan->lines, 0, scan->channels->warnings);
    return !scan->lines.failed;
}

static bool scan_dump(struct pp_input *input, struct pp_channels *channels, pp_error *err)
{
    struct scan scan = {.lines = {.stream = &input->stream}, .channels = channels};
    return read_definitions(&scan, err) && read_changes(&scan, err);
}

static bool is_dump(const uint8_t *head, size_t size)
{
    struct pp_slice text = pp_text_head(head, PP_MIN(size, 16384));
    return (pp_slice_after(text, "$timescale").at || pp_slice_after(text, "$var ").at) &&
           pp_slice_after(text, "$end").at;
}

const struct pp_input_reader pp_vcd_reader = {
    .format = {"vcd", "VCD waveform", "a waveform as a Value Change Dump"},
    .is_text = true,
    .recognises = is_dump,
    .scan = scan_dump,
};
