/* wave.h: a logic analyser on the SWO pin. */
#pragma once
#include "sim/board.h"

/* Run the board for `span_ns`, and write the pin to `path`, whose ending is .vcd, .csv or .bin. */
bool sim_board_write_wave(struct sim_board *board, const char *path, uint64_t span_ns, struct sim_error *err);
