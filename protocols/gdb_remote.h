/* gdb_remote.h: the framing of GDB's remote serial protocol ("Debugging with GDB", appendix E). */
#pragma once
#include <stdint.h>

#include "base/buffer.h"

enum pp_gdb_kind {
    PP_GDB_INCOMPLETE,
    PP_GDB_ACK,
    PP_GDB_NAK,
    PP_GDB_PACKET,
    PP_GDB_CONSOLE,      /* An O packet: text that comes before a reply, and is acknowledged like one. */
    PP_GDB_NOTIFICATION, /* Never acknowledged, so a damaged one is dropped. */
    PP_GDB_DAMAGED,      /* A packet with a wrong checksum, or an impossible run length or escape. */
};

/* Takes the first message out of `received`, with any noise before it. `payload` is replaced by its content,
 * with run lengths and escapes undone. */
enum pp_gdb_kind pp_gdb_take(struct pp_buffer *received, struct pp_buffer *payload);

/* Appends `payload` as a packet. */
void pp_gdb_frame(struct pp_buffer *out, const char *payload);

void pp_gdb_append_hex(struct pp_buffer *out, const void *bytes, size_t size);

/* The bytes of a reply to a memory read, which may be fewer than were asked for. 0 if it is an error, is not
 * hexadecimal pairs, or holds more than `most`. */
size_t pp_gdb_read_hex(const char *reply, uint8_t *bytes, size_t most);
