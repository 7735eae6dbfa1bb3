/* fuzz.h: the fuzz targets, and what they share. docs/fuzzing.md describes them. */
#pragma once
#include <stdint.h>

#include "base/buffer.h"
#include "symbols/symbols.h"

struct bytes {
    const uint8_t *at;
    size_t size;
};

struct seeds {
    void (*take)(void *context, struct bytes seed);
    void *context;
};

struct fuzz_target {
    const char *name;
    /* Aborts on a fault. Returns whether the input was accepted, as every seed must be. */
    bool (*run)(const struct fuzz_target *target, struct bytes input);
    void (*make_seeds)(const struct fuzz_target *target, struct seeds seeds);
    /* Optional: a part to change in place, for an input whose parts must not move. May be empty. */
    struct bytes (*pick_part)(struct bytes input, uint64_t seed);
};

/* Each ends with one that has no name. */
extern const struct fuzz_target trace_targets[], import_targets[], recording_targets[], elf_targets[],
    settings_targets[], server_targets[], probe_targets[];

/* NULL past the last. */
const struct fuzz_target *fuzz_target(size_t index);

#define REQUIRE(condition) ((condition) ? (void)0 : report_fault(#condition, __FILE__, __LINE__))
_Noreturn void report_fault(const char *condition, const char *file, int line);

void require_printable(const char *text);

/* Returns `ok`. A failure must have a code and a message. */
bool explained(bool ok, const pp_error *err);

/* Each gives what there is, and then zeros or nothing. */
struct bytes take_bytes(struct bytes *input, size_t size);
uint32_t take_number(struct bytes *input, size_t size);
struct bytes take_until(struct bytes *input, const char *mark);

static inline struct bytes bytes_of(const struct pp_buffer *buffer)
{
    return (struct bytes){(const uint8_t *)pp_buffer_text(buffer), buffer->size};
}

/* Also frees the buffer. */
void add_seed(struct seeds seeds, struct pp_buffer *seed);
void add_text_seed(struct seeds seeds, const char *text);
void add_file_seeds(struct seeds seeds, const char *pattern);

/* A file in memory. */
struct input_file {
    int descriptor;
    char path[32];
};

struct input_file open_input_file(struct bytes contents);
void close_input_file(struct input_file file);
