/* The built-in chip files, run against registers that are written out here from the vendors' figures. */
#include "tests/test.h"

#include <string.h>

#include "base/array.h"
#include "targets/catalog.h"
#include "targets/chip_steps.h"
#include "targets/cortex_m/identify.h"

enum {
    M0 = 0xC20,
    M0_PLUS = 0xC60,
    M3 = 0xC23,
    M4 = 0xC24,
    M7 = 0xC27,
    M33 = 0xD21,
    ST = 0x020,
    NORDIC = 0x244,
    ARM = 0x43B,
    MOST_WORDS = 32,
};

struct word {
    uint32_t address, value;
};

/* Every word that is touched joins the list, as 0. */
struct bus {
    struct pp_probe probe;
    struct word words[MOST_WORDS];
};

static uint32_t *word_at(struct bus *bus, uint32_t address)
{
    size_t i = 0;
    while (bus->words[i].address && bus->words[i].address != address)
        i++;
    assert_true(i + 1 < MOST_WORDS);
    bus->words[i].address = address;
    return &bus->words[i].value;
}

static bool read_word(struct pp_probe *probe, uint32_t address, uint32_t *words, size_t count, pp_error *err)
{
    (void)err;
    assert_int_equal(count, 1);
    *words = *word_at((struct bus *)probe, address);
    return true;
}

static bool write_word(struct pp_probe *probe, uint32_t address, uint32_t value, unsigned size, pp_error *err)
{
    (void)err;
    assert_int_equal(size, 4);
    *word_at((struct bus *)probe, address) = value;
    return true;
}

static const struct pp_probe_ops bus_ops = {.read = read_word, .write = write_word};

static const struct specimen {
    const char *family; /* "" if none may match. */
    uint32_t core, designer, part;
    struct word id; /* The only register that may be read. */
} specimens[] = {
    {"stm32f0", M0, ST, 0x440, {0x40015800, 0x20006440}},
    {"stm32g0", M0_PLUS, ST, 0x460, {0x40015800, 0x20006460}},
    {"stm32l0", M0_PLUS, ST, 0x447, {0x40015800, 0x20086447}},
    {"stm32f1", M3, ST, 0x410, {0xE0042000, 0x20036410}},
    {"stm32f1", M3, 0x751, 0x410, {0xE0042000, 0x13030410}},
    {"stm32f2", M3, ST, 0x411, {0xE0042000, 0x20006411}},
    {"stm32f4", M4, ST, 0x411, {0xE0042000, 0x20006411}},
    {"stm32f3", M4, ST, 0x422, {0xE0042000, 0x10036422}},
    {"stm32f7", M7, ST, 0x449, {0xE0042000, 0x10016449}},
    {"stm32l1", M3, ST, 0x437, {0xE0042000, 0x10006437}},
    {"stm32l4", M4, ST, 0x415, {0xE0042000, 0x10076415}},
    {"stm32g4", M4, ST, 0x469, {0xE0042000, 0x20016469}},
    {"stm32wb", M4, 0x420, 0x495, {0xE0042000, 0x20016495}},
    {"stm32wl", M4, ST, 0x497, {0xE0042000, 0x10016497}},
    {"stm32l5", M33, ST, 0x472, {0xE0044000, 0x20016472}},
    {"stm32u5", M33, ST, 0x482, {0xE0044000, 0x20016482}},
    {"stm32h5", M33, ST, 0x484, {0x44024000, 0x10016484}},
    {"stm32h7", M7, ST, 0x450, {0x5C001000, 0x20036450}},
    {"stm32h7ab", M7, ST, 0x480, {0x5C001000, 0x10016480}},
    {"stm32h7rs", M7, ST, 0x485, {0x5C001000, 0x10036485}},
    {"nrf52810", M4, NORDIC, 0, {0x10000100, 0x52811}},
    {"nrf52832", M4, NORDIC, 0, {0x10000100, 0x52832}},
    {"nrf52840", M4, NORDIC, 0, {0x10000100, 0x52833}},
    {"nrf5340", M33, NORDIC, 0x0070, {0}},
    {"nrf91", M33, NORDIC, 0x0090, {0}},
    {"samd21", M0_PLUS, 0x01F, 0xCD0, {0x41002118, 0x10010305}},
    {"samd5x", M4, 0x01F, 0xCD0, {0x41002118, 0x61840300}},
    {"same70", M7, 0x01F, 0, {0x400E0940, 0xA1220E01}},
    {"lpc55", M33, 0x015, 0, {0x50000FF8, 0x501000C5}},
    {"imxrt102x", M7, 0x00E, 0x88C, {0x0020A000, 0xE9DD9A03}},
    {"imxrt105x", M7, 0x00E, 0x88C, {0x0020A000, 0x2101EB10}},
    {"imxrt106x", M7, 0x00E, 0x88C, {0x0020A000, 0x80DBF000}},
    {"k64", M4, 0x00E, 0, {0x40048024, 0x62000000}},
    {"efm32", M3, 0x673, 0, {0x0FE081FC, 0x004803DE}},
    {"efr32xg12", M4, 0x673, 0, {0x0FE081FC, 0x001C01B0}},
    {"efr32xg2x", M33, 0x673, 0, {0}},
    {"rp2040", M0_PLUS, 0x913, 0x1002, {0}},
    {"rp2350", M33, 0x913, 0x0040, {0}},
    {"ra", M33, 0x423, 0, {0}},
    {"", M4, ARM, 0x4C4, {0}},
    {"", M0_PLUS, ARM, 0x4C0, {0}},
    {"", M3, 0xE5A, 0x410, {0}},
    {"", M4, 0x01F, 0x4C4, {0}},
};

