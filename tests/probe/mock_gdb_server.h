/* mock_gdb_server.h: a GDB server for one client, with the habits of real ones. It halts on connection. */
#pragma once
#include <stdatomic.h>

#include "base/os/thread.h"

#define MOCK_RAM UINT32_C(0x20000000) /* Each word from here up to the next holds its own address. */
#define MOCK_HOLE UINT32_C(0x30000000)

struct mock_gdb_server {
    /* Its habits. */
    const char *features;
    const char *resume_command; /* NULL if it has none. */
    const char *fixed_answer;   /* Bytes that it sends for any packet. */
    unsigned most_read_bytes, zero_every, greeting_delay_ms;
    bool never_halts, halts_for_reads, refuses_reads_while_running, needs_attach, not_a_cortex_m;
    bool noisy; /* Console text, notifications, run lengths, and every third packet rejected or damaged. */
    atomic_bool gives_zeros, hangs_up;

    /* What happened, to be read once it is stopped. */
    bool halted, detached, no_acks;
    unsigned writes, swo_baud, packets, reads;

    char spec[32]; /* For --probe. */
    int listener, client;
    struct pp_thread *thread;
};

void mock_gdb_start(struct mock_gdb_server *server);
void mock_gdb_stop(struct mock_gdb_server *server);
