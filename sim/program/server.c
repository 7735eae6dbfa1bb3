#include "sim/program/server.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "sim/program/bitbang_server.h"
#include "sim/program/control.h"
#include "sim/program/stlink_server.h"

enum {
    MAX_CLIENTS = 16,
    IDLE_NS = 4000000
};
enum {
    WATCH_SIGNALS,
    WATCH_USB,
    WATCH_STLINK,
    WATCH_CONTROL,
    WATCH_SWO,
    WATCH_BITBANG,
    WATCH_CLIENTS,
    WATCH_COUNT = WATCH_CLIENTS + MAX_CLIENTS
};

struct client {
    int listener;
    struct bitbang pins;
    size_t received;
    uint8_t input[SERVER_MAX_MESSAGE];
};

struct server {
    struct bench *bench;
    struct pollfd watches[WATCH_COUNT];
    struct client clients[MAX_CLIENTS];
};

static bool listen_on_free_port(struct pollfd *watch, unsigned *port)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    watch->fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (watch->fd < 0 || bind(watch->fd, (struct sockaddr *)&address, size) != 0 ||
        listen(watch->fd, MAX_CLIENTS) != 0 ||
        getsockname(watch->fd, (struct sockaddr *)&address, &size) != 0)
        return false;
    *port = ntohs(address.sin_port);
    return true;
}

static bool watch_signals(struct pollfd *watch)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGHUP);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    watch->fd = signalfd(-1, &signals, SFD_CLOEXEC);
    return watch->fd >= 0;
}

