#include "targets/cortex_m/swo_output.h"

#include <inttypes.h>
#include <math.h>

#include "base/array.h"
#include "base/os/clock.h"
#include "targets/chip_steps.h"
#include "targets/cortex_m/registers.h"
#include "targets/cortex_m/swo_plan.h"

#define BAUD_TOLERANCE 0.03
#define DRAIN_TIMEOUT (50 * PP_MS)

/* Changes the bits of `mask`, of which those of `vital` must read back. */
static bool set_bits(struct pp_core *core, unsigned group, uint32_t address, uint32_t mask, uint32_t value,
                     uint32_t vital, pp_error *err)
{
    uint32_t took;
    if (!pp_journal_change(core->journal, group, address, mask, value, &took, err))
        return false;
    char name[32];
    return !((took ^ value) & vital) ||
           pp_fail(err, PP_E_UNSUPPORTED, "%s did not take the value 0x%" PRIx32 " (it reads 0x%" PRIx32 ")",
                   pp_register_name(address, name), value, took);
}

static bool set_output(struct pp_core *core, uint32_t address, uint32_t mask, uint32_t value, pp_error *err)
{
    return set_bits(core, PP_CHANGE_OUTPUT, address, mask, value, mask, err);
}

bool pp_swo_output_check_pin(struct pp_core *core, pp_error *err)
{
    bool free_pin = core->take_swo_pin;
    if (!free_pin && !pp_chip_swo_pin_is_free(&core->chip, core->probe, core->journal, &free_pin, err))
        return false;
    return free_pin ||
           pp_fail(
               err, PP_E_UNSUPPORTED,
               "the firmware uses the SWO pin, %s, for something else (--take-swo-pin takes it for the run)",
               core->chip.swo_pin);
}

static bool apply_steps(struct pp_core *core, enum pp_step_purpose purpose, pp_error *err)
{
    return pp_chip_apply(&core->chip, purpose, core->probe, core->journal, PP_CHANGE_OUTPUT, err);
}

static bool route_pin(struct pp_core *core, struct pp_swo_link *link, pp_error *err)
{
    const struct pp_chip *chip = &core->chip;
    /* Where the firmware can switch the pin away from trace that is on, it is always in doubt. */
    link->borrowed_pin = pp_chip_has_steps(chip, PP_STEP_FOR_TAKING_PIN);
    if ((!link->borrowed_pin &&
         !pp_chip_would_change(chip, PP_STEP_FOR_SWO, core->probe, &link->borrowed_pin, err)) ||
        (link->borrowed_pin && !pp_swo_output_check_pin(core, err)))
        return false;
    bool free_pin = true;
    return (!core->take_swo_pin ||
            pp_chip_swo_pin_is_free(chip, core->probe, core->journal, &free_pin, err)) &&
           apply_steps(core, PP_STEP_FOR_SWO, err) &&
           (free_pin || apply_steps(core, PP_STEP_FOR_TAKING_PIN, err));
}

static bool wait_until_idle(struct pp_probe *probe, pp_error *err)
{
    /* A FIFO that an earlier set-up left with no way out stays busy, so the time limit is no failure. */
    uint32_t control = ITM_TCR_BUSY;
    for (uint64_t end_ns = pp_probe_now_ns(probe) + DRAIN_TIMEOUT;
         control & ITM_TCR_BUSY && pp_probe_now_ns(probe) < end_ns;)
        if (!pp_probe_read_word(probe, ITM_TCR, &control, err))
            return false;
    return true;
}

/* Firmware that has found its port enabled waits for room in the FIFO, for ever if the ITM is off by then. So
 * the ports close before the ITM stops, here and, when this is undone, at the end. */
static bool silence_itm(struct pp_core *core, uint32_t *ports, pp_error *err)
{
    return pp_journal_unlock(core->journal, PP_CHANGE_OUTPUT, ITM, err) &&
           set_bits(core, PP_CHANGE_SAMPLING, DWT_CTRL, DWT_CTRL_PACKET_ENABLES, 0, DWT_CTRL_PCSAMPLENA,
                    err) &&
           pp_probe_read_word(core->probe, ITM_TER, ports, err) &&
           set_bits(core, PP_CHANGE_OUTPUT, ITM_TER, UINT32_MAX, 0, 0, err) &&
           set_bits(core, PP_CHANGE_OUTPUT, ITM_TCR, ITM_TCR_ITMENA, 0, 0, err) &&
           wait_until_idle(core->probe, err);
}

static bool start_itm(struct pp_core *core, uint32_t ports, pp_error *err)
{
    const uint32_t vital = ITM_TCR_ITMENA | ITM_TCR_TXENA;
    return set_bits(core, PP_CHANGE_OUTPUT, ITM_TCR, ITM_TCR_SETTINGS,
                    vital | ITM_TCR_SYNCENA | ITM_TCR_BUS_ID(1U), vital, err) &&
           set_bits(core, PP_CHANGE_OUTPUT, ITM_TER, UINT32_MAX, ports, 0, err);
}

