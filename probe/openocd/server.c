#include "probe/openocd/server.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/os/clock.h"
#include "base/os/path.h"
#include "probe/openocd/ports.h"
#include "probe/openocd/rpc.h"
#include "protocols/tcl_rpc.h"

#define START_TIMEOUT (4 * PP_SECOND)

/* Port 0 makes OpenOCD pick a free one and log it. The commands have two spellings, and fail after `init`. */
#define PORT_COMMANDS(others)                                           \
    "foreach {service port} {tcl 0 gdb " others " telnet " others "} {" \
    "if {[catch {$service port $port}]} {catch {${service}_port $port}}}"

void pp_openocd_name_files(const char *const *files, struct pp_buffer *identity)
{
    for (; *files; files++) {
        char path[PP_PATH_SIZE];
        pp_path_absolute(path, *files);
        /* An identity is short, and two long paths may differ only at their ends. */
        uint32_t folder_hash = 0;
        for (const char *next = path; next < pp_path_name(path); next++)
            folder_hash = folder_hash * 31 + (unsigned char)*next;
        pp_buffer_printf(identity, " %08" PRIx32 "/%s", folder_hash, pp_path_name(path));
    }
}

static struct pp_process *launch(const char *const *files, const char *port_commands, pp_error *err)
{
    struct pp_buffer script = {0};
    for (; *files; files++) {
        /* Not -f, which would paste the name into a script between braces. */
        pp_buffer_printf(&script, "script ");
        pp_tcl_quote(&script, *files);
        pp_buffer_printf(&script, "\n");
    }
    /* The ports are set before the files, which may run `init`, and after them, since they may set others. */
    const char *arguments[] = {"openocd", "-c",          port_commands, "-c", pp_buffer_text(&script),
                               "-c",      port_commands, NULL};
    struct pp_process *server = pp_process_start(arguments, err);
    if (!server && err && err->code == PP_E_UNSUPPORTED)
        pp_hint(err, "install OpenOCD 0.12 or later (on Debian: sudo apt install openocd)");
    pp_buffer_free(&script);
    return server;
}

static uint16_t logged_port(const char *log, const char *after)
{
    static const char before[] = "Listening on port ";
    for (const char *line = strstr(log, before); line; line = strstr(line + 1, before)) {
        char *end;
        unsigned long port = strtoul(line + strlen(before), &end, 10);
        if (strncmp(end, after, strlen(after)) == 0)
            return (uint16_t)port;
    }
    return 0;
}

/* Errors from a script carry a prefix such as "file.cfg:3: Error: ". Returns the length of the text. */
static int first_error(const char *log, const char **text)
{
    static const char mark[] = "Error: ";
    for (const char *found = strstr(log, mark); found; found = strstr(found + 1, mark)) {
        *text = found + strlen(mark);
        size_t length = strcspn(*text, "\r\n");
        if (length)
            return (int)PP_MIN(length, 200);
    }
    *text = "";
    return 0;
}

static void explain_exit(const char *log, pp_error *err)
{
    static const struct {
        const char *sign, *hint;
    } causes[] = {
        {"Can't find ", "check the names given with -f; OpenOCD's own are like interface/stlink-dap.cfg"},
        {"LIBUSB_ERROR_ACCESS",
         "you may not open the probe: install OpenOCD's udev rules and plug it in again"},
        {"LIBUSB_ERROR_BUSY", "another program holds the probe: close it, or attach to it with --probe"},
        {"unable to connect to the target",
         "no target answers: check its power, and the SWDIO, SWCLK and GND wires"},
        {"cannot read IDR", "no target answers: check its power, and the SWDIO, SWCLK and GND wires"},
        {"open failed", "check that the probe is plugged in, and that no other program holds it"},
        {"", "run openocd with the same -f files to see its whole log"},
    };
    const char *text;
    int length = first_error(log, &text);
    pp_fail(err, PP_E_PROBE, "OpenOCD ended while starting%s%.*s", length ? ": " : "", length, text);
    size_t cause = 0;
    while (!strstr(log, causes[cause].sign))
        cause++;
    pp_hint(err, "%s", causes[cause].hint);
}

