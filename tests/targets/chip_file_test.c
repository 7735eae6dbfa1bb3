#include "tests/test.h"

#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/os/file.h"
#include "targets/catalog.h"

static void part_numbers_find_their_families(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"STM32F103C8T6", "stm32f1"},
        {"stm32f103c8t6", "stm32f1"},
        {"Stm32F4", "stm32f4"},
        {"STM32G0B1RET6", "stm32g0"},
        {"STM32H743ZIT6", "stm32h7"},
        {"STM32H7B0VBT6", "stm32h7ab"},
        {"STM32H7S3L8", "stm32h7rs"},
        {"STM32WLE5JC", "stm32wl"},
        {"nRF52840-QIAA", "nrf52840"},
        {"nRF52811", "nrf52810"},
        {"nRF9160-SICA", "nrf91"},
        {"ATSAMD21G18A", "samd21"},
        {"ATSAME54P20A", "samd5x"},
        {"ATSAMV71Q21B", "same70"},
        {"LPC1768FBD100", "lpc17xx"},
        {"LPC55S69JBD100", "lpc55"},
        {"MIMXRT1062DVL6A", "imxrt106x"},
        {"MK64FN1M0VLL12", "k64"},
        {"EFR32MG12P432", "efr32xg12"},
        {"EFR32MG24B210", "efr32xg2x"},
        {"EFM32GG990F1024", "efm32"},
        {"TM4C123GH6PM", "tm4c"},
        {"RP2350A", "rp2350"},
        {"R7FA4M1AB3CFM", "ra"},
    };
    for (size_t i = 0; i < PP_COUNT(cases); i++) {
        struct pp_chip chip;
        char name[PP_CHIP_NAME_SIZE];
        assert_true(pp_catalog_find(cases[i][0], &chip, name, NULL));
        assert_string_equal(chip.family, cases[i][1]);
    }
}

static void a_mistake_names_its_line(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"[swo]\nwrite 1 2 3", "line 4: expected [section]"},
        {"[swo]\npn = PB3", "line 4: unknown key 'pn'"},
        {"[swo]\nwrite = 0x4000000G 1 1", "line 4: '0x4000000G' is not a 32-bit number"},
        {"[swo]\nwrite = 0x140000000 1 1", "line 4: '0x140000000' is not a 32-bit number"},
        {"[swo]\nwrite = 0x40000002 1 1", "line 4: expected a word's ADDRESS"},
        {"[swo]\nwrite = 0x40000000 1 2", "line 4: the value 0x2 has bits outside"},
        {"[swo]\nwrite = 0x40000000 0 0", "line 4: the MASK has no bits"},
        {"[swo]\nwrite = 0x40000000 3 1 2", "line 4: a write takes one VALUE"},
        {"[swo]\nblock = 0x5C003010", "line 4: '0x5C003010' is not a block's base"},
        {"[swo]\ntrace_clock = fast", "line 4: 'fast' is not a frequency"},
        {"[swo]\ntrace_clock = 32M\ntrace_clock = 16M", "line 5: 'trace_clock' is given twice"},
        {"[swo]\npin = PB3\npin = PB4", "line 5: 'pin' is given twice"},
        {"[swo]\nif = 4 1 1\npin = PB3\n\n", "line 4: no step follows"},
        {"[swo]\nif = 4 1 1\n[sleep]\nwrite = 8 1 1", "line 4: no step follows"},
        {"[identify]\ncore =", "line 4: 'core' has no value"},
        {"[cores]\nport = 0 0x01002926", "line 4: expected an access PORT"},
        {"[memory]\nflash = 0x1000 0", "line 4: expected a region's START and END"},
    };
    for (size_t i = 0; i < PP_COUNT(cases); i++) {
        char text[200];
        snprintf(text, sizeof text, "[chip]\ndescription = Mine\n%s", cases[i][0]);
        struct pp_chip chip;
        pp_error err = {0};
        if (pp_chip_parse(&chip, "my", "my.ini", text, strlen(text), &err) ||
            !strstr(err.message, cases[i][1]))
            fail_msg("'%s' gave '%s'", cases[i][0], err.message);
    }
}

static void the_manual_lists_every_cortex_m_family(void **state)
{
    (void)state;
    struct pp_buffer manual = {0};
    assert_true(pp_file_load(PP_SOURCE_DIR "/docs/chips.md", 1 << 20, &manual, NULL));
    for (size_t i = 0; i < pp_catalog_count(); i++) {
        struct pp_chip chip;
        assert_true(pp_catalog_chip(i, &chip, NULL));
        if (chip.architecture[0])
            continue;
        const char *methods = chip.swo_pin[0] && !chip.swo_obstacle[0] ? "SWO, PCSR" : "PCSR";
        char row[512];
        snprintf(row, sizeof row, "| `%s` | %s | %s | %s | %s | %s |", chip.family, chip.description, methods,
                 chip.swo_pin[0] ? chip.swo_pin : "none", chip.verified, chip.unconfirmed);
        if (!strstr(pp_buffer_text(&manual), row))
            fail_msg("docs/chips.md lacks the row\n%s", row);
    }
    pp_buffer_free(&manual);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(part_numbers_find_their_families),
        cmocka_unit_test(a_mistake_names_its_line),
        cmocka_unit_test(the_manual_lists_every_cortex_m_family),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
