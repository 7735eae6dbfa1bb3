#include "sim/k3/am275x.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "sim/k3/soc.h"

enum {
    COUNTS_INPUT_1 = 1 << CTCR_INPSEL_SHIFT | CTCR_ENBL,
    ONLY_CLAIMED = 1 << CTCR_INPSEL_SHIFT
};

static const struct ctset_kind ctset_kinds[CTSET_COUNT] = {
    {"dsp0", UINT64_C(0x734008000), 8, 2, 96, 1, 1, {CTCR_ENBL, 0, 0, ONLY_CLAIMED}},
    {"dsp1", UINT64_C(0x738008000), 24, 2, 96, 1, 2, {CTCR_ENBL | CTCR_CHAIN, CTCR_CHAIN}},
    {"system", UINT64_C(0x73C022000), 4, 0, 32, 4, 1, {0}},
};

static const struct fault_kind faults[SOC_FAULT_COUNT] = {
    [SOC_DSP0_OFF] = {"dsp0-off", NULL, "DSP 0 has no power, and its CTSET2 gives bus faults"},
    [SOC_DSP1_OFF] = {"dsp1-off", NULL, "the same for DSP 1"},
    [SOC_OFF_READS_ZERO] = {"off-reads-zero", NULL, "a DSP without power reads as 0 instead"},
    [SOC_OFF_READS_ONES] = {"off-reads-ones", NULL, "a DSP without power reads as all ones instead"},
    [SOC_DSP_HALTED] = {"dsp-halted", NULL, "another debugger has halted both DSPs"},
    [SOC_COUNTERS_HELD] = {"counters-held", NULL, "the firmware holds every counter that was free"},
    [SOC_COUNTER_TAKEN] = {"counter-taken", NULL, "the firmware takes a running counter from the debugger"},
    [SOC_COUNTER_REPROGRAMMED] = {"counter-reprogrammed", NULL,
                                  "the firmware changes such a counter's input"},
    [SOC_CTCR_STUCK] = {"ctcr-stuck", NULL, "writes to CTCR do not take"},
    [SOC_NO_ROUTE_A] = {"no-route-a", NULL, "the counters are not on the APB-AP"},
    [SOC_NO_ROUTE_B] = {"no-route-b", NULL, "a firewall keeps the AXI-AP from the counters"},
    [SOC_NO_LARGE_ADDRESS] = {"no-large-address", NULL, "the AXI-AP has only 32 address bits"},
    [SOC_ROUTE_B_AS_APPLICATION] = {"route-b-as-application", NULL,
                                    "a claim over the AXI-AP shows as the application's"},
};

static struct guest *make(const char *firmware, const struct sim_options *options, struct sim_error *err)
{
    struct soc *soc = sim_allocate(1, sizeof *soc);
    memset(soc->ram, 0xA5, sizeof soc->ram);
    if (firmware && !soc_load_firmware(soc, firmware, err)) {
        free(soc);
        return NULL;
    }
    soc->workload = workload_start(options->seed);
    for (unsigned i = 0; i < CTSET_COUNT; i++)
        soc->ctsets[i].kind = &ctset_kinds[i];
    return &soc->guest;
}

static void free_soc(struct guest *guest)
{
    struct soc *soc = (struct soc *)guest;
    for (unsigned i = 0; i < CTSET_COUNT; i++)
        free(soc->ctsets[i].entries);
    free(soc);
}

static void run(struct guest *guest, uint64_t cycle)
{
    struct soc *soc = (struct soc *)guest;
    struct exposure spent = workload_run(&soc->workload, cycle - soc->cycle);
    soc->cycle = cycle;
    for (unsigned i = 0; i < CTSET_COUNT; i++)
        ctset_expose(&soc->ctsets[i], &spent);
}

static void hold_free_counters(struct ctset *ctset)
{
    for (unsigned i = 0; i < ctset->kind->counters && !ctset->off; i++)
        if (counter_ownership(&ctset->counters[i]) == OWN_FREE)
            ctset_firmware_takes(ctset, i, COUNTS_INPUT_1);
}

