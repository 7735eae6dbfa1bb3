/* The CMSIS-DAP driver's care for firmwares that differ, over a transport that plays one. */
#include "probe/cmsis_dap/cmsis_dap.h"

#include <string.h>

#include "base/array.h"
#include "base/bytes.h"
#include "tests/test.h"

enum {
    PACKET_BYTES = 64,
    PACKET_COUNT = 4,
    DEFAULT_HZ = 100000,
    SWO_BYTE = 0x5A,
};

struct firmware {
    struct pp_dap_transport transport;
    bool loses_queued;
    uint8_t replies[PACKET_COUNT][PACKET_BYTES];
    size_t waiting, most_waiting;
    uint32_t wire_hz;
};

static struct firmware *firmware_of(struct pp_dap_transport *transport)
{
    return (struct firmware *)transport;
}

static void answer(struct firmware *firmware, const uint8_t *command, uint8_t *reply)
{
    memset(reply, 0, PACKET_BYTES);
    reply[0] = command[0];
    switch (command[0]) {
    case 0x00: /* Info: the packets' size and count, or SWD and SWO. */
        reply[1] = 1;
        reply[2] = command[1] == 0xFF ? PACKET_BYTES : command[1] == 0xFE ? PACKET_COUNT : 5;
        break;
    case 0x02: /* Connect */
        reply[1] = command[1];
        break;
    case 0x05: /* Transfer */
        reply[1] = command[2];
        reply[2] = PP_SWD_OK;
        break;
    case 0x06: /* TransferBlock */
        memcpy(reply + 1, command + 2, 2);
        reply[3] = PP_SWD_OK;
        break;
    case 0x11: /* SWJ_Clock */
        firmware->wire_hz = pp_get_le32(command + 1);
        break;
    case 0x12: /* SWJ_Sequence, as on an EDBG. */
        firmware->wire_hz = DEFAULT_HZ;
        break;
    case 0x19: /* SWO_Baudrate */
        memcpy(reply + 1, command + 1, 4);
        break;
    case 0x1C: /* SWO_Data */
        reply[2] = 1;
        reply[4] = SWO_BYTE;
        break;
    default:
        break;
    }
}

static bool send_command(struct pp_dap_transport *transport, const uint8_t *command, size_t size,
                         pp_error *err)
{
    (void)size, (void)err;
    struct firmware *firmware = firmware_of(transport);
    assert_true(firmware->waiting < PACKET_COUNT);
    if (!firmware->waiting || !firmware->loses_queued)
        answer(firmware, command, firmware->replies[firmware->waiting++]);
    firmware->most_waiting = PP_MAX(firmware->most_waiting, firmware->waiting);
    return true;
}

static bool receive_reply(struct pp_dap_transport *transport, uint8_t *reply, size_t *size, pp_error *err)
{
    struct firmware *firmware = firmware_of(transport);
    if (!firmware->waiting)
        return pp_fail(err, PP_E_PROBE, "no reply");
    *size = PACKET_BYTES;
    memcpy(reply, firmware->replies[0], PACKET_BYTES);
    memmove(firmware->replies, firmware->replies + 1, --firmware->waiting * PACKET_BYTES);
    return true;
}

static void flush(struct pp_dap_transport *transport)
{
    firmware_of(transport)->waiting = 0;
}

static struct pp_adapter *open_on(struct firmware *firmware, struct pp_usb_probe probe)
{
    static const struct pp_dap_transport_ops operations = {
        .close = flush, .send = send_command, .receive = receive_reply, .flush = flush};
    probe.interface.packet_bytes = PACKET_BYTES;
    firmware->transport = (struct pp_dap_transport){&operations, probe, PACKET_BYTES};
    struct pp_adapter *adapter = pp_cmsis_dap_over(&firmware->transport, false, NULL);
    assert_non_null(adapter);
    return adapter;
}

static enum pp_outcome read_block(struct pp_adapter *adapter, size_t *done)
{
    uint32_t words[100];
    const struct pp_read read = {.words = words, .count = PP_COUNT(words)};
    return adapter->engine->ops->read(adapter->engine, &(struct pp_mem_ap){0}, &read, done, NULL);
}

static void the_clock_outlasts_a_line_reset(void **state)
{
    (void)state;
    struct firmware firmware = {0};
    struct pp_adapter *adapter = open_on(&firmware, (struct pp_usb_probe){0});
    uint32_t id;
    assert_true(adapter->ops->set_clock(adapter, &(uint32_t){4000000}, NULL));
    assert_int_equal(adapter->engine->ops->connect(adapter->engine, PP_SWD_FROM_JTAG, 0, &id, NULL),
                     PP_OUTCOME_OK);
    assert_int_equal(firmware.wire_hz, 4000000);
    adapter->ops->close(adapter);
}

static size_t packets_queued_on_debugprobe(uint16_t release)
{
    struct firmware firmware = {0};
    struct pp_adapter *adapter = open_on(
        &firmware, (struct pp_usb_probe){.vendor_id = 0x2E8A, .product_id = 0x000C, .release = release});
    size_t done;
    assert_int_equal(read_block(adapter, &done), PP_OUTCOME_OK);
    adapter->ops->close(adapter);
    return firmware.most_waiting;
}

static void an_early_debugprobe_gets_one_packet_at_a_time(void **state)
{
    (void)state;
    assert_int_equal(packets_queued_on_debugprobe(0x0103), 1);
    assert_int_equal(packets_queued_on_debugprobe(0x0200), PACKET_COUNT);
}

static void no_word_is_believed_from_a_queue_that_lost_a_packet(void **state)
{
    (void)state;
    struct firmware firmware = {.loses_queued = true};
    struct pp_adapter *adapter = open_on(&firmware, (struct pp_usb_probe){0});
    size_t done;
    assert_int_equal(read_block(adapter, &done), PP_OUTCOME_GARBLED);
    assert_int_equal(done, 0);
    assert_int_equal(read_block(adapter, &done), PP_OUTCOME_OK);
    assert_int_equal(done, 100);
    adapter->ops->close(adapter);
}

static void swo_goes_on_after_a_lost_packet_and_reports_the_loss(void **state)
{
    (void)state;
    struct firmware firmware = {.loses_queued = true};
    struct pp_adapter *adapter = open_on(&firmware, (struct pp_usb_probe){0});
    struct pp_buffer bytes = {0};
    bool overran = false;
    assert_true(adapter->ops->swo_start(adapter, &(uint32_t){1000000}, NULL));
    assert_true(adapter->ops->swo_read(adapter, &bytes, &overran, NULL));
    assert_true(overran);
    assert_int_equal(bytes.size, 2);
    assert_int_equal(bytes.data[1], SWO_BYTE);
    pp_buffer_free(&bytes);
    adapter->ops->close(adapter);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_clock_outlasts_a_line_reset),
        cmocka_unit_test(an_early_debugprobe_gets_one_packet_at_a_time),
        cmocka_unit_test(no_word_is_believed_from_a_queue_that_lost_a_packet),
        cmocka_unit_test(swo_goes_on_after_a_lost_packet_and_reports_the_loss),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
