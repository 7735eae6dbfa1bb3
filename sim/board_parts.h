/* board_parts.h: the inside of a board, for the cores and probe front ends that are built on it. */
#pragma once
#include "sim/board.h"
#include "sim/chip/chip.h"
#include "sim/chip/wire.h"
#include "sim/probe/receiver.h"
#include "sim/probe/swd_master.h"

struct sim_board {
    uint32_t faults[FAULT_COUNT]; /* 0 is off */
    struct swd_master master;
    uint8_t ap; /* for sim_board_read() and its like */
    struct dap daps[MAX_CORES];
    struct wire wire;
    struct receiver receiver;
    struct image *own_image; /* or NULL */
    struct chip chip;
};

/* A board that still needs its cores: see chip_start(). */
struct sim_board *board_new(const struct face *face, const struct image *image,
                            const struct sim_options *options);
size_t board_swo_waiting(struct sim_board *board);
/* The probe pulls the reset line, which is a hazard, or lets it go. */
void board_drive_reset(struct sim_board *board, bool held);
uint32_t board_millivolts(const struct sim_board *board);