static bool set_line_format(struct pp_core *core, bool manchester, struct pp_swo_link *link, pp_error *err)
{
    uint32_t features;
    if (!pp_probe_read_word(core->probe, pp_core_output_register(core, TPIU_DEVID), &features, err))
        return false;
    uint32_t mode = manchester ? TPIU_SPPR_MANCHESTER : TPIU_SPPR_NRZ;
    if (manchester && !(features & TPIU_DEVID_MANCHESTER))
        return pp_fail(err, PP_E_UNSUPPORTED, "the chip's TPIU cannot send Manchester");
    if (!manchester && !(features & TPIU_DEVID_NRZ))
        return pp_fail(err, PP_E_UNSUPPORTED,
                       "the chip's TPIU cannot send the UART coding that the probe reads");
    /* A separate block has neither a parallel port nor a formatter. */
    if (core->chip.swo_block)
        return set_output(core, pp_core_output_register(core, TPIU_SPPR), TPIU_SPPR_MODE, mode, err);
    if (!set_bits(core, PP_CHANGE_OUTPUT, TPIU_CSPSR, UINT32_MAX, 1, 0, err) ||
        !set_output(core, TPIU_SPPR, TPIU_SPPR_MODE, mode, err))
        return false;

    /* Whoever shares the capture chose its framing. */
    uint32_t formatter;
    bool ok = core->probe->info.swo_shared ? pp_probe_read_word(core->probe, TPIU_FFCR, &formatter, err)
                                           : pp_journal_change(core->journal, PP_CHANGE_OUTPUT, TPIU_FFCR,
                                                               TPIU_FFCR_ENFCONT, 0, &formatter, err);
    link->framed = ok && formatter & TPIU_FFCR_ENFCONT;
    return ok;
}

static bool set_divider(struct pp_core *core, uint32_t divider, pp_error *err)
{
    return set_output(core, pp_core_output_register(core, TPIU_ACPR), UINT16_MAX, divider - 1, err);
}

/* The receiver may grant another rate than was asked, and the chip must then be able to come near that. */
static bool agree_on_baud(struct pp_core *core, uint32_t trace_hz, uint32_t most_baud,
                          struct pp_swo_link *link, pp_error *err)
{
    struct pp_probe *probe = core->probe;
    uint32_t granted;
    if (!pp_swo_plan_baud(trace_hz, most_baud, &link->divider, &granted, err) ||
        !set_divider(core, link->divider, err) || !probe->ops->swo_start(probe, &granted, link->divider, err))
        return false;
    link->capturing = true;
    if (!pp_journal_accept(core->journal, pp_core_output_register(core, TPIU_ACPR), err))
        return false;
    link->divider = (uint32_t)PP_MAX(lround((double)trace_hz / PP_MAX(granted, 1)), 1);
    link->baud = granted;
    uint32_t sent = trace_hz / link->divider;
    if (fabs((double)sent - granted) <= granted * BAUD_TOLERANCE)
        return set_divider(core, link->divider, err);
    link->capturing = false;
    return probe->ops->swo_stop(probe, err) &&
           pp_fail(err, PP_E_UNSUPPORTED,
                   "the probe receives at %" PRIu32
                   " baud, and the nearest that the chip can send is %" PRIu32,
                   granted, sent);
}

static bool start_receiver(struct pp_core *core, uint32_t trace_hz, uint32_t baud, bool exact,
                           struct pp_swo_link *link, pp_error *err)
{
    enum {
        MOST_TRIES = 4
    };
    pp_error cause;
    for (int tries = 1; !agree_on_baud(core, trace_hz, baud, link, &cause); tries++, baud /= 2)
        if (cause.code != PP_E_UNSUPPORTED || exact || core->probe->info.swo_shared || tries == MOST_TRIES)
            return pp_pass_on(err, &cause);
    return true;
}

bool pp_swo_output_open(struct pp_core *core, uint32_t trace_hz, uint32_t baud, bool exact,
                        struct pp_swo_link *link, pp_error *err)
{
    *link = (struct pp_swo_link){0};
    uint32_t ports;
    return route_pin(core, link, err) && silence_itm(core, &ports, err) &&
           set_line_format(core, false, link, err) &&
           start_receiver(core, trace_hz, baud, exact, link, err) && start_itm(core, ports, err);
}

bool pp_swo_output_broadcast(struct pp_core *core, uint32_t divider, bool manchester, pp_error *err)
{
    struct pp_swo_link link = {0};
    uint32_t ports;
    return route_pin(core, &link, err) && silence_itm(core, &ports, err) &&
           set_line_format(core, manchester, &link, err) && set_divider(core, divider, err) &&
           start_itm(core, ports, err);
}

bool pp_swo_output_stamp(struct pp_core *core, bool *took, pp_error *err)
{
    uint32_t bits = 0;
    bool ok = pp_journal_change(core->journal, PP_CHANGE_SAMPLING, ITM_TCR, ITM_TCR_TSENA, ITM_TCR_TSENA,
                                &bits, err);
    *took = bits;
    return ok;
}

/* The period and the enable must be separate writes (Armv8-M ARM, B14.2). */
bool pp_swo_output_sample(struct pp_core *core, uint32_t period_cycles, pp_error *err)
{
    uint32_t period = period_cycles ? pp_swo_period_bits(period_cycles) : 0;
    return set_bits(core, PP_CHANGE_SAMPLING, DWT_CTRL, DWT_CTRL_TIMING, period | DWT_CTRL_SYNCTAP_24,
                    DWT_CTRL_TIMING, err) &&
           (!period_cycles || set_bits(core, PP_CHANGE_SAMPLING, DWT_CTRL, DWT_CTRL_PCSAMPLENA,
                                       DWT_CTRL_PCSAMPLENA, DWT_CTRL_PCSAMPLENA, err));
}
