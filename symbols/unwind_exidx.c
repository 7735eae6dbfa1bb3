/* unwind_exidx.c: a step by the Arm unwind tables (Exception Handling ABI, sections 6, 7 and 10). */
#include "base/bytes.h"
#include "symbols/unwind_step.h"

#define COMPACT 0x80000000U

enum {
    CANNOT_UNWIND = 1,
    MOST_EXTRA_WORDS = 7,
    FINISH = 0xB0,
};

struct program {
    const struct pp_elf_file *file;
    uint32_t site;
    bool found;
    uint8_t bytes[4 * (MOST_EXTRA_WORDS + 1)];
    size_t size, next;
};

static const uint8_t *section_bytes(const struct pp_elf_file *file, const Elf32_Shdr *header)
{
    bool stored = header && header->sh_flags & SHF_ALLOC && header->sh_type != SHT_NOBITS &&
                  header->sh_offset <= file->size && header->sh_size <= file->size - header->sh_offset;
    return stored ? file->bytes + header->sh_offset : NULL;
}

static bool word_at(const struct pp_elf_file *file, uint32_t address, uint32_t *word)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        const Elf32_Shdr *header = elf32_getshdr(section);
        const uint8_t *bytes = section_bytes(file, header);
        if (bytes && header->sh_size >= 4 && address - header->sh_addr <= header->sh_size - 4) {
            *word = pp_get_le32(bytes + (address - header->sh_addr));
            return true;
        }
    }
    return false;
}

/* Of a signed 31-bit offset that is stored at `place`. */
static uint32_t target_of(uint32_t place, uint32_t word)
{
    return place + ((word & ~COMPACT) | (word << 1 & COMPACT));
}

static void append(struct program *program, uint32_t word, unsigned count)
{
    while (count-- > 0)
        program->bytes[program->size++] = (uint8_t)(word >> 8 * count);
}

static bool read_program(struct program *program, uint32_t place, uint32_t word)
{
    if (word == CANNOT_UNWIND)
        return false;
    if (!(word & COMPACT)) {
        place = target_of(place, word);
        if (!word_at(program->file, place, &word))
            return false;
    }
    uint32_t extra_words = 0;
    if (!(word &
          COMPACT)) { /* GCC's and Clang's personality routines put a count and the program after it. */
        place += 4;
        if (!word_at(program->file, place, &word))
            return false;
        extra_words = word >> 24;
        append(program, word, 3);
    } else if (word >> 24 == 0x80) {
        append(program, word, 3);
    } else {
        extra_words = word >> 16 & 0xFF;
        append(program, word, 2);
    }
    if (extra_words > MOST_EXTRA_WORDS)
        return false;
    for (uint32_t i = 1; i <= extra_words; i++) {
        if (!word_at(program->file, place + 4 * i, &word))
            return false;
        append(program, word, 4);
    }
    return true;
}

/* Code in RAM can upset the table's order, so the nearest entry is found by looking at them all. */
static void find_program(void *context, const struct pp_elf_parts *parts)
{
    struct program *program = context;
    uint32_t nearest = 0, place = 0, word = CANNOT_UNWIND;
    for (Elf_Scn *section = NULL;
         parts->file == program->file && (section = elf_nextscn(parts->file->elf, section));) {
        const Elf32_Shdr *header = elf32_getshdr(section);
        const uint8_t *bytes = section_bytes(parts->file, header);
        for (uint32_t at = 0; bytes && header->sh_type == SHT_ARM_EXIDX && header->sh_size - at >= 8;
             at += 8) {
            uint32_t start = target_of(header->sh_addr + at, pp_get_le32(bytes + at)) & ~1U;
            if (start > program->site || start < nearest)
                continue;
            nearest = start;
            place = header->sh_addr + at + 4;
            word = pp_get_le32(bytes + at + 4);
        }
    }
    program->found |= read_program(program, place, word);
}

static unsigned next_byte(struct program *program)
{
    return program->next < program->size ? program->bytes[program->next++] : FINISH;
}

static uint32_t next_number(struct program *program)
{
    uint32_t number = 0;
    for (unsigned shift = 0, byte = 0x80; byte & 0x80 && shift < 28; shift += 7) {
        byte = next_byte(program);
        number |= (byte & 0x7F) << shift;
    }
    return number;
}

static bool carry_out(struct pp_unwinding *state, struct program *program, unsigned code, uint32_t *popped)
{
    uint32_t *sp = &state->registers[PP_REGISTER_SP], registers = 0;
    state->end = PP_STACK_NO_TABLES;
    if (code < 0x40)
        *sp += 4 * code + 4;
    else if (code < 0x80)
        *sp -= 4 * (code & 0x3F) + 4;
    else if (code < 0x90)
        registers = ((code & 0xF) << 8 | next_byte(program)) << 4;
    else if (code < 0xA0)
        return pp_unwinding_get(state, code & 0xF, sp);
    else if (code < 0xB0)
        registers = ((2U << (code & 7)) - 1) << 4 | (code & 8 ? 1U << PP_REGISTER_LR : 0);
    else if (code == 0xB1)
        registers = next_byte(program) & 0xF;
    else if (code == 0xB2)
        *sp += 0x204 + 4 * next_number(program);
    else if (code == 0xB3 || code == 0xC8 || code == 0xC9)
        *sp += 8 * (next_byte(program) & 0xF) + (code == 0xB3 ? 12 : 8);
    else if (code == 0xB4) /* The return address's authentication code. */
        *sp += 4;
    else if ((code & 0xF8) == 0xB8 || (code & 0xF8) == 0xD0)
        *sp += 8 * (code & 7) + (code < 0xD0 ? 12 : 8);
    else
        return code == 0xB5;
    *popped |= registers;
    bool refuses = code == 0x80 && !registers;
    return !refuses && pp_unwinding_pop(state, registers);
}

enum pp_step_result pp_exidx_step(struct pp_unwinding *state, uint32_t site)
{
    struct pp_symbols *symbols = state->unwinder->symbols;
    struct program program = {.file = pp_symbols_code_at(symbols, site).file, .site = site};
    pp_symbols_each_elf(symbols, find_program, &program);
    if (!program.found)
        return PP_STEP_NOT_COVERED;
    uint32_t popped = 0;
    for (unsigned code; (code = next_byte(&program)) != FINISH;)
        if (!carry_out(state, &program, code, &popped))
            return PP_STEP_FAILED;
    return popped >> PP_REGISTER_PC & 1 ? PP_STEP_MADE : pp_unwinding_return(state);
}
