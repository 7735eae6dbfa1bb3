#include "base/os/serial.h"

#include <asm/termbits.h> /* termios2, which the C library's termios.h lacks. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/serial.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/os/clock.h"

struct pp_serial {
    int descriptor;
    struct termios2 original;
};

static bool explain(const char *path, int cause, pp_error *err)
{
    if (cause == ENOTTY || cause == EINVAL)
        pp_fail(err, PP_E_IO, "%s is not a serial port", path);
    else if (cause == EBUSY || cause == EWOULDBLOCK)
        pp_fail(err, PP_E_BUSY, "another program is using %s", path);
    else
        pp_fail(err, PP_E_IO, "cannot open %s: %s", path, strerror(cause));
    if (cause == EBUSY || cause == EWOULDBLOCK)
        return pp_hint(err, "end it first: two readers would each get some of the bytes");
    if (cause == EACCES || cause == EPERM)
        return pp_hint(err, "join the group that owns it, usually with `sudo usermod -aG dialout $USER`, and "
                            "log in again");
    return pp_hint(err, "`ls /dev/serial/by-id` shows the adapters that are plugged in");
}

/* A byte with a framing error is passed on as it came, so that a wrong rate shows as garbage. */
static struct termios2 raw_settings(const struct pp_serial *serial)
{
    struct termios2 settings = serial->original;
    settings.c_iflag = settings.c_oflag = settings.c_lflag = 0;
    settings.c_cflag = (settings.c_cflag & (CBAUD | CIBAUD | HUPCL)) | CS8 | CREAD | CLOCAL;
    settings.c_cc[VMIN] = 1;
    settings.c_cc[VTIME] = 0;
    return settings;
}

static bool take_over(struct pp_serial *serial)
{
    if (ioctl(serial->descriptor, TCGETS2, &serial->original) != 0 ||
        flock(serial->descriptor, LOCK_EX | LOCK_NB) != 0)
        return false;
    struct termios2 settings = raw_settings(serial);
    return ioctl(serial->descriptor, TCSETS2, &settings) == 0;
}

struct pp_serial *pp_serial_open(const char *path, pp_error *err)
{
    struct pp_serial *serial = calloc(1, sizeof *serial);
    if (!serial) {
        pp_fail_memory(err);
        return NULL;
    }
    serial->descriptor = open(path, O_RDONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    if (serial->descriptor >= 0 && take_over(serial))
        return serial;
    explain(path, errno, err);
    if (serial->descriptor >= 0)
        close(serial->descriptor);
    free(serial);
    return NULL;
}

void pp_serial_close(struct pp_serial *serial)
{
    if (!serial)
        return;
    ioctl(serial->descriptor, TCSETS2, &serial->original);
    close(serial->descriptor);
    free(serial);
}

bool pp_serial_set_baud(struct pp_serial *serial, uint32_t *baud, pp_error *err)
{
    struct termios2 settings = raw_settings(serial);
    settings.c_cflag = (settings.c_cflag & ~(tcflag_t)(CBAUD | CIBAUD)) | BOTHER;
    settings.c_ispeed = settings.c_ospeed = *baud;
    if (ioctl(serial->descriptor, TCSETS2, &settings) != 0 ||
        ioctl(serial->descriptor, TCGETS2, &settings) != 0)
        return pp_fail(err, PP_E_UNSUPPORTED, "the serial port cannot be set to %" PRIu32 " baud (%s)", *baud,
                       strerror(errno));
    ioctl(serial->descriptor, TCFLSH, TCIFLUSH);
    *baud = settings.c_ospeed;
    return true;
}

bool pp_serial_receive(struct pp_serial *serial, struct pp_buffer *received, uint64_t timeout_ns)
{
    struct pollfd watched = {.fd = serial->descriptor, .events = POLLIN};
    if (poll(&watched, 1, (int)(timeout_ns / PP_MS)) <= 0)
        return true;
    char piece[4096]; /* All that the terminal layer holds. */
    ssize_t count = read(serial->descriptor, piece, sizeof piece);
    if (count > 0)
        pp_buffer_append(received, piece, (size_t)count);
    return count > 0 || (count < 0 && (errno == EAGAIN || errno == EINTR) && !(watched.revents & POLLHUP));
}

unsigned pp_serial_overruns(struct pp_serial *serial)
{
    struct serial_icounter_struct counts = {0};
    ioctl(serial->descriptor, TIOCGICOUNT, &counts);
    return (unsigned)counts.overrun + (unsigned)counts.buf_overrun;
}
