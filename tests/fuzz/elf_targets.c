/* ELF and DWARF. Most changes stay inside one section, since any that moves the others spoils the file. */
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/random.h"
#include "base/text.h"
#include "symbols/by_name.h"
#include "symbols/listing.h"
#include "symbols/unwind.h"
#include "symbols/variables.h"
#include "symbols/vectors.h"
#include "tests/fuzz/fuzz.h"

enum {
    MOST_FUNCTIONS = 24,
    MOST_LOOK_UPS = 48,
    RAM = 0x20000000,
};

static uint32_t get_field(struct bytes elf, size_t at, size_t size)
{
    uint32_t value = 0;
    for (size_t i = 0; i < size && at + size <= elf.size; i++)
        value = value << 8 | elf.at[at + (elf.at[EI_DATA] == ELFDATA2MSB ? i : size - 1 - i)];
    return value;
}

static struct bytes pick_section(struct bytes elf, uint64_t seed)
{
    size_t count = get_field(elf, offsetof(Elf32_Ehdr, e_shnum), 2);
    if (count == 0 || pp_random(&seed) % 64 == 0)
        return (struct bytes){0};
    size_t start =
        get_field(elf, offsetof(Elf32_Ehdr, e_shoff), 4) + pp_random(&seed) % count * sizeof(Elf32_Shdr);
    size_t size = sizeof(Elf32_Shdr);
    if (pp_random(&seed) % 8) {
        size = get_field(elf, start + offsetof(Elf32_Shdr, sh_size), 4);
        start = get_field(elf, start + offsetof(Elf32_Shdr, sh_offset), 4);
    }
    if (size == 0)
        return take_bytes(&elf, sizeof(Elf32_Ehdr) + 4 * sizeof(Elf32_Phdr));
    /* A short window, so that a byte put in or taken out moves few others. */
    size_t skipped = pp_random(&seed) % size;
    take_bytes(&elf, start + skipped);
    return take_bytes(&elf, PP_MIN(size - skipped, (size_t)4 << pp_random(&seed) % 6));
}

static bool with_symbols(struct bytes input, void (*use)(struct pp_symbols *symbols))
{
    struct input_file file = open_input_file(input);
    struct pp_symbols *symbols = pp_symbols_new();
    pp_error err = {0};
    bool ok = explained(pp_symbols_add_elf(symbols, file.path, &err), &err);
    if (ok)
        use(symbols);
    pp_symbols_free(symbols);
    close_input_file(file);
    return ok;
}

static size_t function_count(const struct pp_symbols *symbols)
{
    return PP_MIN(pp_symbols_function_count(symbols), MOST_FUNCTIONS);
}

static uint32_t look_up_end(const struct pp_function *function)
{
    return function->start + PP_MIN(function->end - function->start, 2 * MOST_LOOK_UPS) - 1;
}

static void look_up_lines(struct pp_symbols *symbols)
{
    for (size_t i = 0; i < function_count(symbols); i++) {
        const struct pp_function *function = pp_symbols_function(symbols, i);
        REQUIRE(function->start < function->end);
        REQUIRE(pp_symbols_function_at(symbols, function->start) == function);
        REQUIRE(pp_symbols_function_at(symbols, function->end - 1) == function);
        require_printable(function->name);
        require_printable(pp_symbols_function_origin(symbols, function).file);
        for (uint32_t pc = function->start; pc < look_up_end(function); pc += 2) {
            struct pp_location locations[PP_MAX_INLINE_DEPTH];
            for (size_t depth = pp_symbols_locate(symbols, pc, locations); depth-- > 0;)
                REQUIRE(locations[depth].function && locations[depth].file);
        }
        struct pp_named_symbol found;
        pp_error err = {0};
        explained(pp_symbols_by_name(symbols, function->linker_name, PP_SYMBOL_CODE, &found, &err), &err);
    }
    uint32_t vectors[64] = {0};
    pp_vector_table(symbols, vectors, PP_COUNT(vectors));
    pp_vector_function(symbols, vectors[1]);
}

static void disassemble(struct pp_symbols *symbols)
{
    for (size_t i = 0; i < function_count(symbols); i++) {
        const struct pp_function *function = pp_symbols_function(symbols, i);
        struct pp_instruction *instructions = NULL;
        size_t count = 0;
        REQUIRE(pp_disassemble(symbols, function, &instructions, &count, NULL));
        for (const struct pp_instruction *each = instructions; count-- > 0; each++) {
            REQUIRE(each->address >= function->start && each->size <= function->end - each->address);
            REQUIRE(pp_symbols_fit(symbols, each->address) != PP_FIT_OUTSIDE);
            require_printable(each->text);
        }
        free(instructions);
    }
}

