#include "sim/usb/device.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sim/usb/descriptors.h"
#include "sim/usb/messages.h"

enum pipe {
    PIPE_CONTROL,
    PIPE_COMMAND,
    PIPE_REPLY,
    PIPE_SWO,
    PIPE_COUNT
};
enum {
    FRAME_NS = 1000000,
    MICROFRAME_NS = 125000,
    FRAME_BYTES = 19 * 64, /* the bulk packets that fit (USB 2.0, 5.8.4) */
    MICROFRAME_BYTES = 13 * 512,
    MOST_REPLIES = 64,
};

struct usb_device {
    const struct usb_plug *plug;
    const struct probe_kind *kind;
    struct sim_board *board;
    struct usb_probe *probe;
    struct transfer *waiting[PIPE_COUNT], *completed;
    struct transfer *replies; /* `at` is when each was ready */
    unsigned reply_count;
    struct instant pipe_free[PIPE_COUNT];
    double probe_free_ns, modelled_ns;
    double collected_ns[MOST_REPLIES]; /* the modelled completions of the latest replies, newest first */
    bool owes_empty_packet;
    uint64_t random;
};

static void append(struct transfer **list, struct transfer *transfer)
{
    while (*list)
        list = &(*list)->next;
    transfer->next = NULL;
    *list = transfer;
}

static struct transfer *unlink_first(struct transfer **list)
{
    struct transfer *first = *list;
    *list = first->next;
    return first;
}

static struct instant later(struct instant a, struct instant b)
{
    return (struct instant){fmax(a.board_ns, b.board_ns), fmax(a.modelled_ns, b.modelled_ns)};
}

/* A transfer takes half a round trip, which others may overlap, and its bytes' time, which they may not. */
static double finish_ns(const struct probe_kind *kind, double start_ns, double pipe_free_ns, size_t bytes)
{
    double frame_ns = kind->high_speed ? MICROFRAME_NS : FRAME_NS;
    double byte_ns = frame_ns / (kind->high_speed ? MICROFRAME_BYTES : FRAME_BYTES);
    double end_ns = fmax(start_ns + frame_ns / 2, pipe_free_ns) + (double)bytes * byte_ns;
    return kind->hid ? fmax(end_ns, pipe_free_ns + frame_ns) : end_ns;
}

static void complete(struct usb_device *device, enum pipe pipe, struct transfer *transfer)
{
    struct instant *at = &transfer->at, *free_at = &device->pipe_free[pipe];
    at->board_ns =
        device->plug->unpaced ? 0 : finish_ns(device->kind, at->board_ns, free_at->board_ns, transfer->done);
    at->modelled_ns = finish_ns(device->kind, at->modelled_ns, free_at->modelled_ns, transfer->done);
    *free_at = *at;
    device->board->chip.audit.truth.link.modelled_ns += fmax(at->modelled_ns - device->modelled_ns, 0);
    device->modelled_ns = fmax(device->modelled_ns, at->modelled_ns);
    append(&device->completed, transfer);
}

static void queue_reply(struct usb_device *device, const uint8_t *bytes, size_t size)
{
    const uint32_t *faults = device->board->faults;
    if (faults[FAULT_USB_STALL] || device->reply_count == MOST_REPLIES)
        return;
    struct transfer *reply = sim_allocate(1, sizeof *reply + size);
    reply->length = faults[FAULT_USB_SHORT_REPLY] ? (size + 1) / 2 : size;
    /* A HID report's tail is padding, so its half would still be a whole reply. */
    if (faults[FAULT_USB_SHORT_REPLY] && device->kind->hid)
        reply->length = 1;
    reply->at = (struct instant){device->board->chip.now_ns, device->probe_free_ns};
    for (size_t i = 0; i < size; i++)
        reply->data[i] = faults[FAULT_USB_GARBAGE_REPLY] ? (uint8_t)sim_random(&device->random) : bytes[i];
    append(&device->replies, reply);
    device->reply_count++;
}

