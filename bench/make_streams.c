/* make_streams ELF PREFIX [MB]: writes 100 MB SWO streams over a firmware's instructions; given a size, only
 * the first of them.
 *
 *   PREFIX-plain.swo       independent samples: Zipf 1.1 over the functions, even within each, 10% asleep
 *   PREFIX-framed.swo      the same bytes in TPIU frames
 *   PREFIX-exceptions.swo  such samples, and a handler's entry, exit and return for each ten of them
 *   PREFIX-stamped.swo     the same, with a timestamp after every packet */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/os/file.h"
#include "base/os/path.h"
#include "base/random.h"
#include "protocols/itm.h"
#include "symbols/symbols.h"
#include "tests/protocols/streams.h"

enum {
    MB = 1000 * 1000,
    USUAL_MB = 100,
    RANK_DRAWS = 1 << 22,
    SLEEP_PERCENT = 10,
    SAMPLES_PER_RUN = 10,
    FIRST_HANDLER = 15,
    HANDLERS = 8,
    SAMPLE_PERIOD = 1024,
};

struct firmware {
    uint32_t *instructions; /* Of every function in turn. */
    size_t *first;          /* Each function's place among them, and then their count. */
    uint32_t *draws;        /* Functions, each as often as its rank asks. */
};

static void require(bool ok, const pp_error *err)
{
    if (!ok) {
        fprintf(stderr, "make_streams: %s\n", err ? err->message : "out of memory");
        exit(1);
    }
}

static void list_instructions(struct firmware *firmware, struct pp_symbols *symbols)
{
    size_t functions = pp_symbols_function_count(symbols), count = 0, capacity = 0;
    firmware->first = calloc(functions + 1, sizeof *firmware->first);
    require(firmware->first != NULL, NULL);
    for (size_t i = 0; i < functions; i++) {
        const struct pp_function *function = pp_symbols_function(symbols, i);
        for (uint32_t address = function->start; address < function->end; address += 2) {
            require(PP_RESERVE(firmware->instructions, capacity, count + 1), NULL);
            if (pp_symbols_fit(symbols, address) == PP_FIT_INSTRUCTION)
                firmware->instructions[count++] = address;
        }
        firmware->first[i + 1] = count;
    }
}

/* The ranks are dealt out at random, so that hot functions are not neighbours in memory. */
static void rank_functions(struct firmware *firmware, size_t functions, uint64_t *seed)
{
    uint32_t *by_rank = calloc(functions, sizeof *by_rank);
    firmware->draws = calloc(RANK_DRAWS, sizeof *firmware->draws);
    require(by_rank && firmware->draws, NULL);
    double total = 0, sum = 0;
    for (uint32_t i = 0; i < functions; i++) {
        size_t other = pp_random(seed) % (i + 1);
        by_rank[i] = by_rank[other];
        by_rank[other] = i;
        total += pow(i + 1, -1.1);
    }
    for (size_t rank = 0, draw = 0; draw < RANK_DRAWS; draw++) {
        while (rank == 0 || (rank < functions && sum <= total * (double)draw / RANK_DRAWS))
            sum += pow((double)++rank, -1.1);
        firmware->draws[draw] = by_rank[rank - 1];
    }
    free(by_rank);
}

static void put_sample(struct pp_buffer *bytes, const struct firmware *firmware, uint64_t *seed)
{
    if (pp_random(seed) % 100 < SLEEP_PERCENT) {
        pp_buffer_append(bytes, (uint8_t[]){PP_ITM_HEADER_SLEEP, 0}, PP_ITM_SLEEP_BYTES);
        return;
    }
    const size_t *first = &firmware->first[firmware->draws[pp_random(seed) % RANK_DRAWS]];
    put_pc(bytes, firmware->instructions[first[0] + pp_random(seed) % (first[1] - first[0])]);
}

static void put_stamp(struct pp_buffer *bytes, uint64_t ticks)
{
    pp_buffer_append(bytes,
                     (uint8_t[]){0xC0, (ticks & 0x7F) | (ticks > 0x7F ? 0x80 : 0), (uint8_t)(ticks >> 7)},
                     ticks > 0x7F ? 3 : 2);
}

static void put_handler_run(struct pp_buffer *bytes, bool stamped, uint64_t *seed)
{
    uint8_t number = (uint8_t)(FIRST_HANDLER + pp_random(seed) % HANDLERS);
    for (unsigned action = PP_EXCEPTION_ENTER; action <= PP_EXCEPTION_RETURN; action++) {
        uint8_t packet[] = {PP_ITM_HEADER_EXCEPTION, action == PP_EXCEPTION_RETURN ? 0 : number,
                            (uint8_t)(action << 4)};
        pp_buffer_append(bytes, packet, sizeof packet);
        if (stamped)
            put_stamp(bytes, 12 + pp_random(seed) % (SAMPLE_PERIOD / 4));
    }
}

/* Frees the bytes. */
static void save(const char *prefix, const char *name, struct pp_buffer bytes)
{
    pp_error err;
    char path[PP_PATH_SIZE];
    snprintf(path, sizeof path, "%s-%s.swo", prefix, name);
    require(!bytes.out_of_memory, NULL);
    require(pp_file_save(path, bytes.data, bytes.size, &err), &err);
    pp_buffer_free(&bytes);
}

static struct pp_buffer generate(const struct firmware *firmware, size_t size, bool exceptions, bool stamped)
{
    struct pp_buffer bytes = {0};
    for (uint64_t seed = 2; bytes.size < size && !bytes.out_of_memory;) {
        put_sample(&bytes, firmware, &seed);
        if (stamped)
            put_stamp(&bytes, SAMPLE_PERIOD);
        if (exceptions && pp_random(&seed) % SAMPLES_PER_RUN == 0)
            put_handler_run(&bytes, stamped, &seed);
    }
    return bytes;
}

int main(int argc, char **argv)
{
    if (argc != 3 && argc != 4) {
        fputs("usage: make_streams ELF PREFIX [MB]\n", stderr);
        return 2;
    }
    pp_error err;
    struct pp_symbols *symbols = pp_symbols_new();
    require(symbols != NULL, NULL);
    require(pp_symbols_add_elf(symbols, argv[1], &err), &err);
    struct firmware firmware = {0};
    uint64_t seed = 1;
    list_instructions(&firmware, symbols);
    rank_functions(&firmware, pp_symbols_function_count(symbols), &seed);

    size_t size = (argc == 4 ? strtoul(argv[3], NULL, 10) : USUAL_MB) * MB;
    struct pp_buffer packets = generate(&firmware, size, false, false);
    if (argc == 3) {
        struct pp_buffer frames = {0};
        make_frames((struct framing){.id = 1}, &packets, &frames);
        save(argv[2], "framed", frames);
        save(argv[2], "exceptions", generate(&firmware, size, true, false));
        save(argv[2], "stamped", generate(&firmware, size, true, true));
    }
    save(argv[2], "plain", packets);
    free(firmware.instructions);
    free(firmware.first);
    free(firmware.draws);
    pp_symbols_free(symbols);
    return 0;
}
