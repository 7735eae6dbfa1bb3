/* ITM packets, TPIU frames and line codes. Any split of an input must give what the whole gives. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/random.h"
#include "protocols/itm.h"
#include "protocols/line_survey.h"
#include "protocols/tpiu.h"
#include "tests/fuzz/fuzz.h"
#include "tests/protocols/streams.h"
#include "tests/protocols/waves.h"

enum {
    CODE_SIZE = 0x400,
    KNOWS_CODE = 1,
    HAS_TIMES = 2,
    SAMPLE_PS = 10000,
};

struct decoding {
    struct pp_event_list events;
    struct pp_trace_status status;
    struct pp_buffer others;
};

static void take_others(void *others, unsigned source_id, struct pp_trace_bytes bytes)
{
    for (size_t i = 0; i < bytes.size; i++)
        pp_buffer_append(others, (uint8_t[]){(uint8_t)source_id, bytes.bytes[i]}, 2);
}

static void decode(struct decoding *decoding, enum pp_framing framing, unsigned flags, struct bytes input,
                   size_t most_piece)
{
    static const uint8_t code[CODE_SIZE];
    const struct pp_segment segment = {FLASH_START, FLASH_START, CODE_SIZE, code, "firmware"};
    struct pp_trace_decoder *decoder =
        pp_trace_decoder_new(&(struct pp_trace_options){.framing = framing,
                                                        .code = {&segment, flags & KNOWS_CODE},
                                                        .others = {take_others, &decoding->others}});
    uint64_t *times_ns = flags & HAS_TIMES ? calloc(input.size + 1, sizeof *times_ns) : NULL;
    for (size_t i = 0; times_ns && i < input.size; i++)
        times_ns[i] = 5000 * i;
    struct pp_trace_bytes whole = {input.at, times_ns, input.size};
    uint64_t seed = flags;
    for (size_t at = 0, size; at < input.size; at += size) {
        size = most_piece ? pp_random_between(&seed, 0, PP_MIN(most_piece, input.size - at)) : input.size;
        pp_trace_decode_captured(decoder, pp_trace_bytes_part(whole, at, size), &decoding->events);
    }
    pp_trace_finish(decoder, 0, &decoding->events);
    decoding->status = pp_trace_status(decoder);
    REQUIRE(decoding->status.verdict != PP_TRACE_GARBAGE || *pp_trace_diagnosis(decoder));
    pp_trace_decoder_free(decoder);
    free(times_ns);
}

static bool decode_whole_and_split(enum pp_framing framing, struct bytes input)
{
    unsigned flags = take_number(&input, 1);
    struct decoding whole = {0}, split = {0};
    decode(&whole, framing, flags, input, 0);
    decode(&split, framing, flags, input, 1 + flags / 4 * 3);
    REQUIRE(whole.status.bytes == input.size && split.status.samples == whole.status.samples);
    REQUIRE(split.events.count == whole.events.count);
    for (size_t i = 0; i < whole.events.count; i++) {
        const struct pp_event *one = &whole.events.events[i], *other = &split.events.events[i];
        REQUIRE(one->kind == other->kind && one->value == other->value && one->detail == other->detail);
        REQUIRE(one->kind != PP_EVENT_SWO_PC || one->value == PP_PC_HIDDEN || pp_itm_is_pc(one->value));
    }
    pp_event_list_free(&whole.events);
    pp_event_list_free(&split.events);
    pp_buffer_free(&whole.others);
    pp_buffer_free(&split.others);
    return whole.status.samples > 0;
}

static bool run_itm(const struct fuzz_target *target, struct bytes input)
{
    (void)target;
    for (size_t at = input.size - PP_MIN(input.size, PP_ITM_MAX_BYTES); at <= input.size; at++) {
        struct pp_itm_packet packet = pp_itm_parse(input.at + at, input.size - at);
        REQUIRE(packet.type <= PP_ITM_INVALID || (packet.size > 0 && packet.size <= input.size - at));
    }
    return decode_whole_and_split(PP_FRAMING_PLAIN, input);
}

static bool run_tpiu(const struct fuzz_target *target, struct bytes input)
{
    (void)target;
    for (size_t at = input.size - PP_MIN(input.size, 2 * (size_t)PP_TPIU_FRAME_BYTES); at < input.size;
         at++) {
        struct pp_tpiu_frame frame;
        pp_tpiu_parse(input.at + at, input.size - at, 1, &frame);
        REQUIRE(frame.type <= PP_TPIU_INVALID || (frame.wire_size > 0 && frame.wire_size <= input.size - at));
    }
    return decode_whole_and_split(PP_FRAMING_TPIU, input);
}

static bool run_trace(const struct fuzz_target *target, struct bytes input)
{
    (void)target;
    return decode_whole_and_split(PP_FRAMING_AUTO, input);
}

static void make_trace_seeds(const struct fuzz_target *target, struct seeds seeds)
{
    static const struct framing framings[] = {{.id = 1},
                                              {.id = 1, .sync_frames = 8},
                                              {.id = 0x21, .burst_bytes = 5, .sync_frames = 1},
                                              {.id = 1, .burst_bytes = 20, .etm_bytes = 30}};
    for (unsigned i = 0; i < 2 * PP_COUNT(framings); i++) {
        struct pp_buffer packets = {0}, seed = {0};
        make_stream((struct traffic){i, i < 7 ? 80 : 800, FLASH_START, CODE_SIZE, 10, i % 3 * 20}, &packets,
                    NULL);
        pp_buffer_append(&seed, &(uint8_t){(uint8_t)(i * 37)}, 1);
        if (target->run == run_tpiu || (target->run == run_trace && i % 2))
            make_frames(framings[i / 2], &packets, &seed);
        else
            pp_buffer_append(&seed, packets.data, packets.size);
        add_seed(seeds, &seed);
        pp_buffer_free(&packets);
    }
}

static struct pp_line_bytes decode_line(struct pp_line_timing timing, struct pp_edges edges, size_t piece)
{
    struct pp_line_decoder decoder;
    struct pp_line_bytes out = {calloc(edges.count + 1, 1), calloc(edges.count + 1, sizeof(uint64_t)), 0};
    pp_line_decoder_init(&decoder, timing);
    for (size_t at = 0; at < edges.count; at += piece)
        pp_line_decode(&decoder,
                       (struct pp_edges){edges.times_ps + at, PP_MIN(piece, edges.count - at),
                                         edges.first_rises != at % 2},
                       &out);
    pp_line_finish(&decoder, INT64_MAX, &out);
    return out;
}

/* Flags, a stated baud rate, and then a byte for each edge: the samples since the one before, or from 224 on,
 * a power of two. */
