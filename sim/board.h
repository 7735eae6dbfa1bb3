/* board.h: the virtual board (chip, wires and probe) on its caller's clock.
 *
 * Time passes only in sim_board_advance() and in memory accesses, which take 46 wire clocks for each SWD
 * transfer. A probe's USB latency is the caller's to add. Boards share nothing but their tape, which is
 * read-only, so each thread may run its own. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "sim/truth.h"

struct sim_board;
struct sim_tape;

struct sim_error {
    char text[300];
};

struct sim_options {
    double clock_error_ppm;
    uint64_t seed; /* Chooses where a tape starts, and which bytes the faults hit. */
};

/* Open what `probeprof-sim --write-tape` wrote. The tape must outlive its boards. */
struct sim_tape *sim_tape_open(const char *path, struct sim_error *err);
void sim_tape_close(struct sim_tape *tape);

/* A running board at time 0, with its debug registers as at power-on and the wire at 4 MHz. */
struct sim_board *sim_board_from_tape(const struct sim_tape *tape, const struct sim_options *options);
void sim_board_free(struct sim_board *board);

uint64_t sim_board_now_ns(const struct sim_board *board);
/* Does nothing if that time has passed. */
void sim_board_advance(struct sim_board *board, uint64_t to_ns);

/* Line reset and debug power-up: needed before any access, and again after a power cycle. */
bool sim_board_connect(struct sim_board *board);
/* Connect, and send the accesses below to that core. False if the chip has no such core. */
bool sim_board_select_core(struct sim_board *board, unsigned core);
void sim_board_set_wire_hz(struct sim_board *board, uint32_t hz);
/* These return false on a bus fault or when the target does not answer. */
bool sim_board_read(struct sim_board *board, uint32_t address, uint32_t *words, size_t count);
bool sim_board_read_repeated(struct sim_board *board, uint32_t address, uint32_t *words, size_t count);
bool sim_board_write(struct sim_board *board, uint32_t address, uint32_t word);

/* Empty the probe's 4 KiB buffer and start its UART. False if the probe has no SWO. */
bool sim_board_swo_start(struct sim_board *board, uint32_t baud);
void sim_board_swo_stop(struct sim_board *board);
size_t sim_board_swo_read(struct sim_board *board, uint8_t *bytes, size_t capacity);

/* `fault` is NAME or NAME=VALUE; docs/internals/virtual-board.md lists them. */
bool sim_board_set_fault(struct sim_board *board, const char *fault, struct sim_error *err);
bool sim_board_clear_fault(struct sim_board *board, const char *name, struct sim_error *err);
void sim_board_reset(struct sim_board *board);
void sim_board_power_cycle(struct sim_board *board, uint64_t off_ns);
void sim_board_set_clock(struct sim_board *board, uint32_t hz);

/* Zero the truth's counts and take its snapshot of the registers. */
void sim_board_mark(struct sim_board *board);
/* Valid until the next call of this function, or until the board is freed. */
const struct sim_truth *sim_board_truth(struct sim_board *board);