static struct pp_process *start(const char *const *files, const char *port_commands,
                                struct pp_endpoint *endpoint, pp_error *err)
{
    struct pp_process *server = launch(files, port_commands, err);
    if (!server)
        return NULL;
    struct pp_buffer log = {0};
    *endpoint = (struct pp_endpoint){.host = "127.0.0.1"};
    bool running = true;
    for (uint64_t end_ns = pp_now_ns() + START_TIMEOUT; running && !endpoint->port && pp_now_ns() < end_ns;) {
        pp_sleep_ns(5 * PP_MS);
        running = pp_process_running(server);
        pp_process_output(server, &log);
        endpoint->port = logged_port(pp_buffer_text(&log), " for tcl connections");
    }
    if (!running) {
        explain_exit(pp_buffer_text(&log), err);
    } else if (!endpoint->port) {
        pp_fail(err, PP_E_PROBE, "OpenOCD did not open its Tcl port within %d s",
                (int)(START_TIMEOUT / PP_SECOND));
        pp_hint(err, "start OpenOCD yourself with the same files, and run probeprof without -f");
    }
    pp_buffer_free(&log);
    if (running && endpoint->port)
        return server;
    pp_process_end(server);
    return NULL;
}

struct pp_process *pp_openocd_start(const char *const *files, struct pp_endpoint *endpoint, pp_error *err)
{
    return start(files, PORT_COMMANDS("disabled"), endpoint, err);
}

/* So that whoever connects finds the lock and the notes that `-f` with these files would. */
static bool leave_identity(const char *const *files, const struct pp_endpoint *endpoint, pp_error *err)
{
    struct pp_buffer identity = {0}, word = {0};
    pp_openocd_name_files(files, &identity);
    pp_tcl_quote(&word, pp_buffer_text(&identity));
    struct pp_rpc *rpc = pp_rpc_connect(endpoint, NULL, err);
    bool ok = rpc && pp_rpc_call(rpc, err, "set ::probeprof_identity %s", pp_buffer_text(&word));
    pp_rpc_close(rpc);
    pp_buffer_free(&word);
    pp_buffer_free(&identity);
    return ok;
}

struct pp_process *pp_openocd_start_shared(const char *const *files, struct pp_openocd_ports *ports,
                                           pp_error *err)
{
    struct pp_process *server = start(files, PORT_COMMANDS("0"), &ports->tcl, err);
    if (!server)
        return NULL;
    /* It answers only after `init`, which opens the GDB port. */
    if (!leave_identity(files, &ports->tcl, err)) {
        pp_openocd_explain_exit(server, err);
        pp_process_end(server);
        return NULL;
    }
    struct pp_buffer log = {0};
    pp_process_output(server, &log);
    ports->gdb = logged_port(pp_buffer_text(&log), " for gdb connections");
    ports->telnet = logged_port(pp_buffer_text(&log), " for telnet connections");
    pp_buffer_free(&log);
    return server;
}

void pp_openocd_explain_exit(struct pp_process *server, pp_error *err)
{
    /* It listens before `init`, so a failure there shows first as a closed connection. */
    for (int tries = 0; tries < 50 && pp_process_running(server); tries++)
        pp_sleep_ns(10 * PP_MS);
    if (pp_process_running(server))
        return;
    struct pp_buffer log = {0};
    pp_process_output(server, &log);
    explain_exit(pp_buffer_text(&log), err);
    pp_buffer_free(&log);
}

void pp_openocd_copy_log(struct pp_process *server, struct pp_traffic *traffic)
{
    static const char *const marks[] = {"Open On-Chip Debugger", "Info :", "Warn :", "Error:"};
    struct pp_buffer log = {0};
    pp_process_output(server, &log);
    for (const char *line = pp_buffer_text(&log); *line; line += strspn(line, "\r\n")) {
        size_t length = strcspn(line, "\r\n");
        for (size_t i = 0; i < PP_COUNT(marks); i++)
            if (strncmp(line, marks[i], strlen(marks[i])) == 0)
                pp_traffic_text(traffic, "openocd:", line, length, length);
        line += length;
    }
    pp_buffer_free(&log);
}
