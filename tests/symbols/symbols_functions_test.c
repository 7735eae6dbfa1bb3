#include <elf.h>
#include <string.h>

#include "base/array.h"
#include "base/random.h"
#include "symbols/names.h"
#include "symbols/search.h"
#include "tests/symbols/support.h"

enum {
    FLASH = 0x08000000,
    RAM = 0x20000000
};

static void assert_function(const struct pp_symbols *symbols, const char *name, uint32_t start, uint32_t end)
{
    const struct pp_function *function = pp_symbols_function_at(symbols, start);
    assert_non_null(function);
    assert_string_equal(function->name, name);
    assert_int_equal(function->start, start);
    assert_int_equal(function->end, end);
    assert_ptr_equal(pp_symbols_function_at(symbols, end - 1), function);
    assert_ptr_equal(pp_symbols_function(symbols, function->index), function);
}

static void labels_marked_as_functions_stay_in_their_function(void **state)
{
    assert_function(open_input(*state, "habits.elf"), "reset", FLASH, FLASH + 12);
}

static void padding_between_functions_belongs_to_none(void **state)
{
    struct pp_symbols *symbols = open_input(*state, "habits.elf");
    assert_null(pp_symbols_function_at(symbols, FLASH + 12));
    assert_null(pp_symbols_function_at(symbols, FLASH - 1));
    assert_null(pp_symbols_function_at(symbols, UINT32_MAX));
}

static void a_function_of_size_0_ends_at_the_next_object(void **state)
{
    struct pp_symbols *symbols = open_input(*state, "habits.elf");
    assert_function(symbols, "no_size", FLASH + 0x20, FLASH + 0x40);
    assert_null(pp_symbols_function_at(symbols, FLASH + 0x40));
}

static void ti_functions_end_at_the_next_one_or_with_their_section(void **state)
{
    struct pp_symbols *symbols = open_input(*state, "be32.elf");
    assert_int_equal(pp_symbols_function_count(symbols), 3);
    assert_function(symbols, "reset", 0, 12);
    assert_function(symbols, "step", 12, 16);
    assert_function(symbols, "short_step", 16, 24);
    assert_true(pp_symbols_elf(symbols, 0)->big_endian);
}

static void the_default_handler_wins_over_its_aliases(void **state)
{
    assert_function(open_input(*state, "habits.elf"), "Default_Handler", FLASH + 0x60, FLASH + 0x62);
}

static void a_strong_public_name_wins_over_weak_and_reserved_ones(void **state)
{
    assert_function(open_input(*state, "habits.elf"), "strong_name", FLASH + 0x80, FLASH + 0x82);
}

static void a_global_label_without_a_type_is_a_function(void **state)
{
    assert_function(open_input(*state, "habits.elf"), "untyped", FLASH + 0xA0, FLASH + 0xC0);
}

static void a_function_goes_on_after_one_within_it(void **state)
{
    struct pp_symbols *symbols = open_input(*state, "habits.elf");
    assert_function(symbols, "surrounding", FLASH + 0xC0, FLASH + 0xC2);
    assert_function(symbols, "nested", FLASH + 0xC2, FLASH + 0xC4);
    assert_function(symbols, "surrounding", FLASH + 0xC4, FLASH + 0xC8);
}

static void a_keil_veneer_is_no_mapping_symbol(void **state)
{
    assert_function(open_input(*state, "habits.elf"), "$Ven$TT$L$$far", FLASH + 0xE0, FLASH + 0xE4);
}

static void a_size_cannot_reach_past_the_section(void **state)
{
    assert_function(open_input(*state, "habits.elf"), "oversized", FLASH + 0x140, FLASH + 0x144);
}

static void functions_without_bytes_are_named_but_not_in_the_image(void **state)
{
    struct pp_symbols *symbols = open_input(*state, "habits.elf");
    assert_function(symbols, "unpacked", RAM + 0x1000, RAM + 0x1004);
    assert_function(symbols, "in_rom", 0x1FFF0000, 0x1FFF0010);
    assert_int_equal(pp_symbols_fit(symbols, RAM + 0x1002), PP_FIT_INSTRUCTION);
    assert_int_equal(pp_symbols_image(symbols).count, 1);
    assert_int_equal(pp_symbols_image(symbols).segments[0].size, 0x144);
}