static void find_variables(struct pp_symbols *symbols)
{
    static const char *const paths[] = {
        "motor",        "motor.speed",    "motor.mode",       "motor.flags.high",
        "motor.name",   "motors[2].id",   "chosen->name",     "grid[2][3]",
        "counter.low",  "handle->second", "drive::pump.flow", "drive::pump.ticks",
        "data.c:ticks", "main::calls",    "moter.speed"};
    for (size_t i = 0; i < PP_COUNT(paths); i++) {
        struct pp_variable variable;
        pp_error err = {0};
        if (!explained(pp_variable_find(symbols, paths[i], &variable, &err), &err))
            continue;
        char text[128];
        if (pp_value_is_scalar(&variable.type))
            pp_value_format(text, sizeof text, &variable.type,
                            pp_value_from_bytes(&variable.type, (const uint8_t[8]){1, 0x80, 0xFF, 0x7F}));
        if (pp_variable_at(symbols, variable.address, text, sizeof text, &(uint32_t){0}))
            require_printable(text);
        pp_variable_free(&variable);
    }
}

/* A return address, a place on a stack or an exception's return. */
static uint32_t likely_word(struct pp_symbols *symbols, uint64_t *seed)
{
    const struct pp_function *function =
        pp_symbols_function(symbols, pp_random(seed) % function_count(symbols));
    uint32_t dice = (uint32_t)pp_random(seed);
    if (dice % 8 == 0)
        return dice & 8 ? RAM + (dice >> 8 & 0x1FC) : 0xFFFFFFE1 | (dice >> 8 & 0x1C);
    return (function->start + dice % (function->end - function->start)) | 1;
}

static void unwind(struct pp_symbols *symbols)
{
    static struct pp_stopped_core core = {.known = (1U << PP_CORE_REGISTERS) - 1,
                                          .windows = {{RAM, 64, {0}}, {RAM + 0x100, 64, {0}}}};
    struct pp_unwinder unwinder;
    pp_unwinder_init(&unwinder, symbols, true);
    for (uint64_t i = 0, seed = 1; i < function_count(symbols); i++) {
        for (size_t word = 0; word < 2 * (size_t)core.windows[0].word_count; word++)
            core.windows[word % 2].words[word / 2] = likely_word(symbols, &seed);
        for (size_t number = 0; number < PP_CORE_REGISTERS; number++)
            core.registers[number] = number == PP_REGISTER_LR ? likely_word(symbols, &seed) : RAM;
        core.registers[PP_REGISTER_PSP] = core.windows[1].address;
        const struct pp_function *function = pp_symbols_function(symbols, i);
        for (uint32_t pc = function->start; pc < look_up_end(function); pc += 2) {
            core.registers[PP_REGISTER_PC] = pc;
            core.registers[PP_REGISTER_XPSR] = pc & 2 ? 15 : 0;
            struct pp_stack stack;
            pp_unwind(&unwinder, &core, &stack, &(struct pp_unwind_advice){0});
            REQUIRE(stack.depth >= 1 && stack.depth <= PP_MOST_FRAMES && stack.end < PP_STACK_ENDS);
        }
    }
}

static void use_dwarf(struct pp_symbols *symbols)
{
    look_up_lines(symbols);
    find_variables(symbols);
}

static void use_code(struct pp_symbols *symbols)
{
    disassemble(symbols);
    unwind(symbols);
}

static bool run_dwarf(const struct fuzz_target *target, struct bytes input)
{
    (void)target;
    return with_symbols(input, use_dwarf);
}

static bool run_code(const struct fuzz_target *target, struct bytes input)
{
    (void)target;
    return with_symbols(input, use_code);
}

static void add_elf_seeds(struct seeds seeds, const char *names)
{
    for (char name[32], path[4096]; pp_text_next_word(&names, name, sizeof name);) {
        snprintf(path, sizeof path, PP_FIRMWARE_DIR "/symbols/%s.elf", name);
        add_file_seeds(seeds, path);
    }
}

static void make_dwarf_seeds(const struct fuzz_target *target, struct seeds seeds)
{
    (void)target;
    add_elf_seeds(
        seeds, "dwarf2 dwarf4 dwarf5 lto big_endian at_zero classes habits compressed no_symbols no_aranges "
               "data2 data5 data_lto data_big_endian data_classes");
}

/* As the tests of disassembly do it, with its second section as VLE. */
static void add_as_powerpc(void *seeds, struct bytes elf)
{
    struct pp_buffer seed = {0};
    pp_buffer_append(&seed, elf.at, elf.size);
    size_t second = get_field(elf, offsetof(Elf32_Ehdr, e_shoff), 4) + 2 * sizeof(Elf32_Shdr);
    seed.data[offsetof(Elf32_Ehdr, e_machine) + 1] = EM_PPC;
    seed.data[second + offsetof(Elf32_Shdr, sh_flags)] = 0x10;
    add_seed(*(struct seeds *)seeds, &seed);
}

static void make_code_seeds(const struct fuzz_target *target, struct seeds seeds)
{
    (void)target;
    add_elf_seeds(seeds, "dwarf5 no_dwarf unwind_tables habits be32 be8");
    add_elf_seeds((struct seeds){add_as_powerpc, &seeds}, "power");
}

const struct fuzz_target elf_targets[] = {
    {"dwarf", run_dwarf, make_dwarf_seeds, pick_section},
    {"code", run_code, make_code_seeds, pick_section},
    {0},
};