static void a_chip_is_read_only_at_its_own_id_register(void **state)
{
    (void)state;
    for (const struct specimen *each = specimens; each < specimens + PP_COUNT(specimens); each++) {
        struct bus bus = {.probe.ops = &bus_ops, .words = {each->id}};
        const struct pp_identity identity = {
            .cpuid = each->core << 4, .designer = each->designer, .rom_part = each->part};
        struct pp_chip chip = {0};
        enum pp_match match;
        assert_true(pp_identify_family(&bus.probe, &identity, &chip, &match, NULL));
        assert_string_equal(chip.family, each->family);
        assert_int_equal(bus.words[each->id.address != 0].address, 0);
    }
}

static void a_named_chip_is_trusted_where_targetid_cannot_be_read(void **state)
{
    (void)state;
    struct bus bus = {.probe.ops = &bus_ops};
    struct pp_identity identity = {.cpuid = M33 << 4, .designer = NORDIC, .rom_part = 7};
    struct pp_chip chip;
    char text[96];
    enum pp_match match;
    assert_true(pp_catalog_find("nrf5340", &chip, text, NULL));
    assert_true(pp_identify_match(&bus.probe, &identity, &chip, true, &match, text, NULL));
    assert_int_equal(match, PP_MATCH_EXACT);
    identity.port_designer = NORDIC;
    identity.port_part = 0x0090;
    assert_true(pp_identify_match(&bus.probe, &identity, &chip, true, &match, text, NULL));
    assert_int_equal(match, PP_MATCH_NONE);
}

static void a_core_is_known_by_its_maker_and_part(void **state)
{
    (void)state;
    assert_true(pp_core_kind(0x631F1320).v8); /* STAR-MC1 */
    assert_true(pp_core_kind(0x411FD220).pmu);
    assert_false(pp_core_kind(0x721FD220).pmu);     /* Realtek's, with the Cortex-M55's number. */
    assert_true(pp_core_kind(0x410CC300).baseline); /* SC000, which is not listed. */
}

static const struct recipe {
    const char *family;
    struct word before[2], after[6];
} recipes[] = {
    {"stm32f4", .after = {{0xE0042004, 0x20}}},
    {"stm32u5", .after = {{0xE0044004, 0x30}}},
    {"stm32h5", .after = {{0x44024004, 0x30}}},
    {"stm32h7", {{0x5C004FCC, 0x12}}, {{0x5C001004, 0x700000}, {0x5C004000, 1}}},
    {"stm32h7ab", {{0x5C001004, 0xC0}}, {{0x5C001004, 0x7000C0}, {0x5C004000, 0}}},
    {"nrf52832", {{0x50000748, 2}}, {{0x4000055C, 0x10000}, {0x50000748, 0x301}}},
    {"nrf5340",
     {{0x500034C0, 0xFFFFFFFF}, {0xE0080508, 0x8000001F}},
     {{0xE0080500, 1},
      {0xE0080004, 1},
      {0x500034C0, 0xFFFFF7FF},
      {0x5084272C, 0x70000301},
      {0xE0080508, 11}}},
    {"samd5x",
     {{0x410080BC, 0x50111111}},
     {{0x40001D3C, 0x40}, {0x410080BC, 0x57111111}, {0x410080DC, 0x10000}}},
    {"same70", .after = {{0x400E064C, 4}, {0x400E0600, 0x800}}},
    {"lpc55",
     {{0x40000268, 7}, {0x40000308, 0x40000000}},
     {{0x40000268, 0}, {0x40000308, 0}, {0x40000200, 0x2000}, {0x40001028, 0x46}}},
    {"imxrt106x",
     {{0x400FC068, 0xFFFFFFFF}, {0x400FC018, 2 << 14}},
     {{0x400FC068, 0xFFFFFFFF},
      {0x400FC018, 0},
      {0x400FC024, 3 << 25},
      {0x401F80E4, 9},
      {0x401F82D4, 0xB0A1}}},
    {"imxrt102x", .after = {{0x400FC068, 3 << 22}, {0x401F80E8, 6}, {0x401F825C, 0x6020}}},
    {"k64", {{0xE0080014, 0x20}}, {{0x40048004, 1 << 12}, {0xE0080014, 0}}},
    {"efr32xg12", .after = {{0x400E40B0, 8}, {0x400E4060, 0x10}, {0x4000A440, 0x10}, {0x4000A0F4, 0x400}}},
};

