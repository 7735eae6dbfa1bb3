#include "probe/traffic.h"

#include "base/array.h"

enum {
    MOST_BYTES_IN_A_LINE = 256,
    MOST_TEXT_IN_A_LINE = 2048,
};

static void finish_line(struct pp_traffic *traffic, struct pp_buffer *line, size_t left_out)
{
    if (left_out)
        pp_buffer_printf(line, " [%zu bytes left out]", left_out);
    traffic->write(traffic->context, pp_buffer_text(line));
    pp_buffer_free(line);
}

void pp_traffic_note(struct pp_traffic *traffic, const char *format, ...)
{
    if (!traffic)
        return;
    struct pp_buffer line = {0};
    va_list arguments;
    va_start(arguments, format);
    pp_buffer_vprintf(&line, format, arguments);
    va_end(arguments);
    finish_line(traffic, &line, 0);
}

void pp_traffic_bytes(struct pp_traffic *traffic, const char *label, const void *bytes, size_t size,
                      size_t shown)
{
    if (!traffic)
        return;
    shown = PP_MIN(PP_MIN(shown, size), MOST_BYTES_IN_A_LINE);
    struct pp_buffer line = {0};
    pp_buffer_printf(&line, "%s%s", label, shown ? " " : "");
    for (size_t i = 0; i < shown; i++)
        pp_buffer_printf(&line, "%02x", ((const uint8_t *)bytes)[i]);
    finish_line(traffic, &line, size - shown);
}

void pp_traffic_text(struct pp_traffic *traffic, const char *label, const char *text, size_t size,
                     size_t shown)
{
    if (!traffic)
        return;
    shown = PP_MIN(PP_MIN(shown, size), MOST_TEXT_IN_A_LINE);
    struct pp_buffer line = {0};
    pp_buffer_printf(&line, "%s ", label);
    for (size_t i = 0; i < shown; i++) {
        if (text[i] >= ' ' && text[i] <= '~')
            pp_buffer_append(&line, &text[i], 1);
        else
            pp_buffer_printf(&line, text[i] == '\n' ? "\\n" : "\\x%02x", (unsigned char)text[i]);
    }
    finish_line(traffic, &line, size - shown);
}
