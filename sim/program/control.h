/* control.h: the commands of the control port. */
#pragma once
#include "sim/program/bench.h"

/* Carry out one line, which is changed in the process. */
bool control_run(struct bench *bench, char *line, struct sim_error *err);
