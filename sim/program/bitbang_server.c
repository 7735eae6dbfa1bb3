#include "sim/program/bitbang_server.h"

#include "sim/board_parts.h"

enum {
    PIN_TDI = 1,
    PIN_TMS = 2,
    PIN_TCK = 4,
    PIN_SRST = 1,
    PIN_TRST = 2
};

static void drive_jtag(struct bitbang *pins, struct wire *wire, unsigned levels)
{
    if (levels & PIN_TCK && !pins->tck && !pins->trst) {
        wire->tdi = levels & PIN_TDI;
        wire_clock(wire, levels & PIN_TMS ? DRIVE_HIGH : DRIVE_LOW);
    }
    pins->tck = levels & PIN_TCK;
}

static void drive_resets(struct bitbang *pins, struct sim_board *board, unsigned asserted)
{
    wire_settle(&board->wire);
    pins->trst = asserted & PIN_TRST;
    if (pins->trst)
        wire_reset_taps(&board->wire);
    board_drive_reset(board, asserted & PIN_SRST);
}

static bool read_tdo(const struct sim_board *board)
{
    const struct guest *guest = board->chip.guest;
    return !board->wire.connected || board->wire.mode != WIRE_JTAG || guest->kind->tdo(guest);
}

size_t bitbang_server_answer(struct bitbang *pins, struct sim_board *board, const uint8_t *requests,
                             size_t count, uint8_t *replies)
{
    size_t size = 0;
    double start_ns = board->chip.now_ns;
    wire_settle(&board->wire);
    for (size_t i = 0; i < count && !pins->finished; i++) {
        unsigned request = requests[i];
        if (request >= '0' && request <= '7')
            drive_jtag(pins, &board->wire, request - '0');
        else if (request >= 'r' && request <= 'u')
            drive_resets(pins, board, request - 'r');
        else if (request == 'R')
            replies[size++] = read_tdo(board) ? '1' : '0';
        else /* B and b work an LED. */
            pins->finished = request != 'B' && request != 'b';
    }
    wire_settle(&board->wire);
    board->chip.audit.truth.link.modelled_ns += board->chip.now_ns - start_ns;
    board->chip.audit.truth.link.round_trips += size > 0;
    return size;
}