static void swo_is_set_up_as_the_vendors_say_and_put_back(void **state)
{
    (void)state;
    for (const struct recipe *each = recipes; each < recipes + PP_COUNT(recipes); each++) {
        struct bus bus = {.probe.ops = &bus_ops, .words = {each->before[0], each->before[1]}};
        struct bus untouched = bus;
        struct pp_chip chip;
        char name[PP_CHIP_NAME_SIZE];
        assert_true(pp_catalog_find(each->family, &chip, name, NULL));
        struct pp_journal *journal = pp_journal_new(&bus.probe, NULL, NULL);
        assert_true(pp_chip_apply(&chip, PP_STEP_FOR_SWO, &bus.probe, journal, 1, NULL));
        for (const struct word *word = each->after; word->address; word++)
            assert_int_equal(*word_at(&bus, word->address), word->value);
        assert_true(pp_journal_undo(journal, 0, NULL));
        pp_journal_free(journal);
        for (const struct pp_step *step = chip.steps; step < chip.steps + chip.step_count; step++) {
            const struct pp_register_test *bits = &step->bits;
            if (step->action == PP_STEP_WRITE)
                assert_int_equal(*word_at(&bus, bits->address), *word_at(&untouched, bits->address));
            if (step->action == PP_STEP_COMMAND)
                assert_int_equal(*word_at(&bus, bits->values.items[1]), bits->values.items[2]);
        }
    }
}

static void a_running_pck3_keeps_its_prescaler(void **state)
{
    (void)state;
    struct bus bus = {.probe.ops = &bus_ops, .words = {{0x400E0630, 0x100}, {0x400E064C, 0x24}}};
    struct pp_chip chip;
    char name[PP_CHIP_NAME_SIZE];
    double hz;
    assert_true(pp_catalog_find("same70", &chip, name, NULL));
    assert_true(pp_chip_trace_hz(&chip, &bus.probe, 300e6, &hz, NULL));
    assert_float_equal(hz, 150e6, 1);
    *word_at(&bus, 0x400E0608) = 0x800;
    assert_true(pp_chip_trace_hz(&chip, &bus.probe, 300e6, &hz, NULL));
    assert_float_equal(hz, 50e6, 1);
}

static void pb3_is_seen_in_use_and_taken(void **state)
{
    (void)state;
    struct bus bus = {.probe.ops = &bus_ops, .words = {{0x40023830, 2}, {0x40020400, 0x280}}};
    struct pp_chip chip;
    char name[PP_CHIP_NAME_SIZE];
    bool is_free;
    assert_true(pp_catalog_find("stm32f4", &chip, name, NULL));
    struct pp_journal *journal = pp_journal_new(&bus.probe, NULL, NULL);
    assert_true(pp_chip_swo_pin_is_free(&chip, &bus.probe, journal, &is_free, NULL) && is_free);
    *word_at(&bus, 0x40020420) = 0x555000; /* SPI1 */
    assert_true(pp_chip_swo_pin_is_free(&chip, &bus.probe, journal, &is_free, NULL) && !is_free);
    assert_true(pp_chip_apply(&chip, PP_STEP_FOR_TAKING_PIN, &bus.probe, journal, 1, NULL));
    assert_int_equal(*word_at(&bus, 0x40020420), 0x550000);
    assert_true(pp_journal_undo(journal, 0, NULL));
    assert_int_equal(*word_at(&bus, 0x40020420), 0x555000);
    pp_journal_free(journal);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_chip_is_read_only_at_its_own_id_register),
        cmocka_unit_test(a_named_chip_is_trusted_where_targetid_cannot_be_read),
        cmocka_unit_test(a_core_is_known_by_its_maker_and_part),
        cmocka_unit_test(swo_is_set_up_as_the_vendors_say_and_put_back),
        cmocka_unit_test(a_running_pck3_keeps_its_prescaler),
        cmocka_unit_test(pb3_is_seen_in_use_and_taken),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
