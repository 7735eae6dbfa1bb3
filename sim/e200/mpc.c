#include "sim/e200/mpc.h"

#include <stdlib.h>
#include <string.h>

enum {
    CLOCK_HZ = 8000000,
    PAGE_BYTES = 4096,
    SLICE_CYCLES = 4000,       /* Cores take turns of this length. */
    FULL_BUS_WAIT_CYCLES = 24, /* for each transfer, were the other core never to leave the bus */
};

static const struct mpc_model mpc5674f = {1, 0x0827401D, 0x07C2601D, 0x81630000};
static const struct mpc_model mpc5676r = {2, 0x0827601D, 0x07C2801D, 0x81690000};

static const struct fault_kind faults[MPC_FAULT_COUNT] = {
    [MPC_FAULT_CENSORED] = {"censored", NULL, "IDCODE answers, and OnCE gives only zeros"},
    [MPC_FAULT_VLE] = {"vle", NULL, "stops show VLE code, and injected instructions must be VLE"},
    [MPC_FAULT_FIRMWARE_PMU] = {"firmware-pmu", NULL, "the firmware takes PMC0 and PMC1 for itself"},
    [MPC_FAULT_PC_INVALID] = {"pc-invalid", "N", "every Nth stop has PCINV, and no way to resume"},
    [MPC_FAULT_TORN_DBCNT] = {"torn-dbcnt", "N", "every Nth read of DBCNT on a running core tears"},
    [MPC_FAULT_SPIN_HZ] = {"spin-hz", "N", "each core runs N more instructions and cycles a second"},
    [MPC_FAULT_SLOW_STEP] = {"slow-step", "N", "OSR lacks DEBUG for N clocks after an injected instruction"},
    [MPC_FAULT_STRICT_EDM] = {"strict-edm", NULL, "CPUSCR takes no write once EDM is clear"},
};

static struct mpc *chip_of(struct guest *guest)
{
    return (struct mpc *)guest;
}

static void free_chip(struct guest *guest)
{
    struct mpc *chip = chip_of(guest);
    for (unsigned i = 0; i < chip->model->core_count; i++)
        z7_close(&chip->cores[i]);
    free(chip->ram);
    free(chip);
}

static struct guest *make(const struct mpc_model *model, const char *firmware, uint64_t seed,
                          struct sim_error *err)
{
    struct mpc *chip = sim_allocate(1, sizeof *chip);
    chip->model = model;
    chip->random = seed;
    chip->ram = aligned_alloc(PAGE_BYTES, MPC_RAM_BYTES);
    bool ok = (chip->ram || sim_fail(err, "out of memory")) && program_load(&chip->program, firmware, err);
    for (unsigned i = 0; ok && i < model->core_count; i++) {
        struct z7 *core = &chip->cores[i];
        core->chip = chip;
        core->number = i;
        core->program = &chip->program;
        core->ram = chip->ram;
        ok = z7_open(core, err);
    }
    if (ok)
        return &chip->guest;
    free_chip(&chip->guest);
    return NULL;
}

static struct guest *make_mpc5674f(const char *firmware, const struct sim_options *options,
                                   struct sim_error *err)
{
    return make(&mpc5674f, firmware, options->seed, err);
}

static struct guest *make_mpc5676r(const char *firmware, const struct sim_options *options,
                                   struct sim_error *err)
{
    return make(&mpc5676r, firmware, options->seed, err);
}

static void spin(struct z7 *core, uint64_t count)
{
    core->ledger.spin_cycles += count;
    pipeline_add_plain(core, count);
}

/* Each core waits for the bus in proportion to the other's use of it in the last slice. */
static void share_bus(struct mpc *chip)
{
    for (unsigned i = 0; i < MPC_MOST_CORES; i++) {
        const uint64_t *totals = chip->cores[i].pmu.totals;
        uint64_t total = totals[EV_IBUS_CYCLES] + totals[EV_DBUS_CYCLES];
        uint64_t used = smaller(total - chip->bus_cycles[i], SLICE_CYCLES);
        chip->bus_cycles[i] = total;
        chip->cores[1 - i].pipeline.contention = (unsigned)(used * FULL_BUS_WAIT_CYCLES / SLICE_CYCLES);
    }
}

static void run(struct guest *guest, uint64_t cycle)
{
    struct mpc *chip = chip_of(guest);
    while (chip->cycle < cycle) {
        uint64_t cycles = smaller(cycle - chip->cycle, SLICE_CYCLES - chip->cycle % SLICE_CYCLES);
        chip->cycle += cycles;
        for (unsigned i = 0; i < chip->model->core_count; i++) {
            struct z7 *core = &chip->cores[i];
            if (chip->faults[MPC_FAULT_SPIN_HZ] && !core->halted)
                spin(core, cycles * chip->faults[MPC_FAULT_SPIN_HZ] / CLOCK_HZ);
            z7_run(core, chip->cycle);
        }
        if (chip->model->core_count > 1 && chip->cycle % SLICE_CYCLES == 0)
            share_bus(chip);
    }
}

static void reset(struct guest *guest, bool power_on)
{
    struct mpc *chip = chip_of(guest);
    if (power_on)
        memset(chip->ram, 0, MPC_RAM_BYTES);
    for (unsigned i = 0; i < chip->model->core_count; i++)
        z7_reset(&chip->cores[i], power_on);
}

static void switch_fault(struct guest *guest, size_t index, uint32_t value)
{
    chip_of(guest)->faults[index] = value;
}

static void mark(struct guest *guest)
{
    struct mpc *chip = chip_of(guest);
    for (unsigned i = 0; i < chip->model->core_count; i++)
        ledger_mark(&chip->cores[i]);
}

static bool tdo(const struct guest *guest)
{
    return jtagc_tdo((const struct mpc *)guest);
}

static void clock_tap(struct guest *guest, bool tms, bool tdi)
{
    jtagc_clock(chip_of(guest), tms, tdi);
}

static void reset_tap(struct guest *guest)
{
    jtagc_reset(chip_of(guest));
}

static bool spin_at_once(struct guest *guest, const char *argument, struct sim_error *err)
{
    struct mpc *chip = chip_of(guest);
    uint64_t count;
    if (!sim_parse_number(argument, 1, UINT64_C(1) << 48, &count))
        return sim_fail(err, "spin needs a number from 1 to 2^48, not '%.60s'", argument);
    for (unsigned i = 0; i < chip->model->core_count; i++)
        if (chip->cores[i].halted)
            return sim_fail(err, "core %u is halted; try again", i);
    for (unsigned i = 0; i < chip->model->core_count; i++)
        spin(&chip->cores[i], count);
    return true;
}

static const struct guest_command commands[] = {{"spin", " N", spin_at_once}};

#define MPC_GUEST(chip_name, maker)                                                                      \
    {                                                                                                    \
        .name = (chip_name), .clock_hz = CLOCK_HZ, .needs_firmware = true, .faults = faults,             \
        .fault_count = COUNT_OF(faults), .commands = commands, .command_count = COUNT_OF(commands),      \
        .make = (maker), .free = free_chip, .run = run, .reset = reset, .switch_fault = switch_fault,    \
        .mark = mark, .add_truth = mpc_add_truth, .tdo = tdo, .clock = clock_tap, .reset_tap = reset_tap \
    }

const struct guest_kind guest_mpc5674f = MPC_GUEST("mpc5674f", make_mpc5674f);
const struct guest_kind guest_mpc5676r = MPC_GUEST("mpc5676r", make_mpc5676r);
