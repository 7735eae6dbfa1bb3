#include "probe/swo_from_source.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/os/clock.h"
#include "base/os/serial.h"
#include "base/os/socket.h"
#include "base/os/thread.h"
#include "base/text.h"

#define CONNECT_TIMEOUT (3 * PP_SECOND)
#define CLOSING_CHECK_INTERVAL (50 * PP_MS)

struct pp_swo_source {
    char name[96];
    struct pp_serial *serial; /* One of these two is NULL. */
    struct pp_socket *socket;
    unsigned serial_overruns;
    struct pp_thread *reader;
    atomic_bool closing;

    struct pp_lock *lock; /* Guards the rest. */
    struct pp_buffer waiting;
    bool started, overran, ended;
};

static void keep_reading(void *context)
{
    struct pp_swo_source *source = context;
    struct pp_buffer piece = {0};
    for (bool open = true; open && !atomic_load(&source->closing); pp_buffer_clear(&piece)) {
        open = source->serial ? pp_serial_receive(source->serial, &piece, CLOSING_CHECK_INTERVAL)
                              : pp_socket_receive(source->socket, &piece, CLOSING_CHECK_INTERVAL);
        pp_lock_acquire(source->lock);
        if (source->waiting.size + piece.size > PP_SWO_SOURCE_BUFFER_BYTES || piece.out_of_memory)
            source->overran = true;
        else if (source->started && piece.size)
            pp_buffer_append(&source->waiting, piece.data, piece.size);
        source->ended = !open;
        pp_lock_release(source->lock);
    }
    pp_buffer_free(&piece);
}

/* What follows the prefix; NULL if that is nothing, or `spec` starts otherwise. */
static const char *after(const char *prefix, const char *spec)
{
    size_t length = strlen(prefix);
    return strncasecmp(spec, prefix, length) == 0 && spec[length] ? spec + length : NULL;
}

static bool connect_to(struct pp_swo_source *source, const char *spec, pp_error *err)
{
    const char *device = after("serial:", spec);
    const char *address = after("tcp:", spec);
    if (!device && !address) {
        pp_fail(err, PP_E_ARGUMENT, "--swo-from takes serial:DEVICE or tcp:HOST:PORT, not '%s'", spec);
        return pp_hint(err, "write it like serial:/dev/ttyUSB0 or tcp:localhost:3443");
    }
    pp_text_printable(source->name, sizeof source->name, device ? device : address);
    if (device) {
        source->serial = pp_serial_open(device, err);
        return source->serial;
    }
    struct pp_endpoint endpoint;
    if (!pp_endpoint_parse(address, &endpoint, err))
        return pp_hint(err, "write it like tcp:localhost:3443");
    pp_error cause;
    source->socket = pp_socket_connect(&endpoint, CONNECT_TIMEOUT, &cause);
    if (source->socket)
        return true;
    pp_fail(err, PP_E_IO, "cannot reach an SWO server at %s: %s", source->name, cause.message);
    return pp_hint(err,
                   "start it first. The usual port is 2332 for J-Link's GDB server, and 3443 for Orbuculum "
                   "and for pyOCD with -O enable_swv=true");
}

struct pp_swo_source *pp_swo_source_open(const char *spec, pp_error *err)
{
    struct pp_swo_source *source = calloc(1, sizeof *source);
    if (source)
        source->lock = pp_lock_new();
    if (!source || !source->lock)
        pp_fail_memory(err);
    else if (connect_to(source, spec, err))
        source->reader = pp_thread_start(keep_reading, source, err);
    if (source && source->reader)
        return source;
    pp_swo_source_close(source);
    return NULL;
}

void pp_swo_source_close(struct pp_swo_source *source)
{
    if (!source)
        return;
    atomic_store(&source->closing, true);
    pp_thread_join(source->reader);
    pp_serial_close(source->serial);
    pp_socket_close(source->socket);
    if (source->lock)
        pp_lock_free(source->lock);
    pp_buffer_free(&source->waiting);
    free(source);
}

const char *pp_swo_source_name(const struct pp_swo_source *source)
{
    return source->name;
}

bool pp_swo_source_is_serial(const struct pp_swo_source *source)
{
    return source->serial;
}

static void set_started(struct pp_swo_source *source, bool started)
{
    pp_lock_acquire(source->lock);
    source->started = started;
    source->overran = false;
    pp_buffer_clear(&source->waiting);
    pp_lock_release(source->lock);
}

bool pp_swo_source_start(struct pp_swo_source *source, uint32_t *baud, pp_error *err)
{
    if (source->serial) {
        if (!pp_serial_set_baud(source->serial, baud, err))
            return false;
        source->serial_overruns = pp_serial_overruns(source->serial);
    }
    set_started(source, true);
    return true;
}

void pp_swo_source_stop(struct pp_swo_source *source)
{
    set_started(source, false);
}

bool pp_swo_source_take(struct pp_swo_source *source, struct pp_buffer *bytes, bool *overran)
{
    unsigned serial_overruns = source->serial ? pp_serial_overruns(source->serial) : 0;
    pp_lock_acquire(source->lock);
    if (source->waiting.size)
        pp_buffer_append(bytes, source->waiting.data, source->waiting.size);
    *overran = source->overran || source->waiting.out_of_memory || serial_overruns > source->serial_overruns;
    source->overran = false;
    pp_buffer_clear(&source->waiting);
    bool ended = source->ended;
    pp_lock_release(source->lock);
    source->serial_overruns = serial_overruns;
    return !ended;
}
