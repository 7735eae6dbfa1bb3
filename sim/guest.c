#include "sim/guest.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "sim/board_parts.h"

/* The guest, as the core that the board clocks, resets and powers. */
struct socket {
    struct core core;
    struct chip *chip;
    unsigned power_ons;
    struct image no_image;
};

static void run(struct core *core, uint64_t cycle)
{
    struct guest *guest = ((struct socket *)core)->chip->guest;
    if (cycle > core->cycle) {
        core->cycle = cycle;
        guest->kind->run(guest, cycle);
    }
}

static struct moment moment(const struct core *core, uint64_t cycle)
{
    (void)core, (void)cycle;
    return (struct moment){.steady_until = NEVER};
}

static void tally(const struct core *core, struct tally *tally)
{
    *tally = (struct tally){.cycles[SLOT_UNKNOWN] = core->cycle};
}

static void reset(struct core *core)
{
    struct socket *socket = (struct socket *)core;
    struct chip *chip = socket->chip;
    chip->system.clock_hz = chip->guest->kind->clock_hz;
    chip->guest->kind->reset(chip->guest, socket->power_ons != chip->power_ons);
    socket->power_ons = chip->power_ons;
}

static void free_socket(struct core *core)
{
    struct guest *guest = ((struct socket *)core)->chip->guest;
    guest->kind->free(guest);
    free(core);
}

struct sim_board *guest_board_new(const struct guest_kind *kind, const char *firmware,
                                  const struct sim_options *options, struct sim_error *err)
{
    static const struct core_ops ops = {
        .run = run, .moment = moment, .tally = tally, .reset = reset, .free = free_socket};
    struct guest *guest = kind->make(firmware, options, err);
    if (!guest)
        return NULL;
    struct socket *socket = sim_allocate(1, sizeof *socket);
    struct sim_board *board = board_new(&face_stm32f103, &socket->no_image, options);
    *guest = (struct guest){kind, board};
    socket->core.ops = &ops;
    socket->chip = &board->chip;
    board->chip.guest = guest;
    board->chip.core = &socket->core;
    chip_start(&board->chip);
    kind->mark(guest);
    return board;
}

void guest_settle(struct guest *guest)
{
    wire_settle(&guest->board->wire);
}

void guest_hazard(struct guest *guest, const char *text)
{
    struct sim_truth *truth = &guest->board->chip.audit.truth;
    for (size_t i = 0; i < truth->hazard_count; i++)
        if (strcmp(truth->hazards[i], text) == 0)
            return;
    if (truth->hazard_count < SIM_MAX_LISTED - HAZARD_COUNT)
        truth->hazards[truth->hazard_count++] = text;
}

void guest_note_write(struct guest *guest, uint32_t address, uint32_t value)
{
    audit_debugger_write(&guest->board->chip, address, value);
}

bool guest_held_in_reset(const struct guest *guest)
{
    return guest->board->chip.reset_held;
}

double guest_cycle_ns(const struct guest *guest)
{
    return guest->board->chip.cycle_ns;
}

static bool applies(const struct guest_kind *kind, enum fault fault)
{
    bool of_debug_port = fault == FAULT_SWD_WAIT || fault == FAULT_SWD_PARITY || fault == FAULT_MAX_WIRE_HZ ||
                         fault == FAULT_LOCKED;
    return fault == FAULT_NO_TARGET || fault == FAULT_LOW_VOLTAGE || (of_debug_port && kind->access_ap) ||
           strncmp(fault_kinds[fault].name, "usb-", 4) == 0;
}

static bool parse_value(const struct fault_kind *fault, const char *rest, uint32_t *value,
                        struct sim_error *err)
{
    uint64_t number = 1;
    if (!fault->value_name && *rest)
        return sim_fail(err, "%s takes no value", fault->name);
    if (fault->value_name && !(*rest && sim_parse_number(rest + 1, 1, UINT32_MAX, &number)))
        return sim_fail(err, "%s needs a whole number above 0: %s=%s", fault->name, fault->name,
                        fault->value_name);
    *value = (uint32_t)number;
    return true;
}

bool guest_parse_fault(const struct guest_kind *kind, const char *text, size_t *fault, uint32_t *value,
                       struct sim_error *err)
{
    size_t length = value ? strcspn(text, "=") : strlen(text);
    for (size_t i = 0; i < kind->fault_count; i++) {
        *fault = FAULT_COUNT + i;
        if (strlen(kind->faults[i].name) == length && strncasecmp(kind->faults[i].name, text, length) == 0)
            return !value || parse_value(&kind->faults[i], text + length, value, err);
    }
    enum fault common;
    if (!(value ? fault_parse(text, &common, value, err) : fault_find(text, &common, err)))
        return false;
    *fault = common;
    return applies(kind, common) || sim_fail(err, "%s has no fault %s", kind->name, fault_kinds[common].name);
}
