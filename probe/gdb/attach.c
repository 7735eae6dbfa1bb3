#include "probe/gdb/attach.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/os/clock.h"
#include "probe/cortex_m.h"

#define TIME_TO_TAKE_LAST_WORD (100 * PP_MS)

enum {
    PIPELINE_DEPTH = 16,
    USUAL_PACKET_SIZE = 256,
    PACKET_OVERHEAD = 8,
};

/* A `c` packet resumes on every server, but none then answers until the core halts again. */
struct server {
    const char *name;
    const char *features;    /* Part of its reply to qSupported. */
    const char *commands[2]; /* Monitor commands that may resume the core. */
    bool queues_requests;
};

static const struct server servers[] = {
    {"OpenOCD's GDB server", ";qXfer:threads:read+;QStartNoAckMode+;vContSupported+", {"resume"}, true},
    {"pyOCD", "QStartNoAckMode+;qXfer:threads:read+;QNonStop+;PacketSize=", {"continue"}, false},
    /* J-Link's word, then st-util's. Black Magic and probe-rs have neither. */
    {"a GDB server", "", {"go", "resume"}, false},
};

static const struct server *recognise(const char *features)
{
    const struct server *server = servers;
    while (!strstr(features, server->features))
        server++;
    return server;
}

static size_t most_read_bytes(const char *features)
{
    static const char key[] = "PacketSize=";
    const char *field = strstr(features, key);
    size_t size = field ? strtoul(field + strlen(key), NULL, 16) : USUAL_PACKET_SIZE;
    return (PP_MAX(size, PACKET_OVERHEAD + 8U) - PACKET_OVERHEAD) / 8 * 4;
}

static bool blame_server(const pp_error *cause, const char *problem, pp_error *err)
{
    if (cause->code != PP_E_TARGET)
        return pp_pass_on(err, cause);
    pp_fail(err, PP_E_UNSUPPORTED, "%s: %s", problem, cause->message);
    return pp_hint(err,
                   "the server was told to let the core run. Check in its log that it reaches the chip, or "
                   "end it and leave out --probe");
}

static bool read_word(struct pp_gdb_memory *memory, uint32_t address, uint32_t *word, pp_error *err)
{
    return pp_gdb_read_list(memory, &address, word, 1, err);
}

/* Black Magic starts with no target, and says so with this error. */
static bool read_first_status(struct pp_gdb_memory *memory, uint32_t *status, pp_error *err)
{
    struct pp_gdb_link *link = &memory->link;
    if (read_word(memory, PP_DHCSR, status, err))
        return true;
    return !link->broken && strcmp(pp_buffer_text(&link->reply), "EFF") == 0 &&
           pp_gdb_monitor(link, "swdp_scan", err) && pp_gdb_ask(link, err, "vAttach;1") &&
           read_word(memory, PP_DHCSR, status, err);
}

/* On another kind of core, DHCSR's address may be anything. */
static bool check_cortex_m(struct pp_gdb_memory *memory, pp_error *err)
{
    uint32_t cpuid = 0;
    if (!read_word(memory, PP_CPUID, &cpuid, err))
        return false;
    return pp_cpuid_is_cortex_m(cpuid) ||
           pp_fail(err, PP_E_TARGET, "its CPUID, 0x%08" PRIx32 ", is not that of a Cortex-M", cpuid);
}

/* A server's own command is best, since the server then knows that the core runs, and caches nothing. */
static bool resume(struct pp_gdb_memory *memory, const struct server *server, pp_error *err)
{
    uint32_t status = PP_DHCSR_HALTED;
    for (size_t i = 0; i < PP_COUNT(server->commands) && server->commands[i] && status & PP_DHCSR_HALTED; i++)
        if (!pp_gdb_monitor(&memory->link, server->commands[i], err) ||
            !read_word(memory, PP_DHCSR, &status, err))
            return false;
    if (status & PP_DHCSR_HALTED &&
        !(check_cortex_m(memory, err) &&
          pp_gdb_write(memory, PP_DHCSR, PP_DHCSR_KEY | PP_DHCSR_DEBUGEN, 4, err) &&
          read_word(memory, PP_DHCSR, &status, err)))
        return false;
    if (status & PP_DHCSR_HALTED)
        return pp_fail(err, PP_E_TARGET, "each read finds the core halted, by the server or at a breakpoint");
    return check_cortex_m(memory, err);
}

/* Until the core runs, nothing is asked that can wait. */
static bool greet(struct pp_gdb_memory *memory, uint64_t start_ns, struct pp_gdb_attachment *attachment,
                  pp_error *err)
{
    struct pp_gdb_link *link = &memory->link;
    const char *features = pp_gdb_ask(link, err, "qSupported:swbreak+;hwbreak+");
    if (!features)
        return false;
    const struct server *server = recognise(features);
    bool can_drop_acks = strstr(features, "QStartNoAckMode+");
    memory->most_bytes = most_read_bytes(features);
    attachment->server_name = server->name;

    uint32_t status = 0;
    pp_error cause;
    if (!read_first_status(memory, &status, &cause) ||
        (!(status & PP_DHCSR_HALTED) && !check_cortex_m(memory, &cause)))
        return blame_server(&cause, "the target cannot be read", err);
    if (status & PP_DHCSR_HALTED) {
        if (!resume(memory, server, &cause))
            return blame_server(&cause, "this server cannot read memory while the core runs", err);
        attachment->halt_ns = pp_now_ns() - start_ns;
    }

    const char *reply = can_drop_acks ? pp_gdb_ask(link, err, "QStartNoAckMode") : "";
    link->no_acks = reply && strcmp(reply, "OK") == 0;
    if (link->no_acks && server->queues_requests)
        memory->most_in_flight = PIPELINE_DEPTH;
    return reply;
}

/* Closing a socket that has unread bytes resets the connection, and the server might then lose the packet. */
static void let_go(struct pp_gdb_link *link)
{
    uint64_t end_ns = pp_now_ns() + TIME_TO_TAKE_LAST_WORD;
    bool open = pp_gdb_send(link, "c", NULL);
    while (open && pp_now_ns() < end_ns) {
        pp_buffer_clear(&link->received);
        open = pp_socket_receive(link->socket, &link->received, TIME_TO_TAKE_LAST_WORD / 4);
    }
    link->broken = true;
}

bool pp_gdb_attach(struct pp_gdb_memory *memory, const struct pp_endpoint *endpoint,
                   struct pp_gdb_attachment *attachment, pp_error *err)
{
    *attachment = (struct pp_gdb_attachment){0};
    memory->most_in_flight = 1;
    uint64_t start_ns = pp_now_ns();
    if (!pp_gdb_link_open(&memory->link, endpoint, err))
        return false;
    pp_socket_send(memory->link.socket, "+", 1); /* GDB starts so too. A failure shows in the next request. */
    pp_error cause;
    if (greet(memory, start_ns, attachment, &cause))
        return true;
    let_go(&memory->link);
    if (cause.code != PP_E_PROBE)
        return pp_pass_on(err, &cause);
    pp_fail(err, PP_E_PROBE, "%s, and may have left the core halted", cause.message);
    return pp_hint(err,
                   "if so, resume it (in OpenOCD: resume). Check that this is a GDB port, and that no GDB is "
                   "connected. OpenOCD also hangs up if it cannot probe the flash, unless started with "
                   "-c 'gdb_memory_map disable'");
}
