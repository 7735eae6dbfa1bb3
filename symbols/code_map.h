/* code_map.h: which bytes of the code are instructions, and of which set. Start with one of all zeros. */
#pragma once
#include "symbols/elf_file.h"

enum pp_code_kind {
    PP_CODE_DATA,
    PP_CODE_THUMB,
    PP_CODE_A32,
    PP_CODE_BOOK_E,
    PP_CODE_VLE,
    PP_CODE_OTHER,
};

/* Of two marks at one address, the one with the later source counts. */
enum pp_mark_source {
    PP_MARK_SECTION,
    PP_MARK_FUNCTION,
    PP_MARK_MAPPING_SYMBOL,
};

struct pp_code_map {
    struct pp_code_mark *marks;
    size_t count, capacity;
};

/* A stretch of one kind. It begins with a whole instruction. */
struct pp_code_run {
    uint32_t start, end;
    enum pp_code_kind kind;
};

/* `kind` holds from `address` to the next mark. False if memory ran out. */
bool pp_code_map_mark(struct pp_code_map *map, uint32_t address, enum pp_code_kind kind,
                      enum pp_mark_source source);

/* Marks the start of each section, and makes the map ready for look-ups. False if memory ran out. */
bool pp_code_map_finish(struct pp_code_map *map, const struct pp_elf_file *file);
void pp_code_map_free(struct pp_code_map *map);

struct pp_code_run pp_code_map_run(const struct pp_code_map *map, uint32_t address);
enum pp_code_fit pp_code_map_fit(const struct pp_code_map *map, const struct pp_elf_file *file,
                                 uint32_t address);

/* Arm's BE8 images have big-endian data but little-endian instructions. */
bool pp_code_is_big_endian(const struct pp_elf_file *file);

/* The size in bytes of the instruction whose first two bytes are at `bytes`. */
uint32_t pp_code_instruction_size(enum pp_code_kind kind, const uint8_t *bytes, bool big_endian);
