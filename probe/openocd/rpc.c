#include "probe/openocd/rpc.h"

#include <stdlib.h>
#include <string.h>

#include "base/os/clock.h"
#include "base/text.h"
#include "probe/traffic.h"
#include "protocols/tcl_rpc.h"

enum {
    LONGEST_MESSAGE = 1 << 20,
    MOST_TRACE_BYTES = 16 << 20,
    FULL_TRACE_POLL = 4095, /* OpenOCD takes 4096 bytes at most, which is also an ST-Link's whole buffer. */
};

#define CONNECT_TIMEOUT (2 * PP_SECOND)
#define REPLY_TIMEOUT (4 * PP_SECOND)
#define BUSY_TIMEOUT (20 * PP_SECOND) /* Once attached: another client may be running a long command. */
#define FLASHING_TIMEOUT (600 * PP_SECOND)

struct pp_rpc {
    struct pp_endpoint endpoint;
    struct pp_socket *socket;
    const atomic_bool *hurry;
    struct pp_traffic *traffic;
    struct pp_buffer target; /* Its name, quoted. */
    struct pp_buffer request, received, reply, trace;
    size_t last_poll_bytes; /* Of trace, if they were few enough to be such a first part. */
    bool has_reply, overran;
    bool target_stopped; /* Another client may be flashing it, which keeps OpenOCD from answering. */
    bool watching, one_core, never_hurried;
    bool polls_before_commands; /* As OpenOCD does up to 0.12. */
    bool holds_poll;
    bool broken;
    pp_error breakage;
    unsigned news;
};

/* A failure and a result look alike on the wire, and the reason often goes only to the log: hence `catch` and
 * `capture`. Inside `capture` OpenOCD does not poll the core before each command, which halves the traffic.
 * The poll before `capture` itself consumes DHCSR.S_RESET_ST, so the state is the only trace of a reset.
 * A script may return a log of its own. */
static const char call_procedure[] =
    "proc probeprof_call {target holds_poll script} {\n"
    "  set state none\n"
    "  if {$holds_poll} {after cancel {poll on}; poll on}\n"
    "  set log [capture {\n"
    "    if {$target ne {}} {catch {$target curstate} state}\n"
    "    set code [catch $script result]\n"
    "    if {$holds_poll} {after 1000 {poll on}; poll off}\n"
    "    list\n"
    "  }]\n"
    "  if {[string first {external reset detected} $log$result] >= 0} {set state reset}\n"
    "  if {$code} {set result \"$result\\n$log\"}\n"
    "  %s \"$code $state $result\"\n"
    "}; list";

static bool break_link(struct pp_rpc *rpc, const char *what, const char *hint, pp_error *err)
{
    if (!rpc->broken) {
        pp_fail(&rpc->breakage, PP_E_PROBE, "OpenOCD at %s:%u %s", rpc->endpoint.host, rpc->endpoint.port,
                what);
        pp_hint(&rpc->breakage, "%s", hint);
    }
    rpc->broken = true;
    return pp_pass_on(err, &rpc->breakage);
}

static bool lose_connection(struct pp_rpc *rpc, pp_error *err)
{
    return break_link(rpc, "closed the connection", "look in its log for the reason, then start it again",
                      err);
}

static bool refuse_protocol(struct pp_rpc *rpc, pp_error *err)
{
    return break_link(rpc, "does not answer as a Tcl port does",
                      "give OpenOCD's Tcl port (usually 6666), not its GDB or telnet port", err);
}

static bool text_is(const char *text, size_t length, const char *word)
{
    return length == strlen(word) && memcmp(text, word, length) == 0;
}

static void note_state(struct pp_rpc *rpc, const char *state, size_t length, bool of_our_core)
{
    bool reset = text_is(state, length, "reset");
    bool halted = text_is(state, length, "halted") || text_is(state, length, "debug-running");
    if (of_our_core)
        rpc->news |= (reset ? PP_NEWS_RESET : 0U) | (halted ? PP_NEWS_HALT : 0U);
    rpc->target_stopped = reset || halted;
}