static void finish_reply(struct usb_device *device)
{
    free(unlink_first(&device->replies));
    device->reply_count--;
}

/* Move one packet. True if that ends the transfer. */
static bool move_reply_packet(struct usb_device *device, struct transfer *transfer)
{
    struct transfer *reply = device->replies;
    size_t full = probe_packet_bytes(device->kind), size = smaller(reply->length - reply->done, full);
    size_t kept = smaller(size, transfer->length - transfer->done);
    memcpy(transfer->data + transfer->done, reply->data + reply->done, kept);
    transfer->done += kept;
    transfer->error = kept < size ? EOVERFLOW : 0;
    transfer->at = later(transfer->at, reply->at);
    reply->done += size;
    bool last = reply->done == reply->length;
    if (last)
        finish_reply(device);
    device->owes_empty_packet = last && size == full && device->board->faults[FAULT_USB_EMPTY_PACKETS] &&
                                device->kind->packet_count && !device->kind->hid;
    return size < full || transfer->done == transfer->length ||
           (last && device->kind->firmware->ends_replies);
}

static void serve_replies(struct usb_device *device)
{
    while (device->waiting[PIPE_REPLY] && (device->replies || device->owes_empty_packet)) {
        if (device->owes_empty_packet) {
            device->owes_empty_packet = false;
            complete(device, PIPE_REPLY, unlink_first(&device->waiting[PIPE_REPLY]));
            continue;
        }
        if (!move_reply_packet(device, device->waiting[PIPE_REPLY]))
            continue;
        complete(device, PIPE_REPLY, unlink_first(&device->waiting[PIPE_REPLY]));
        memmove(device->collected_ns + 1, device->collected_ns, (MOST_REPLIES - 1) * sizeof(double));
        device->collected_ns[0] = device->pipe_free[PIPE_REPLY].modelled_ns;
    }
}

static void serve_swo(struct usb_device *device)
{
    size_t full = probe_packet_bytes(device->kind);
    for (struct transfer *transfer;
         (transfer = device->waiting[PIPE_SWO]) && !device->board->faults[FAULT_USB_STALL];) {
        size_t size = device->kind->firmware->stream(device->probe, transfer->data + transfer->done,
                                                     smaller(transfer->length - transfer->done, full));
        if (size == 0)
            return;
        transfer->done += size;
        transfer->at.board_ns = fmax(transfer->at.board_ns, device->board->chip.now_ns);
        if (size < full || transfer->done == transfer->length)
            complete(device, PIPE_SWO, unlink_first(&device->waiting[PIPE_SWO]));
    }
}

/* As the host saw it when it submitted the command. */
static bool queue_is_full(const struct usb_device *device, unsigned most, double submitted_ns)
{
    return most && (device->reply_count >= most ||
                    device->collected_ns[most - device->reply_count - 1] > submitted_ns);
}

static void run_packet(struct usb_device *device, const uint8_t *packet, size_t size)
{
    struct chip *chip = &device->board->chip;
    double start_ns = chip->now_ns;
    size_t reply_size = device->kind->firmware->take_packet(device->probe, packet, size);
    device->probe_free_ns += chip->now_ns - start_ns;
    if (!reply_size)
        return;
    chip->audit.truth.link.round_trips++;
    queue_reply(device, device->probe->reply, reply_size);
}

static void take_commands(struct usb_device *device, struct transfer *transfer)
{
    struct chip *chip = &device->board->chip;
    size_t full = probe_packet_bytes(device->kind);
    bool dropped = queue_is_full(device, device->kind->packet_count, transfer->at.modelled_ns);
    if (dropped)
        audit_hazard(chip, HAZARD_PACKET_COUNT);
    if (device->kind->packet_count && device->board->faults[FAULT_USB_NO_QUEUE])
        dropped = queue_is_full(device, 1, transfer->at.modelled_ns);
    if (device->kind->packet_count && transfer->length > full)
        audit_hazard(chip, HAZARD_PACKET_SIZE);
    transfer->done = transfer->length;
    complete(device, PIPE_COMMAND, transfer);
    chip_advance(chip, transfer->at.board_ns);
    device->probe_free_ns = fmax(device->probe_free_ns, transfer->at.modelled_ns);
    for (size_t at = 0; at < transfer->length && !dropped; at += full)
        run_packet(device, transfer->data + at, smaller(transfer->length - at, full));
}

