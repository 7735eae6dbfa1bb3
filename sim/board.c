#include <math.h>
#include <stdlib.h>

#include "sim/board_parts.h"

enum {
    DEFAULT_WIRE_HZ = 4000000,
    LEFTOVER_BAUD = 115200
};

struct sim_board *board_new(const struct face *face, const struct image *image,
                            const struct sim_options *options)
{
    struct sim_board *board = sim_allocate(1, sizeof *board);
    struct chip *chip = &board->chip;
    for (unsigned number = 0; number < face->core_count; number++, chip = chip->next) {
        chip->first = &board->chip;
        chip->next = number + 1 < face->core_count ? sim_allocate(1, sizeof *chip) : NULL;
        chip->number = number;
        chip->faults = board->faults;
        chip->face = face;
        chip->image = image;
        chip->clock_error_ppm = options->clock_error_ppm;
        chip->tpiu.receiver = &board->receiver;
        registers_describe(chip);
        board->daps[number].chip = chip;
    }
    board->receiver.faults = board->faults;
    board->receiver.counts = &board->chip.audit.truth.swo;
    board->receiver.random = ~options->seed;
    board->master.dap = board->wire.daps = board->daps;
    sim_board_set_wire_hz(board, DEFAULT_WIRE_HZ);
    return board;
}

void sim_board_free(struct sim_board *board)
{
    if (!board)
        return;
    for (struct chip *chip = &board->chip; chip; chip = chip->next) {
        if (chip->core)
            chip->core->ops->free(chip->core);
        free(chip->audit.stacks);
    }
    free(board->chip.next);
    free(board->own_image);
    free(board);
}

uint64_t sim_board_now_ns(const struct sim_board *board)
{
    return (uint64_t)ceil(board->chip.now_ns);
}

void sim_board_advance(struct sim_board *board, uint64_t to_ns)
{
    chip_advance(&board->chip, (double)to_ns);
}

/* What a probe's own attempt at SWD puts on TMS. */
static void send_swd_preamble(struct wire *wire)
{
    wire_settle(wire);
    wire_write(wire, UINT64_MAX, 56);
    wire_write(wire, 0xE79E, 16);
    wire_write(wire, UINT64_MAX, 56);
    wire_write(wire, 0xA500, 16);
    wire_settle(wire);
}

bool sim_board_connect(struct sim_board *board)
{
    if (!chip_has_swd(&board->chip))
        send_swd_preamble(&board->wire);
    return swd_connect(&board->master) == ACK_OK;
}

bool sim_board_select_core(struct sim_board *board, unsigned core)
{
    const struct face *face = board->chip.face;
    if (core >= face->core_count)
        return false;
    board->master.dap = &board->daps[face->multidrop ? core : 0];
    board->ap = face->multidrop ? 0 : (uint8_t)core;
    return sim_board_connect(board);
}

void sim_board_set_wire_hz(struct sim_board *board, uint32_t hz)
{
    swd_set_clock(&board->master, hz);
    board->wire.hz = hz;
}

bool sim_board_read(struct sim_board *board, uint32_t address, uint32_t *words, size_t count)
{
    uint32_t wrap = face_tar_wrap_bytes(board->chip.face);
    while (count) {
        size_t part = smaller(count, (wrap - address % wrap + 3) / 4);
        if (swd_read_memory(&board->master, (struct memory_run){board->ap, address, 4, part, true}, words) !=
            ACK_OK)
            return false;
        address += 4 * (uint32_t)part;
        words += part;
        count -= part;
    }
    return true;
}

bool sim_board_read_repeated(struct sim_board *board, uint32_t address, uint32_t *words, size_t count)
{
    return swd_read_memory(&board->master, (struct memory_run){board->ap, address, 4, count, false}, words) ==
           ACK_OK;
}

bool sim_board_write(struct sim_board *board, uint32_t address, uint32_t word)
{
    return swd_write_memory(&board->master, (struct memory_run){board->ap, address, 4, 1, true}, &word) ==
           ACK_OK;
}

bool sim_board_swo_start(struct sim_board *board, uint32_t baud)
{
    if (board->faults[FAULT_NO_SWO_PROBE] || baud == 0)
        return false;
    receiver_start(&board->receiver, baud, RECEIVER_BUFFER_BYTES);
    return true;
}

void sim_board_swo_stop(struct sim_board *board)
{
    board->receiver.capturing = false;
}

size_t board_swo_waiting(struct sim_board *board)
{
    tpiu_flush(&board->chip, board->chip.now_ns);
    return receiver_waiting(&board->receiver, board->chip.now_ns);
}

