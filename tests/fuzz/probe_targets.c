/* What USB probes and the SWD wire answer, through the whole driver. No device is opened. */
#include <string.h>

#include "base/array.h"
#include "base/bytes.h"
#include "probe/adi/registers.h"
#include "probe/adi/swd_shifter.h"
#include "probe/cmsis_dap/cmsis_dap.h"
#include "probe/native/native.h"
#include "probe/stlink/stlink.h"
#include "probe/usb/usb.h"
#include "protocols/bits.h"
#include "tests/fuzz/peer.h"

enum {
    ADIV6 = 1, /* A bit of the model. */
    TRACE_ENDPOINT = 0x82,
};

static struct {
    unsigned model;
    uint32_t control, select, csw, tar, posted;
    struct pp_buffer replies[PP_DAP_MOST_IN_FLIGHT];
    size_t sent, received;
    uint8_t command[16];
} probe;

static void begin(struct bytes input)
{
    memset(&probe, 0, sizeof probe);
    probe.model = peer_begin(input);
}

static uint32_t access_debug_port(uint32_t offset, bool read, uint32_t value)
{
    if (!read && offset == DP_CTRL_STAT)
        probe.control = value | (value & (CTRL_CDBGPWRUPREQ | CTRL_CSYSPWRUPREQ)) << 1;
    if (!read && offset == DP_SELECT)
        probe.select = value;
    if (offset == DP_DPIDR && probe.model & ADIV6)
        return probe.select & 0xF ? 0x2001 : 0x4C013477;
    return offset == DP_DPIDR ? 0x2BA01477 : offset == DP_RDBUFF ? probe.posted : probe.control;
}

static uint32_t access_memory_port(uint32_t offset, bool read, uint32_t value)
{
    if (!read && (offset == AP_CSW || offset == AP_TAR))
        *(offset == AP_CSW ? &probe.csw : &probe.tar) = value;
    if (offset < AP_DRW || offset >= AP_BD0 + 16)
        return offset == AP_IDR    ? 0x24770011
               : offset == AP_BASE ? 0xE00FF003
               : offset == AP_CFG  ? CFG_LARGE_ADDRESSES
                                   : probe.csw | CSW_DEVICE_ENABLED;
    uint32_t address = offset == AP_DRW ? probe.tar : (probe.tar & ~0xFU) | (offset & 0xC);
    probe.tar += offset == AP_DRW && probe.csw & CSW_INCREMENT ? 4 : 0;
    if (!read)
        chip_write(address, value);
    return chip_read(address);
}

/* `request` has APnDP, RnW and the address in its low four bits. */
static uint32_t transfer(unsigned request, uint32_t value)
{
    return request & 1 ? access_memory_port((probe.select & 0xF0) | (request & 0xC), request & 2, value)
                       : access_debug_port(request & 0xC, request & 2, value);
}

static void put_number(struct pp_buffer *reply, uint32_t number, size_t size)
{
    uint8_t bytes[4];
    pp_put_le32(bytes, number);
    pp_buffer_append(reply, bytes, size);
}

static void put_filling(struct pp_buffer *reply, size_t size)
{
    while (reply->size < size)
        put_number(reply, 0, PP_MIN(size - reply->size, 4));
}

static void answer_transfers(struct bytes command, bool in_block, struct pp_buffer *reply)
{
    take_number(&command, 1);
    uint32_t count = take_number(&command, 1U + in_block);
    put_number(reply, count, 1U + in_block);
    put_number(reply, PP_SWD_OK, 1);
    for (unsigned request = 0, i = 0; i < count; i++) {
        request = in_block && i ? request : take_number(&command, 1);
        put_number(reply, transfer(request, take_number(&command, request & 2 ? 0 : 4)), request & 2 ? 4 : 0);
    }
}

