/* server.h: the board's loopback ports, and the loop that serves them and USB. */
#pragma once
#include "sim/program/bench.h"

/* Print the ready line, and serve until SIGINT, SIGTERM or SIGHUP. */
bool server_run(struct bench *bench, struct sim_error *err);
