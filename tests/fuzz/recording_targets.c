/* The recording. A changed byte only fails a checksum, so these inputs are packed after they are changed. */
#include <string.h>

#include "base/array.h"
#include "base/bytes.h"
#include "formats/recording/chunk.h"
#include "formats/recording/events.h"
#include "tests/formats/every_kind.h"
#include "tests/formats/inputs.h"
#include "tests/fuzz/report.h"

#define CHUNK_MARK "<chunk>"
#define BLOCK_MARK "<b>"

enum {
    END_OF_BATCH = 0, /* In place of an event's kind. */
};

static uint64_t take_wide(struct bytes *input)
{
    uint64_t low = take_number(input, 4);
    return low | (uint64_t)take_number(input, 4) << 32;
}

/* A chunk is its kind, its number, its start time, and its blocks with BLOCK_MARK after each. */
static void pack_chunk(ZSTD_CCtx *zstd, struct bytes chunk, struct pp_buffer *file)
{
    struct pp_chunk_header header = {.kind = take_number(&chunk, 1)};
    header.number = take_number(&chunk, 4);
    header.begin_ns = take_wide(&chunk);
    struct pp_buffer blocks[PP_COLUMNS + 1];
    size_t count = 0;
    do {
        struct bytes block = take_until(&chunk, BLOCK_MARK);
        blocks[count++] = (struct pp_buffer){.data = (char *)block.at, .size = block.size};
    } while (chunk.size && count < PP_COUNT(blocks));
    REQUIRE(pp_chunk_pack(zstd, header, blocks, count, file, NULL));
}

/* Either a recording as it is, or its chunks with CHUNK_MARK after each. */
static bool run_recording(const struct fuzz_target *target, struct bytes input)
{
    (void)target;
    const struct pp_input_options options = {.format = "ppr"};
    if (pp_chunk_is_file_header(input.at, input.size))
        return report_on(input, options, NULL);
    static ZSTD_CCtx *zstd;
    zstd = zstd ? zstd : ZSTD_createCCtx();
    struct pp_buffer file = {0};
    pp_chunk_put_file_header(&file);
    while (input.size)
        pack_chunk(zstd, take_until(&input, CHUNK_MARK), &file);
    bool ok = report_on(bytes_of(&file), options, NULL);
    pp_buffer_free(&file);
    return ok;
}

static void add_unpacked(void *context, struct bytes recording)
{
    struct input_file file = open_input_file(recording);
    struct pp_input_stream stream;
    struct pp_chunk_reader reader;
    struct pp_chunk_header header;
    struct pp_fields contents;
    struct pp_buffer seed = {0};
    REQUIRE(pp_input_stream_open(&stream, file.path, NULL) && pp_chunk_reader_open(&reader, &stream, NULL));
    while (pp_chunk_read(&reader, &header, &contents, NULL) && header.kind != PP_CHUNK_NONE) {
        uint8_t start[13] = {(uint8_t)header.kind};
        pp_put_le32(start + 1, header.number);
        pp_put_le64(start + 5, header.begin_ns);
        pp_buffer_append(&seed, start, sizeof start);
        while (contents.size) {
            struct pp_fields block = pp_take_block(&contents);
            pp_buffer_append(&seed, block.bytes, block.size);
            pp_buffer_printf(&seed, BLOCK_MARK);
        }
        pp_buffer_printf(&seed, CHUNK_MARK);
    }
    add_seed(*(struct seeds *)context, &seed);
    pp_chunk_reader_close(&reader);
    pp_input_stream_close(&stream);
    close_input_file(file);
}

static void make_recording_seeds(const struct fuzz_target *target, struct seeds seeds)
{
    (void)target;
    const char *samples = PP_SOURCE_DIR "/tests/formats/samples/*.ppr";
    add_file_seeds(seeds, samples);
    add_file_seeds((struct seeds){add_unpacked, &seeds}, samples);
}

/* A time goes up by a byte's worth of microseconds, or from 224 on, by a power of two of them. */
static uint64_t take_time_step(struct bytes *input)
{
    uint32_t step = take_number(input, 1);
    return 1000 * (step < 224 ? step : UINT64_C(1) << (step - 224));
}

