#include "symbols/code_map.h"

#include <stdlib.h>

#include "base/array.h"
#include "symbols/search.h"

struct pp_code_mark {
    uint32_t address;
    uint8_t kind, source;
};

bool pp_code_map_mark(struct pp_code_map *map, uint32_t address, enum pp_code_kind kind,
                      enum pp_mark_source source)
{
    if (!PP_RESERVE(map->marks, map->capacity, map->count + 1))
        return false;
    map->marks[map->count++] = (struct pp_code_mark){address, (uint8_t)kind, (uint8_t)source};
    return true;
}

/* What a section holds where no symbol says. */
static enum pp_code_kind usual_kind(const struct pp_elf_file *file, const struct pp_elf_section *section)
{
    if (file->identity.machine == EM_PPC)
        return section->vle ? PP_CODE_VLE : PP_CODE_BOOK_E;
    if (file->identity.machine != EM_ARM)
        return PP_CODE_OTHER;
    /* Cortex-M links often leave the entry point at 0, or at the vector table. */
    return file->header->e_entry % 2 == 1 || !file->identity.big_endian ? PP_CODE_THUMB : PP_CODE_A32;
}

/* Code wins over data: the mark of an empty literal pool can sit on the next function. */
static bool outranks(const struct pp_code_mark *a, const struct pp_code_mark *b)
{
    return a->source != b->source ? a->source > b->source : a->kind > b->kind;
}

static void keep_one_mark_at_each_address(struct pp_code_map *map)
{
    size_t kept = 0;
    for (size_t i = 0; i < map->count; i++) {
        if (kept == 0 || map->marks[kept - 1].address != map->marks[i].address)
            map->marks[kept++] = map->marks[i];
        else if (outranks(&map->marks[i], &map->marks[kept - 1]))
            map->marks[kept - 1] = map->marks[i];
    }
    map->count = kept;
}

bool pp_code_map_finish(struct pp_code_map *map, const struct pp_elf_file *file)
{
    for (size_t i = 0; i < file->section_count; i++) {
        const struct pp_elf_section *section = &file->sections[i];
        if (section->executable &&
            !pp_code_map_mark(map, section->start, usual_kind(file, section), PP_MARK_SECTION))
            return false;
    }
    PP_SORT_BY_ADDRESS(map->marks, map->count);
    keep_one_mark_at_each_address(map);
    return true;
}

void pp_code_map_free(struct pp_code_map *map)
{
    free(map->marks);
    *map = (struct pp_code_map){0};
}

struct pp_code_run pp_code_map_run(const struct pp_code_map *map, uint32_t address)
{
    size_t next = PP_COUNT_UP_TO(map->marks, map->count, address);
    return (struct pp_code_run){
        .start = next > 0 ? map->marks[next - 1].address : 0,
        .end = next < map->count ? map->marks[next].address : UINT32_MAX,
        .kind = next > 0 ? (enum pp_code_kind)map->marks[next - 1].kind : PP_CODE_DATA,
    };
}

bool pp_code_is_big_endian(const struct pp_elf_file *file)
{
    bool be8 = file->identity.machine == EM_ARM && file->header->e_flags & EF_ARM_BE8;
    return file->identity.big_endian && !be8;
}

uint32_t pp_code_instruction_size(enum pp_code_kind kind, const uint8_t *bytes, bool big_endian)
{
    uint8_t top = bytes[big_endian ? 0 : 1];
    switch (kind) {
    case PP_CODE_THUMB: /* Armv7-M ARM, A5.1: 0b11101, 0b11110 and 0b11111 begin a 32-bit instruction. */
        return top >= 0xE8 ? 4 : 2;
    case PP_CODE_VLE: /* The primary opcodes of 32-bit instructions begin with 1, 3, 5 or 7. */
        return (top & 0x90) == 0x10 ? 4 : 2;
    case PP_CODE_OTHER:
        return 2;
    default:
        return 4;
    }
}

/* A halfword that cannot begin a long instruction always ends one, short or long. From there on, those that
 * can begin one come in pairs, so only their number matters and the function need not be decoded. */
static bool begins_instruction(const struct pp_elf_file *file, struct pp_code_run run, uint32_t address)
{
    struct pp_image image = pp_elf_file_image(file);
    bool begins = true;
    for (; address - run.start >= 2; address -= 2) {
        const uint8_t *before = pp_image_bytes(&image, address - 2, 2);
        if (!before || pp_code_instruction_size(run.kind, before, pp_code_is_big_endian(file)) == 2)
            break;
        begins = !begins;
    }
    return begins;
}

enum pp_code_fit pp_code_map_fit(const struct pp_code_map *map, const struct pp_elf_file *file,
                                 uint32_t address)
{
    struct pp_code_run run = pp_code_map_run(map, address);
    bool fits = false;
    if (run.kind == PP_CODE_A32 || run.kind == PP_CODE_BOOK_E)
        fits = address % 4 == 0;
    else if (run.kind == PP_CODE_THUMB || run.kind == PP_CODE_VLE)
        fits = address % 2 == 0 && begins_instruction(file, run, address);
    else
        fits = run.kind == PP_CODE_OTHER;
    return fits ? PP_FIT_INSTRUCTION : PP_FIT_MISPLACED;
}
