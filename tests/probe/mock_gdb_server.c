#include "tests/probe/mock_gdb_server.h"

#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/os/clock.h"
#include "tests/test.h"

enum {
    TEXT_SIZE = 9000
};

static int get(struct mock_gdb_server *server)
{
    unsigned char byte;
    return read(server->client, &byte, 1) == 1 ? byte : EOF;
}

static void put(struct mock_gdb_server *server, const char *text)
{
    send(server->client, text, strlen(text), MSG_NOSIGNAL);
}

static void put_packet(struct mock_gdb_server *server, const char *text)
{
    unsigned sum = 0;
    for (const char *at = text; *at; at++)
        sum += (unsigned char)*at;
    unsigned damage = server->noisy && server->packets % 3 == 0;
    do {
        char frame[TEXT_SIZE + 8];
        snprintf(frame, sizeof frame, "$%s#%02x", text, (sum + damage) & 0xFF);
        put(server, frame);
        damage = 0;
    } while (!server->no_acks && get(server) == '-');
}

static uint32_t word_at(const struct mock_gdb_server *server, uint32_t address)
{
    if (address == 0xE000ED00)
        return server->not_a_cortex_m ? 0x12345678 : 0x411FC231;
    if (address == 0xE000EDF0)
        return server->halted || server->halts_for_reads ? 0x00030003 : 0x01010001;
    return address >= MOCK_RAM && address < MOCK_HOLE ? address : 0;
}

static const char *read_memory(struct mock_gdb_server *server, const char *request, char *reply)
{
    char *rest;
    uint32_t address = (uint32_t)strtoul(request, &rest, 16);
    unsigned long size = strtoul(rest + 1, NULL, 16);
    if (server->needs_attach)
        return "EFF";
    if (address == MOCK_HOLE || (server->refuses_reads_while_running && !server->halted))
        return "E01";
    bool zeros = server->gives_zeros || (server->zero_every && server->reads++ % server->zero_every == 0);
    for (size_t at = 0; at < size && (!server->most_read_bytes || at < server->most_read_bytes); at += 4)
        snprintf(reply + 2 * at, 9, "%08x", zeros ? 0 : htonl(word_at(server, address + (uint32_t)at)));
    return server->noisy && strcmp(reply, "00000000") == 0 ? "0*\"00" : reply;
}

static const char *run_command(struct mock_gdb_server *server, const char *digits)
{
    char command[64] = "";
    for (size_t i = 0; digits[2 * i]; i++)
        command[i] = (char)strtoul((char[]){digits[2 * i], digits[2 * i + 1], 0}, NULL, 16);
    if (!server->resume_command || strcmp(command, server->resume_command) != 0)
        return "";
    server->halted = false;
    return "OK";
}

/* NULL if there is no reply. */
static const char *answer(struct mock_gdb_server *server, const char *request, char *reply)
{
    if (strncmp(request, "qSupported", 10) == 0)
        return server->features ? server->features : "";
    if (strncmp(request, "qRcmd,", 6) == 0)
        return run_command(server, request + 6);
    if (strncmp(request, "qSeggerSWO:start:0:", 19) == 0)
        server->swo_baud = (unsigned)strtoul(request + 19, NULL, 16);
    if (request[0] == 'm')
        return read_memory(server, request + 1, reply);
    server->writes += request[0] == 'M';
    server->detached |= request[0] == 'D';
    server->needs_attach &= strcmp(request, "vAttach;1") != 0;
    server->halted &= request[0] != 'c' && strcmp(request, "Me000edf0,4:01005fa0") != 0;
    return request[0] == 'c' ? NULL : "OK";
}

static bool get_packet(struct mock_gdb_server *server, char request[static 256])
{
    int byte;
    while ((byte = get(server)) != '$' && byte != EOF) {
    }
    for (size_t size = 0; size < 255 && (byte = get(server)) != '#' && byte != EOF;)
        request[size++] = (char)byte;
    get(server);
    return get(server) != EOF && !server->hangs_up;
}

static void handle(struct mock_gdb_server *server, const char *request)
{
    if (server->noisy && ++server->packets % 3 == 1) {
        put(server, "-");
        return;
    }
    char text[TEXT_SIZE] = "";
    const char *reply = answer(server, request, text);
    if (server->fixed_answer) {
        put(server, server->fixed_answer);
        return;
    }
    put(server, server->no_acks ? "" : "+");
    if (server->noisy) {
        put(server, "%Stop:T05#99");
        put_packet(server, "O6869");
    }
    if (reply)
        put_packet(server, reply);
    server->no_acks |= strcmp(request, "QStartNoAckMode") == 0;
}

static void serve(void *context)
{
    struct mock_gdb_server *server = context;
    server->client = accept(server->listener, NULL, NULL);
    if (server->client < 0)
        return;
    server->halted = !server->never_halts;
    pp_sleep_ns(server->greeting_delay_ms * PP_MS);
    for (char request[256] = ""; get_packet(server, request); memset(request, 0, sizeof request))
        handle(server, request);
    close(server->client);
}

void mock_gdb_start(struct mock_gdb_server *server)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    server->listener = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(bind(server->listener, (struct sockaddr *)&address, size), 0);
    assert_int_equal(listen(server->listener, 1), 0);
    assert_int_equal(getsockname(server->listener, (struct sockaddr *)&address, &size), 0);
    snprintf(server->spec, sizeof server->spec, "gdb:127.0.0.1:%u", ntohs(address.sin_port));
    server->thread = pp_thread_start(serve, server, NULL);
    assert_non_null(server->thread);
}

void mock_gdb_stop(struct mock_gdb_server *server)
{
    shutdown(server->listener, SHUT_RDWR);
    pp_thread_join(server->thread);
    close(server->listener);
}