static bool dap_send(struct pp_dap_transport *transport, const uint8_t *bytes, size_t size, pp_error *err)
{
    (void)err;
    REQUIRE(size <= transport->packet_bytes && probe.sent - probe.received < PP_DAP_MOST_IN_FLIGHT);
    struct pp_buffer *reply = &probe.replies[probe.sent++ % PP_DAP_MOST_IN_FLIGHT];
    struct bytes command = {bytes, size};
    unsigned code = take_number(&command, 1);
    pp_buffer_clear(reply);
    put_number(reply, code, 1);
    if (code == 0x00) { /* DAP_Info: the packet size, the capabilities, or a count. */
        put_number(reply, 2, 1);
        put_number(reply, bytes[1] == 0xFF ? (probe.model & 2 ? 512 : 64) : bytes[1] == 0xF0 ? 0x47 : 4, 2);
    } else if (code == 0x05 || code == 0x06) { /* DAP_Transfer and DAP_TransferBlock */
        answer_transfers(command, code == 0x06, reply);
    } else if (code == 0x02 || code == 0x19) { /* DAP_Connect and DAP_SWO_Baudrate */
        pp_buffer_append(reply, command.at, command.size);
    } else if (code == 0x1C) { /* DAP_SWO_Data */
        pp_buffer_append(reply, "\x01\x02\x00\x15\x00", 5);
    } else {
        put_filling(reply, PP_MAX(size, 2));
    }
    return true;
}

static bool dap_receive(struct pp_dap_transport *transport, uint8_t *bytes, size_t *size, pp_error *err)
{
    REQUIRE(probe.received < probe.sent);
    struct pp_buffer *reply = &probe.replies[probe.received++ % PP_DAP_MOST_IN_FLIGHT];
    if (!peer_spoil(reply))
        return pp_fail(err, PP_E_PROBE, "the probe is gone");
    *size = PP_MIN(reply->size, transport->packet_bytes);
    memcpy(bytes, pp_buffer_text(reply), *size);
    return true;
}

static void dap_flush(struct pp_dap_transport *transport)
{
    (void)transport;
    probe.received = probe.sent;
}

static void dap_close(struct pp_dap_transport *transport)
{
    (void)transport;
    for (size_t i = 0; i < PP_DAP_MOST_IN_FLIGHT; i++)
        pp_buffer_free(&probe.replies[i]);
}

static bool dap_start_stream(struct pp_dap_transport *transport, pp_error *err)
{
    (void)transport;
    (void)err;
    return true;
}

static bool dap_read_stream(struct pp_dap_transport *transport, struct pp_buffer *bytes, pp_error *err)
{
    put_number(bytes, 0x15, 2);
    return dap_start_stream(transport, err);
}

static bool use_adapter(struct pp_adapter *adapter, pp_error *err)
{
    const struct pp_probe_options options = {.target_selects = (uint32_t[]){0x11002927, 0}};
    return use_probe(adapter ? pp_native_open(adapter, &options, err) : NULL, err);
}

static bool run_cmsis_dap(const struct fuzz_target *target, struct bytes input)
{
    (void)target;
    static const struct pp_dap_transport_ops operations = {.close = dap_close,
                                                           .send = dap_send,
                                                           .receive = dap_receive,
                                                           .flush = dap_flush,
                                                           .start_stream = dap_start_stream,
                                                           .read_stream = dap_read_stream,
                                                           .stop_stream = dap_flush};
    begin(input);
    struct pp_dap_transport transport = {
        .ops = &operations,
        .probe = {.kind = PP_USB_CMSIS_DAP,
                  .product = "probe",
                  .interface = {.hid = probe.model & 16,
                                .trace = probe.model & 4 ? TRACE_ENDPOINT : 0,
                                .packet_bytes = 64}},
        .packet_bytes = 64};
    pp_error err = {0};
    return use_adapter(pp_cmsis_dap_over(&transport, probe.model & 8, &err), &err);
}

/* The linker gives the product these in place of its own. */
bool usb_open(struct pp_usb *usb, const struct pp_usb_probe *found,
              pp_error *err) __asm__("__wrap_pp_usb_open");
