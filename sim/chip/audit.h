/* audit.h: keeps the truth: where the time went, and what the debugger did to the chip. */
#pragma once
#include "sim/chip/access.h"
#include "sim/chip/registers.h"
#include "sim/image.h"

enum hazard {
    HAZARD_CYCCNT_WRITTEN,
    HAZARD_CYCCNT_PAUSED,
    HAZARD_SYST_CSR_READ,
    HAZARD_PERIOD_CHANGE,
    HAZARD_SAMPLES_AND_EVENTS,
    HAZARD_ITM_BLOCKED,
    HAZARD_PROBE_RESET,
    HAZARD_PACKET_SIZE,
    HAZARD_PACKET_COUNT,
    HAZARD_UNKNOWN_COMMAND,
    HAZARD_RESCUE_PORT,
    HAZARD_ERASE,
    HAZARD_UNCLOCKED_BLOCK,
    HAZARD_FOREIGN_REGISTER,
    HAZARD_COUNT
};

struct register_history {
    uint32_t at_mark;
    uint32_t by_chip; /* what the firmware or a power cycle has put there since, or else at_mark */
    bool debugger_wrote_last;
};

struct audit {
    struct sim_truth truth;
    struct register_history registers[REG_COUNT];
    uint32_t hazards;
    bool sampling;
    struct sim_stack *stacks;
    size_t stack_capacity;
    double halt_ns; /* of the latest halt */
    double marked_ns, counted_ns, sampling_ns;
    struct tally counted; /* the core's tally at counted_ns */
    struct tally overall, while_sampling;
    struct sim_function_share overall_shares[MAX_FUNCTIONS], sampling_shares[MAX_FUNCTIONS];
};

/* The first core's truth also has what concerns the whole chip: hazards, resets, writes and the link. */
void audit_mark(struct chip *first);
/* Start the shares again, because the firmware and its functions have been replaced. */
void audit_restart_profiles(struct chip *chip);
const struct sim_truth *audit_truth(struct chip *first);

void audit_hazard(struct chip *chip, enum hazard hazard);
void audit_halt(struct chip *chip);
void audit_halted_for(struct chip *chip, double span_ns);
/* Room for the stack of a halt, or NULL if the list is full. */
struct sim_stack *audit_new_stack(struct chip *chip);
void audit_pcsr_read(struct chip *chip);
void audit_sampling(struct chip *chip, bool on);
void audit_debugger_write(struct chip *chip, uint32_t address, uint32_t value);
/* The debugger is about to put `value` into `reg`. */
void audit_setting(struct chip *chip, enum reg reg, uint32_t value);
void audit_register_set(struct chip *chip, enum reg reg, enum master master);
