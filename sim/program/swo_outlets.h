/* swo_outlets.h: listeners on the SWO pin besides the probe: a serial adapter, and a server of raw bytes. */
#pragma once
#include "sim/board_parts.h"

struct swo_outlets;

struct swo_outlets *swo_outlets_new(struct sim_board *board);
void swo_outlets_free(struct swo_outlets *outlets);

/* Returns the path of a new pty, which lasts as long as `outlets`; or NULL. */
const char *swo_outlets_add_serial(struct swo_outlets *outlets, struct sim_error *err);
/* Takes over a client's socket. */
void swo_outlets_add_client(struct swo_outlets *outlets, int connection);
/* Pass on the bytes that have arrived. What a reader has no room for is lost. */
void swo_outlets_poll(struct swo_outlets *outlets);
