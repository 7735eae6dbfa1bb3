#include "sim/usb/port.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "sim/usb/device.h"
#include "sim/usb/messages.h"

enum {
    MAX_CONNECTIONS = 32,
    LISTENER = MAX_CONNECTIONS,
    RETRY_NS = 1000000
};

struct connection {
    int file;        /* or -1 */
    uint64_t handle; /* 0 until it has opened the device */
    bool hidraw;
    double modelled_ns; /* of the last report that hidraw passed on */
};

struct usb_port {
    struct usb_plug plug;
    struct sim_board *board;
    struct usb_device *device; /* NULL while unplugged */
    struct sockaddr_un path;
    int epoll, listener;
    struct connection connections[MAX_CONNECTIONS];
    uint64_t last_handle, owner;
    union {
        struct usb_message message;
        uint8_t bytes[sizeof(struct usb_message) + USB_MOST_TRANSFER_BYTES];
    } input;
};

static void watch(const struct usb_port *port, int file, uint32_t index)
{
    epoll_ctl(port->epoll, EPOLL_CTL_ADD, file, &(struct epoll_event){EPOLLIN, {.u32 = index}});
}

static void hang_up(struct usb_port *port, struct connection *connection)
{
    bool owned = connection->handle && port->owner == connection->handle;
    usb_device_forget(port->device, connection->handle, owned);
    port->owner = owned ? 0 : port->owner;
    close(connection->file);
    *connection = (struct connection){.file = -1};
}

static void unplug(struct usb_port *port)
{
    unlink(port->path.sun_path);
    sysfs_remove(&port->plug);
    for (size_t i = 0; i < MAX_CONNECTIONS; i++)
        if (port->connections[i].file >= 0)
            hang_up(port, &port->connections[i]);
    close(port->listener);
    usb_device_free(port->device);
    port->device = NULL;
    sim_board_swo_stop(port->board);
}

static bool start_listening(struct usb_port *port, struct sim_error *err)
{
    const struct usb_plug *plug = &port->plug;
    port->listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    port->path.sun_family = AF_UNIX;
    if (snprintf(port->path.sun_path, sizeof port->path.sun_path, "%s/" USB_SOCKET_FOLDER "/%u", plug->folder,
                 usb_address(plug)) >= (int)sizeof port->path.sun_path) {
        port->path.sun_path[0] = '\0';
        return sim_fail(err, "the path of --usb-dir is too long for a socket; keep it under 90 characters");
    }
    if (bind(port->listener, (struct sockaddr *)&port->path, sizeof port->path) != 0 ||
        listen(port->listener, MAX_CONNECTIONS) != 0)
        return sim_fail(err, "cannot listen at %s: %s", port->path.sun_path, strerror(errno));
    watch(port, port->listener, LISTENER);
    return true;
}

static bool plug_in(struct usb_port *port, struct sim_error *err)
{
    if (!sysfs_reserve(&port->plug, err))
        return false;
    port->device = usb_device_new(&port->plug, port->board);
    if (start_listening(port, err) && sysfs_publish(&port->plug, err))
        return true;
    unplug(port);
    return false;
}

