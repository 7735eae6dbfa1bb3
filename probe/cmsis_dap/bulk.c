/* bulk.c: CMSIS-DAP v2. Each command is an OUT and an IN transfer, and several pairs are in flight. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/os/clock.h"
#include "probe/cmsis_dap/transport.h"
#include "probe/usb/usb.h"

enum {
    STREAM_BLOCK_BYTES = 512, /* As Arm's firmware sends them; a longer transfer would only add delay. */
    STREAM_BLOCKS = PP_DAP_STREAM_BYTES / STREAM_BLOCK_BYTES,
};

struct slot {
    struct libusb_transfer *transfer;
    int idle;
    uint8_t bytes[PP_DAP_MOST_PACKET_BYTES];
};

struct bulk {
    struct pp_dap_transport transport;
    struct pp_usb usb;
    struct slot commands[PP_DAP_MOST_IN_FLIGHT], replies[PP_DAP_MOST_IN_FLIGHT], stream[STREAM_BLOCKS];
    size_t sent, received, replies_awaited, replies_taken, blocks_taken;
};

static struct bulk *bulk_of(struct pp_dap_transport *transport)
{
    return (struct bulk *)transport;
}

static void LIBUSB_CALL note_end(struct libusb_transfer *transfer)
{
    *(int *)transfer->user_data = true;
}

static bool submit(struct bulk *bulk, struct slot *slot, uint8_t endpoint, size_t size, pp_error *err)
{
    if (!slot->transfer)
        slot->transfer = libusb_alloc_transfer(0);
    if (!slot->transfer)
        return pp_fail_memory(err);
    libusb_fill_bulk_transfer(slot->transfer, bulk->usb.handle, endpoint, slot->bytes, (int)size, note_end,
                              &slot->idle, 0);
    int result = libusb_submit_transfer(slot->transfer);
    slot->idle = result != LIBUSB_SUCCESS;
    return result == LIBUSB_SUCCESS || pp_usb_fail(&bulk->usb.probe, result, err);
}

static bool in_flight(const struct slot *slot)
{
    return slot->transfer && !slot->idle;
}

/* The time limit starts here and not with the transfer, which may be queued behind slow ones. Events are
 * looked at once more after it, in case it was the host that stalled. */
static bool await(struct bulk *bulk, struct slot *slot)
{
    uint64_t end_ns = pp_now_ns() + PP_USB_TIMEOUT_MS * PP_MS;
    for (bool late = false; in_flight(slot) && !late;) {
        struct timeval patience = {.tv_usec = 100000};
        late = pp_now_ns() > end_ns;
        libusb_handle_events_timeout_completed(bulk->usb.context, &patience, &slot->idle);
    }
    return !in_flight(slot);
}

static bool finish(struct bulk *bulk, struct slot *slot, pp_error *err)
{
    if (!await(bulk, slot))
        return pp_usb_fail(&bulk->usb.probe, LIBUSB_ERROR_TIMEOUT, err);
    enum libusb_transfer_status status = slot->transfer->status;
    return status == LIBUSB_TRANSFER_COMPLETED ||
           pp_usb_fail(&bulk->usb.probe,
                       status == LIBUSB_TRANSFER_OVERFLOW ? LIBUSB_ERROR_OVERFLOW
                       : status == LIBUSB_TRANSFER_STALL  ? LIBUSB_ERROR_PIPE
                                                          : LIBUSB_ERROR_NO_DEVICE,
                       err);
}

static void cancel(struct bulk *bulk, struct slot *slots, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (in_flight(&slots[i]))
            libusb_cancel_transfer(slots[i].transfer);
    for (size_t i = 0; i < count; i++) {
        if (await(bulk, &slots[i])) {
            libusb_free_transfer(slots[i].transfer);
            slots[i].transfer = NULL;
        }
    }
}

static bool await_one_more_reply(struct bulk *bulk, pp_error *err)
{
    return submit(bulk, &bulk->replies[bulk->replies_awaited++ % PP_DAP_MOST_IN_FLIGHT],
                  bulk->transport.probe.interface.in, bulk->transport.packet_bytes, err);
}

static bool take_reply(struct bulk *bulk, uint8_t *reply, size_t *size, pp_error *err)
{
    struct slot *slot = &bulk->replies[bulk->replies_taken++ % PP_DAP_MOST_IN_FLIGHT];
    if (!finish(bulk, slot, err))
        return false;
    *size = (size_t)slot->transfer->actual_length;
    memcpy(reply, slot->bytes, *size);
    return true;
}