size_t sim_board_swo_read(struct sim_board *board, uint8_t *bytes, size_t capacity)
{
    tpiu_flush(&board->chip, board->chip.now_ns);
    return receiver_take(&board->receiver, board->chip.now_ns, bytes, capacity);
}

/* What a tool that was killed might leave: slow, framed trace of POSTCNT events, and a running capture. */
static void leave_state_over(struct sim_board *board)
{
    static const struct {
        enum reg reg;
        uint32_t value;
    } settings[] = {
        {REG_ITM_LAR, 0},          {REG_ITM_TER, UINT32_MAX}, {REG_ITM_TCR, 0x0002000F},
        {REG_TPIU_SPPR, SPPR_NRZ}, {REG_TPIU_ACPR, 624},      {REG_TPIU_FFCR, 0x102},
    };
    struct chip *chip = &board->chip;
    chip->regs[REG_DEMCR] |= DEMCR_TRCENA;
    chip->regs[REG_DBGMCU_CR] |= DBGMCU_TRACE_IOEN;
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        chip->regs[settings[i].reg] = settings[i].value;
    dwt_write_control(chip, chip->kinds[REG_DWT_CTRL].at_power_on | DWT_CYCEVTENA | DWT_CYCTAP |
                                DWT_POSTPRESET | DWT_CYCCNTENA);
    for (enum reg reg = 0; reg < REG_COUNT; reg++)
        audit_register_set(chip, reg, BY_CHIP);
    sim_board_swo_start(board, LEFTOVER_BAUD);
}

static void switch_fault(struct sim_board *board, enum fault fault, uint32_t value)
{
    for (struct chip *chip = &board->chip; chip; chip = chip->next)
        dwt_advance(chip, chip->cycle);
    board->faults[fault] = value;
    if (fault == FAULT_LEFTOVER_STATE && value)
        leave_state_over(board);
    for (struct chip *chip = &board->chip; chip; chip = chip->next)
        debug_settings_changed(chip);
}

static bool switch_guest_fault(struct sim_board *board, const char *text, bool on, struct sim_error *err)
{
    struct guest *guest = board->chip.guest;
    size_t fault;
    uint32_t value = 0;
    if (!guest_parse_fault(guest->kind, text, &fault, on ? &value : NULL, err))
        return false;
    if (fault < FAULT_COUNT)
        board->faults[fault] = value;
    else
        guest->kind->switch_fault(guest, fault - FAULT_COUNT, value);
    return true;
}

bool sim_board_set_fault(struct sim_board *board, const char *fault, struct sim_error *err)
{
    if (board->chip.guest)
        return switch_guest_fault(board, fault, true, err);
    enum fault kind;
    uint32_t value;
    if (!fault_parse(fault, &kind, &value, err))
        return false;
    bool changes_the_f103 = kind == FAULT_CHIP_ID || kind == FAULT_CLONE || kind == FAULT_UNKNOWN_CHIP ||
                            kind == FAULT_LEFTOVER_STATE;
    if (changes_the_f103 && board->chip.face != &face_stm32f103)
        return sim_fail(err, "%s needs --chip stm32f103", fault_kinds[kind].name);
    switch_fault(board, kind, value);
    return true;
}

bool sim_board_clear_fault(struct sim_board *board, const char *name, struct sim_error *err)
{
    if (board->chip.guest)
        return switch_guest_fault(board, name, false, err);
    enum fault kind;
    if (!fault_find(name, &kind, err))
        return false;
    switch_fault(board, kind, 0);
    return true;
}

void sim_board_reset(struct sim_board *board)
{
    board->chip.requests |= REQUEST_RESET;
    chip_serve_requests(&board->chip);
}

void board_drive_reset(struct sim_board *board, bool held)
{
    if (held)
        audit_hazard(&board->chip, HAZARD_PROBE_RESET);
    chip_hold_reset(&board->chip, held);
}

uint32_t board_millivolts(const struct sim_board *board)
{
    return !board->chip.powered ? 0 : board->faults[FAULT_LOW_VOLTAGE] ? 1200 : 3300;
}

void sim_board_power_cycle(struct sim_board *board, uint64_t off_ns)
{
    chip_cut_power(&board->chip, (double)off_ns);
}

void sim_board_set_clock(struct sim_board *board, uint32_t hz)
{
    chip_request_clock(&board->chip, hz);
    chip_serve_requests(&board->chip);
}

void sim_board_mark(struct sim_board *board)
{
    audit_mark(&board->chip);
    if (board->chip.guest)
        board->chip.guest->kind->mark(board->chip.guest);
}

const struct sim_truth *sim_board_truth(struct sim_board *board)
{
    return audit_truth(&board->chip);
}
