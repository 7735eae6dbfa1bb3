#include <unistd.h>

#include "base/array.h"
#include "base/os/thread.h"
#include "tests/symbols/support.h"

static void assert_program(struct pp_symbols *symbols)
{
    assert_true(pp_symbols_elf(symbols, 0)->has_lines);
    assert_locations(symbols, address_of(symbols, "first", "bkpt #1"), "first /src/program.c:302");
    assert_locations(symbols, address_of(symbols, "outer", "bkpt #2"),
                     "middle /src/inlined.h:107, outer /src/program.c:402");
    assert_locations(symbols, address_of(symbols, "outer", "bkpt #3"),
                     "innermost /src/inlined.h:102, middle /src/inlined.h:108, outer /src/program.c:402");
    assert_locations(symbols, address_of(symbols, "in_ram", "bkpt #5"), "in_ram /src/program.c:502");
    assert_origin(symbols, "first", "/src/program.c", 300);
    assert_origin(symbols, "outer", "/src/program.c", 400);
}

static void dwarf_2_to_5_give_the_same_lines(void **state)
{
    assert_program(open_input(*state, "dwarf2.elf"));
    assert_program(open_input(*state, "dwarf3.elf"));
    assert_program(open_input(*state, "dwarf4.elf"));
    assert_program(open_input(*state, "dwarf5.elf"));
}

static void lines_need_no_address_table(void **state)
{
    assert_program(open_input(*state, "no_aranges.elf"));
}

static void lines_need_no_symbol_table(void **state)
{
    assert_program(open_input(*state, "no_symbols.elf"));
}

static void compressed_dwarf_is_read(void **state)
{
    assert_program(open_input(*state, "compressed.elf"));
    assert_program(open_input(*state, "gnu_compressed.elf"));
}

static void big_endian_dwarf_is_read(void **state)
{
    assert_program(open_input(*state, "big_endian.elf"));
}

static void lto_takes_names_and_files_from_other_units(void **state)
{
    struct pp_symbols *symbols = open_input(*state, "lto.elf");
    assert_program(symbols);
    assert_locations(symbols, address_of(symbols, "outer", "bkpt #4"),
                     "from_elsewhere /src/elsewhere.c:802, outer /src/program.c:403");
}

static void a_real_function_at_0_wins_over_discarded_ones(void **state)
{
    struct pp_symbols *symbols = open_input(*state, "at_zero.elf");
    assert_int_equal(function_named(symbols, "first")->start, 0);
    assert_program(symbols);
}

static void twins_at_0_that_cannot_be_told_apart_give_no_line(void **state)
{
    struct pp_symbols *symbols = open_input(*state, "split_at_zero.elf");
    assert_locations(symbols, 0, "");
    assert_locations(symbols, 0x1000, "after_gap /src/program.c:602");
}

static void discarded_code_lends_no_lines_to_the_flash_under_it(void **state)
{
    struct pp_symbols *symbols = open_input(*state, "above_zero.elf");
    assert_program(symbols);
    assert_locations(symbols, 0, "");
    assert_locations(symbols, 0x180, "");
}

static void a_line_ends_with_its_function(void **state)
{
    struct pp_symbols *symbols = open_input(*state, "trailing.elf");
    assert_locations(symbols, 0x08000002, "reset /src/trailing.c:13");
    assert_locations(symbols, address_of(symbols, "trailing", "bkpt #2"), "");
}

static void assembly_at_0_keeps_its_lines(void **state)
{
    struct pp_symbols *symbols = open_input(*state, "be32.elf");
    assert_locations(symbols, 4, "reset /src/vectors.asm:6");
    assert_origin(symbols, "step", "/src/vectors.asm", 9);
}