static void answer_control(struct usb_device *device, struct transfer *transfer)
{
    uint8_t answer[MOST_DESCRIPTOR_BYTES];
    size_t size = 0;
    if (transfer->length >= USB_SETUP_BYTES &&
        descriptors_answer(device->kind, device->plug->serial, transfer->data, answer, &size))
        transfer->done = smaller(size, transfer->length - USB_SETUP_BYTES);
    else
        transfer->error = EPIPE;
    memcpy(transfer->data, answer, transfer->done);
    complete(device, PIPE_CONTROL, transfer);
}

void usb_device_submit(struct usb_device *device, struct transfer *transfer)
{
    const struct probe_kind *kind = device->kind;
    if (transfer->endpoint == 0) {
        answer_control(device, transfer);
    } else if (transfer->endpoint == kind->command_endpoint) {
        take_commands(device, transfer);
    } else if (transfer->endpoint == kind->reply_endpoint || transfer->endpoint == kind->swo_endpoint) {
        append(&device->waiting[transfer->endpoint == kind->reply_endpoint ? PIPE_REPLY : PIPE_SWO],
               transfer);
    } else {
        transfer->error = EPIPE;
        append(&device->completed, transfer);
    }
    usb_device_poll(device);
}

void usb_device_poll(struct usb_device *device)
{
    const struct probe_firmware *firmware = device->kind->firmware;
    if (device->board->faults[FAULT_USB_STALE_REPLIES]) {
        device->board->faults[FAULT_USB_STALE_REPLIES] = 0;
        uint8_t stale[64] = {0};
        memcpy(stale, firmware->stale_reply, firmware->stale_size);
        for (unsigned left = device->kind->packet_count ? 2 : 1; left; left--)
            queue_reply(device, stale, device->kind->hid ? sizeof stale : firmware->stale_size);
    }
    serve_replies(device);
    serve_swo(device);
}

void usb_device_discard(struct usb_device *device, uint64_t handle, const void *urb)
{
    for (enum pipe pipe = 0; pipe < PIPE_COUNT; pipe++) {
        struct transfer **link = &device->waiting[pipe];
        while (*link && ((*link)->handle != handle || (*link)->urb != urb))
            link = &(*link)->next;
        if (*link) {
            (*link)->error = ENOENT;
            append(&device->completed, unlink_first(link));
        }
    }
}

static void drop_transfers(struct transfer **link, uint64_t handle)
{
    while (*link)
        if ((*link)->handle == handle)
            free(unlink_first(link));
        else
            link = &(*link)->next;
}

void usb_device_forget(struct usb_device *device, uint64_t handle, bool held_interface)
{
    for (enum pipe pipe = 0; pipe < PIPE_COUNT; pipe++)
        drop_transfers(&device->waiting[pipe], handle);
    drop_transfers(&device->completed, handle);
    if (held_interface && device->kind->firmware->abandon)
        device->kind->firmware->abandon(device->probe);
}

const struct transfer *usb_device_completed(const struct usb_device *device)
{
    return device->completed;
}

void usb_device_pop(struct usb_device *device)
{
    free(unlink_first(&device->completed));
}

double usb_device_modelled_ns(const struct usb_device *device)
{
    return device->modelled_ns;
}

struct usb_device *usb_device_new(const struct usb_plug *plug, struct sim_board *board)
{
    struct usb_device *device = sim_allocate(1, sizeof *device);
    device->plug = plug;
    device->kind = plug->kind;
    device->board = board;
    device->probe = plug->kind->firmware->make(plug->kind, board, plug->stlink);
    return device;
}

void usb_device_free(struct usb_device *device)
{
    while (device->replies)
        finish_reply(device);
    free(device->probe);
    free(device);
}
