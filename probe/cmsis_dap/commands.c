#include "probe/cmsis_dap/commands.h"

#include <string.h>

#include "base/array.h"
#include "base/bytes.h"
#include "probe/traffic.h"
#include "probe/usb/usb.h"
#include "protocols/bits.h"

enum {
    DAP_TRANSFER = 0x05,
    DAP_TRANSFER_BLOCK = 0x06,
    DAP_SWJ_CLOCK = 0x11,
    DAP_SWJ_SEQUENCE = 0x12,
    DAP_JTAG_SEQUENCE = 0x14,

    TRANSFER_HEADER = 3, /* In the command, and in its reply. */
    BLOCK_REPLY_HEADER = 4,
    JTAG_HEADER = 2,
    MOST_SEQUENCE_BYTES = 32,
    MOST_JTAG_BITS = 64,
    JTAG_TMS = 0x40,
    JTAG_CAPTURE = 0x80,
};

/* The transfers, or JTAG clocks, that one command stands for. */
struct packet {
    uint8_t code;
    size_t first, count;
};

static bool abandon(struct pp_dap *dap)
{
    dap->transport->ops->flush(dap->transport);
    return false;
}

bool pp_dap_fail_malformed(struct pp_dap *dap, pp_error *err)
{
    pp_usb_fail_malformed(&dap->transport->probe, err);
    return abandon(dap);
}

bool pp_dap_send(struct pp_dap *dap, const uint8_t *command, size_t size, pp_error *err)
{
    pp_traffic_bytes(dap->transport->probe.traffic, "dap >", command, size, size);
    return dap->transport->ops->send(dap->transport, command, size, err) || abandon(dap);
}

static bool refuse(uint8_t code, pp_error *err)
{
    pp_fail(err, PP_E_UNSUPPORTED, "the probe refuses CMSIS-DAP command 0x%02x", code);
    return pp_hint(err, "update its firmware");
}

bool pp_dap_receive(struct pp_dap *dap, uint8_t code, size_t least_size, pp_error *err)
{
    if (!dap->transport->ops->receive(dap->transport, dap->reply, &dap->reply_size, err))
        return abandon(dap);
    pp_traffic_bytes(dap->transport->probe.traffic, "dap <", dap->reply, dap->reply_size,
                     dap->reply[0] == code ? least_size : 1);
    if (dap->reply_size && dap->reply[0] == PP_DAP_UNKNOWN_COMMAND)
        return refuse(code, err) || abandon(dap);
    return (dap->reply_size >= least_size && dap->reply[0] == code) || pp_dap_fail_malformed(dap, err);
}

bool pp_dap_ask(struct pp_dap *dap, const uint8_t *command, size_t size, size_t least_size, pp_error *err)
{
    return pp_dap_send(dap, command, size, err) && pp_dap_receive(dap, command[0], least_size, err);
}

bool pp_dap_order(struct pp_dap *dap, const uint8_t *command, size_t size, pp_error *err)
{
    return pp_dap_ask(dap, command, size, 2, err) && (dap->reply[1] == 0 || refuse(command[0], err));
}

bool pp_dap_stop_queueing(struct pp_dap *dap)
{
    bool queued = dap->most_in_flight > 1;
    dap->most_in_flight = 1;
    return queued;
}

bool pp_dap_set_clock(struct pp_dap *dap, uint32_t hz, pp_error *err)
{
    uint8_t command[5] = {DAP_SWJ_CLOCK};
    pp_put_le32(command + 1, hz);
    if (!pp_dap_order(dap, command, sizeof command, err))
        return false;
    dap->wire_hz = hz;
    return true;
}

static bool spans_usb_packets(const struct pp_dap *dap)
{
    const struct pp_dap_transport *transport = dap->transport;
    return !transport->probe.interface.hid &&
           transport->packet_bytes > transport->probe.interface.packet_bytes;
}

size_t pp_dap_room(const struct pp_dap *dap)
{
    return dap->transport->packet_bytes - spans_usb_packets(dap);
}

/* Atmel's EDBG falls back to its default clock after a sequence. */
static bool send_bits(void *context, const uint8_t *bytes, size_t size, pp_error *err)
{
    struct pp_dap *dap = context;
    for (size_t at = 0; at < size; at += MOST_SEQUENCE_BYTES) {
        size_t count = PP_MIN(size - at, MOST_SEQUENCE_BYTES);
        uint8_t command[2 + MOST_SEQUENCE_BYTES] = {DAP_SWJ_SEQUENCE, (uint8_t)(8 * count)};
        memcpy(command + 2, bytes + at, count);
        if (!pp_dap_order(dap, command, 2 + count, err))
            return false;
    }
    return !dap->wire_hz || pp_dap_set_clock(dap, dap->wire_hz, err);
}