static void methods_and_lambdas_have_their_inlined_calls(void **state)
{
    struct pp_symbols *symbols = open_input(*state, "classes.elf");
    assert_locations(symbols, address_of(symbols, "dsp::Filter<short>::step(short)", "bkpt #1"),
                     "dsp::Filter<short>::tap() /src/classes.cpp:15, "
                     "dsp::Filter<short>::step(short) /src/classes.cpp:19");
    assert_locations(symbols, address_of(symbols, "reset::{lambda(int)#1}::operator()(int) const", "bkpt #1"),
                     "dsp::Filter<int>::tap() /src/classes.cpp:15, "
                     "reset::{lambda(int)#1}::operator()(int) const /src/classes.cpp:29");
}

static void a_windows_folder_is_not_put_under_the_compilation_folder(void **state)
{
    assert_locations(open_input(*state, "habits.elf"), 0x08000002,
                     "reset C:\\Work\\My App\\mdk\\..\\src/main.c:8");
}

static void without_dwarf_there_are_names_and_no_lines(void **state)
{
    struct pp_symbols *symbols = open_input(*state, "no_dwarf.elf");
    assert_false(pp_symbols_elf(symbols, 0)->has_lines);
    assert_locations(symbols, 0x08000000, "");
    assert_origin(symbols, "first", "", 0);
}

static void a_rebuild_after_opening_changes_nothing(void **state)
{
    struct fixture *fixture = *state;
    const uint8_t *bytes = load_input(fixture, "dwarf5.elf");
    struct pp_symbols *symbols =
        open_path(fixture, save_scratch(fixture, "a.elf", bytes, fixture->bytes.size));
    assert_int_equal(truncate(fixture->path, 0), 0);
    assert_program(symbols);
}

struct reader {
    struct pp_symbols *symbols;
    struct pp_thread *thread;
    struct pp_location locations[PP_MAX_INLINE_DEPTH];
    size_t count;
};

static void locate_first(void *context)
{
    struct reader *reader = context;
    reader->count = pp_symbols_locate(reader->symbols, 0x08000000, reader->locations);
}

static void threads_may_ask_first_at_the_same_time(void **state)
{
    struct pp_symbols *symbols = open_input(*state, "dwarf5.elf");
    struct reader readers[4];
    for (size_t i = 0; i < PP_COUNT(readers); i++) {
        readers[i] = (struct reader){.symbols = symbols};
        readers[i].thread = pp_thread_start(locate_first, &readers[i], NULL);
    }
    for (size_t i = 0; i < PP_COUNT(readers); i++)
        pp_thread_join(readers[i].thread);
    for (size_t i = 0; i < PP_COUNT(readers); i++) {
        assert_int_equal(readers[i].count, 1);
        assert_string_equal(readers[i].locations[0].function, "first");
        assert_int_equal(readers[i].locations[0].line, 302);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SYMBOLS_TEST(dwarf_2_to_5_give_the_same_lines),
        SYMBOLS_TEST(lines_need_no_address_table),
        SYMBOLS_TEST(lines_need_no_symbol_table),
        SYMBOLS_TEST(compressed_dwarf_is_read),
        SYMBOLS_TEST(big_endian_dwarf_is_read),
        SYMBOLS_TEST(lto_takes_names_and_files_from_other_units),
        SYMBOLS_TEST(a_real_function_at_0_wins_over_discarded_ones),
        SYMBOLS_TEST(twins_at_0_that_cannot_be_told_apart_give_no_line),
        SYMBOLS_TEST(discarded_code_lends_no_lines_to_the_flash_under_it),
        SYMBOLS_TEST(a_line_ends_with_its_function),
        SYMBOLS_TEST(assembly_at_0_keeps_its_lines),
        SYMBOLS_TEST(methods_and_lambdas_have_their_inlined_calls),
        SYMBOLS_TEST(a_windows_folder_is_not_put_under_the_compilation_folder),
        SYMBOLS_TEST(without_dwarf_there_are_names_and_no_lines),
        SYMBOLS_TEST(a_rebuild_after_opening_changes_nothing),
        SYMBOLS_TEST(threads_may_ask_first_at_the_same_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
