#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/bytes.h"
#include "base/random.h"
#include "base/text.h"
#include "tests/symbols/support.h"

enum {
    ROUNDS = 400,
    MOST_CHANGES = 6,
    MOST_LOOK_UPS = 128
};

static void assert_printable(const char *text)
{
    char *copy = pp_text_printable_copy(text);
    assert_string_equal(copy, text);
    free(copy);
}

static void assert_sound_function(struct pp_symbols *symbols, const struct pp_function *function)
{
    assert_true(function->start < function->end);
    assert_ptr_equal(pp_symbols_function_at(symbols, function->start), function);
    assert_ptr_equal(pp_symbols_function_at(symbols, function->end - 1), function);
    assert_printable(function->name);
    assert_printable(pp_symbols_function_origin(symbols, function).file);

    struct pp_instruction *instructions = NULL;
    size_t count = 0;
    assert_true(pp_disassemble(symbols, function, &instructions, &count, NULL));
    for (size_t i = 0; i < PP_MIN(count, MOST_LOOK_UPS); i++) {
        assert_in_range(instructions[i].address, function->start, function->end - instructions[i].size);
        assert_int_not_equal(pp_symbols_fit(symbols, instructions[i].address), PP_FIT_OUTSIDE);
        struct pp_location locations[PP_MAX_INLINE_DEPTH];
        for (size_t depth = pp_symbols_locate(symbols, instructions[i].address, locations); depth > 0;
             depth--) {
            assert_printable(locations[depth - 1].function);
            assert_printable(locations[depth - 1].file);
        }
    }
    free(instructions);
}

/* Most of a small ELF file is padding, so a change is aimed at a section or at the headers. */
static size_t pick_offset(const uint8_t *original, size_t size, uint64_t *seed)
{
    size_t table = pp_get_le32(original + offsetof(Elf32_Ehdr, e_shoff));
    size_t count = pp_get_le16(original + offsetof(Elf32_Ehdr, e_shnum));
    const uint8_t *section = original + table + pp_random(seed) % count * sizeof(Elf32_Shdr);
    size_t start = pp_get_le32(section + offsetof(Elf32_Shdr, sh_offset));
    size_t length = pp_get_le32(section + offsetof(Elf32_Shdr, sh_size));
    if (length == 0)
        return pp_random(seed) % (sizeof(Elf32_Ehdr) + 4 * sizeof(Elf32_Phdr));
    if (pp_random(seed) % 8 == 0)
        return pp_random_between(seed, table, size - 1);
    return (start + pp_random(seed) % length) % size;
}

static void damage(struct fixture *fixture, const char *name, uint64_t seed)
{
    const uint8_t *original = load_input(fixture, name);
    size_t size = fixture->bytes.size;
    uint8_t *bytes = test_malloc(size);
    unsigned opened = 0;
    for (unsigned round = 0; round < ROUNDS; round++) {
        memcpy(bytes, original, size);
        for (uint64_t left = pp_random_between(&seed, 1, MOST_CHANGES); left > 0; left--) {
            const uint8_t values[] = {0, 0xFF, (uint8_t)(pp_random(&seed) % 32), (uint8_t)pp_random(&seed)};
            size_t offset = pick_offset(original, size, &seed);
            bytes[offset] = values[pp_random(&seed) % PP_COUNT(values)];
        }
        struct pp_symbols *symbols = clear_symbols(fixture);
        fixture->err = (pp_error){0};
        if (pp_symbols_add_elf(symbols, save_scratch(fixture, name, bytes, size), &fixture->err))
            opened++;
        else
            assert_true(fixture->err.message[0] && fixture->err.hint[0]);
        for (size_t i = 0; i < pp_symbols_function_count(symbols); i++)
            assert_sound_function(symbols, pp_symbols_function(symbols, i));
    }
    test_free(bytes);
    assert_in_range(opened, ROUNDS / 2, ROUNDS - 1);
}

static void damaged_dwarf_3_gives_sound_answers_or_an_error(void **state)
{
    damage(*state, "dwarf3.elf", 1);
}

static void damaged_lto_dwarf_gives_sound_answers_or_an_error(void **state)
{
    damage(*state, "lto.elf", 2);
}

static void damaged_code_at_0_gives_sound_answers_or_an_error(void **state)
{
    damage(*state, "at_zero.elf", 3);
}

static void damaged_symbols_give_sound_answers_or_an_error(void **state)
{
    damage(*state, "habits.elf", 4);
}

static void damaged_dwarf_without_symbols_gives_sound_answers_or_an_error(void **state)
{
    damage(*state, "no_symbols.elf", 5);
}

static void damaged_compressed_dwarf_gives_sound_answers_or_an_error(void **state)
{
    damage(*state, "compressed.elf", 6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SYMBOLS_TEST(damaged_dwarf_3_gives_sound_answers_or_an_error),
        SYMBOLS_TEST(damaged_lto_dwarf_gives_sound_answers_or_an_error),
        SYMBOLS_TEST(damaged_code_at_0_gives_sound_answers_or_an_error),
        SYMBOLS_TEST(damaged_symbols_give_sound_answers_or_an_error),
        SYMBOLS_TEST(damaged_dwarf_without_symbols_gives_sound_answers_or_an_error),
        SYMBOLS_TEST(damaged_compressed_dwarf_gives_sound_answers_or_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
