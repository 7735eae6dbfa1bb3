/* guest.h: a chip that is no Cortex-M, in the board's socket.
 *
 * The board keeps the time, the power, the reset line, the wires, the probes and the truth that is theirs.
 * The guest brings its processor, what lies behind its JTAG pins, and its own faults, control lines and
 * truth. program/guests.c lists the kinds. */
#pragma once
#include "sim/faults.h"

struct guest;
struct json_t;

struct guest_command {
    const char *name, *argument; /* such as "phase" and " N", or "" for none */
    bool (*run)(struct guest *guest, const char *argument, struct sim_error *err);
};

struct guest_kind {
    const char *name;
    uint32_t clock_hz; /* after a reset */
    uint32_t dpidr;    /* of its Arm debug port, if it has one */
    bool needs_firmware;
    const struct fault_kind *faults; /* A value is a whole number above 0. */
    size_t fault_count;
    const struct guest_command *commands;
    size_t command_count;

    /* `firmware` may be NULL unless it is needed. reset() and mark() follow. */
    struct guest *(*make)(const char *firmware, const struct sim_options *options, struct sim_error *err);
    void (*free)(struct guest *guest);
    /* Run until `cycle` is done. Cycles are numbered from the board's start, and stand still only without
     * power or in reset. */
    void (*run)(struct guest *guest, uint64_t cycle);
    void (*reset)(struct guest *guest, bool power_on);
    /* `index` is into `faults`, and 0 is off. */
    void (*switch_fault)(struct guest *guest, size_t index, uint32_t value);
    void (*mark)(struct guest *guest);
    /* Add to the truth file's fields, or replace them. */
    void (*add_truth)(struct guest *guest, struct json_t *truth);

    /* The JTAG pins. Without access_ap(), whatever a probe sends as SWD arrives here too. */
    bool (*tdo)(const struct guest *guest); /* as it is before the next rising edge */
    void (*clock)(struct guest *guest, bool tms, bool tdi);
    void (*reset_tap)(struct guest *guest); /* by TRST, or at power-on */

    /* The access ports behind the board's SW-DP, or NULL for a chip that has only JTAG. False is an error. */
    bool (*access_ap)(struct guest *guest, unsigned ap, unsigned reg, bool read, uint32_t *data);
};

/* Each guest's state starts with this. The board fills it in after make(). */
struct guest {
    const struct guest_kind *kind;
    struct sim_board *board;
};

/* NULL on failure. sim_board_free() frees the guest too. */
struct sim_board *guest_board_new(const struct guest_kind *kind, const char *firmware,
                                  const struct sim_options *options, struct sim_error *err);

/* Let the time of the wire's clocks so far pass, which calls run(). For use inside clock(). */
void guest_settle(struct guest *guest);
/* List `text` among the truth's hazards, once. It must outlive the board. */
void guest_hazard(struct guest *guest, const char *text);
/* The debugger has written to memory. */
void guest_note_write(struct guest *guest, uint32_t address, uint32_t value);
bool guest_held_in_reset(const struct guest *guest);
double guest_cycle_ns(const struct guest *guest);

/* As fault_parse() and fault_find(), for a board with this guest. The guest's own faults are numbered from
 * FAULT_COUNT, and those of a Cortex-M are refused. With `value` NULL, `text` is only a name. */
bool guest_parse_fault(const struct guest_kind *kind, const char *text, size_t *fault, uint32_t *value,
                       struct sim_error *err);
