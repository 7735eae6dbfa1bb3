/* chip.h: a core with its debug hardware and its share of the chip: state, time, power and reset.
 * A chip with two cores is a list of two of these. They share the first one's RAM, power and clock. */
#pragma once
#include "sim/chip/audit.h"
#include "sim/chip/comparators.h"
#include "sim/chip/counters.h"
#include "sim/chip/debug.h"
#include "sim/chip/dwt.h"
#include "sim/chip/exception_trace.h"
#include "sim/chip/face.h"
#include "sim/chip/identity.h"
#include "sim/chip/mtb.h"
#include "sim/chip/nvic.h"
#include "sim/chip/peripherals.h"
#include "sim/chip/registers.h"
#include "sim/chip/timestamps.h"
#include "sim/chip/tpiu.h"
#include "sim/core/core.h"
#include "sim/faults.h"
#include "sim/guest.h"

enum {
    HSI_HZ = 8000000,
    HSE_HZ = 8000000
};

/* What the firmware sets up and a reset clears. Plain data, so that a tape can hold it. */
struct system {
    uint32_t clock_hz; /* nominal */
    struct nvic nvic;
    struct peripherals peripherals;
    uint32_t vendor[16]; /* for the face to use */
    uint8_t ram[RAM_BYTES];
};

/* What cannot be done in the middle of an instruction, and waits until the core has stopped. */
enum request {
    REQUEST_CLOCK = 1,
    REQUEST_HALT = 2,
    REQUEST_RESET = 4
};

struct chip {
    const struct face *face;
    const uint32_t *faults;
    const struct image *image;
    struct core *core;
    struct chip *first, *next;
    unsigned number;
    struct guest *guest; /* NULL for a Cortex-M */

    double now_ns;
    uint64_t cycle;   /* the core's cycle at now_ns */
    double anchor_ns; /* when anchor_cycle ended; the clock has run evenly since */
    uint64_t anchor_cycle;
    double cycle_ns, cycles_per_ns, clock_error_ppm;

    unsigned requests;
    bool powered, reset_held, halted, locked_up;
    bool parked; /* asleep in the boot ROM, until chip_launch() */
    double power_returns_ns;
    unsigned power_ons;

    struct register_kind kinds[REG_COUNT];
    uint32_t regs[REG_COUNT];
    struct debug debug;
    struct dwt dwt;
    struct counters counters;
    struct comparators comparators;
    struct exception_trace exception_trace;
    struct timestamps timestamps;
    bool mtb_has_recorded; /* since it was started */
    struct tpiu tpiu;
    struct audit audit;
    struct system system;
};

/* Power up. Each of the list must have been given its core. */
void chip_start(struct chip *first);
/* This, the clock, the reset line and the power concern every core. */
void chip_advance(struct chip *chip, double to_ns);
/* Carry out the requests. The core must not be in the middle of an instruction. */
void chip_serve_requests(struct chip *chip);
void chip_request_clock(struct chip *chip, uint32_t hz);
void chip_hold_reset(struct chip *chip, bool held);
void chip_cut_power(struct chip *chip, double off_ns);
void chip_launch(struct chip *chip, uint32_t vectors, uint32_t stack, uint32_t entry);
void chip_resume(struct chip *chip);
void chip_step(struct chip *chip);

static inline uint8_t *chip_ram(const struct chip *chip)
{
    return chip->first->system.ram;
}

static inline bool chip_running(const struct chip *chip)
{
    return chip->powered && !chip->reset_held && !chip->halted;
}

static inline bool chip_has_swd(const struct chip *chip)
{
    return !chip->guest || chip->guest->kind->access_ap;
}

static inline double chip_time_of(const struct chip *chip, uint64_t cycle)
{
    return chip->anchor_ns + (double)(int64_t)(cycle - chip->anchor_cycle) * chip->cycle_ns;
}

static inline struct moment chip_moment(const struct chip *chip)
{
    return chip->core->ops->moment(chip->core, chip->cycle);
}

static inline bool chip_asleep(const struct chip *chip)
{
    return chip_running(chip) && chip_moment(chip).asleep;
}

static inline bool chip_trace_enabled(const struct chip *chip)
{
    return chip->regs[REG_DEMCR] & DEMCR_TRCENA;
}
