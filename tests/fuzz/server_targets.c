/* What OpenOCD's Tcl port and a GDB server send, through the whole driver. No socket is opened. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/bytes.h"
#include "base/os/clock.h"
#include "base/os/socket.h"
#include "probe/gdb/gdb.h"
#include "probe/openocd/openocd.h"
#include "probe/snapshot.h"
#include "protocols/gdb_remote.h"
#include "protocols/gmon.h"
#include "protocols/tcl_rpc.h"
#include "tests/fuzz/peer.h"

struct pp_socket {
    /* Appends the reply to a request, if it has one. */
    void (*answer)(const char *request, struct pp_buffer *reply);
    void (*frame)(struct pp_buffer *reply); /* May be NULL. */
    unsigned model;
    struct pp_buffer unread;
};

static struct pp_socket server;

/* The linker gives the product these in place of its own. */
struct pp_socket *server_connect(const struct pp_endpoint *endpoint, uint64_t timeout_ns,
                                 pp_error *err) __asm__("__wrap_pp_socket_connect");
void server_close(struct pp_socket *socket) __asm__("__wrap_pp_socket_close");
bool server_is_local(const struct pp_socket *socket) __asm__("__wrap_pp_socket_is_local");
bool server_send(struct pp_socket *socket, const void *data, size_t size) __asm__("__wrap_pp_socket_send");
void server_acknowledge(struct pp_socket *socket) __asm__("__wrap_pp_socket_acknowledge_at_once");
bool server_receive(struct pp_socket *socket, struct pp_buffer *received,
                    uint64_t timeout_ns) __asm__("__wrap_pp_socket_receive");

struct pp_socket *server_connect(const struct pp_endpoint *endpoint, uint64_t timeout_ns, pp_error *err)
{
    (void)endpoint;
    (void)timeout_ns;
    (void)err;
    return &server;
}

void server_close(struct pp_socket *socket)
{
    if (socket)
        pp_buffer_free(&socket->unread);
}

bool server_is_local(const struct pp_socket *socket)
{
    (void)socket;
    return false;
}

void server_acknowledge(struct pp_socket *socket)
{
    (void)socket;
}

bool server_send(struct pp_socket *socket, const void *data, size_t size)
{
    struct pp_buffer request = {0}, reply = {0};
    pp_buffer_append(&request, data, size);
    socket->answer(pp_buffer_text(&request), &reply);
    bool is_there = true;
    if (reply.size) {
        is_there = peer_spoil(&reply);
        if (socket->frame)
            socket->frame(&reply);
    }
    pp_buffer_append(&socket->unread, pp_buffer_text(&reply), reply.size);
    pp_buffer_free(&request);
    pp_buffer_free(&reply);
    return is_there;
}

/* In pieces, as TCP may give them. */
bool server_receive(struct pp_socket *socket, struct pp_buffer *received, uint64_t timeout_ns)
{
    size_t size = PP_MIN(socket->unread.size, socket->model & 0x80 ? 7U : 4096U);
    pp_buffer_append(received, pp_buffer_text(&socket->unread), size);
    pp_buffer_consume(&socket->unread, size);
    if (size == 0)
        pp_sleep_ns(timeout_ns);
    return true;
}

static const char *const adapters[] = {"st-link", "cmsis-dap", "hla", "ftdi"};

/* The first whose words are in a script gives its result, so many times. */
static const struct {
    const char *words, *result;
    unsigned times;
} results[] = {
    {"probeprof_snapshot",
     "0x1 0x0 0x30003 0x20 0x0 0x0 0x0 0x0 0x0 0x0 0x0 0x0 0x0 0x0 0x0 0x0 0x0 0x20000100 0x1 "
     "0x2 0x0 0x0 0x0 0x20000100 0x2 0x5 0x6 0x0 0x0",
     1},
    {"info commands", "read_memory", 1},
    {"llength [target names]", "0", 1},
    {"[target names]", "0x1 0x1 0x0 chip.cpu\n0x0 0x0 0x1 chip.bus", 1},
    {"dpreg 0", "0x2ba02477", 1},
    {"baseaddr", "0xe00ff003", 1},
    {"apreg", "0x2", 1},
    {"scan_chain", "5", 1},
    {"llength", "1", 1},
    {"using_jtag", "1", 1},
    {"drscan", "0000abcd ", 6},
    {"transport select", "swd", 1},
    {"[version]", "0.12.0", 1},
    {"adapter speed", "4000", 1},
    {"cmd 6 ", "0x29 0x47 0x83 0x04 0x48 0x37", 1},
    {"st-link cmd", "0x80 ", 172},
    {"tpiu names", "chip.tpiu", 1},
    {"list free", "free", 1},
    {"$tpiu enable", "2000000", 1},
    {"apcsw 0x08000000", "chip.dap apsel 0", 1},
    {"read_memory", "0x412fc231 ", 40},
};

