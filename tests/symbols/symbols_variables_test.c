#include "base/array.h"
#include "symbols/variables.h"
#include "tests/symbols/support.h"

static const char *const builds[] = {"data2.elf", "data5.elf", "data_lto.elf", "data_big_endian.elf"};

static uint32_t address_named(struct pp_symbols *symbols, const char *path)
{
    struct pp_variable variable;
    pp_error err;
    if (!pp_variable_find(symbols, path, &variable, &err))
        fail_msg("%s", err.message);
    uint32_t address = variable.address;
    pp_variable_free(&variable);
    return address;
}

static void assert_part(struct pp_symbols *symbols, const char *path, uint32_t address, uint32_t size,
                        enum pp_value_kind kind)
{
    struct pp_variable variable;
    assert_true(pp_variable_find(symbols, path, &variable, NULL));
    assert_int_equal(variable.address, address);
    assert_int_equal(variable.type.size, size);
    assert_int_equal(variable.type.kind, kind);
    pp_variable_free(&variable);
}

static void assert_refused(struct fixture *fixture, const char *path, const char *message, const char *hint)
{
    struct pp_variable variable;
    assert_false(pp_variable_find(fixture->symbols, path, &variable, &fixture->err));
    assert_int_equal(fixture->err.code, PP_E_ARGUMENT);
    assert_contains(fixture->err.message, message);
    assert_contains(fixture->err.hint, hint);
}

static void members_and_elements_have_their_places_and_types(void **state)
{
    for (size_t i = 0; i < PP_COUNT(builds); i++) {
        struct pp_symbols *symbols = open_input(*state, builds[i]);
        uint32_t motor = address_named(symbols, "motor"), grid = address_named(symbols, "grid");
        char name[32];
        uint32_t start;
        assert_true(pp_variable_at(symbols, motor + 31, name, sizeof name, &start));
        assert_string_equal(name, "motor");
        assert_int_equal(start, motor);
        assert_part(symbols, "motor", motor, 32, PP_VALUE_AGGREGATE);
        assert_part(symbols, "motor.speed", motor + 2, 2, PP_VALUE_SIGNED);
        assert_part(symbols, "motor.current", motor + 4, 4, PP_VALUE_FLOAT);
        assert_part(symbols, "motor.flags.on", motor + 12, 1, PP_VALUE_BOOL);
        assert_part(symbols, "motor.exact", motor + 16, 8, PP_VALUE_FLOAT);
        assert_part(symbols, "motor.name", motor + 24, 8, PP_VALUE_TEXT);
        assert_part(symbols, "motors[2].id", address_named(symbols, "motors") + 64, 1, PP_VALUE_UNSIGNED);
        assert_part(symbols, "grid[2]", grid + 20, 10, PP_VALUE_AGGREGATE);
        assert_part(symbols, "grid[2][0x3]", grid + 26, 2, PP_VALUE_UNSIGNED);
        assert_part(symbols, "reset::rounds", address_named(symbols, "rounds"), 1, PP_VALUE_SIGNED);
    }
}

static void assert_reads_as(struct pp_symbols *symbols, const char *path, const uint8_t *motor,
                            const char *text)
{
    struct pp_variable variable;
    assert_true(pp_variable_find(symbols, path, &variable, NULL));
    assert_true(pp_value_is_scalar(&variable.type));
    uint64_t value =
        pp_value_from_bytes(&variable.type, motor + (variable.address - address_named(symbols, "motor")));
    char shown[64];
    pp_value_format(shown, sizeof shown, &variable.type, value);
    assert_string_equal(shown, text);
    uint64_t parsed;
    assert_true(pp_value_parse(&variable.type, text, &parsed));
    assert_int_equal(parsed, value);
    pp_variable_free(&variable);
}

static void values_read_in_either_byte_order(void **state)
{
    static const uint8_t little[] = {9, 0, 0x18, 0xFC, 0, 0, 0x60, 0x40, 0xFF, 0xFF, 0, 0, 1, 0xF5, 0x03, 0};
    static const uint8_t big[] = {9, 0, 0xFC, 0x18, 0x40, 0x60, 0, 0, 0xFF, 0xFF, 0, 0, 1, 0xBF, 0x80, 0};
    for (size_t i = 0; i < PP_COUNT(builds); i++) {
        struct pp_symbols *symbols = open_input(*state, builds[i]);
        const uint8_t *motor = pp_symbols_elf(symbols, 0)->big_endian ? big : little;
        assert_reads_as(symbols, "motor.speed", motor, "-1000");
        assert_reads_as(symbols, "motor.current", motor, "3.5");
        assert_reads_as(symbols, "motor.mode", motor, "REVERSE");
        assert_reads_as(symbols, "motor.flags.on", motor, "true");
        assert_reads_as(symbols, "motor.flags.low", motor, "5");
        assert_reads_as(symbols, "motor.flags.high", motor, "-2");
    }
}

