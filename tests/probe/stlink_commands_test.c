/* What the ST-Link engine sends, and what it makes of a status. This file stands in for usb.c. */
#include <string.h>

#include "base/array.h"
#include "base/bytes.h"
#include "probe/adi/registers.h"
#include "probe/cortex_m.h"
#include "probe/stlink/commands.h"
#include "tests/test.h"

static uint8_t sent[8][PP_STLINK_COMMAND_BYTES];
static size_t sent_count;
static uint8_t status;

bool pp_usb_write(struct pp_usb *usb, uint8_t endpoint, const uint8_t *bytes, size_t size, pp_error *err)
{
    (void)usb, (void)endpoint, (void)err;
    assert_true(sent_count < PP_COUNT(sent));
    memcpy(sent[sent_count++], bytes, PP_MIN(size, sizeof sent[0]));
    return true;
}

bool pp_usb_read(struct pp_usb *usb, uint8_t endpoint, uint8_t *bytes, size_t size, pp_error *err)
{
    (void)usb, (void)endpoint, (void)err;
    memset(bytes, 0, size);
    bytes[0] = status;
    return true;
}

bool pp_usb_fail_malformed(const struct pp_usb_probe *probe, pp_error *err)
{
    (void)probe;
    return pp_fail(err, PP_E_PROBE, "malformed");
}

static struct pp_engine *start(uint8_t answer)
{
    static struct pp_stlink_commands commands;
    commands = (struct pp_stlink_commands){.level = PP_STLINK_REPEATED_READS, .port_is_open = {true}};
    pp_stlink_start_engine(&commands);
    sent_count = 0;
    status = answer;
    return &commands.engine;
}

static enum pp_outcome read_word(uint8_t answer, struct pp_mem_ap port, uint32_t address, pp_error *err)
{
    uint32_t word;
    size_t done;
    struct pp_read read = {.address = address, .words = &word, .count = 1};
    struct pp_engine *engine = start(answer);
    return engine->ops->read(engine, &port, &read, &done, err);
}

static void each_way_of_reporting_a_bus_fault_is_known(void **state)
{
    (void)state;
    static const uint8_t faults[] = {0x01, 0x11, 0x15, 0x18, 0x19};
    for (size_t i = 0; i < PP_COUNT(faults); i++)
        assert_int_equal(read_word(faults[i], (struct pp_mem_ap){0}, 0, NULL), PP_OUTCOME_FAULT);
}

static void a_ports_id_is_read_without_opening_it(void **state)
{
    (void)state;
    uint32_t id;
    struct pp_engine *engine = start(PP_STLINK_OK);
    assert_int_equal(engine->ops->access(engine, 1, AP_IDR, true, &id, NULL), PP_OUTCOME_OK);
    assert_int_equal(sent_count, 1);
    assert_int_equal(sent[0][1], 0x45);
}

static void a_port_that_the_probe_refuses_is_not_blamed_on_the_chip(void **state)
{
    (void)state;
    pp_error error;
    assert_int_equal(read_word(0x1D, (struct pp_mem_ap){.number = 1}, 0, &error), PP_OUTCOME_ERROR);
    assert_non_null(strstr(error.message, "ST-Link refuses"));
}

static void a_word_that_may_be_cached_is_read_with_its_csw(void **state)
{
    (void)state;
    const struct pp_mem_ap cached = {.control = 0x2B000000};
    assert_int_equal(read_word(PP_STLINK_OK, cached, 0x24000000, NULL), PP_OUTCOME_OK);
    assert_int_equal(sent[0][1], 0x07);
    assert_int_equal(pp_get_le32(sent[0] + 8), 0x2B000000);
    assert_int_equal(read_word(PP_STLINK_OK, cached, PP_CPUID, NULL), PP_OUTCOME_OK);
    assert_int_equal(sent[0][1], 0x36);
}

static void a_write_that_reads_back_otherwise_is_done(void **state)
{
    (void)state;
    struct pp_engine *engine = start(0x0D);
    assert_int_equal(engine->ops->write(engine, &(struct pp_mem_ap){0}, PP_DHCSR, PP_DHCSR_KEY, 4, NULL),
                     PP_OUTCOME_OK);
}

static unsigned release_of(unsigned first, unsigned second, uint16_t product)
{
    uint8_t reply[PP_STLINK_VERSION_BYTES] = {(uint8_t)(0x20 | first >> 2), (uint8_t)(first << 6 | second)};
    pp_put_le16(reply + 4, product);
    return pp_stlink_version(reply).release;
}

static void firmware_for_stm8_is_told_from_that_for_stm32(void **state)
{
    (void)state;
    assert_int_equal(release_of(37, 7, 0x3748), 37);  /* V2J37S7 */
    assert_int_equal(release_of(37, 26, 0x374B), 37); /* V2J37M26 */
    assert_int_equal(release_of(23, 7, 0x374B), 23);  /* V2J23M7 */
    assert_int_equal(release_of(26, 7, 0x374B), 0);   /* V2M26S7 */
    assert_int_equal(release_of(18, 7, 0x3752), 0);   /* V2M18S7 */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_way_of_reporting_a_bus_fault_is_known),
        cmocka_unit_test(a_ports_id_is_read_without_opening_it),
        cmocka_unit_test(a_port_that_the_probe_refuses_is_not_blamed_on_the_chip),
        cmocka_unit_test(a_word_that_may_be_cached_is_read_with_its_csw),
        cmocka_unit_test(a_write_that_reads_back_otherwise_is_done),
        cmocka_unit_test(firmware_for_stm8_is_told_from_that_for_stm32),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
