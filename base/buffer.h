/* buffer.h: a growable run of bytes or text. Start with one that is all zeros. */
#pragma once
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

struct pp_buffer {
    char *data; /* Followed by a NUL; NULL until something is appended. */
    size_t size, capacity;
    bool out_of_memory; /* Stays set until the buffer is cleared, so that many appends need one check. */
};

void pp_buffer_append(struct pp_buffer *buffer, const void *data, size_t size);
void pp_buffer_printf(struct pp_buffer *buffer, const char *format, ...) PP_PRINTF(2, 3);
void pp_buffer_vprintf(struct pp_buffer *buffer, const char *format, va_list arguments) PP_PRINTF(2, 0);

/* Removes the first `size` bytes. */
void pp_buffer_consume(struct pp_buffer *buffer, size_t size);
void pp_buffer_clear(struct pp_buffer *buffer);
void pp_buffer_free(struct pp_buffer *buffer);

/* The contents as a string; never NULL. */
const char *pp_buffer_text(const struct pp_buffer *buffer);