static bool run_line_codes(const struct fuzz_target *target, struct bytes input)
{
    (void)target;
    unsigned flags = take_number(&input, 1);
    uint32_t baud = take_number(&input, 4);
    int64_t *times_ps = calloc(input.size + 1, sizeof *times_ps);
    for (size_t i = 0; i < input.size; i++)
        times_ps[i] =
            (i ? times_ps[i - 1] : 0) +
            (input.at[i] < 224 ? input.at[i] : 1LL << (input.at[i] - 224)) * (flags & 2 ? 1 : SAMPLE_PS);
    struct pp_edges edges = {times_ps, input.size, flags & 1};
    struct pp_line_survey survey;
    REQUIRE(pp_line_survey(edges, baud, &survey));
    if (survey.finding != PP_LINE_NOTHING) {
        struct pp_line_bytes whole = decode_line(survey.timing, edges, edges.count);
        struct pp_line_bytes split = decode_line(survey.timing, edges, 1 + flags / 4);
        REQUIRE(split.count == whole.count && memcmp(split.bytes, whole.bytes, whole.count) == 0);
        REQUIRE(memcmp(split.times_ns, whole.times_ns, whole.count * sizeof(uint64_t)) == 0);
        free(whole.bytes);
        free(whole.times_ns);
        free(split.bytes);
        free(split.times_ns);
    }
    free(times_ps);
    return survey.finding == PP_LINE_TRACE;
}

static void make_line_seeds(const struct fuzz_target *target, struct seeds seeds)
{
    (void)target;
    for (unsigned i = 0; i < 4; i++) {
        struct pp_buffer packets = {0}, seed = {0};
        make_stream((struct traffic){i, 24, FLASH_START, 0x40, 10, 0}, &packets, NULL);
        struct wave wave =
            make_wave((struct wave_shape){i, i % 2 ? PP_LINE_MANCHESTER : PP_LINE_NRZ, 12e6, 1e12 / SAMPLE_PS,
                                          .jitter = 0.03, .most_burst = 9, .most_pause = 9},
                      &packets);
        pp_buffer_append(&seed, &(uint8_t){!wave.first_level}, 1);
        pp_buffer_append(&seed, i < 2 ? "\0\0\0\0" : "\x00\x1B\xB7\x00", 4);
        for (size_t edge = 0; edge < wave.count; edge++)
            pp_buffer_append(
                &seed, &(uint8_t){(uint8_t)PP_MIN(wave.edges[edge] - (edge ? wave.edges[edge - 1] : 0), 223)},
                1);
        add_seed(seeds, &seed);
        free_wave(&wave);
        pp_buffer_free(&packets);
    }
}

const struct fuzz_target trace_targets[] = {
    {"itm", run_itm, make_trace_seeds, NULL},
    {"tpiu", run_tpiu, make_trace_seeds, NULL},
    {"trace", run_trace, make_trace_seeds, NULL},
    {"line-codes", run_line_codes, make_line_seeds, NULL},
    {0},
};
