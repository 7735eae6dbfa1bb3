/* trace_diagnosis.h: what the bit patterns of garbage say about its cause. */
#pragma once
#include <stddef.h>
#include <stdint.h>

/* A clause in lower case, with no full stop. The order of the bytes does not matter. */
const char *pp_trace_diagnose(const uint8_t *bytes, size_t size);
