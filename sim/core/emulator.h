/* emulator.h: a core that runs the firmware on Unicorn. */
#pragma once
#include "sim/chip/chip.h"
#include "sim/core/timing.h"

/* The numbers of the strides that were run, in order. */
struct stride_log {
    uint16_t *numbers;
    size_t count, capacity;
};

struct core *emulator_new(struct chip *chip, struct sim_error *err);
/* To be called after the chip's image has been replaced. It restarts the core's tally. */
void emulator_forget_code(struct core *core);
/* Append to `log` from now on. */
void emulator_record(struct core *core, struct stride_log *log);
const struct timing *emulator_timing(const struct core *core);
