/* recorder.h: makes a tape. */
#pragma once
#include "sim/board_parts.h"

/* Run a board on the emulator past its start-up, then record about `seconds` of it. */
bool record_tape(struct sim_board *board, double seconds, const char *path, struct sim_error *err);