/* Of a concealed reply, only the code and the target's state are shown. */
static void log_message(struct pp_rpc *rpc, const struct pp_tcl_message *message)
{
    static const char *const labels[] = {[PP_TCL_REPLY] = "tcl <",
                                         [PP_TCL_TRACE] = "tcl < trace",
                                         [PP_TCL_EVENT] = "tcl < event",
                                         [PP_TCL_STATE] = "tcl < state",
                                         [PP_TCL_RESET] = "tcl < reset"};
    size_t shown = message->kind == PP_TCL_TRACE ? 0 : message->length;
    if (message->kind == PP_TCL_REPLY && shown && pp_traffic_conceals(rpc->traffic))
        shown = 1 + strspn(message->text + 1, " -abcdefghijklmnopqrstuvwxyz");
    pp_traffic_text(rpc->traffic, labels[message->kind], message->text, message->length, shown);
}

static void take_message(struct pp_rpc *rpc, const struct pp_tcl_message *message)
{
    log_message(rpc, message);
    switch (message->kind) {
    case PP_TCL_REPLY:
        pp_buffer_clear(&rpc->reply);
        pp_buffer_append(&rpc->reply, message->text, message->length);
        rpc->has_reply = true;
        break;
    case PP_TCL_TRACE:
        /* If OpenOCD is held up between counting the bytes and fetching them, a full buffer comes in two. */
        if (rpc->trace.size > MOST_TRACE_BYTES || !pp_tcl_trace_bytes(message, &rpc->trace) ||
            rpc->last_poll_bytes + message->length / 2 >= FULL_TRACE_POLL)
            rpc->overran = true;
        rpc->last_poll_bytes = message->length / 2 < FULL_TRACE_POLL / 2 ? message->length / 2 : 0;
        break;
    case PP_TCL_STATE:
        note_state(rpc, message->text, message->length, rpc->one_core);
        break;
    case PP_TCL_EVENT:
        /* A semihosting call stops the core with no "halted" event, but it ends with this one. */
        if (rpc->one_core && text_is(message->text, message->length, "resumed"))
            rpc->news |= PP_NEWS_HALT;
        break;
    case PP_TCL_RESET:
        rpc->news |= PP_NEWS_RESET;
        rpc->target_stopped = true;
        break;
    }
}

static bool receive(struct pp_rpc *rpc, uint64_t timeout_ns, pp_error *err)
{
    if (rpc->broken || !pp_socket_receive(rpc->socket, &rpc->received, timeout_ns))
        return lose_connection(rpc, err);
    const char *input = pp_buffer_text(&rpc->received);
    size_t used = 0;
    struct pp_tcl_message message;
    for (size_t size; (size = pp_tcl_split(input + used, rpc->received.size - used, &message)); used += size)
        take_message(rpc, &message);
    pp_buffer_consume(&rpc->received, used);
    return rpc->received.size <= LONGEST_MESSAGE || refuse_protocol(rpc, err);
}

static bool exchange(struct pp_rpc *rpc, pp_error *err)
{
    const char end = PP_TCL_END;
    pp_traffic_text(rpc->traffic, "tcl >", rpc->request.data, rpc->request.size, SIZE_MAX);
    pp_buffer_append(&rpc->request, &end, 1);
    if (rpc->request.out_of_memory)
        return pp_fail_memory(err);
    rpc->has_reply = false;
    if (rpc->broken || !pp_socket_send(rpc->socket, rpc->request.data, rpc->request.size))
        return lose_connection(rpc, err);

    /* Counted in slices, so that the time for which this process was itself stopped is not held against it.
     */
    const uint64_t slice_ns = 50 * PP_MS;
    for (uint64_t waited_ns = 0; !rpc->has_reply;) {
        bool patient = rpc->never_hurried || (rpc->watching && rpc->hurry && !atomic_load(rpc->hurry));
        if (waited_ns > (!patient ? REPLY_TIMEOUT : rpc->target_stopped ? FLASHING_TIMEOUT : BUSY_TIMEOUT))
            return break_link(
                rpc, "does not answer",
                "check that this is its Tcl port (usually 6666) and that it is not stuck or stopped", err);
        uint64_t begin_ns = pp_now_ns();
        if (!receive(rpc, slice_ns, err))
            return false;
        uint64_t elapsed_ns = pp_now_ns() - begin_ns;
        waited_ns += elapsed_ns < 2 * slice_ns ? elapsed_ns : slice_ns;
    }
    return true;
}