static void accept_client(struct server *server, int listener)
{
    int connection = accept4(server->watches[listener].fd, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK), on = 1;
    if (connection < 0)
        return;
    setsockopt(connection, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    if (listener == WATCH_SWO) {
        swo_outlets_add_client(server->bench->outlets, connection);
        return;
    }
    for (int i = 0; i < MAX_CLIENTS; i++) {
        if (server->watches[WATCH_CLIENTS + i].fd < 0) {
            server->watches[WATCH_CLIENTS + i].fd = connection;
            server->clients[i] = (struct client){.listener = listener};
            return;
        }
    }
    close(connection);
}

/* A client that does not read its replies is dropped, so that it cannot stop the board. */
static bool send_reply(int connection, const void *reply, size_t size)
{
    return send(connection, reply, size, MSG_NOSIGNAL) == (ssize_t)size;
}

/* These return the bytes that they used: 0 if a request is not whole yet, and -1 to drop the client. */
static ssize_t answer_control(struct bench *bench, struct client *client, int connection)
{
    uint8_t *end = memchr(client->input, '\n', client->received);
    if (!end && client->received < sizeof client->input)
        return 0;
    if (!end) {
        static const char refusal[] = "error the line is longer than 6 KiB\n";
        send_reply(connection, refusal, sizeof refusal - 1);
        return -1;
    }
    *end = '\0';
    struct sim_error err;
    char reply[sizeof err.text + 16] = "ok\n";
    if (!control_run(bench, (char *)client->input, &err))
        snprintf(reply, sizeof reply, "error %s\n", err.text);
    return send_reply(connection, reply, strlen(reply)) ? end + 1 - client->input : -1;
}

static ssize_t answer_stlink(struct bench *bench, const struct client *client, int connection)
{
    size_t size = stlink_server_request_size(client->input, client->received);
    if (size == 0 || size > client->received)
        return size ? 0 : -1;
    uint8_t reply[SERVER_MAX_MESSAGE];
    size_t reply_size = stlink_server_answer(&bench->stlink, bench->latency_ns, client->input, reply);
    bench_wait(bench);
    return send_reply(connection, reply, reply_size) ? (ssize_t)size : -1;
}

static ssize_t answer_bitbang(struct bench *bench, struct client *client, int connection)
{
    uint8_t replies[sizeof client->input];
    size_t size =
        bitbang_server_answer(&client->pins, bench->board, client->input, client->received, replies);
    bench_wait(bench);
    return send_reply(connection, replies, size) && !client->pins.finished ? (ssize_t)client->received : -1;
}

static bool serve_client(struct bench *bench, struct client *client, int connection)
{
    ssize_t size =
        recv(connection, client->input + client->received, sizeof client->input - client->received, 0);
    if (size <= 0)
        return size < 0 && errno == EAGAIN;
    client->received += (size_t)size;
    while (client->received && size > 0) {
        size = client->listener == WATCH_CONTROL   ? answer_control(bench, client, connection)
               : client->listener == WATCH_BITBANG ? answer_bitbang(bench, client, connection)
                                                   : answer_stlink(bench, client, connection);
        if (size < 0)
            return false;
        client->received -= (size_t)size;
        memmove(client->input, client->input + size, client->received);
    }
    return true;
}

static void serve(struct server *server)
{
    while (!server->watches[WATCH_SIGNALS].revents) {
        struct timespec timeout = {0, (long)smaller(bench_deliver(server->bench), IDLE_NS)};
        int ready = ppoll(server->watches, WATCH_COUNT, &timeout, NULL);
        bench_deliver(server->bench);
        bench_catch_up(server->bench);
        if (ready > 0 && server->watches[WATCH_USB].revents)
            usb_port_receive(server->bench->usb, server->bench->epoch_ns);
        for (int i = WATCH_STLINK; ready > 0 && i < WATCH_COUNT; i++) {
            struct pollfd *watch = &server->watches[i];
            if (!watch->revents)
                continue;
            if (i < WATCH_CLIENTS) {
                accept_client(server, i);
            } else if (!serve_client(server->bench, &server->clients[i - WATCH_CLIENTS], watch->fd)) {
                close(watch->fd);
                watch->fd = -1;
            }
        }
    }
}

static bool announce(struct server *server, struct sim_error *err)
{
    struct bench *bench = server->bench;
    unsigned stlink_port = 0, control_port = 0, swo_port = 0, bitbang_port = 0;
    if (!watch_signals(&server->watches[WATCH_SIGNALS]) ||
        !listen_on_free_port(&server->watches[WATCH_STLINK], &stlink_port) ||
        !listen_on_free_port(&server->watches[WATCH_CONTROL], &control_port) ||
        (bench->guest && !listen_on_free_port(&server->watches[WATCH_BITBANG], &bitbang_port)) ||
        (bench->swo_tcp && !listen_on_free_port(&server->watches[WATCH_SWO], &swo_port)))
        return sim_fail(err, "cannot listen on 127.0.0.1: %s", strerror(errno));
    if (bench->swo_tcp || bench->swo_serial)
        bench->outlets = swo_outlets_new(bench->board);
    const char *serial = bench->swo_serial ? swo_outlets_add_serial(bench->outlets, err) : "";
    if (!serial)
        return false;
    char swo[20] = "", bitbang[20] = "";
    if (bench->guest)
        snprintf(bitbang, sizeof bitbang, " bitbang=%u", bitbang_port);
    if (bench->swo_tcp)
        snprintf(swo, sizeof swo, " swo=%u", swo_port);
    printf("ready stlink=%u control=%u%s%s%s%s\n", stlink_port, control_port, bitbang, swo,
           *serial ? " serial=" : "", serial);
    fflush(stdout);
    return true;
}

bool server_run(struct bench *bench, struct sim_error *err)
{
    struct server *server = sim_allocate(1, sizeof *server);
    server->bench = bench;
    for (int i = 0; i < WATCH_COUNT; i++)
        server->watches[i] = (struct pollfd){.fd = -1, .events = POLLIN};
    prctl(PR_SET_TIMERSLACK, 1000UL); /* The usual 50 us would be a fifth of a probe's latency. */

    bool ok = announce(server, err);
    server->watches[WATCH_USB].fd = bench->usb ? usb_port_file(bench->usb) : -1;
    if (ok)
        serve(server);
    server->watches[WATCH_USB].fd = -1;
    for (int i = 0; i < WATCH_COUNT; i++)
        if (server->watches[i].fd >= 0)
            close(server->watches[i].fd);
    free(server);
    return ok;
}