static void answer_tcl(const char *script, struct pp_buffer *reply)
{
    pp_buffer_printf(reply, strstr(script, "probeprof_try") ? "spared" : "0 running ");
    if (strstr(script, "adapter name"))
        pp_buffer_printf(reply, "%s", adapters[server.model % PP_COUNT(adapters)]);
    for (size_t i = 0; i < PP_COUNT(results); i++) {
        if (!strstr(script, results[i].words))
            continue;
        for (unsigned time = 0; time < results[i].times; time++)
            pp_buffer_append(reply, results[i].result, strlen(results[i].result));
        return;
    }
}

static void frame_tcl(struct pp_buffer *reply)
{
    if (reply->size)
        pp_buffer_append(reply, &(char){PP_TCL_END}, 1);
}

static bool run_tcl(const struct fuzz_target *target, struct bytes input)
{
    (void)target;
    server = (struct pp_socket){answer_tcl, frame_tcl, .model = peer_begin(input)};
    const struct pp_probe_options options = {.jtag_only = server.model % PP_COUNT(adapters) == 3,
                                             .jtag_ir_bits = 5,
                                             .wire_hz = server.model & 4 ? 1000000 : 0,
                                             .port = server.model & 8 ? &(struct pp_access_port){0} : NULL};
    pp_error err = {0};
    return use_probe(pp_openocd_open("127.0.0.1:1", &options, &err), &err);
}

static void make_tcl_seeds(const struct fuzz_target *target, struct seeds seeds)
{
    (void)target;
    add_peer_seeds(seeds, 12, 30, "type target_trace data 1700010008\r\n\032");
    add_peer_seeds(seeds, 1, 9,
                   "type target_state state halted\r\n\032type target_event event resumed\r\n\032");
    add_peer_seeds(seeds, 1, 20, "type target_reset mode run\r\n\032");
}

static void answer_gdb_packet(const char *payload, struct pp_buffer *reply)
{
    char *rest;
    uint32_t address = (uint32_t)strtoul(payload + 1, &rest, 16);
    uint8_t word[4];
    if (payload[0] == 'm') {
        for (size_t done = 0; done < strtoul(rest + 1, NULL, 16); done += sizeof word) {
            pp_put_le32(word, chip_read(address + (uint32_t)done));
            pp_gdb_append_hex(reply, word, sizeof word);
        }
    } else if (strncmp(payload, "qSupported", 10) == 0) {
        pp_buffer_printf(reply, "PacketSize=40%s",
                         server.model & 1 ? ";qXfer:threads:read+;QStartNoAckMode+;vContSupported+" : "");
    } else {
        if (strncmp(payload, "qRcmd", 5) == 0)
            chip_write(PP_DHCSR, 0);
        pp_buffer_printf(reply, "OK");
    }
}

/* A changed packet only fails its checksum, so some models are spoiled before they are framed. */
static void frame_gdb(struct pp_buffer *reply)
{
    struct pp_buffer framed = {0};
    pp_buffer_printf(&framed, "+");
    pp_gdb_frame(&framed, pp_buffer_text(reply));
    pp_buffer_free(reply);
    *reply = framed;
}

static void answer_gdb(const char *request, struct pp_buffer *reply)
{
    if (request[0] != '$')
        return;
    answer_gdb_packet(request + 1, reply);
    if (!server.frame)
        frame_gdb(reply);
}

static bool run_gdb(const struct fuzz_target *target, struct bytes input)
{
    (void)target;
    server = (struct pp_socket){answer_gdb, .model = peer_begin(input)};
    server.frame = server.model & 4 ? frame_gdb : NULL;
    chip_write(PP_DHCSR, server.model & 2 ? PP_DHCSR_HALT : 0);
    pp_error err = {0};
    return use_probe(pp_gdb_open("127.0.0.1:1", &(struct pp_probe_options){.allow_halt = true}, &err), &err);
}

static void make_gdb_seeds(const struct fuzz_target *target, struct seeds seeds)
{
    (void)target;
    add_peer_seeds(seeds, 8, 2, "");
    add_peer_seeds(seeds, 4, 1, "$O6869#2c%Stop:T05#99$O0* #c9");
}

static void take_bucket(void *samples, struct pp_gmon_bucket bucket)
{
    REQUIRE(bucket.count > 0);
    *(uint64_t *)samples += bucket.count;
}

/* What OpenOCD's `profile` command writes. */
static bool run_gmon(const struct fuzz_target *target, struct bytes input)
{
    (void)target;
    uint64_t samples = 0;
    return pp_gmon_read(input.at, input.size, take_bucket, &samples) && samples > 0;
}

static void make_gmon_seeds(const struct fuzz_target *target, struct seeds seeds)
{
    (void)target;
    uint8_t file[20 + 33 + 8] = "gmon";
    pp_put_le32(file + 21, 0x08000000);
    pp_put_le32(file + 25, 0x08000008);
    pp_put_le32(file + 29, 4);
    pp_put_le16(file + 55, 7);
    seeds.take(seeds.context, (struct bytes){file, sizeof file});
}

const struct fuzz_target server_targets[] = {
    {"tcl", run_tcl, make_tcl_seeds, NULL},
    {"gmon", run_gmon, make_gmon_seeds, NULL},
    {"gdb", run_gdb, make_gdb_seeds, NULL},
    {0},
};