void usb_close(struct pp_usb *usb) __asm__("__wrap_pp_usb_close");
void usb_discard(struct pp_usb *usb, uint8_t endpoint, unsigned patience_ms) __asm__("__wrap_pp_usb_discard");
bool usb_write(struct pp_usb *usb, uint8_t endpoint, const uint8_t *bytes, size_t size,
               pp_error *err) __asm__("__wrap_pp_usb_write");
bool usb_read(struct pp_usb *usb, uint8_t endpoint, uint8_t *bytes, size_t size,
              pp_error *err) __asm__("__wrap_pp_usb_read");
bool usb_read_some(struct pp_usb *usb, uint8_t endpoint, uint8_t *bytes, size_t *size,
                   pp_error *err) __asm__("__wrap_pp_usb_read_some");

bool usb_open(struct pp_usb *usb, const struct pp_usb_probe *found, pp_error *err)
{
    (void)err;
    usb->probe = *found;
    return true;
}

void usb_close(struct pp_usb *usb)
{
    (void)usb;
}

void usb_discard(struct pp_usb *usb, uint8_t endpoint, unsigned patience_ms)
{
    (void)usb;
    (void)endpoint;
    (void)patience_ms;
}

bool usb_write(struct pp_usb *usb, uint8_t endpoint, const uint8_t *bytes, size_t size, pp_error *err)
{
    (void)usb;
    (void)endpoint;
    (void)err;
    if (size == sizeof probe.command)
        memcpy(probe.command, bytes, size);
    return true;
}

/* The ST-Link's commands that begin with 0xF2. */
static void answer_debug_command(const uint8_t *command, size_t size, struct pp_buffer *reply)
{
    uint32_t address = pp_get_le32(command + 2), value = pp_get_le32(command + 6);
    unsigned code = command[1];
    for (uint32_t step = code == 0x07 ? 4 : 0; (code == 0x07 || code == 0x54) && reply->size < size;
         address += step)
        put_number(reply, chip_read(address), 4);
    put_number(reply, 0x80, 4);
    if (code == 0x35)
        chip_write(address, value);
    if (code == 0x36)
        put_number(reply, chip_read(address), 4);
    if (code == 0x45 || code == 0x46)
        put_number(reply,
                   ((address & 0xFFFF) == 0xFFFF ? access_debug_port
                                                 : access_memory_port)(address >> 16, code == 0x45, value),
                   4);
    if (code == 0x62) /* Two clocks, in kHz. */
        pp_buffer_append(reply, "\0\0\0\0\2\0\0\0\xC0\x5D\0\0\xE8\x03", 14);
}

bool usb_read_some(struct pp_usb *usb, uint8_t endpoint, uint8_t *bytes, size_t *size, pp_error *err)
{
    (void)usb;
    static const uint16_t versions[] = {0x4729, 0x0030, 0x4724, 0xC726}; /* V2J37, V3, V2J17 and V2J27. */
    struct pp_buffer reply = {0};
    if (probe.command[0] == 0xF1)
        put_number(&reply, versions[probe.model / 2 % PP_COUNT(versions)], 2);
    else if (probe.command[0] == 0xF2 && endpoint != TRACE_ENDPOINT)
        answer_debug_command(probe.command, *size, &reply);
    else
        pp_buffer_append(&reply, "\3\0\7\0\3\0\7", 7);
    put_filling(&reply, *size);
    reply.size = *size;
    bool is_there = peer_spoil(&reply);
    *size = PP_MIN(*size, reply.size);
    memcpy(bytes, pp_buffer_text(&reply), *size);
    pp_buffer_free(&reply);
    return is_there || pp_fail(err, PP_E_PROBE, "the probe is gone");
}

bool usb_read(struct pp_usb *usb, uint8_t endpoint, uint8_t *bytes, size_t size, pp_error *err)
{
    size_t got = size;
    return usb_read_some(usb, endpoint, bytes, &got, err) &&
           (got == size || pp_usb_fail_malformed(&usb->probe, err));
}