static uint8_t request(const struct pp_swd_transfer *transfer)
{
    return (uint8_t)(transfer->ap | transfer->read << 1 | transfer->address);
}

/* The number of equal reads to send as a block; 0 if they are better sent with what follows them. */
static size_t block_length(const struct pp_dap *dap, const struct pp_swd_transfer *transfers, size_t count)
{
    size_t most = (pp_dap_room(dap) - BLOCK_REPLY_HEADER) / 4;
    size_t length = 0;
    while (length < PP_MIN(count, most) && transfers[length].read &&
           request(&transfers[length]) == request(transfers))
        length++;
    if (length < 2 || (length < most && length < count))
        return 0;
    bool fills_usb_packet =
        (BLOCK_REPLY_HEADER + 4 * length) % dap->transport->probe.interface.packet_bytes == 0;
    return length - (spans_usb_packets(dap) && fills_usb_packet);
}

static bool send_packet(struct pp_dap *dap, const struct pp_swd_transfer *transfers, size_t count,
                        struct packet *packet, pp_error *err)
{
    uint8_t command[PP_DAP_MOST_PACKET_BYTES];
    packet->count = block_length(dap, transfers, count);
    command[0] = packet->code = packet->count ? DAP_TRANSFER_BLOCK : DAP_TRANSFER;
    command[1] = 0; /* The place in a JTAG chain. */
    if (packet->count) {
        pp_put_le16(command + 2, (uint16_t)packet->count);
        command[4] = request(transfers);
        return pp_dap_send(dap, command, 5, err);
    }
    size_t size = TRANSFER_HEADER;
    size_t reply_size = TRANSFER_HEADER;
    for (; packet->count < PP_MIN(count, UINT8_MAX); packet->count++) {
        const struct pp_swd_transfer *transfer = &transfers[packet->count];
        reply_size += transfer->read ? 4 : 0;
        if (PP_MAX(size + (transfer->read ? 1 : 5), reply_size) > pp_dap_room(dap))
            break;
        command[size++] = request(transfer);
        if (!transfer->read) {
            pp_put_le32(command + size, transfer->value);
            size += 4;
        }
    }
    command[2] = (uint8_t)packet->count;
    return pp_dap_send(dap, command, size, err);
}

/* Adds the packet's good transfers to `*done`. */
static enum pp_outcome take_reply(struct pp_dap *dap, const struct packet *packet,
                                  struct pp_swd_transfer *transfers, size_t *done, pp_error *err)
{
    bool block = packet->code == DAP_TRANSFER_BLOCK;
    size_t at = block ? BLOCK_REPLY_HEADER : TRANSFER_HEADER;
    if (!pp_dap_receive(dap, packet->code, at, err))
        return PP_OUTCOME_ERROR;
    size_t count = block ? pp_get_le16(dap->reply + 1) : dap->reply[1];
    unsigned response = dap->reply[at - 1];
    enum pp_outcome outcome = pp_swd_outcome(response & PP_SWD_BAD_PARITY ? PP_SWD_BAD_PARITY : response & 7);
    bool well_formed = outcome == PP_OUTCOME_OK ? count == packet->count : count <= packet->count;
    /* A posted read is counted before its result has come, so the last before a failure is not trusted. */
    count -= outcome != PP_OUTCOME_OK && count;
    for (size_t i = 0; well_formed && i < count; i++) {
        struct pp_swd_transfer *transfer = &transfers[packet->first + i];
        if (!transfer->read)
            continue;
        well_formed = at + 4 <= dap->reply_size;
        transfer->value = well_formed ? pp_get_le32(dap->reply + at) : 0;
        at += 4;
    }
    if (!well_formed) {
        pp_dap_fail_malformed(dap, err);
        return PP_OUTCOME_ERROR;
    }
    *done += count;
    return outcome;
}