static void both_rust_manglings_are_read(void **state)
{
    struct pp_symbols *symbols = open_input(*state, "habits.elf");
    assert_function(symbols, "core::fmt::write", FLASH + 0x100, FLASH + 0x102);
    assert_function(symbols, "<app::Led as core::ops::Drop>::drop", FLASH + 0x102, FLASH + 0x104);
    assert_function(symbols, "app::motor::step", FLASH + 0x104, FLASH + 0x106);
}

static void only_the_suffix_of_a_specialised_copy_is_kept(void **state)
{
    struct pp_symbols *symbols = open_input(*state, "habits.elf");
    assert_string_equal(function_named(symbols, "tick")->linker_name, "tick.lto_priv.0");
    assert_function(symbols, "scale.constprop.0", FLASH + 0x108, FLASH + 0x10A);
}

static void a_name_that_only_looks_mangled_stays(void **state)
{
    assert_function(open_input(*state, "habits.elf"), "_Znot_mangled", FLASH + 0x10A, FLASH + 0x10C);
}

static void cpp_names_are_demangled(void **state)
{
    struct pp_symbols *symbols = open_input(*state, "classes.elf");
    assert_string_equal(function_named(symbols, "dsp::Filter<short>::step(short)")->linker_name,
                        "_ZN3dsp6FilterIsE4stepEs");
}

static void control_characters_in_names_are_replaced(void **state)
{
    struct fixture *fixture = *state;
    uint8_t *bytes = load_input(fixture, "no_dwarf.elf");
    uint8_t *name = memmem(bytes, fixture->bytes.size, "after_gap", 9);
    assert_non_null(name);
    name[1] = '\x1B';
    name[2] = 0xFF;
    struct pp_symbols *symbols =
        open_path(fixture, save_scratch(fixture, "a.elf", bytes, fixture->bytes.size));
    assert_string_equal(function_named(symbols, "a?\?er_gap")->linker_name, "a?\?er_gap");
}

static void dwarf_names_the_functions_when_the_symbol_table_is_gone(void **state)
{
    struct pp_symbols *symbols = open_input(*state, "no_symbols.elf");
    assert_int_equal(pp_symbols_function_count(symbols), 6);
    assert_function(symbols, "first", FLASH, FLASH + 4);
    assert_function(symbols, "in_ram", RAM, RAM + 4);
}

static void the_image_leaves_out_gaps_and_knows_where_ram_code_is_stored(void **state)
{
    struct pp_image image = pp_symbols_image(open_input(*state, "dwarf5.elf"));
    assert_int_equal(image.count, 3);
    assert_int_equal(image.segments[0].load_address, FLASH);
    assert_null(pp_image_bytes(&image, FLASH + 0x800, 1));
    assert_int_equal(image.segments[1].load_address, FLASH + 0x1000);
    assert_int_equal(image.segments[1].size, 4);
    assert_int_equal(image.segments[2].run_address, RAM);
    assert_int_equal(image.segments[2].load_address, FLASH + 0x2000);
    assert_int_equal(image.segments[2].size, 4);
    assert_memory_equal(image.segments[2].bytes, "\x05\xBE\x70\x47", 4);
}

static void the_hash_follows_the_code_and_not_the_debug_information(void **state)
{
    struct fixture *fixture = *state;
    uint64_t hash = pp_symbols_code_hash(open_input(fixture, "dwarf5.elf"), 0);
    assert_int_equal(pp_symbols_code_hash(open_input(fixture, "no_dwarf.elf"), 0), hash);

    uint8_t *bytes = load_input(fixture, "dwarf5.elf");
    uint8_t *code = memmem(bytes, fixture->bytes.size, "\x05\xBE\x70\x47", 4);
    assert_non_null(code);
    code[0]++;
    open_path(fixture, save_scratch(fixture, "a.elf", bytes, fixture->bytes.size));
    assert_int_not_equal(pp_symbols_code_hash(fixture->symbols, 0), hash);
}

static void the_earlier_elf_names_ram_that_both_copy_code_to(void **state)
{
    struct fixture *fixture = *state;
    struct pp_symbols *symbols = open_input(fixture, "application.elf");
    const struct pp_function *in_ram = function_named(symbols, "in_ram");
    assert_true(pp_symbols_add_elf(symbols, input_path(fixture, "dwarf5.elf"), NULL));
    assert_ptr_equal(pp_symbols_function_at(symbols, RAM), in_ram);
    assert_int_equal(pp_symbols_image(symbols).segments[4].load_address, FLASH + 0x12000);
}