static void restart(const struct soc *soc, struct ctset *ctset)
{
    ctset_clear(ctset);
    if (!ctset->off)
        ctset_firmware_starts(ctset);
    if (soc->faults[SOC_COUNTERS_HELD])
        hold_free_counters(ctset);
}

static void reset(struct guest *guest, bool power_on)
{
    struct soc *soc = (struct soc *)guest;
    soc->r5_halted = false;
    for (unsigned i = 0; i < CTSET_COUNT; i++)
        restart(soc, &soc->ctsets[i]);
    if (power_on) {
        soc->dp = (struct jtag_dp){0};
        jtag_dp_reset_tap(guest);
        memset(soc->aps, 0, sizeof soc->aps);
    }
}

static void disturb_first_running(struct ctset *ctset, enum soc_fault fault)
{
    for (unsigned i = 0; i < ctset->kind->counters; i++) {
        if (!ctset->counters[i].running || ctset->counters[i].firmware_programmed)
            continue;
        if (fault == SOC_COUNTER_TAKEN)
            ctset_firmware_takes(ctset, i, COUNTS_INPUT_1);
        else
            ctset_firmware_reprograms(ctset, i);
        return;
    }
}

static void switch_fault(struct guest *guest, size_t fault, uint32_t value)
{
    struct soc *soc = (struct soc *)guest;
    bool on = value, changes = on != soc->faults[fault];
    soc->faults[fault] = on;
    for (unsigned i = 0; i < CTSET_COUNT; i++) {
        struct ctset *ctset = &soc->ctsets[i];
        bool is_dsp = i < DSP_COUNT, switches_power = is_dsp && fault == SOC_DSP0_OFF + i;
        ctset->off = is_dsp && soc->faults[SOC_DSP0_OFF + i];
        ctset->halted = is_dsp && soc->faults[SOC_DSP_HALTED];
        if (fault == SOC_COUNTERS_HELD && on)
            hold_free_counters(ctset);
        else if (changes && (switches_power || fault == SOC_COUNTERS_HELD))
            restart(soc, ctset);
        else if (on && (fault == SOC_COUNTER_TAKEN || fault == SOC_COUNTER_REPROGRAMMED))
            disturb_first_running(ctset, (enum soc_fault)fault);
    }
}

static void mark(struct guest *guest)
{
    struct soc *soc = (struct soc *)guest;
    soc->audit = (struct soc_audit){.ctrl_stat_at_mark = soc->dp.ctrl_stat};
    for (unsigned i = 0; i < CTSET_COUNT; i++)
        ctset_mark(&soc->ctsets[i]);
}

static bool pin_phase(struct guest *guest, const char *argument, struct sim_error *err)
{
    struct workload *workload = &((struct soc *)guest)->workload;
    bool pinned = strcasecmp(argument, "auto") != 0;
    uint64_t phase = 0;
    if (pinned && !sim_parse_number(argument, 0, PHASE_COUNT - 1, &phase))
        return sim_fail(err, "phase needs 0, 1, 2 or auto, not '%.60s'", argument);
    workload->pinned = pinned;
    workload->pinned_phase = (unsigned)phase;
    return true;
}

static const struct guest_command commands[] = {{"phase", " 0|1|2|auto", pin_phase}};

const struct guest_kind guest_am275x = {
    .name = "am275x",
    .clock_hz = 1000000000,
    .dpidr = SOC_DPIDR,
    .faults = faults,
    .fault_count = SOC_FAULT_COUNT,
    .commands = commands,
    .command_count = COUNT_OF(commands),
    .make = make,
    .free = free_soc,
    .run = run,
    .reset = reset,
    .switch_fault = switch_fault,
    .mark = mark,
    .add_truth = soc_add_truth,
    .tdo = jtag_dp_tdo,
    .clock = jtag_dp_clock,
    .reset_tap = jtag_dp_reset_tap,
    .access_ap = soc_access_ap,
};
