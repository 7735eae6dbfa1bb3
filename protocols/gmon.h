/* gmon.h: the histogram records of a gmon.out file with 32-bit little-endian addresses. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct pp_gmon_bucket {
    uint32_t address, width; /* The bytes that it covers. */
    uint32_t count;
};

/* Calls `visit` for each bucket that is not empty. False if the file is malformed. */
bool pp_gmon_read(const uint8_t *file, size_t size,
                  void (*visit)(void *context, struct pp_gmon_bucket bucket), void *context);
