/* task_truth.h: the cycles of each task, in firmware that has FreeRTOS's pxCurrentTCB. */
#pragma once
#include "sim/chip/chip.h"

/* The core was in thread mode between these cycles. Only a handler may change the current task. */
void task_truth_add(struct chip *chip, uint64_t from_cycle, uint64_t to_cycle);
