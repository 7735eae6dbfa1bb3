/* A library to preload before umockdev's. It turns the opening of a usbfs or hidraw node into a connection to
 * a board, and the node's ioctls into messages. It makes raw system calls, since umockdev wraps the others.
 */
#undef _FILE_OFFSET_BITS /* Both open() and open64() are defined here. */
#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/hidraw.h>
#include <linux/usbdevice_fs.h>
#include <poll.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#include "sim/usb/messages.h"

#define NEXT(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

enum {
    MAX_FILES = 1024,
    MAX_POLLED = 64
};

struct node {
    _Atomic enum {
        NODE_NONE,
        NODE_USB,
        NODE_HIDRAW
    } kind;
    unsigned address;
    uint64_t handle;
    _Atomic double modelled_ns;
    bool just_reaped;
};

static struct node nodes[MAX_FILES];

static struct node *node_of(int file)
{
    return file >= 0 && file < MAX_FILES && nodes[file].kind != NODE_NONE ? &nodes[file] : NULL;
}

static int fail(int error)
{
    errno = error;
    return -1;
}

static int post(int file, struct usb_message *message, void *data, size_t size)
{
    struct iovec parts[] = {{message, sizeof *message}, {data, size}};
    struct msghdr header = {.msg_iov = parts, .msg_iovlen = 2};
    while (syscall(SYS_sendmsg, file, &header, MSG_NOSIGNAL) < 0)
        if (errno != EINTR)
            return fail(ENODEV);
    return 0;
}

/* Returns a new connection on which the board has agreed to `message`. */
static int ask(unsigned address, struct usb_message *message)
{
    struct sockaddr_un path = {.sun_family = AF_UNIX};
    const char *folder = getenv("UMOCKDEV_DIR");
    if (!folder)
        return fail(ENOENT);
    snprintf(path.sun_path, sizeof path.sun_path, "%s/" USB_SOCKET_FOLDER "/%u", folder, address);
    int file = (int)syscall(SYS_socket, AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    long size = 0;
    if (file < 0)
        return -1;
    if (file < MAX_FILES && syscall(SYS_connect, file, &path, sizeof path) == 0 &&
        post(file, message, NULL, 0) == 0)
        while ((size = syscall(SYS_read, file, message, sizeof *message)) < 0 && errno == EINTR) {
        }
    if (size == sizeof *message && !message->error)
        return file;
    syscall(SYS_close, file);
    return fail(size == sizeof *message ? message->error : ENODEV);
}

/* False if `path` is no USB or hidraw node. Otherwise `file` is the result, and no real device is reached. */
static bool open_node(const char *path, int *file)
{
    static const char usb[] = "/dev/bus/usb/", hidraw[] = "/dev/hidraw";
    bool is_hidraw = strncmp(path, hidraw, sizeof hidraw - 1) == 0;
    if (!is_hidraw && strncmp(path, usb, sizeof usb - 1) != 0)
        return false;
    unsigned address =
        (unsigned)strtoul(is_hidraw ? path + sizeof hidraw - 1 : strrchr(path, '/') + 1, NULL, 10);
    struct usb_message message = {.kind = is_hidraw ? MESSAGE_OPEN_HIDRAW : MESSAGE_OPEN};
    *file = ask(address, &message);
    if (*file >= 0)
        nodes[*file] = (struct node){is_hidraw ? NODE_HIDRAW : NODE_USB, address, message.handle,
                                     message.modelled_ns, false};
    return true;
}

static int claim(const struct node *node, enum usb_message_kind kind, unsigned interface)
{
    struct usb_message message = {.kind = kind, .handle = node->handle};
    int file = interface == 0 ? ask(node->address, &message) : fail(ENOENT);
    return file < 0 ? -1 : (int)syscall(SYS_close, file);
}

static int submit(int file, const struct node *node, struct usbdevfs_urb *urb)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    if (urb->buffer_length < 0 || urb->buffer_length > USB_MOST_TRANSFER_BYTES)
        return fail(ENOMEM);
    bool control = urb->type == USBDEVFS_URB_TYPE_CONTROL;
    struct usb_message message = {.kind = MESSAGE_SUBMIT,
                                  .endpoint = control ? 0 : urb->endpoint,
                                  .length = (uint32_t)urb->buffer_length,
                                  .urb = urb,
                                  .sent_ns = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec,
                                  .modelled_ns = node->modelled_ns};
    return post(file, &message, urb->buffer, message.endpoint & 0x80 ? 0 : message.length);
}

/* Each wake gives one completion, so that what the host knows when it next submits does not depend on load.
 */
static int reap(int file, struct node *node, struct usbdevfs_urb **reaped)
{
    struct usb_message message;
    if (node->just_reaped) {
        node->just_reaped = false;
        return fail(EAGAIN);
    }
    long size = syscall(SYS_recvfrom, file, &message, sizeof message, MSG_PEEK | MSG_DONTWAIT, NULL, NULL);
    if (size != sizeof message)
        return fail(size < 0 && errno == EAGAIN ? EAGAIN : ENODEV);
    struct usbdevfs_urb *urb = *reaped = message.urb;
    size_t skipped = message.endpoint ? 0 : USB_SETUP_BYTES;
    struct iovec parts[] = {{&message, sizeof message}, {(char *)urb->buffer + skipped, message.length}};
    syscall(SYS_readv, file, parts, 2);
    urb->status = -message.error;
    urb->actual_length = (int)message.length;
    if (message.modelled_ns > node->modelled_ns)
        node->modelled_ns = message.modelled_ns;
    node->just_reaped = true;
    return 0;
}

