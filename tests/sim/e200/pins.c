#include "tests/sim/e200/pins.h"

#include "sim/board_parts.h"

struct guest *guest_of(struct sim_board *board)
{
    return board->chip.guest;
}

bool clock_pins(struct sim_board *board, bool tms, bool tdi)
{
    if (!board->wire.clocks)
        wire_settle(&board->wire);
    board->wire.tdi = tdi;
    wire_clock(&board->wire, tms ? DRIVE_HIGH : DRIVE_LOW);
    return board->wire.tdo;
}
