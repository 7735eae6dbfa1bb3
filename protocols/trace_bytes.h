/* trace_bytes.h: a run of trace bytes, with their times if a logic analyser took them. */
#pragma once
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct pp_trace_bytes {
    const uint8_t *bytes;
    const uint64_t *times_ns; /* When each began on the wire. NULL if that is not known. */
    size_t size;
};

static inline struct pp_trace_bytes pp_trace_bytes_part(struct pp_trace_bytes whole, size_t start,
                                                        size_t size)
{
    return (struct pp_trace_bytes){whole.bytes + start, whole.times_ns ? whole.times_ns + start : NULL, size};
}

static inline void pp_trace_bytes_append(struct pp_trace_bytes from, uint8_t *bytes, uint64_t *times_ns,
                                         size_t *size)
{
    memmove(bytes + *size, from.bytes, from.size);
    if (from.times_ns)
        memmove(times_ns + *size, from.times_ns, from.size * sizeof *times_ns);
    *size += from.size;
}