static void accept_connection(struct usb_port *port)
{
    int file = accept4(port->listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    for (uint32_t i = 0; file >= 0 && i < MAX_CONNECTIONS; i++) {
        if (port->connections[i].file < 0) {
            port->connections[i].file = file;
            watch(port, file, i);
            return;
        }
    }
    if (file >= 0)
        close(file);
}

static void submit(struct usb_port *port, struct transfer header, const uint8_t *data, size_t size)
{
    struct transfer *transfer = sim_allocate(1, sizeof *transfer + header.length);
    *transfer = header;
    memcpy(transfer->data, data, smaller(size, header.length));
    usb_device_submit(port->device, transfer);
}

/* The kernel's HID driver always has a read waiting. */
static void await_report(struct usb_port *port, const struct connection *connection)
{
    const struct probe_kind *kind = port->plug.kind;
    submit(port,
           (struct transfer){.handle = connection->handle,
                             .endpoint = kind->reply_endpoint,
                             .length = probe_packet_bytes(kind)},
           port->input.bytes, 0);
}

/* The kernel drops a first byte of 0, which stands for the report's number. The probe ignores a short report.
 */
static void write_report(struct usb_port *port, const struct connection *connection, size_t size)
{
    size_t skipped = port->input.bytes[0] == 0;
    if (size - skipped != probe_packet_bytes(port->plug.kind)) {
        audit_hazard(&port->board->chip, HAZARD_PACKET_SIZE);
        return;
    }
    submit(port,
           (struct transfer){.handle = connection->handle,
                             .endpoint = port->plug.kind->command_endpoint,
                             .length = size - skipped,
                             .at = {port->board->chip.now_ns, connection->modelled_ns}},
           port->input.bytes + skipped, size - skipped);
}

static int claim(struct usb_port *port, uint64_t handle)
{
    if (port->board->faults[FAULT_USB_BUSY] || (port->owner && port->owner != handle))
        return EBUSY;
    port->owner = handle;
    return 0;
}

static int open_device(struct usb_port *port, struct connection *connection, bool hidraw)
{
    if (port->board->faults[FAULT_USB_NO_PERMISSION])
        return EACCES;
    connection->handle = ++port->last_handle;
    connection->modelled_ns = usb_device_modelled_ns(port->device);
    int error = !hidraw ? 0 : port->plug.kind->hid ? claim(port, connection->handle) : ENOENT;
    connection->hidraw = hidraw && !error;
    return error;
}

static void answer_call(struct usb_port *port, struct connection *connection, struct usb_message call)
{
    if (call.kind == MESSAGE_CLAIM)
        call.error = claim(port, call.handle);
    else if (call.kind == MESSAGE_RELEASE)
        port->owner = port->owner == call.handle ? 0 : port->owner;
    else
        call.error = open_device(port, connection, call.kind == MESSAGE_OPEN_HIDRAW);
    call.handle = connection->handle;
    call.modelled_ns = connection->modelled_ns;
    send(connection->file, &call, sizeof call, MSG_NOSIGNAL);
    if (connection->hidraw)
        await_report(port, connection);
}

static void receive_one(struct usb_port *port, struct connection *connection, uint64_t epoch_ns)
{
    const struct usb_message *message = &port->input.message;
    ssize_t size = recv(connection->file, port->input.bytes, sizeof port->input, 0);
    if (size < 0 && errno == EAGAIN)
        return;
    if (size > 0 && connection->hidraw) {
        write_report(port, connection, (size_t)size);
    } else if (size < (ssize_t)sizeof *message || message->length > USB_MOST_TRANSFER_BYTES) {
        hang_up(port, connection);
    } else if (!connection->handle) {
        answer_call(port, connection, *message);
    } else if (message->kind == MESSAGE_DISCARD) {
        usb_device_discard(port->device, connection->handle, message->urb);
    } else {
        submit(
            port,
            (struct transfer){.handle = connection->handle,
                              .urb = message->urb,
                              .endpoint = (uint8_t)message->endpoint,
                              .length = message->length,
                              .at = {(double)(int64_t)(message->sent_ns - epoch_ns), message->modelled_ns}},
            port->input.bytes + sizeof *message, (size_t)size - sizeof *message);
    }
}

void usb_port_receive(struct usb_port *port, uint64_t epoch_ns)
{
    struct epoll_event events[MAX_CONNECTIONS + 1];
    int count = epoll_wait(port->epoll, events, COUNT_OF(events), 0);
    for (int i = 0; i < count; i++) {
        if (events[i].data.u32 == LISTENER)
            accept_connection(port);
        else
            receive_one(port, &port->connections[events[i].data.u32], epoch_ns);
    }
}

/* False if the host has no room for it yet. */
static bool hand_over(const struct connection *connection, const struct transfer *transfer)
{
    bool has_data = transfer->endpoint == 0 || transfer->endpoint & 0x80;
    struct usb_message message = {.endpoint = transfer->endpoint,
                                  .length = (uint32_t)transfer->done,
                                  .error = transfer->error,
                                  .urb = transfer->urb,
                                  .modelled_ns = transfer->at.modelled_ns};
    struct iovec parts[] = {{&message, connection->hidraw ? 0 : sizeof message},
                            {(void *)transfer->data, has_data ? transfer->done : 0}};
    if (connection->hidraw && !has_data)
        return true;
    return sendmsg(connection->file, &(struct msghdr){.msg_iov = parts, .msg_iovlen = 2}, MSG_NOSIGNAL) >=
               0 ||
           errno != EAGAIN;
}

uint64_t usb_port_deliver(struct usb_port *port, uint64_t now_ns)
{
    for (const struct transfer *transfer; port->device && (transfer = usb_device_completed(port->device));) {
        if (transfer->at.board_ns > (double)now_ns)
            return (uint64_t)ceil(transfer->at.board_ns);
        struct connection *connection = port->connections;
        while (connection->handle != transfer->handle)
            connection++;
        if (!hand_over(connection, transfer))
            return now_ns + RETRY_NS;
        bool is_report = connection->hidraw && transfer->endpoint & 0x80;
        connection->modelled_ns = is_report ? transfer->at.modelled_ns : connection->modelled_ns;
        usb_device_pop(port->device);
        if (is_report)
            await_report(port, connection);
    }
    return NEVER;
}

void usb_port_poll(struct usb_port *port)
{
    if (port->device)
        usb_device_poll(port->device);
}

bool usb_port_follow_faults(struct usb_port *port, struct sim_error *err)
{
    bool pulled = port->board->faults[FAULT_USB_UNPLUG];
    if (pulled && port->device)
        unplug(port);
    if (!pulled && !port->device && !plug_in(port, err))
        return false;
    usb_port_poll(port);
    return true;
}

int usb_port_file(const struct usb_port *port)
{
    return port->epoll;
}

struct usb_port *usb_port_open(const struct usb_plug *plug, struct sim_board *board, struct sim_error *err)
{
    struct usb_port *port = sim_allocate(1, sizeof *port);
    port->plug = *plug;
    port->board = board;
    port->epoll = epoll_create1(EPOLL_CLOEXEC);
    for (size_t i = 0; i < MAX_CONNECTIONS; i++)
        port->connections[i].file = -1;
    if (usb_port_follow_faults(port, err))
        return port;
    usb_port_close(port);
    return NULL;
}

void usb_port_close(struct usb_port *port)
{
    if (!port)
        return;
    if (port->device)
        unplug(port);
    close(port->epoll);
    free(port);
}
