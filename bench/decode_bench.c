/* decode_bench FOLDER: writes SWO streams there, then prints as JSON how long they take to read and count, in
 * CPU time, and how large their recording is. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "base/os/path.h"
#include "base/random.h"
#include "formats/input.h"
#include "formats/recording.h"
#include "tests/protocols/streams.h"

enum {
    STREAM_BYTES = 100 * 1000 * 1000,
    FUNCTIONS = 2000,
    FUNCTION_BYTES = 96,
    SLEEP_PERCENT = 10,
    ADDRESS_SLOTS = 1 << 23,
    REPEATS = 3,
};

static void require(bool ok, const pp_error *err)
{
    if (!ok) {
        fprintf(stderr, "decode_bench: %s\n", err ? err->message : "out of memory");
        exit(1);
    }
}

/* Independent samples: Zipf 1.1 over functions that lie in random order, and even within each. */
static void generate(struct pp_buffer *bytes)
{
    enum {
        DRAWS = 1 << 20,
        SHUFFLE = 1237
    };
    uint16_t *draws = malloc(DRAWS * sizeof *draws);
    require(draws != NULL, NULL);
    double total = 0, sum = 0;
    for (int rank = 1; rank <= FUNCTIONS; rank++)
        total += pow(rank, -1.1);
    for (int rank = 0, draw = 0; draw < DRAWS; draw++) {
        while (sum <= total * draw / DRAWS)
            sum += pow(++rank, -1.1);
        draws[draw] = (uint16_t)(rank * SHUFFLE % FUNCTIONS);
    }

    uint64_t seed = 1;
    while (bytes->size < STREAM_BYTES && !bytes->out_of_memory) {
        uint32_t start = FLASH_START + draws[pp_random(&seed) % DRAWS] * (uint32_t)FUNCTION_BYTES;
        if (pp_random(&seed) % 100 < SLEEP_PERCENT)
            pp_buffer_append(bytes, "\x15\0", 2);
        else
            put_pc(bytes, start + (uint32_t)(pp_random(&seed) % (FUNCTION_BYTES / 2)) * 2);
    }
    free(draws);
}

static void save(const char *path, const struct pp_buffer *bytes)
{
    pp_error err;
    require(!bytes->out_of_memory, NULL);
    require(pp_file_save(path, bytes->data, bytes->size, &err), &err);
}

struct tally {
    uint32_t *by_address;
    uint64_t samples;
};

static void count(void *context, const struct pp_batch *batch)
{
    struct tally *tally = context;
    uint64_t samples = 0;
    for (const struct pp_event *event = batch->events; event < batch->events + batch->count; event++) {
        tally->by_address[event->value / 2 % ADDRESS_SLOTS]++;
        samples += pp_event_is_sample(event);
    }
    tally->samples += samples;
}

static void record(void *context, const struct pp_batch *batch)
{
    pp_error err;
    require(pp_recorder_add(context, batch, &err), &err);
}

static double seconds_to_read(const char *path, struct pp_sink sink)
{
    pp_error err;
    struct pp_symbols *symbols = pp_symbols_new();
    require(symbols != NULL, NULL);
    clock_t start = clock();
    require(pp_input_read(path, &(struct pp_input_options){0}, symbols, sink, &err), &err);
    pp_symbols_free(symbols);
    return (double)(clock() - start) / CLOCKS_PER_SEC;
}

static void print_reading(const char *name, const char *path)
{
    struct tally tally = {.by_address = calloc(ADDRESS_SLOTS, sizeof *tally.by_address)};
    require(tally.by_address != NULL, NULL);
    double best = INFINITY;
    for (int i = 0; i < REPEATS; i++) {
        tally.samples = 0;
        best = fmin(best, seconds_to_read(path, (struct pp_sink){count, &tally}));
    }
    printf("\"%s\": {\"cpu_seconds\": %.4f, \"samples\": %llu}, ", name, best,
           (unsigned long long)tally.samples);
    free(tally.by_address);
}

/* Returns the recording's size. */
static uint64_t convert(const char *capture, const char *recording)
{
    pp_error err;
    struct pp_symbols *symbols = pp_symbols_new();
    require(symbols != NULL, NULL);
    struct pp_file *file = pp_file_create(recording, &err);
    struct pp_recorder *recorder = file ? pp_recorder_new(file, symbols, &err) : NULL;
    require(recorder != NULL, &err);
    printf("\"convert\": {\"cpu_seconds\": %.4f}, ",
           seconds_to_read(capture, (struct pp_sink){record, recorder}));
    require(pp_recorder_finish(recorder, &err) && pp_file_commit(file, &err), &err);
    uint64_t size = pp_file_size(file);
    pp_recorder_free(recorder);
    pp_file_close(file);
    pp_symbols_free(symbols);
    return size;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: decode_bench FOLDER\n", stderr);
        return 2;
    }
    char plain[PP_PATH_SIZE], framed[PP_PATH_SIZE], recording[PP_PATH_SIZE];
    snprintf(plain, sizeof plain, "%s/plain.swo", argv[1]);
    snprintf(framed, sizeof framed, "%s/framed.swo", argv[1]);
    snprintf(recording, sizeof recording, "%s/run.ppr", argv[1]);

    struct pp_buffer packets = {0}, frames = {0};
    generate(&packets);
    save(plain, &packets);
    make_frames((struct framing){.id = 1}, &packets, &frames);
    save(framed, &frames);
    pp_buffer_free(&packets);
    pp_buffer_free(&frames);

    printf("{");
    print_reading("plain", plain);
    print_reading("framed", framed);
    uint64_t size = convert(plain, recording);
    print_reading("recording", recording);
    printf("\"recording_bytes\": %llu}\n", (unsigned long long)size);
    return 0;
}
