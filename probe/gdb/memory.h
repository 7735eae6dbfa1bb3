/* memory.h: the target's memory, through a GDB server's m and M packets. */
#pragma once
#include "probe/gdb/link.h"

struct pp_gdb_memory {
    struct pp_gdb_link link;
    size_t most_in_flight; /* Requests. */
    size_t most_bytes;     /* In one read; a multiple of 4. */
};

/* These two do not take a failed read for 0, which is how OpenOCD reports one. */
bool pp_gdb_read_list(struct pp_gdb_memory *memory, const uint32_t *addresses, uint32_t *words, size_t count,
                      pp_error *err);
bool pp_gdb_read_block(struct pp_gdb_memory *memory, uint32_t address, uint32_t *words, size_t count,
                       pp_error *err);

bool pp_gdb_write(struct pp_gdb_memory *memory, uint32_t address, uint32_t value, unsigned size,
                  pp_error *err);
