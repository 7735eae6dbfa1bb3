#include "protocols/tcl_rpc.h"

#include <string.h>

#include "base/array.h"

static int hex_digit(char character)
{
    if (character >= '0' && character <= '9')
        return character - '0';
    int lower = character | 0x20;
    return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

size_t pp_tcl_split(const char *input, size_t size, struct pp_tcl_message *message)
{
    static const struct {
        const char *prefix;
        enum pp_tcl_kind kind;
    } notifications[] = {
        {"type target_trace data ", PP_TCL_TRACE},
        {"type target_event event ", PP_TCL_EVENT},
        {"type target_state state ", PP_TCL_STATE},
        {"type target_reset mode ", PP_TCL_RESET},
    };
    const char *end = size ? memchr(input, PP_TCL_END, size) : NULL;
    if (!end)
        return 0;
    size_t length = (size_t)(end - input);
    *message = (struct pp_tcl_message){PP_TCL_REPLY, input, length};
    for (size_t i = 0; i < PP_COUNT(notifications); i++) {
        size_t prefix = strlen(notifications[i].prefix);
        if (length >= prefix + 2 && memcmp(input, notifications[i].prefix, prefix) == 0 &&
            memcmp(end - 2, "\r\n", 2) == 0)
            *message = (struct pp_tcl_message){notifications[i].kind, input + prefix, length - prefix - 2};
    }
    return length + 1;
}

bool pp_tcl_trace_bytes(const struct pp_tcl_message *message, struct pp_buffer *bytes)
{
    uint8_t piece[512];
    size_t used = 0;
    size_t at = 0;
    for (; at + 1 < message->length; at += 2) {
        int high = hex_digit(message->text[at]);
        int low = hex_digit(message->text[at + 1]);
        if (high < 0 || low < 0)
            break;
        piece[used++] = (uint8_t)(high << 4 | low);
        if (used == sizeof piece) {
            pp_buffer_append(bytes, piece, used);
            used = 0;
        }
    }
    pp_buffer_append(bytes, piece, used);
    return at == message->length;
}

const char *pp_tcl_numbers(const char *list, uint32_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        while (*list == ' ' || *list == '\n' || *list == '\r')
            list++;
        if (list[0] != '0' || list[1] != 'x' || hex_digit(list[2]) < 0)
            return NULL;
        uint32_t number = 0;
        for (list += 2; hex_digit(*list) >= 0; list++) {
            if (number >> 28)
                return NULL;
            number = number << 4 | (uint32_t)hex_digit(*list);
        }
        numbers[i] = number;
    }
    return list;
}

void pp_tcl_quote(struct pp_buffer *script, const char *text)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./:-";
    pp_buffer_append(script, "\"", 1);
    for (; *text; text++) {
        if (strchr(plain, *text) || (unsigned char)*text >= 0x80)
            pp_buffer_append(script, text, 1);
        else
            pp_buffer_printf(script, "\\%03o", (unsigned)*text);
    }
    pp_buffer_append(script, "\"", 1);
}
