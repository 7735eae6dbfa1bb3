/* tape_probe.h: a full-speed ST-Link behind OpenOCD, on a virtual board's clock.
 *
 * A USB command takes 250 to 400 us, and one in five first waits for the host's next millisecond. SWD runs
 * at 1 MHz, so a read in a block takes 46 us. The probe's SWO buffer is fetched only between requests. */
#pragma once
#include "probe/probe.h"
#include "sim/board.h"

/* Without `block_reads`, each word of a repeated read costs a round trip. The board must outlive the probe.
 */
struct pp_probe *tape_probe_open(struct sim_board *board, bool block_reads, uint64_t seed);