static bool run_stlink(const struct fuzz_target *target, struct bytes input)
{
    (void)target;
    begin(input);
    probe.model &= ~(unsigned)ADIV6;
    const struct pp_usb_probe found = {.kind = PP_USB_STLINK,
                                       .product = "ST-Link",
                                       .interface = {.out = 1, .in = 0x81, .trace = TRACE_ENDPOINT}};
    pp_error err = {0};
    return use_adapter(pp_stlink_adapter(&found, false, &err), &err);
}

/* A spoiled reply is an ACK and a word for each transfer. The ACK's fourth bit makes the parity wrong. */
static bool shift(void *context, const uint8_t *driven, const uint8_t *out, uint8_t *in, size_t bits,
                  pp_error *err)
{
    const struct pp_swd_shifter *shifter = context;
    REQUIRE(bits <= 8 * shifter->most_bytes);
    size_t count = driven[1] == 0xFF ? 0 : bits / PP_SWD_TRANSFER_BITS;
    struct pp_buffer reply = {0};
    for (size_t at = 0; at < count * PP_SWD_TRANSFER_BITS; at += PP_SWD_TRANSFER_BITS) {
        unsigned request = (unsigned)pp_bits_get(out, at + 1, 4);
        uint32_t earlier = probe.posted, value = transfer(request, (uint32_t)pp_bits_get(out, at + 13, 32));
        bool is_posted = (request & 3) == 3;
        probe.posted = is_posted ? value : earlier;
        put_number(&reply, PP_SWD_OK, 1);
        put_number(&reply, is_posted ? earlier : value, 4);
    }
    bool is_there = peer_spoil(&reply);
    struct bytes answers = bytes_of(&reply);
    for (size_t i = 0; i < count; i++) {
        uint64_t ack = take_number(&answers, 1), value = take_number(&answers, 4);
        uint64_t parity = (uint64_t)__builtin_parityll(value | (ack & 8) << 32);
        pp_bits_put(in, i * PP_SWD_TRANSFER_BITS, ((ack & 7) | value << 3 | parity << 35) << 8,
                    PP_SWD_TRANSFER_BITS);
    }
    pp_buffer_free(&reply);
    return is_there || pp_fail(err, PP_E_PROBE, "the probe is gone");
}

static void close_shifter(struct pp_adapter *adapter)
{
    (void)adapter;
}

static bool set_any_clock(struct pp_adapter *adapter, uint32_t *hz, pp_error *err)
{
    (void)adapter;
    (void)hz;
    (void)err;
    return true;
}

/* A probe that only shifts bits, as a J-Link does. */
static bool run_swd(const struct fuzz_target *target, struct bytes input)
{
    (void)target;
    static struct pp_swd_shifter shifter;
    static struct pp_swd_engine swd;
    begin(input);
    shifter =
        (struct pp_swd_shifter){&shifter, shift, .most_bytes = probe.model & 2 ? PP_SWD_WAKE_BYTES : 2048};
    pp_swd_shifter_drive(&shifter, &swd);
    struct pp_adapter adapter = {
        .ops = &(struct pp_adapter_ops){.close = close_shifter, .set_clock = set_any_clock},
        .engine = &swd.engine,
        .info.block_reads = true};
    pp_error err = {0};
    return use_adapter(&adapter, &err);
}

static void make_probe_seeds(const struct fuzz_target *target, struct seeds seeds)
{
    for (unsigned sound_replies = 2; sound_replies < 200; sound_replies *= 3)
        add_peer_seeds(seeds, target->run == run_cmsis_dap ? 18 : 8, sound_replies, "");
}

const struct fuzz_target probe_targets[] = {
    {"cmsis-dap", run_cmsis_dap, make_probe_seeds, NULL},
    {"stlink", run_stlink, make_probe_seeds, NULL},
    {"swd", run_swd, make_probe_seeds, NULL},
    {0},
};