/* An event is its kind, core, time step and detail, and then its value or a line of text. */
static void take_batch(struct bytes *input, uint64_t *time_ns, struct pp_event_list *events)
{
    for (unsigned kind; (kind = take_number(input, 1)) != END_OF_BATCH;) {
        unsigned core = take_number(input, 1);
        *time_ns += take_time_step(input);
        uint16_t detail = (uint16_t)take_number(input, 2);
        if (pp_event_has_text(&(struct pp_event){.kind = (uint8_t)kind})) {
            struct bytes text = take_until(input, "\n");
            char line[1024] = "";
            memcpy(line, text.at, PP_MIN(text.size, sizeof line - 1));
            pp_event_list_add_text(events, kind, *time_ns, detail, "%s", line);
        } else {
            pp_event_list_add(events, kind, *time_ns, take_number(input, 4), detail);
        }
        pp_event_list_set_core(events, core);
    }
}

/* Any events that a recording can hold, through the recorder, a profile and one of the exports. */
static bool run_events(const struct fuzz_target *target, struct bytes input)
{
    (void)target;
    const struct pp_export_format *format = pp_export_format(take_number(&input, 1));
    enum pp_timing timing = take_number(&input, 1) % (PP_TIMES_EXACT + 1);
    struct input_file memory = open_input_file(take_bytes(&input, 0));
    struct pp_file *file = pp_file_claim(memory.path, NULL);
    struct pp_symbols *symbols = every_kind_symbols();
    struct pp_recorder *recorder = pp_recorder_new(file, symbols, NULL);
    for (uint64_t time_ns = 0; input.size;) {
        struct pp_event_list events = {0};
        take_batch(&input, &time_ns, &events);
        struct pp_batch batch = pp_event_list_batch(&events, timing, time_ns);
        REQUIRE(pp_recorder_add(recorder, &batch, NULL));
        pp_event_list_free(&events);
    }
    struct pp_buffer recording = {0};
    REQUIRE(pp_recorder_finish(recorder, NULL) && pp_file_load(memory.path, SIZE_MAX, &recording, NULL));
    REQUIRE(report_on(bytes_of(&recording), (struct pp_input_options){0}, format));
    pp_buffer_free(&recording);
    pp_recorder_free(recorder);
    pp_symbols_free(symbols);
    pp_file_close(file);
    close_input_file(memory);
    return true;
}

static void put_events(const struct pp_event_list *events, struct pp_buffer *seed)
{
    struct pp_batch batch = pp_event_list_batch(events, PP_TIMES_EXACT, 0);
    for (const struct pp_event *event = batch.events; event < batch.events + batch.count; event++) {
        bool is_later = event > batch.events && event->time_ns > event[-1].time_ns;
        uint8_t fields[9] = {event->kind, event->core, is_later ? 234 : 0};
        pp_put_le16(fields + 3, event->detail);
        pp_put_le32(fields + 5, event->value);
        pp_buffer_append(seed, fields, pp_event_has_text(event) ? 5 : 9);
        if (pp_event_has_text(event))
            pp_buffer_printf(seed, "%s\n", pp_event_text(&batch, event));
    }
    pp_buffer_append(seed, &(uint8_t){END_OF_BATCH}, 1);
}

static void make_event_seeds(const struct fuzz_target *target, struct seeds seeds)
{
    (void)target;
    for (uint8_t format = 0; pp_export_format(format); format++) {
        for (unsigned part = 1; part <= ALL_PARTS; part <<= 1) {
            struct pp_event_list events = {0};
            struct pp_buffer seed = {0};
            make_every_kind(part, &events);
            pp_buffer_append(&seed, (uint8_t[]){format, PP_TIMES_EXACT}, 2);
            put_events(&events, &seed);
            add_seed(seeds, &seed);
            pp_event_list_free(&events);
        }
    }
}

const struct fuzz_target recording_targets[] = {
    {"recording", run_recording, make_recording_seeds, NULL},
    {"events", run_events, make_event_seeds, NULL},
    {0},
};
