#include <string.h>

#include "tests/symbols/support.h"

static void restore(struct pp_symbols *symbols, const char *name, uint32_t start, uint32_t end)
{
    struct pp_function function = {
        .name = name, .linker_name = name, .start = start, .end = end, .index = 99};
    assert_true(pp_symbols_restore_function(symbols, &function, &(struct pp_location){name, "a.c", 7}, NULL));
}

static void functions_come_back_in_any_order(void **state)
{
    struct pp_symbols *symbols = clear_symbols(*state);
    restore(symbols, "high", 0x300, 0x310);
    restore(symbols, "low", 0, 0x10);
    restore(symbols, "between", 0x10, 0x20);
    assert_string_equal(pp_symbols_function_at(symbols, 0x0F)->name, "low");
    assert_int_equal(pp_symbols_function_at(symbols, 0x10)->index, 2);
    assert_int_equal(pp_symbols_function_at(symbols, 0x30F)->index, 0);
    assert_null(pp_symbols_function_at(symbols, 0x20));
    assert_origin(symbols, "low", "a.c", 7);
}

static void a_repeated_overlapping_or_empty_function_is_ignored(void **state)
{
    struct pp_symbols *symbols = clear_symbols(*state);
    restore(symbols, "kept", 0x100, 0x110);
    restore(symbols, "kept", 0x100, 0x110);
    restore(symbols, "around", 0xF0, 0x120);
    restore(symbols, "empty", 0x200, 0x200);
    assert_int_equal(pp_symbols_function_count(symbols), 1);
}

static void strings_are_copied_and_made_printable(void **state)
{
    struct pp_symbols *symbols = clear_symbols(*state);
    char name[] = "red\x1B[31m";
    restore(symbols, name, 0, 4);
    memset(name, 'x', sizeof name - 1);
    assert_string_equal(pp_symbols_function(symbols, 0)->name, "red?[31m");
}

static void locations_come_back_for_their_own_address(void **state)
{
    struct pp_symbols *symbols = clear_symbols(*state);
    const struct pp_location locations[] = {{"inner", "a.h", 1}, {"outer", "a.c", 2}};
    for (uint32_t address = 0; address < 4000; address += 4)
        assert_true(pp_symbols_restore_locations(symbols, address, locations + 1, 1, NULL));
    assert_true(pp_symbols_restore_locations(symbols, 8, locations, 2, NULL));
    assert_locations(symbols, 0, "outer a.c:2");
    assert_locations(symbols, 8, "inner a.h:1, outer a.c:2");
    assert_locations(symbols, 10, "");
}

static void a_restored_function_has_no_code(void **state)
{
    struct pp_symbols *symbols = clear_symbols(*state);
    restore(symbols, "gone", 0x100, 0x110);
    struct pp_instruction *instructions = NULL;
    size_t count = 1;
    assert_true(pp_disassemble(symbols, pp_symbols_function(symbols, 0), &instructions, &count, NULL));
    assert_int_equal(count, 0);
    assert_int_equal(pp_symbols_fit(symbols, 0x100), PP_FIT_OUTSIDE);
}

static void an_elf_that_is_there_has_the_last_word(void **state)
{
    struct pp_symbols *symbols = open_input(*state, "dwarf5.elf");
    restore(symbols, "older", 0x08000000, 0x08000004);
    assert_true(
        pp_symbols_restore_locations(symbols, 0x08000000, &(struct pp_location){"older", "a.c", 1}, 1, NULL));
    assert_locations(symbols, 0x08000000, "first /src/program.c:302");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SYMBOLS_TEST(functions_come_back_in_any_order),
        SYMBOLS_TEST(a_repeated_overlapping_or_empty_function_is_ignored),
        SYMBOLS_TEST(strings_are_copied_and_made_printable),
        SYMBOLS_TEST(locations_come_back_for_their_own_address),
        SYMBOLS_TEST(a_restored_function_has_no_code),
        SYMBOLS_TEST(an_elf_that_is_there_has_the_last_word),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