PP_PRINTF(3, 4) static bool run_bare(struct pp_rpc *rpc, pp_error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    pp_buffer_clear(&rpc->request);
    pp_buffer_vprintf(&rpc->request, format, arguments);
    va_end(arguments);
    return exchange(rpc, err);
}

static bool dial(struct pp_rpc *rpc, pp_error *err)
{
    pp_socket_close(rpc->socket);
    pp_buffer_clear(&rpc->received);
    rpc->broken = false;
    pp_error cause;
    rpc->socket = pp_socket_connect(&rpc->endpoint, CONNECT_TIMEOUT, &cause);
    if (rpc->socket)
        return true;
    pp_fail(err, PP_E_PROBE, "no OpenOCD at %s:%u: %s", rpc->endpoint.host, rpc->endpoint.port,
            cause.message);
    return pp_hint(err, "start OpenOCD first, or let probeprof start it, as in: "
                        "-f interface/stlink-dap.cfg -f target/stm32f1x.cfg");
}

/* OpenOCD copies each result to its log, which polling would flood. Up to 0.12 it spares one that is returned
 * with Tcl's exit code. Later versions hang up on that code; their log is muted for just this reply, and
 * restored by OpenOCD's own event loop, so that it does not depend on this process. */
static bool install_procedure(struct pp_rpc *rpc, pp_error *err)
{
    static const char return_unlogged[] = "return -code exit";
    static const char return_muted[] =
        "set level [lindex [debug_level] end]\n"
        "  if {$level > -2} {after 0 [list debug_level $level]; debug_level -2}\n"
        "  return";
    if (!run_bare(rpc, err, "proc probeprof_try {} {%s spared}; probeprof_try", return_unlogged))
        return false;
    bool spared = strcmp(pp_buffer_text(&rpc->reply), "spared") == 0;
    rpc->polls_before_commands = spared;
    return (spared || dial(rpc, err)) &&
           run_bare(rpc, err, call_procedure, spared ? return_unlogged : return_muted);
}

struct pp_rpc *pp_rpc_connect(const struct pp_endpoint *endpoint, const struct pp_probe_options *options,
                              pp_error *err)
{
    struct pp_rpc *rpc = calloc(1, sizeof *rpc);
    if (!rpc) {
        pp_fail_memory(err);
        return NULL;
    }
    rpc->endpoint = *endpoint;
    rpc->hurry = options ? options->hurry : NULL;
    rpc->traffic = options ? options->traffic : NULL;
    pp_tcl_quote(&rpc->target, "");
    if (dial(rpc, err) && install_procedure(rpc, err))
        return rpc;
    pp_rpc_close(rpc);
    return NULL;
}

void pp_rpc_close(struct pp_rpc *rpc)
{
    if (!rpc)
        return;
    if (rpc->holds_poll)
        run_bare(rpc, NULL, "after cancel {poll on}; poll on");
    pp_socket_close(rpc->socket);
    pp_buffer_free(&rpc->target);
    pp_buffer_free(&rpc->request);
    pp_buffer_free(&rpc->received);
    pp_buffer_free(&rpc->reply);
    pp_buffer_free(&rpc->trace);
    free(rpc);
}

