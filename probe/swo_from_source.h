/* swo_from_source.h: SWO bytes from a serial port or a TCP port. A thread of its own reads them, so none is
 * lost while the probe is busy. */
#pragma once
#include <stdint.h>

#include "base/buffer.h"
#include "base/error.h"

enum {
    PP_SWO_SOURCE_BUFFER_BYTES = 16 << 20
};

struct pp_swo_source;

/* `spec` is "serial:DEVICE" or "tcp:HOST:PORT". */
struct pp_swo_source *pp_swo_source_open(const char *spec, pp_error *err);

/* NULL is harmless. */
void pp_swo_source_close(struct pp_swo_source *source);

/* The device, or HOST:PORT. */
const char *pp_swo_source_name(const struct pp_swo_source *source);
bool pp_swo_source_is_serial(const struct pp_swo_source *source);

/* Bytes are kept only between these two. A serial port sets `*baud` to its real rate. */
bool pp_swo_source_start(struct pp_swo_source *source, uint32_t *baud, pp_error *err);
void pp_swo_source_stop(struct pp_swo_source *source);

/* Appends what has come since the last call. False if no more will come. */
bool pp_swo_source_take(struct pp_swo_source *source, struct pp_buffer *bytes, bool *overran);