static int usb_ioctl(int file, struct node *node, unsigned request, void *argument)
{
    switch (request) {
    case USBDEVFS_SUBMITURB:
        return submit(file, node, argument);
    case USBDEVFS_REAPURBNDELAY:
        return reap(file, node, argument);
    case USBDEVFS_DISCARDURB:
        return post(file, &(struct usb_message){.kind = MESSAGE_DISCARD, .urb = argument}, NULL, 0);
    case USBDEVFS_CLAIMINTERFACE:
    case USBDEVFS_DISCONNECT_CLAIM:
        return claim(node, MESSAGE_CLAIM, *(unsigned *)argument);
    case USBDEVFS_RELEASEINTERFACE:
        return claim(node, MESSAGE_RELEASE, *(unsigned *)argument);
    case USBDEVFS_GET_CAPABILITIES:
        *(uint32_t *)argument = USBDEVFS_CAP_ZERO_PACKET | USBDEVFS_CAP_BULK_CONTINUATION |
                                USBDEVFS_CAP_NO_PACKET_SIZE_LIM | USBDEVFS_CAP_BULK_SCATTER_GATHER |
                                USBDEVFS_CAP_REAP_AFTER_DISCONNECT;
        return 0;
    case USBDEVFS_SETCONFIGURATION:
    case USBDEVFS_SETINTERFACE:
    case USBDEVFS_CLEAR_HALT:
    case USBDEVFS_RESET:
        return 0;
    case USBDEVFS_GETDRIVER:
    case USBDEVFS_IOCTL:
        return fail(ENODATA);
    default:
        return fail(ENOTTY);
    }
}

static int hidraw_ioctl(unsigned request, void *argument)
{
    if (request == HIDIOCGRDESCSIZE)
        *(int *)argument = sizeof hid_report_descriptor;
    else if (request == HIDIOCGRDESC)
        memcpy(((struct hidraw_report_descriptor *)argument)->value, hid_report_descriptor,
               sizeof hid_report_descriptor);
    else
        return fail(ENOTTY);
    return 0;
}

/* The C library's headers give these functions reserved names, or reserved names for their parameters. */
/* NOLINTBEGIN(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name) */

#define WRAP_OPEN(name, checked_name)                                                                      \
    int name(const char *path, int flags, ...)                                                             \
    {                                                                                                      \
        va_list arguments;                                                                                 \
        va_start(arguments, flags);                                                                        \
        mode_t mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(arguments, mode_t) : 0; \
        va_end(arguments);                                                                                 \
        int file;                                                                                          \
        return open_node(path, &file) ? file : NEXT(name)(path, flags, mode);                              \
    }                                                                                                      \
    int checked_name(const char *path, int flags);                                                         \
    int checked_name(const char *path, int flags)                                                          \
    {                                                                                                      \
        return name(path, flags, 0);                                                                       \
    }

/* hidapi finds a node's place in sysfs by its device number. */
#define WRAP_FSTAT(name, type)                                      \
    int name(int file, struct type *status)                         \
    {                                                               \
        int result = NEXT(name)(file, status);                      \
        const struct node *node = node_of(file);                    \
        if (result == 0 && node && node->kind == NODE_HIDRAW) {     \
            status->st_mode = S_IFCHR | 0660;                       \
            status->st_rdev = makedev(HIDRAW_MAJOR, node->address); \
        }                                                           \
        return result;                                              \
    }

WRAP_OPEN(open, __open_2)
WRAP_OPEN(open64, __open64_2)
WRAP_FSTAT(fstat, stat)
WRAP_FSTAT(fstat64, stat64)

int close(int file)
{
    struct node *node = node_of(file);
    if (node)
        node->kind = NODE_NONE;
    return NEXT(close)(file);
}

int ioctl(int file, unsigned long request, ...)
{
    va_list arguments;
    va_start(arguments, request);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    struct node *node = node_of(file);
    if (!node)
        return NEXT(ioctl)(file, request, argument);
    return node->kind == NODE_USB ? usb_ioctl(file, node, (unsigned)request, argument)
                                  : hidraw_ioctl((unsigned)request, argument);
}

/* A usbfs node is writable when it has a completion, which is when its socket is readable. */
int poll(struct pollfd *watches, nfds_t count, int timeout_ms)
{
    struct pollfd swapped[MAX_POLLED];
    struct timespec timeout = {timeout_ms / 1000, timeout_ms % 1000 * 1000000L};
    if (count > MAX_POLLED)
        return NEXT(poll)(watches, count, timeout_ms);
    for (nfds_t i = 0; i < count; i++)
        swapped[i] =
            (struct pollfd){watches[i].fd, (short)(node_of(watches[i].fd) ? POLLIN : watches[i].events), 0};
    int ready = ppoll(swapped, count, timeout_ms < 0 ? NULL : &timeout, NULL);
    for (nfds_t i = 0; i < count; i++) {
        int seen = swapped[i].revents;
        if (node_of(watches[i].fd))
            seen = (seen & POLLIN ? watches[i].events : 0) | (seen & POLLHUP ? POLLHUP | POLLERR : 0);
        watches[i].revents = (short)seen;
    }
    return ready;
}

/* NOLINTEND(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name) */