bool pp_rpc_is_local(const struct pp_rpc *rpc)
{
    return pp_socket_is_local(rpc->socket);
}

void pp_rpc_select_target(struct pp_rpc *rpc, const char *name)
{
    pp_buffer_clear(&rpc->target);
    pp_tcl_quote(&rpc->target, name);
}

void pp_rpc_never_hurry(struct pp_rpc *rpc)
{
    rpc->never_hurried = true;
}

bool pp_rpc_watch(struct pp_rpc *rpc, bool one_core, pp_error *err)
{
    rpc->one_core = one_core;
    rpc->watching = pp_rpc_call(rpc, err, "if {[catch {tcl notifications on}]} {tcl_notifications on}");
    return rpc->watching;
}

/* The state "reset" lasts only until OpenOCD's next poll, and no event tells of it. With the poll off between
 * our calls, each poll is followed by our look at the state. A timer in OpenOCD ends that if we fall silent.
 */
bool pp_rpc_hold_poll(struct pp_rpc *rpc, pp_error *err)
{
    if (!rpc->polls_before_commands)
        return true;
    const char *is_on = pp_rpc_call(rpc, err, "catch poll text; string match {*polling: on*} $text");
    rpc->holds_poll = is_on && strcmp(is_on, "1") == 0;
    return is_on;
}

/* The first line of a failure says the most: it is the command's own message, or else the first that it
 * logged. */
static void report_failure(char *words, pp_error *err)
{
    words += strspn(words, " \r\n");
    words[strcspn(words, "\r\n")] = '\0';
    pp_fail(err, PP_E_TARGET, "OpenOCD: %s", *words ? pp_text_trim(words) : "the command failed");
}

const char *pp_rpc_call(struct pp_rpc *rpc, pp_error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    pp_buffer_clear(&rpc->request);
    pp_buffer_printf(&rpc->request, "probeprof_call %s %d {", pp_buffer_text(&rpc->target), rpc->holds_poll);
    pp_buffer_vprintf(&rpc->request, format, arguments);
    pp_buffer_append(&rpc->request, "}", 1);
    va_end(arguments);
    if (!exchange(rpc, err))
        return NULL;

    char *reply = rpc->reply.data;
    char *state = reply;
    long code = rpc->reply.size ? strtol(reply, &state, 10) : 0;
    char *result = state != reply && *state == ' ' ? strchr(++state, ' ') : NULL;
    if (!result) {
        refuse_protocol(rpc, err);
        return NULL;
    }
    note_state(rpc, state, (size_t)(result - state), true);
    if (code) {
        report_failure(result, err);
        return NULL;
    }
    return pp_text_trim(result);
}

uint32_t pp_rpc_ask_number(struct pp_rpc *rpc, const char *script, uint32_t fallback)
{
    const char *reply =
        pp_rpc_call(rpc, NULL, "lindex [regexp -all -inline {[-0-9][0-9a-fx]*} [%s]] end", script);
    uint32_t number;
    return reply && pp_parse_u32(reply, &number) ? number : fallback;
}

bool pp_rpc_wait(struct pp_rpc *rpc, uint64_t ns, pp_error *err)
{
    uint64_t now_ns = pp_now_ns();
    const uint64_t end_ns = now_ns + ns;
    do {
        if (!receive(rpc, end_ns - now_ns, err))
            return false;
        now_ns = pp_now_ns();
    } while (now_ns < end_ns);
    return true;
}

void pp_rpc_take_trace(struct pp_rpc *rpc, struct pp_buffer *bytes, bool *overran)
{
    pp_buffer_append(bytes, rpc->trace.data, rpc->trace.size);
    pp_buffer_clear(&rpc->trace);
    *overran |= rpc->overran;
    rpc->overran = false;
}

unsigned pp_rpc_take_news(struct pp_rpc *rpc)
{
    unsigned news = rpc->news;
    rpc->news = 0;
    return news;
}
