/* live.h: a board whose cores run their firmware on Unicorn, on its caller's clock. */
#pragma once
#include "sim/board.h"

/* A board that has just been powered, at time 0. `chip` is a name as for --chip, or NULL. */
struct sim_board *sim_board_from_elf(const char *chip, const char *path, const struct sim_options *options,
                                     struct sim_error *err);
/* Replace the firmware and reset. On failure the old firmware runs on. */
bool sim_board_load(struct sim_board *board, const char *path, struct sim_error *err);