static bool send_command(struct pp_dap_transport *transport, const uint8_t *command, size_t size,
                         pp_error *err)
{
    struct bulk *bulk = bulk_of(transport);
    const struct pp_usb_interface *interface = &transport->probe.interface;
    size_t place = bulk->sent++ % PP_DAP_MOST_IN_FLIGHT;
    memcpy(bulk->commands[place].bytes, command, size);
    /* Firmwares differ on what ends a command that fills its last USB packet. One more byte is ignored. */
    if (size % interface->packet_bytes == 0 && size < transport->packet_bytes)
        bulk->commands[place].bytes[size++] = 0;
    return submit(bulk, &bulk->commands[place], interface->out, size, err) && await_one_more_reply(bulk, err);
}

/* Some firmwares follow a reply that fills its last USB packet with an empty one, which uses up a transfer.
 */
static bool receive_reply(struct pp_dap_transport *transport, uint8_t *reply, size_t *size, pp_error *err)
{
    struct bulk *bulk = bulk_of(transport);
    return finish(bulk, &bulk->commands[bulk->received++ % PP_DAP_MOST_IN_FLIGHT], err) &&
           take_reply(bulk, reply, size, err) &&
           (*size || (await_one_more_reply(bulk, err) && take_reply(bulk, reply, size, err)));
}

static void flush(struct pp_dap_transport *transport)
{
    struct bulk *bulk = bulk_of(transport);
    cancel(bulk, bulk->commands, PP_DAP_MOST_IN_FLIGHT);
    cancel(bulk, bulk->replies, PP_DAP_MOST_IN_FLIGHT);
    bulk->sent = bulk->received = bulk->replies_awaited = bulk->replies_taken = 0;
    pp_usb_discard(&bulk->usb, transport->probe.interface.in, 20);
}

static bool start_stream(struct pp_dap_transport *transport, pp_error *err)
{
    struct bulk *bulk = bulk_of(transport);
    pp_usb_discard(&bulk->usb, transport->probe.interface.trace, 2);
    bulk->blocks_taken = 0;
    for (size_t i = 0; i < STREAM_BLOCKS; i++)
        if (!submit(bulk, &bulk->stream[i], transport->probe.interface.trace, STREAM_BLOCK_BYTES, err))
            return false;
    return true;
}

static bool read_stream(struct pp_dap_transport *transport, struct pp_buffer *bytes, pp_error *err)
{
    struct bulk *bulk = bulk_of(transport);
    for (size_t i = 0; i < STREAM_BLOCKS; i++, bulk->blocks_taken++) {
        struct slot *slot = &bulk->stream[bulk->blocks_taken % STREAM_BLOCKS];
        if (in_flight(slot))
            libusb_handle_events_timeout_completed(bulk->usb.context, &(struct timeval){0}, &slot->idle);
        if (in_flight(slot))
            break;
        if (!finish(bulk, slot, err))
            return false;
        pp_buffer_append(bytes, slot->bytes, (size_t)slot->transfer->actual_length);
        if (!submit(bulk, slot, transport->probe.interface.trace, STREAM_BLOCK_BYTES, err))
            return false;
    }
    return true;
}

static void stop_stream(struct pp_dap_transport *transport)
{
    cancel(bulk_of(transport), bulk_of(transport)->stream, STREAM_BLOCKS);
}

static void close_bulk(struct pp_dap_transport *transport)
{
    struct bulk *bulk = bulk_of(transport);
    stop_stream(transport);
    cancel(bulk, bulk->commands, PP_DAP_MOST_IN_FLIGHT);
    cancel(bulk, bulk->replies, PP_DAP_MOST_IN_FLIGHT);
    pp_usb_close(&bulk->usb);
    free(bulk);
}

struct pp_dap_transport *pp_dap_bulk_open(const struct pp_usb_probe *probe, pp_error *err)
{
    static const struct pp_dap_transport_ops operations = {close_bulk,   send_command, receive_reply, flush,
                                                           start_stream, read_stream,  stop_stream};
    struct bulk *bulk = calloc(1, sizeof *bulk);
    if (!bulk) {
        pp_fail_memory(err);
        return NULL;
    }
    bulk->transport = (struct pp_dap_transport){
        &operations, *probe, PP_MIN(probe->interface.packet_bytes, PP_DAP_MOST_PACKET_BYTES)};
    if (pp_usb_open(&bulk->usb, probe, err))
        return &bulk->transport;
    free(bulk);
    return NULL;
}
