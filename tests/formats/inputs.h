/* inputs.h: writing recordings and reading inputs back, through real files. */
#pragma once
#include "base/event_list.h"
#include "base/warning.h"
#include "formats/input.h"
#include "formats/recording.h"
#include "tests/protocols/streams.h"
#include "tests/test.h"

#define FIRST_ELF FORMATS_FIRMWARE_DIR "/first.elf"
#define SECOND_ELF FORMATS_FIRMWARE_DIR "/second.elf"
#define MS UINT64_C(1000000)

/* `elf` may be NULL. */
struct pp_symbols *load_symbols(const char *elf);

/* A nameless file that holds `bytes`, and a path that opens it until it is closed. */
struct pp_file *file_holding(const void *bytes, size_t size, char path[64]);

struct reading {
    bool ok;
    pp_error err;
    struct pp_symbols *symbols;
    struct pp_event_list events;
    size_t batches;
    enum pp_timing timing; /* Of the last batch. */
    uint64_t end_ns;
};

struct reading read_path(const char *path, const char *elf);
struct reading read_with(const struct pp_buffer *bytes, struct pp_input_options options);
struct reading read_bytes(const void *bytes, size_t size, const char *elf);
void free_reading(struct reading *reading);

/* The text of the last such event, or NULL. */
const char *last_text(const struct reading *reading, enum pp_event_kind kind, unsigned detail);
const char *warning(const struct reading *reading, enum pp_warning code);
void assert_contains(const char *text, const char *part);
void assert_refused(struct reading reading, const char *cause); /* Also frees it. */

/* Records `events` in batches of 50 ms, and appends the file's bytes to `bytes`. */
void record(const struct pp_event_list *events, enum pp_timing timing, const char *elf,
            struct pp_buffer *bytes);
/* The same. Frees the symbols. */
void record_with(const struct pp_event_list *events, enum pp_timing timing, struct pp_symbols *symbols,
                 struct pp_buffer *bytes);

/* A run of the first ELF with events of every kind, about `step_ns` apart. */
void make_run(uint64_t seed, size_t count, uint64_t step_ns, struct pp_event_list *events);

/* The address of each instruction in the functions of an ELF. Returns how many. */
size_t list_instructions(const char *elf, uint32_t *pcs, size_t capacity);

enum {
    MOST_PACKED_BYTES = 4096
};

/* Appends a piece of one trace source to a capture. */
typedef void packer(uint8_t id, const struct pp_buffer *piece, struct pp_buffer *file);
packer pack_tpiu, pack_orbflow;
