#include "base/os/socket.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/os/clock.h"
#include "base/text.h"

struct pp_socket {
    int descriptor;
    bool local;
};

bool pp_endpoint_parse(const char *text, struct pp_endpoint *endpoint, pp_error *err)
{
    const char *colon = strrchr(text, ':');
    const char *host = text;
    size_t host_length = colon ? (size_t)(colon - text) : 0;
    if (host_length >= 2 && host[0] == '[' && host[host_length - 1] == ']') {
        host++;
        host_length -= 2;
    }
    uint32_t port;
    if (!pp_parse_u32(colon ? colon + 1 : text, &port) || port == 0 || port > UINT16_MAX ||
        host_length >= sizeof endpoint->host) {
        pp_fail(err, PP_E_ARGUMENT, "'%s' is not HOST:PORT", text);
        return pp_hint(err, "write it like localhost:6666");
    }
    if (host_length)
        snprintf(endpoint->host, sizeof endpoint->host, "%.*s", (int)host_length, host);
    else
        snprintf(endpoint->host, sizeof endpoint->host, "127.0.0.1");
    endpoint->port = (uint16_t)port;
    return true;
}

static bool wait_until_ready(int descriptor, short events, uint64_t timeout_ns)
{
    struct pollfd watched = {.fd = descriptor, .events = events};
    struct timespec timeout = {.tv_sec = (time_t)(timeout_ns / PP_SECOND),
                               .tv_nsec = (long)(timeout_ns % PP_SECOND)};
    return ppoll(&watched, 1, &timeout, NULL) > 0;
}

/* Returns the descriptor, or -1 with the reason in `*cause`. */
static int connect_to(const struct addrinfo *address, uint64_t timeout_ns, int *cause)
{
    int descriptor = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (descriptor < 0) {
        *cause = errno;
        return -1;
    }
    *cause = connect(descriptor, address->ai_addr, address->ai_addrlen) == 0 ? 0 : errno;
    if (*cause == EINPROGRESS) {
        socklen_t size = sizeof *cause;
        *cause = ETIMEDOUT;
        if (wait_until_ready(descriptor, POLLOUT, timeout_ns))
            getsockopt(descriptor, SOL_SOCKET, SO_ERROR, cause, &size);
    }
    if (*cause) {
        close(descriptor);
        return -1;
    }
    int on = 1;
    setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    return descriptor;
}

static bool is_loopback(const struct addrinfo *address)
{
    if (address->ai_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address->ai_addr)->sin6_addr);
    return ntohl(((const struct sockaddr_in *)address->ai_addr)->sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
}

struct pp_socket *pp_socket_connect(const struct pp_endpoint *endpoint, uint64_t timeout_ns, pp_error *err)
{
    char service[8];
    snprintf(service, sizeof service, "%u", endpoint->port);
    const struct addrinfo wanted = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *addresses;
    int failure = getaddrinfo(endpoint->host, service, &wanted, &addresses);
    if (failure) {
        pp_fail(err, PP_E_PROBE, "%s", gai_strerror(failure));
        return NULL;
    }
    struct pp_socket connected = {.descriptor = -1};
    int cause = 0;
    for (struct addrinfo *each = addresses; each && connected.descriptor < 0; each = each->ai_next)
        connected = (struct pp_socket){connect_to(each, timeout_ns, &cause), is_loopback(each)};
    freeaddrinfo(addresses);
    if (connected.descriptor < 0) {
        pp_fail(err, PP_E_PROBE, "%s", strerror(cause));
        return NULL;
    }
    struct pp_socket *socket = malloc(sizeof *socket);
    if (!socket) {
        close(connected.descriptor);
        pp_fail_memory(err);
        return NULL;
    }
    *socket = connected;
    return socket;
}

void pp_socket_close(struct pp_socket *socket)
{
    if (socket)
        close(socket->descriptor);
    free(socket);
}

bool pp_socket_is_local(const struct pp_socket *socket)
{
    return socket->local;
}

bool pp_socket_send(struct pp_socket *socket, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = send(socket->descriptor, (const char *)data + done, size - done, MSG_NOSIGNAL);
        if (count >= 0)
            done += (size_t)count;
        else if (errno != EINTR &&
                 (errno != EAGAIN || !wait_until_ready(socket->descriptor, POLLOUT, PP_SECOND)))
            return false;
    }
    return true;
}

void pp_socket_acknowledge_at_once(struct pp_socket *socket)
{
    int on = 1;
    setsockopt(socket->descriptor, IPPROTO_TCP, TCP_QUICKACK, &on, sizeof on);
}

bool pp_socket_receive(struct pp_socket *socket, struct pp_buffer *received, uint64_t timeout_ns)
{
    if (timeout_ns && !wait_until_ready(socket->descriptor, POLLIN, timeout_ns))
        return true;
    char piece[65536];
    ssize_t count = recv(socket->descriptor, piece, sizeof piece, 0);
    if (count < 0)
        return errno == EAGAIN || errno == EINTR;
    pp_buffer_append(received, piece, (size_t)count);
    return count > 0 && !received->out_of_memory;
}
