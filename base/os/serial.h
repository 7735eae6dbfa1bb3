/* serial.h: a serial port that only receives: 8 data bits, no parity, at any rate. */
#pragma once
#include <stdint.h>

#include "base/buffer.h"
#include "base/error.h"

struct pp_serial;

struct pp_serial *pp_serial_open(const char *path, pp_error *err);

/* Puts the port's settings back. NULL is harmless. */
void pp_serial_close(struct pp_serial *serial);

/* Drops what has been received, and sets `*baud` to the rate that the adapter's driver says it has. */
bool pp_serial_set_baud(struct pp_serial *serial, uint32_t *baud, pp_error *err);

/* Appends what arrives first within the time, which may be nothing. False if the port is gone. It may run
 * beside the other calls. */
bool pp_serial_receive(struct pp_serial *serial, struct pp_buffer *received, uint64_t timeout_ns);

/* Grows whenever the adapter or the system drops bytes, if the driver counts that. */
unsigned pp_serial_overruns(struct pp_serial *serial);