static void a_name_that_expands_without_end_is_cut(void **state)
{
    /* Each parameter is a template of twice the one before. */
    struct fixture *fixture = *state;
    struct pp_names *names = pp_names_new();
    pp_buffer_printf(&fixture->bytes, "_Z1f1AIiiE");
    for (const char *before = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *before; before++)
        pp_buffer_printf(&fixture->bytes, "S_IS%c_S%c_E", *before, *before);
    const char *name = pp_names_demangle(names, fixture->bytes.data);
    assert_int_equal(strlen(name), 4095);
    assert_contains(name, "f(A<int, int>, A<A<int, int>, A<int, int> >, ");
    pp_names_free(names);
}

static void many_addresses_are_sorted_and_found(void **state)
{
    (void)state;
    struct {
        uint32_t address, complement;
    } items[1000];
    uint64_t seed = 1;
    for (size_t i = 0; i < PP_COUNT(items); i++) {
        items[i].address = (uint32_t)pp_random(&seed);
        items[i].complement = ~items[i].address;
    }
    PP_SORT_BY_ADDRESS(items, PP_COUNT(items));
    for (size_t i = 0; i < PP_COUNT(items); i++) {
        assert_int_equal(items[i].complement, ~items[i].address);
        assert_int_equal(PP_COUNT_UP_TO(items, PP_COUNT(items), items[i].address - 1), i);
        assert_int_equal(PP_COUNT_UP_TO(items, PP_COUNT(items), items[i].address), i + 1);
    }
}

static void a_second_elf_adds_functions_and_keeps_the_indexes(void **state)
{
    struct fixture *fixture = *state;
    struct pp_symbols *symbols = open_input(fixture, "application.elf");
    const struct pp_function *first = pp_symbols_function(symbols, 0);
    assert_true(pp_symbols_add_elf(symbols, input_path(fixture, "dwarf5.elf"), NULL));

    assert_ptr_equal(pp_symbols_function(symbols, 0), first);
    assert_function(symbols, "first", FLASH, FLASH + 4);
    assert_function(symbols, "first", FLASH + 0x10000, FLASH + 0x10004);
    assert_locations(symbols, FLASH + 0x11000, "after_gap /src/program.c:602");
    assert_int_equal(pp_symbols_elf_count(symbols), 2);
    assert_string_equal(pp_symbols_elf(symbols, 1)->path, fixture->path);
    assert_int_equal(pp_symbols_elf(symbols, 1)->machine, EM_ARM);
    assert_int_equal(pp_symbols_image(symbols).count, 5);
    assert_string_equal(pp_symbols_image(symbols).segments[0].origin, fixture->path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SYMBOLS_TEST(labels_marked_as_functions_stay_in_their_function),
        SYMBOLS_TEST(padding_between_functions_belongs_to_none),
        SYMBOLS_TEST(a_function_of_size_0_ends_at_the_next_object),
        SYMBOLS_TEST(ti_functions_end_at_the_next_one_or_with_their_section),
        SYMBOLS_TEST(the_default_handler_wins_over_its_aliases),
        SYMBOLS_TEST(a_strong_public_name_wins_over_weak_and_reserved_ones),
        SYMBOLS_TEST(a_global_label_without_a_type_is_a_function),
        SYMBOLS_TEST(a_function_goes_on_after_one_within_it),
        SYMBOLS_TEST(a_keil_veneer_is_no_mapping_symbol),
        SYMBOLS_TEST(a_size_cannot_reach_past_the_section),
        SYMBOLS_TEST(functions_without_bytes_are_named_but_not_in_the_image),
        SYMBOLS_TEST(both_rust_manglings_are_read),
        SYMBOLS_TEST(only_the_suffix_of_a_specialised_copy_is_kept),
        SYMBOLS_TEST(a_name_that_only_looks_mangled_stays),
        SYMBOLS_TEST(cpp_names_are_demangled),
        SYMBOLS_TEST(control_characters_in_names_are_replaced),
        SYMBOLS_TEST(dwarf_names_the_functions_when_the_symbol_table_is_gone),
        SYMBOLS_TEST(the_image_leaves_out_gaps_and_knows_where_ram_code_is_stored),
        SYMBOLS_TEST(the_hash_follows_the_code_and_not_the_debug_information),
        SYMBOLS_TEST(the_earlier_elf_names_ram_that_both_copy_code_to),
        SYMBOLS_TEST(a_name_that_expands_without_end_is_cut),
        SYMBOLS_TEST(many_addresses_are_sorted_and_found),
        SYMBOLS_TEST(a_second_elf_adds_functions_and_keeps_the_indexes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
