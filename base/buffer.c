#include "base/buffer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"

static bool make_room(struct pp_buffer *buffer, size_t extra)
{
    if (!buffer->out_of_memory && !PP_RESERVE(buffer->data, buffer->capacity, buffer->size + extra + 1))
        buffer->out_of_memory = true;
    return !buffer->out_of_memory;
}

void pp_buffer_append(struct pp_buffer *buffer, const void *data, size_t size)
{
    if (!size || !make_room(buffer, size))
        return;
    memcpy(buffer->data + buffer->size, data, size);
    buffer->size += size;
    buffer->data[buffer->size] = '\0';
}

void pp_buffer_vprintf(struct pp_buffer *buffer, const char *format, va_list arguments)
{
    char usual[256]; /* What fits here is formatted only once. */
    va_list first_try;
    va_copy(first_try, arguments);
    int length = vsnprintf(usual, sizeof usual, format, first_try);
    va_end(first_try);
    if (length < 0 || !make_room(buffer, (size_t)length))
        return;
    if ((size_t)length < sizeof usual)
        memcpy(buffer->data + buffer->size, usual, (size_t)length + 1);
    else
        vsnprintf(buffer->data + buffer->size, (size_t)length + 1, format, arguments);
    buffer->size += (size_t)length;
}

void pp_buffer_printf(struct pp_buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    pp_buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

void pp_buffer_consume(struct pp_buffer *buffer, size_t size)
{
    if (!size)
        return;
    buffer->size -= size;
    memmove(buffer->data, buffer->data + size, buffer->size + 1);
}

void pp_buffer_clear(struct pp_buffer *buffer)
{
    pp_buffer_consume(buffer, buffer->size);
    buffer->out_of_memory = false;
}

void pp_buffer_free(struct pp_buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct pp_buffer){0};
}

const char *pp_buffer_text(const struct pp_buffer *buffer)
{
    return buffer->data ? buffer->data : "";
}
