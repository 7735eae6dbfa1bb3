#include "sim/program/swo_outlets.h"

#include <asm/termbits.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    MAX_CLIENTS = 8,
    POLL_NS = 1000000
};

struct swo_outlets {
    struct sim_board *board;
    uint32_t no_faults[FAULT_COUNT]; /* The faults of the probe and its lead do not reach these. */
    struct sim_swo_counts unused_counts;
    struct receiver uart, raw;
    int pty, clients[MAX_CLIENTS];
    size_t client_count;
    char pty_path[64];
    uint32_t baud;
    double polled_ns;
    uint8_t bytes[RECEIVER_MOST_BYTES];
};

struct swo_outlets *swo_outlets_new(struct sim_board *board)
{
    struct swo_outlets *outlets = sim_allocate(1, sizeof *outlets);
    outlets->board = board;
    outlets->pty = -1;
    outlets->uart.faults = outlets->raw.faults = outlets->no_faults;
    outlets->uart.counts = outlets->raw.counts = &outlets->unused_counts;
    outlets->raw.takes_any_rate = true;
    board->receiver.next = &outlets->uart;
    outlets->uart.next = &outlets->raw;
    return outlets;
}

void swo_outlets_free(struct swo_outlets *outlets)
{
    if (!outlets)
        return;
    outlets->board->receiver.next = NULL;
    if (outlets->pty >= 0)
        close(outlets->pty);
    for (size_t i = 0; i < outlets->client_count; i++)
        close(outlets->clients[i]);
    free(outlets);
}

const char *swo_outlets_add_serial(struct swo_outlets *outlets, struct sim_error *err)
{
    int pty = outlets->pty = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    if (pty < 0 || grantpt(pty) != 0 || unlockpt(pty) != 0 ||
        ptsname_r(pty, outlets->pty_path, sizeof outlets->pty_path) != 0) {
        sim_fail(err, "cannot make a pty for --swo-serial: %s", strerror(errno));
        return NULL;
    }
    /* Only once its other end has been closed does a pty show whether anyone has it open. */
    int other_end = open(outlets->pty_path, O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (other_end >= 0)
        close(other_end);
    return outlets->pty_path;
}

void swo_outlets_add_client(struct swo_outlets *outlets, int connection)
{
    if (outlets->client_count == MAX_CLIENTS) {
        close(connection);
        return;
    }
    if (outlets->client_count == 0)
        receiver_start(&outlets->raw, 1, RECEIVER_MOST_BYTES);
    outlets->clients[outlets->client_count++] = connection;
}

/* The rate that the reader has set, or 0 if there is no reader. */
static uint32_t pty_baud(int pty)
{
    struct pollfd watch = {pty, POLLIN, 0};
    struct termios2 settings;
    uint8_t echoed[4096];
    poll(&watch, 1, 0);
    while (watch.revents & POLLIN && read(pty, echoed, sizeof echoed) > 0) {
    }
    return watch.revents & POLLHUP || ioctl(pty, TCGETS2, &settings) != 0 ? 0 : settings.c_ispeed;
}

static void poll_serial(struct swo_outlets *outlets)
{
    uint32_t baud = pty_baud(outlets->pty);
    if (baud && baud != outlets->baud)
        receiver_start(&outlets->uart, baud, RECEIVER_MOST_BYTES);
    outlets->baud = baud;
    outlets->uart.capturing = baud;
    size_t size = receiver_take(&outlets->uart, outlets->polled_ns, outlets->bytes, sizeof outlets->bytes);
    ssize_t written = size ? write(outlets->pty, outlets->bytes, size) : 0;
    outlets->board->chip.audit.truth.swo.bytes_dropped_in_probe += size - (written > 0 ? (size_t)written : 0);
}

static void poll_clients(struct swo_outlets *outlets)
{
    size_t size = receiver_take(&outlets->raw, outlets->polled_ns, outlets->bytes, sizeof outlets->bytes);
    for (size_t i = outlets->client_count; size && i--;) {
        if (send(outlets->clients[i], outlets->bytes, size, MSG_NOSIGNAL) < 0 && errno != EAGAIN) {
            close(outlets->clients[i]);
            outlets->clients[i] = outlets->clients[--outlets->client_count];
        }
    }
    outlets->raw.capturing = outlets->client_count;
}

void swo_outlets_poll(struct swo_outlets *outlets)
{
    struct chip *chip = &outlets->board->chip;
    if (chip->now_ns - outlets->polled_ns < POLL_NS)
        return;
    outlets->polled_ns = chip->now_ns;
    tpiu_flush(chip, chip->now_ns);
    if (outlets->pty >= 0)
        poll_serial(outlets);
    poll_clients(outlets);
}
