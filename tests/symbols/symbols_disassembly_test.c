#include <elf.h>
#include <stdlib.h>

#include "tests/symbols/support.h"

enum {
    FLASH = 0x08000000
};

static void assert_listing(struct pp_symbols *symbols, const char *name, const char *expected)
{
    const struct pp_function *function = function_named(symbols, name);
    struct pp_instruction *instructions = NULL;
    size_t count = 0;
    assert_true(pp_disassemble(symbols, function, &instructions, &count, NULL));
    struct pp_buffer text = {0};
    uint32_t address = function->start;
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(instructions[i].address, address);
        address += instructions[i].size;
        pp_buffer_printf(&text, "%s%s", i > 0 ? "; " : "", instructions[i].text);
    }
    assert_string_equal(pp_buffer_text(&text), expected);
    pp_buffer_free(&text);
    free(instructions);
}

/* A letter for each halfword: Instruction, Misplaced or Outside. */
static void assert_fits(struct pp_symbols *symbols, uint32_t start, const char *expected)
{
    static const char letters[] = {
        [PP_FIT_OUTSIDE] = 'O', [PP_FIT_INSTRUCTION] = 'I', [PP_FIT_MISPLACED] = 'M'};
    char found[32] = "";
    for (uint32_t i = 0; expected[i]; i++)
        found[i] = letters[pp_symbols_fit(symbols, start + 2 * i)];
    assert_string_equal(found, expected);
}

/* Relabels power.elf as PowerPC, and its second section as VLE. Its fields are big-endian. */
static struct pp_symbols *open_power(struct fixture *fixture)
{
    uint8_t *bytes = load_input(fixture, "power.elf");
    bytes[offsetof(Elf32_Ehdr, e_machine) + 1] = EM_PPC;
    size_t sections = 0;
    for (size_t i = 0; i < 4; i++)
        sections = sections << 8 | bytes[offsetof(Elf32_Ehdr, e_shoff) + i];
    bytes[sections + 2 * sizeof(Elf32_Shdr) + offsetof(Elf32_Shdr, sh_flags)] |= 0x10;
    return open_path(fixture, save_scratch(fixture, "power.elf", bytes, fixture->bytes.size));
}

static void calls_are_named_and_literals_are_data(void **state)
{
    assert_listing(open_input(*state, "habits.elf"), "reset",
                   "push {lr}; bl no_size; ldr r0, [pc, #0]; .word 0x20000000");
}

static void a_branch_within_the_function_shows_its_address(void **state)
{
    assert_int_equal(address_of(open_input(*state, "habits.elf"), "no_size", "b 0x08000022"), FLASH + 0x24);
}

static void listing_goes_on_past_what_capstone_does_not_know(void **state)
{
    assert_listing(open_input(*state, "habits.elf"), "wide",
                   "bl wide; bl 0x08000124; nop; vmaxnm.f32 s0, s0, s1; .inst 0xfb80 0x00f0");
}

static void big_endian_arm_is_read_in_both_byte_orders(void **state)
{
    const char *const names[] = {"be32.elf", "be8.elf"};
    for (size_t i = 0; i < 2; i++) {
        struct pp_symbols *symbols = open_input(*state, names[i]);
        assert_listing(symbols, "reset", "ldr r0, [pc]; bl step; .word 0x12345678");
        assert_int_equal(address_of(symbols, "short_step", "add.w r0, r1, #1"), 16);
        assert_fits(symbols, 0, "IMIMMMIMIMI");
    }
}

static void book_e_is_disassembled(void **state)
{
    struct pp_symbols *symbols = open_power(*state);
    assert_listing(symbols, "reset", "li r3, 1; bl leaf");
    assert_listing(symbols, "leaf", "blr");
    assert_fits(symbols, 0x01000000, "IMIMIMO");
}

static void vle_is_disassembled(void **state)
{
    struct pp_symbols *symbols = open_power(*state);
#ifdef PP_OPCODES_FILE
    assert_listing(symbols, "packed", "se_li r3, 1; e_li r3, 131636; se_blr; se_bl packed");
#else
    assert_listing(symbols, "packed", ".inst 0x4813; .inst 0x7060 0x1234; .inst 0x0004; .inst 0xe9fc");
#endif
    assert_fits(symbols, 0x01001000, "IIMIIO");
}

static void a_function_without_bytes_has_no_instructions(void **state)
{
    assert_listing(open_input(*state, "habits.elf"), "unpacked", "");
}

static void only_the_first_byte_of_an_instruction_fits(void **state)
{
    struct pp_symbols *symbols = open_input(*state, "habits.elf");
    assert_fits(symbols, FLASH - 2, "OIIMIMM");
    assert_fits(symbols, FLASH + 1, "MMMM");
    assert_fits(symbols, FLASH + 0x120, "IMIMIIMIM");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SYMBOLS_TEST(calls_are_named_and_literals_are_data),
        SYMBOLS_TEST(a_branch_within_the_function_shows_its_address),
        SYMBOLS_TEST(listing_goes_on_past_what_capstone_does_not_know),
        SYMBOLS_TEST(big_endian_arm_is_read_in_both_byte_orders),
        SYMBOLS_TEST(book_e_is_disassembled),
        SYMBOLS_TEST(vle_is_disassembled),
        SYMBOLS_TEST(a_function_without_bytes_has_no_instructions),
        SYMBOLS_TEST(only_the_first_byte_of_an_instruction_fits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
