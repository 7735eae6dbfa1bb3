/* pins.h: a guest's JTAG pins. Apart from debugger.c, because the two chips' headers share names. */
#pragma once
#include "sim/guest.h"

struct guest *guest_of(struct sim_board *board);
/* Returns TDO as it was before the edge. */
bool clock_pins(struct sim_board *board, bool tms, bool tdi);
