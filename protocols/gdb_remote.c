#include "protocols/gdb_remote.h"

#include <ctype.h>
#include <string.h>

enum {
    ESCAPE = '}',
    ESCAPE_MASK = 0x20,
    REPEAT = '*',
    REPEAT_BIAS = 29,
    TRAILER_SIZE = 3, /* '#' and the checksum. */
};

static uint8_t checksum(const char *text, size_t size)
{
    unsigned sum = 0;
    for (size_t i = 0; i < size; i++)
        sum += (uint8_t)text[i];
    return (uint8_t)sum;
}

static int digit_value(char digit)
{
    return isdigit((uint8_t)digit) ? digit - '0' : tolower((uint8_t)digit) - 'a' + 10;
}

/* -1 if these are not two hexadecimal digits. */
static int pair_value(const char *pair)
{
    if (!isxdigit((uint8_t)pair[0]) || !isxdigit((uint8_t)pair[1]))
        return -1;
    return digit_value(pair[0]) << 4 | digit_value(pair[1]);
}

static bool expand(const char *text, const char *end, struct pp_buffer *payload)
{
    while (text < end) {
        char byte = *text++;
        int copies = 1;
        if ((byte == ESCAPE || byte == REPEAT) && text == end)
            return false;
        if (byte == ESCAPE) {
            byte = (char)(*text++ ^ ESCAPE_MASK);
        } else if (byte == REPEAT) {
            copies = (uint8_t)*text++ - REPEAT_BIAS;
            if (!payload->size || copies < 1)
                return false;
            byte = payload->data[payload->size - 1];
        }
        while (copies--)
            pp_buffer_append(payload, &byte, 1);
    }
    return true;
}

static enum pp_gdb_kind open_frame(const char *start, const char *hash, struct pp_buffer *payload)
{
    const char *body = start + 1;
    if (pair_value(hash + 1) != checksum(body, (size_t)(hash - body)) || !expand(body, hash, payload))
        return *start == '$' ? PP_GDB_DAMAGED : PP_GDB_INCOMPLETE;
    if (*start == '%')
        return PP_GDB_NOTIFICATION;
    const char *text = pp_buffer_text(payload);
    return text[0] == 'O' && strcmp(text, "OK") != 0 ? PP_GDB_CONSOLE : PP_GDB_PACKET;
}

enum pp_gdb_kind pp_gdb_take(struct pp_buffer *received, struct pp_buffer *payload)
{
    const char *at = pp_buffer_text(received);
    const char *end = at + received->size;
    enum pp_gdb_kind kind = PP_GDB_INCOMPLETE;
    while (at < end && kind == PP_GDB_INCOMPLETE) {
        pp_buffer_clear(payload);
        if (*at != '$' && *at != '%') {
            kind = *at == '+' ? PP_GDB_ACK : *at == '-' ? PP_GDB_NAK : PP_GDB_INCOMPLETE;
            at++;
            continue;
        }
        const char *stop = at + 1;
        while (stop < end && *stop != '#' && *stop != '$')
            stop++;
        if (stop < end && *stop == '$') { /* The frame was cut short. */
            at = stop;
            continue;
        }
        if (end - stop < TRAILER_SIZE)
            break;
        kind = open_frame(at, stop, payload);
        at = stop + TRAILER_SIZE;
    }
    pp_buffer_consume(received, received->size - (size_t)(end - at));
    return kind;
}

void pp_gdb_frame(struct pp_buffer *out, const char *payload)
{
    unsigned sum = 0;
    pp_buffer_append(out, "$", 1);
    for (; *payload; payload++) {
        bool special = strchr("$#}*", *payload);
        const char escaped[] = {ESCAPE, (char)(*payload ^ ESCAPE_MASK)};
        const char *bytes = special ? escaped : payload;
        size_t size = special ? sizeof escaped : 1;
        pp_buffer_append(out, bytes, size);
        sum += checksum(bytes, size);
    }
    pp_buffer_printf(out, "#%02x", sum & UINT8_MAX);
}

void pp_gdb_append_hex(struct pp_buffer *out, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        pp_buffer_printf(out, "%02x", ((const uint8_t *)bytes)[i]);
}

/* An error is "Enn", which is no whole number of pairs, or "E.TEXT". */
size_t pp_gdb_read_hex(const char *reply, uint8_t *bytes, size_t most)
{
    size_t count = 0;
    for (; *reply; reply += 2) {
        int value = pair_value(reply);
        if (value < 0 || count == most)
            return 0;
        bytes[count++] = (uint8_t)value;
    }
    return count;
}