static void a_value_that_does_not_fit_is_refused(void **state)
{
    (void)state;
    const struct pp_value_type byte = {.size = 1}, small = {.kind = PP_VALUE_SIGNED, .size = 1};
    uint64_t value;
    assert_true(pp_value_parse(&small, "0xFF", &value));
    assert_int_equal(value, UINT64_MAX);
    assert_true(pp_value_parse(&small, "-128", &value) && pp_value_parse(&byte, "255", &value));
    static const char *const wrong[] = {"256", "-129", "0x100", "",
                                        "1.5", "--1",  "on",    "18446744073709551616"};
    for (size_t i = 0; i < PP_COUNT(wrong); i++)
        assert_false(pp_value_parse(&byte, wrong[i], &value) || pp_value_parse(&small, wrong[i], &value));
    assert_false(pp_value_parse(&byte, "-1", &value) || pp_value_parse(&small, "128", &value));
}

static void one_pointer_is_followed_even_to_a_hidden_type(void **state)
{
    struct pp_symbols *symbols = open_input(*state, "data5.elf");
    struct pp_variable variable;
    assert_true(pp_variable_find(symbols, "handle->second", &variable, NULL));
    assert_true(variable.indirect);
    assert_int_equal(variable.pointer_address, address_named(symbols, "handle"));
    assert_int_equal(variable.address, 4);
    assert_part(symbols, "chosen->name", 24, 8, PP_VALUE_TEXT);
}

static void statics_of_one_name_go_by_their_file(void **state)
{
    struct pp_symbols *symbols = open_input(*state, "data5.elf");
    assert_refused(*state, "twin", "several variables", "data.c:twin or data_elsewhere.c:twin");
    assert_int_not_equal(address_named(symbols, "data.c:twin"),
                         address_named(symbols, "data_elsewhere.c:twin"));
}

static void cpp_names_and_base_classes(void **state)
{
    struct pp_symbols *symbols = open_input(*state, "data_classes.elf");
    uint32_t pump = address_named(symbols, "pump");
    assert_part(symbols, "drive::pump.ticks", pump, 4, PP_VALUE_SIGNED);
    assert_part(symbols, "drive::pump.flow", pump + 4, 2, PP_VALUE_SIGNED);
    assert_part(symbols, "Pump::count", address_named(symbols, "drive::Pump::count"), 4, PP_VALUE_SIGNED);
}

static void mistakes_are_named(void **state)
{
    open_input(*state, "data5.elf");
    assert_refused(*state, "moter.speed", "no global or static variable 'moter'", "did you mean 'motor'?");
    assert_refused(*state, "motor.sped", "'motor' has no member 'sped'", "did you mean 'speed'?");
    assert_refused(*state, "grid[3]", "has 3 elements", "");
    assert_refused(*state, "grid[i]", "a number in brackets", "");
    assert_refused(*state, "motor.id[0]", "'motor.id' is no array", "");
    assert_refused(*state, "chosen.id", "is a pointer", "");
    assert_refused(*state, "unused", "optimised away", "volatile");
    assert_refused(*state, ".id", "names no variable", "");
}

static void without_dwarf_a_symbol_is_unsigned(void **state)
{
    uint32_t address = address_named(open_input(*state, "dwarf5.elf"), "counter");
    assert_part(open_input(*state, "no_dwarf.elf"), "counter", address, 4, PP_VALUE_UNSIGNED);
    assert_refused(*state, "counter.low", "does not give the type", "-g");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SYMBOLS_TEST(members_and_elements_have_their_places_and_types),
        SYMBOLS_TEST(values_read_in_either_byte_order),
        SYMBOLS_TEST(a_value_that_does_not_fit_is_refused),
        SYMBOLS_TEST(one_pointer_is_followed_even_to_a_hidden_type),
        SYMBOLS_TEST(statics_of_one_name_go_by_their_file),
        SYMBOLS_TEST(cpp_names_and_base_classes),
        SYMBOLS_TEST(mistakes_are_named),
        SYMBOLS_TEST(without_dwarf_a_symbol_is_unsigned),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
