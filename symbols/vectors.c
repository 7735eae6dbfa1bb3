#include "symbols/vectors.h"

#include "base/array.h"
#include "base/bytes.h"
#include "symbols/internal.h"

enum {
    FIXED_VECTORS = 4, /* The stack's top, reset, NMI and HardFault. */
    TABLE_ALIGNMENT = 128,
    MOST_CANDIDATES = 64,
};

/* Linker scripts name the table's section in many ways, but all put it at the start of one. */
struct candidates {
    struct {
        const uint8_t *bytes;
        size_t words;
    } items[MOST_CANDIDATES];
    size_t count;
};

static void gather(void *context, const struct pp_elf_parts *parts)
{
    struct candidates *candidates = context;
    const struct pp_elf_file *file = parts->file;
    if (file->identity.machine != EM_ARM || file->identity.big_endian)
        return;
    for (Elf_Scn *section = NULL;
         candidates->count < MOST_CANDIDATES && (section = elf_nextscn(file->elf, section));) {
        const Elf32_Shdr *header = elf32_getshdr(section);
        if (!header || header->sh_type != SHT_PROGBITS || !(header->sh_flags & SHF_ALLOC) ||
            header->sh_addr % TABLE_ALIGNMENT || header->sh_size / 4 < FIXED_VECTORS ||
            (uint64_t)header->sh_offset + header->sh_size > file->size)
            continue;
        candidates->items[candidates->count].bytes = file->bytes + header->sh_offset;
        candidates->items[candidates->count++].words = header->sh_size / 4;
    }
}

const struct pp_function *pp_vector_function(const struct pp_symbols *symbols, uint32_t vector)
{
    const struct pp_function *function = vector & 1 ? pp_symbols_function_at(symbols, vector - 1) : NULL;
    return function && function->start == vector - 1 ? function : NULL;
}

static bool is_table(const struct pp_symbols *symbols, const uint8_t *bytes)
{
    uint32_t stack_top = pp_get_le32(bytes);
    return stack_top && stack_top % 4 == 0 && pp_vector_function(symbols, pp_get_le32(bytes + 4));
}

void pp_vector_table(struct pp_symbols *symbols, uint32_t *vectors, size_t most)
{
    struct candidates candidates = {0};
    pp_symbols_each_elf(symbols, gather, &candidates);
    size_t tables = 0, found = 0;
    for (size_t i = 0; i < candidates.count; i++) {
        if (is_table(symbols, candidates.items[i].bytes)) {
            tables++;
            found = i;
        }
    }
    for (size_t i = 0; tables == 1 && i < PP_MIN(most, candidates.items[found].words); i++)
        vectors[i] = pp_get_le32(candidates.items[found].bytes + 4 * i);
}