static enum pp_outcome exchange_packets(struct pp_dap *dap, struct pp_swd_transfer *transfers, size_t count,
                                        size_t *done, pp_error *err)
{
    struct packet packets[PP_DAP_MOST_IN_FLIGHT] = {0};
    size_t sent = 0;
    size_t received = 0;
    size_t next = 0;
    enum pp_outcome outcome = PP_OUTCOME_OK;
    *done = 0;
    while (outcome == PP_OUTCOME_OK && *done < count) {
        while (next < count && sent - received < dap->most_in_flight) {
            struct packet *packet = &packets[sent++ % PP_DAP_MOST_IN_FLIGHT];
            packet->first = next;
            if (!send_packet(dap, transfers + next, count - next, packet, err))
                return PP_OUTCOME_ERROR;
            next += packet->count;
        }
        outcome = take_reply(dap, &packets[received++ % PP_DAP_MOST_IN_FLIGHT], transfers, done, err);
    }
    /* The commands queued behind a failure still run. */
    while (outcome != PP_OUTCOME_ERROR && received < sent)
        if (!pp_dap_receive(dap, packets[received++ % PP_DAP_MOST_IN_FLIGHT].code, TRANSFER_HEADER, err))
            outcome = PP_OUTCOME_ERROR;
    return outcome;
}

/* Once a packet is lost, the replies that came may be those of the packets behind it. */
static enum pp_outcome transfer(void *context, struct pp_swd_transfer *transfers, size_t count, size_t *done,
                                pp_error *err)
{
    enum pp_outcome outcome = exchange_packets(context, transfers, count, done, err);
    if (outcome != PP_OUTCOME_ERROR)
        return outcome;
    *done = 0;
    return pp_dap_stop_queueing(context) ? PP_OUTCOME_GARBLED : outcome;
}

struct pp_swd_link pp_dap_swd_link(struct pp_dap *dap)
{
    return (struct pp_swd_link){dap, send_bits, transfer};
}

/* A sequence holds TMS steady. */
static unsigned sequence_bits(const uint8_t *tms, size_t at, size_t end)
{
    unsigned count = 1;
    while (count < MOST_JTAG_BITS && at + count < end &&
           pp_bits_get(tms, at + count, 1) == pp_bits_get(tms, at, 1))
        count++;
    return count;
}

/* Sends as much as one packet holds, from bit `packet->first` on. */
static bool send_shift(struct pp_dap *dap, const uint8_t *tms, const uint8_t *tdi, size_t bits,
                       struct packet *packet, pp_error *err)
{
    uint8_t command[PP_DAP_MOST_PACKET_BYTES] = {DAP_JTAG_SEQUENCE};
    size_t room =
        spans_usb_packets(dap) ? dap->transport->probe.interface.packet_bytes - 1U : pp_dap_room(dap);
    size_t size = JTAG_HEADER;
    size_t end = packet->first;
    while (end < bits && command[1] < UINT8_MAX) {
        unsigned count = sequence_bits(tms, end, bits);
        size_t grown = size + 1 + pp_bits_bytes(count);
        if (grown > room)
            break;
        command[size] =
            (uint8_t)(count % MOST_JTAG_BITS | JTAG_CAPTURE | (pp_bits_get(tms, end, 1) ? JTAG_TMS : 0));
        pp_bits_put(command + size + 1, 0, pp_bits_get(tdi, end, count), count);
        command[1]++;
        size = grown;
        end += count;
    }
    packet->count = end - packet->first;
    return pp_dap_send(dap, command, size, err);
}

static bool take_shift(struct pp_dap *dap, const struct packet *packet, const uint8_t *tms, uint8_t *tdo,
                       pp_error *err)
{
    if (!pp_dap_receive(dap, DAP_JTAG_SEQUENCE, JTAG_HEADER, err))
        return false;
    if (dap->reply[1])
        return refuse(DAP_JTAG_SEQUENCE, err) || abandon(dap);
    size_t taken = JTAG_HEADER;
    for (size_t at = packet->first, end = at + packet->count; at < end;) {
        unsigned count = sequence_bits(tms, at, end);
        if (taken + pp_bits_bytes(count) > dap->reply_size)
            return pp_dap_fail_malformed(dap, err);
        pp_bits_put(tdo, at, pp_bits_get(dap->reply + taken, 0, count), count);
        taken += pp_bits_bytes(count);
        at += count;
    }
    return true;
}

bool pp_dap_jtag_shift(struct pp_dap *dap, const uint8_t *tms, const uint8_t *tdi, uint8_t *tdo, size_t bits,
                       pp_error *err)
{
    struct packet packets[PP_DAP_MOST_IN_FLIGHT] = {0};
    for (size_t sent = 0, received = 0, next = 0; next < bits || received < sent; received++) {
        while (next < bits && sent - received < dap->most_in_flight) {
            struct packet *packet = &packets[sent++ % PP_DAP_MOST_IN_FLIGHT];
            packet->first = next;
            if (!send_shift(dap, tms, tdi, bits, packet, err))
                return false;
            next += packet->count;
        }
        if (!take_shift(dap, &packets[received % PP_DAP_MOST_IN_FLIGHT], tms, tdo, err))
            return false;
    }
    return true;
}
