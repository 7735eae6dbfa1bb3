/* source_text.h: a source file as printable lines, whichever way its editor saved it. */
#pragma once
#include <stdint.h>

#include "base/buffer.h"

/* Start with one that is all zeros. */
struct pp_source_text {
    struct pp_buffer text; /* Each line is ended by a NUL. */
    uint32_t *starts;
    size_t line_count, capacity;
};

/* Leaves no lines if the file is unreadable, not a regular file, binary, or too large. */
void pp_source_text_load(struct pp_source_text *source, const char *path);
void pp_source_text_free(struct pp_source_text *source);

/* Lines count from 1. NULL if there is no such line. */
const char *pp_source_text_line(const struct pp_source_text *source, uint32_t line);
