#include "probe/gdb/link.h"

#include <stdio.h>
#include <string.h>

#include "base/os/clock.h"
#include "probe/traffic.h"
#include "protocols/gdb_remote.h"

#define REPLY_TIMEOUT (5 * PP_SECOND)

enum {
    MOST_RETRIES = 3,
    MOST_UNFRAMED_BYTES = 1 << 16,
};

static bool give_up(struct pp_gdb_link *link, const char *what, pp_error *err)
{
    link->broken = true;
    pp_fail(err, PP_E_PROBE, "the GDB server at %s %s", link->address, what);
    return pp_hint(err, "its own log may say why");
}

static bool transmit(struct pp_gdb_link *link, const char *bytes, size_t size, pp_error *err)
{
    pp_traffic_text(link->traffic, "gdb >", bytes, size, size);
    return pp_socket_send(link->socket, bytes, size) || give_up(link, "closed the connection", err);
}

bool pp_gdb_link_open(struct pp_gdb_link *link, const struct pp_endpoint *endpoint, pp_error *err)
{
    snprintf(link->address, sizeof link->address, "%.80s:%u", endpoint->host, endpoint->port);
    pp_error cause;
    link->socket = pp_socket_connect(endpoint, REPLY_TIMEOUT, &cause);
    if (link->socket)
        return true;
    pp_fail(err, PP_E_PROBE, "cannot reach a GDB server at %s: %s", link->address, cause.message);
    return pp_hint(err, "start it first. The usual port is 3333 for OpenOCD and pyOCD, 2331 for J-Link, 4242 "
                        "for st-util, 1337 for probe-rs and 2000 for Black Magic");
}

void pp_gdb_link_close(struct pp_gdb_link *link)
{
    pp_socket_close(link->socket);
    pp_buffer_free(&link->request);
    pp_buffer_free(&link->received);
    pp_buffer_free(&link->reply);
}

bool pp_gdb_send(struct pp_gdb_link *link, const char *payload, pp_error *err)
{
    pp_buffer_clear(&link->request);
    pp_gdb_frame(&link->request, payload);
    if (link->request.out_of_memory)
        return give_up(link, "was left because memory ran out", err);
    return transmit(link, link->request.data, link->request.size, err);
}

static bool receive_more(struct pp_gdb_link *link, uint64_t deadline_ns, pp_error *err)
{
    uint64_t now_ns = pp_now_ns();
    if (now_ns >= deadline_ns)
        return give_up(link, "does not answer", err);
    if (link->received.size > MOST_UNFRAMED_BYTES)
        return give_up(link, "sends a reply that never ends", err);
    pp_socket_acknowledge_at_once(link->socket);
    return pp_socket_receive(link->socket, &link->received, deadline_ns - now_ns) ||
           give_up(link, "closed the connection", err);
}

static bool retry(struct pp_gdb_link *link, enum pp_gdb_kind kind, int *retries, pp_error *err)
{
    if (link->no_acks || ++*retries > MOST_RETRIES)
        return give_up(link, kind == PP_GDB_NAK ? "rejects every request" : "sends damaged packets", err);
    return kind == PP_GDB_NAK ? transmit(link, link->request.data, link->request.size, err)
                              : transmit(link, "-", 1, err);
}

/* A console packet may be the firmware's own text. An error is "E" and two digits. */
static void log_packet(struct pp_gdb_link *link, enum pp_gdb_kind kind)
{
    const struct pp_buffer *reply = &link->reply;
    bool is_error = reply->size == 3 && reply->data[0] == 'E';
    if (kind == PP_GDB_PACKET)
        pp_traffic_text(link->traffic, "gdb <", reply->data, reply->size,
                        is_error || !pp_traffic_conceals(link->traffic) ? reply->size : 0);
    else if (kind == PP_GDB_CONSOLE || kind == PP_GDB_DAMAGED)
        pp_traffic_note(link->traffic, "gdb < a %s packet", kind == PP_GDB_CONSOLE ? "console" : "damaged");
}

const char *pp_gdb_receive(struct pp_gdb_link *link, pp_error *err)
{
    uint64_t deadline_ns = pp_now_ns() + REPLY_TIMEOUT;
    int retries = 0;
    bool ok = !link->broken || give_up(link, "is gone", err);
    while (ok) {
        enum pp_gdb_kind kind = pp_gdb_take(&link->received, &link->reply);
        log_packet(link, kind);
        if (kind == PP_GDB_INCOMPLETE)
            ok = receive_more(link, deadline_ns, err);
        else if (kind == PP_GDB_DAMAGED || kind == PP_GDB_NAK)
            ok = retry(link, kind, &retries, err);
        else if ((kind == PP_GDB_PACKET || kind == PP_GDB_CONSOLE) && !link->no_acks)
            ok = transmit(link, "+", 1, err);
        if (ok && kind == PP_GDB_PACKET) {
            return pp_buffer_text(&link->reply);
        }
    }
    return NULL;
}

const char *pp_gdb_ask(struct pp_gdb_link *link, pp_error *err, const char *format, ...)
{
    char payload[128];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(payload, sizeof payload, format, arguments);
    va_end(arguments);
    return pp_gdb_send(link, payload, err) ? pp_gdb_receive(link, err) : NULL;
}

bool pp_gdb_monitor(struct pp_gdb_link *link, const char *command, pp_error *err)
{
    struct pp_buffer digits = {0};
    pp_gdb_append_hex(&digits, command, strlen(command));
    bool ok = pp_gdb_ask(link, err, "qRcmd,%s", pp_buffer_text(&digits));
    pp_buffer_free(&digits);
    return ok;
}
