#include "targets/k3/bank.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/os/clock.h"
#include "targets/k3/diagnosis.h"
#include "targets/k3/notes.h"
#include "targets/k3/registers.h"

enum {
    CLOCK_MARGIN = 4 /* On the chip file's fastest clock, before a count is called impossible. */
};

static uint64_t now_ns(struct pp_k3_bank *bank)
{
    return pp_attachment_time(&bank->k3->attachment);
}

static uint32_t counters_of(const struct pp_counter_slot *slot)
{
    return (slot->chained ? 3U : 1U) << slot->counter;
}

static bool take_census(struct pp_k3_bank *bank, struct pp_k3_census *census, pp_error *err)
{
    if (!pp_k3_take_census(bank->block, census, err))
        return false;
    uint32_t others = census->enabled & ~bank->block->ours;
    bank->others_switch |= others != bank->others_enabled;
    bank->others_enabled = others;
    return true;
}

static void offer_counters(struct pp_k3_bank *bank, const struct pp_k3_census *census)
{
    struct pp_counter_unit *unit = bank->unit;
    char holders[PP_REASON_SIZE - 16];
    pp_k3_describe_holders(census, holders, sizeof holders);
    unit->free = census->free | census->ours;
    snprintf(unit->obstacle, sizeof unit->obstacle, "%s%s", holders[0] ? "ownership: " : "", holders);
}

bool pp_k3_bank_open(struct pp_k3_bank *bank, pp_error *err)
{
    struct pp_k3_census census;
    snprintf(bank->unit->name, sizeof bank->unit->name, "%s", bank->block->site->name);
    if (!bank->block->found) {
        snprintf(bank->unit->obstacle, sizeof bank->unit->obstacle, "%s", bank->block->silence);
        return true;
    }
    if (!take_census(bank, &census, err))
        return false;
    bank->others_switch = false;
    offer_counters(bank, &census);
    return true;
}

static bool fail_to_stick(struct pp_k3_block *block, const char *name, unsigned counter, uint32_t wanted,
                          uint32_t word, pp_error *err)
{
    if (!pp_k3_block_check_power(block, err))
        return false;
    pp_fail(err, PP_E_UNSUPPORTED,
            "cannot enable counter %u of %s: %s%u reads 0x%08" PRIx32 " after 0x%08" PRIx32 " was written",
            counter, block->site->name, name, counter, word, wanted);
    return pp_hint(
        err, "a firewall or a security setting may bar the debugger's writes, or this block may lack that "
             "setting; docs/am275x.md says what is assumed");
}

/* Leaves a counter that someone has reprogrammed to the next check. */
static bool switch_singly(struct pp_k3_block *block, uint32_t counters, uint32_t wanted, pp_error *err)
{
    uint32_t controls[PP_MOST_COUNTERS];
    if (!pp_k3_block_read_each(block, CTCR(0), counters, controls, err))
        return false;
    PP_K3_FOR_EACH (counter, counters) {
        uint32_t control = block->claims[counter].control | (wanted >> counter & 1 ? CTCR_ENBL : 0);
        if ((controls[counter] & (CTCR_SETTINGS | CTCR_ENBL)) == (control ^ CTCR_ENBL) &&
            !pp_k3_block_write(block, CTCR(counter), control, err))
            return false;
    }
    return true;
}

/* One write to CTGNBL0 switches all at the same instant, but carries the firmware's bits as they were a
 * moment before. So it is given up once the firmware is seen to switch counters of its own. `census` must be
 * fresh. */
static bool run_only(struct pp_k3_bank *bank, uint32_t wanted, const struct pp_k3_census *census,
                     uint64_t *at_ns, pp_error *err)
{
    struct pp_k3_block *block = bank->block;
    uint32_t pending = (wanted ^ block->running) & census->ours;
    uint64_t begin_ns = *at_ns = now_ns(bank);
    block->running ^= pending;
    if (pending && !bank->others_switch) {
        uint32_t enabled = (census->enabled & ~pending) | (wanted & pending);
        if (!pp_k3_block_write(block, CTGNBL0, enabled, err))
            return false;
        *at_ns = (begin_ns + now_ns(bank)) / 2;
        if (!pp_k3_block_read(block, CTGNBL0, &enabled, 1, err))
            return false;
        /* The register may have no bit for the higher counters: only one that was seen to change is trusted.
         */
        pending &= ~(enabled ^ census->enabled);
    }
    if (!pending)
        return true;
    bool ok = switch_singly(block, pending, wanted, err);
    *at_ns = (begin_ns + now_ns(bank)) / 2;
    return ok;
}

static uint32_t counters_to_run(const struct pp_k3_bank *bank, bool gate_open)
{
    uint32_t counters = 0;
    PP_K3_FOR_EACH (slot, bank->started)
        if (gate_open || !bank->plan.slots[slot].event->gated)
            counters |= 1U << bank->plan.slots[slot].counter;
    return counters;
}

bool pp_k3_bank_gate(struct pp_k3_bank *bank, bool gate_open, pp_error *err)
{
    struct pp_k3_census census;
    uint64_t at_ns;
    uint32_t wanted = counters_to_run(bank, gate_open);
    if (!bank->started || wanted == bank->block->running)
        return true;
    if (take_census(bank, &census, err) && run_only(bank, wanted, &census, &at_ns, err))
        return true;
    bank->started = 0;
    return false;
}

PP_PRINTF(5, 6)
static void spoil(struct pp_k3_bank *bank, uint32_t counters, struct pp_exchange *result,
                  enum pp_warning trouble, const char *format, ...)
{
    PP_K3_FOR_EACH (slot, bank->started)
        if (counters_of(&bank->plan.slots[slot]) & counters)
            bank->started &= ~(1U << slot);
    if (result->trouble)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result->cause, sizeof result->cause, format, arguments);
    va_end(arguments);
    result->trouble = trouble;
}

/* Ends the slots whose counters are no longer as we left them, and lets go of those that another now uses. */
static bool check_counters(struct pp_k3_bank *bank, struct pp_k3_census *census, struct pp_exchange *result,
                           pp_error *err)
{
    struct pp_k3_block *block = bank->block;
    uint32_t controls[PP_MOST_COUNTERS];
    uint32_t filters[PP_MOST_COUNTERS];
    if (!take_census(bank, census, err) ||
        !pp_k3_block_read_each(block, CTCR(0), census->ours, controls, err) ||
        !pp_k3_block_read_each(block, CTFILT(0), census->ours, filters, err) ||
        !pp_k3_block_check_power(block, err))
        return false;
    uint32_t lost = block->ours & ~census->ours;
    uint32_t reprogrammed = 0;
    if (lost & ~census->free)
        spoil(bank, lost, result, PP_WARN_COUNTERS_CHANGED, "the firmware took counter %d",
              __builtin_ctz(lost & ~census->free));
    else if (lost)
        spoil(bank, lost, result, PP_WARN_TARGET_RESET, "the block was reset, or lost its power for a while");
    block->ours = census->ours;
    block->running &= block->ours;
    PP_K3_FOR_EACH (counter, block->ours) {
        uint32_t bit = 1U << counter;
        if (!pp_k3_claim_matches(&block->claims[counter], controls[counter], filters[counter])) {
            spoil(bank, bit, result, PP_WARN_COUNTERS_CHANGED, "the firmware reprogrammed counter %" PRIu32,
                  counter);
            reprogrammed |= bit;
        } else if ((controls[counter] & CTCR_ENBL) != (block->running >> counter & 1)) {
            spoil(bank, bit, result, PP_WARN_COUNTERS_CHANGED,
                  "something %s the enable bit of counter %" PRIu32, block->running & bit ? "cleared" : "set",
                  counter);
            block->running ^= bit;
            bank->others_switch = true;
        }
    }
    block->shunned |= reprogrammed;
    return !reprogrammed || (pp_k3_release(block, reprogrammed, err) && take_census(bank, census, err));
}

/* A counter that someone has zeroed would pass for one that has wrapped. */
static void judge_readings(struct pp_k3_bank *bank, uint64_t begin_ns, struct pp_exchange *result)
{
    double most =
        (double)(now_ns(bank) - bank->last_ns) / PP_SECOND * bank->k3->layout.fastest_hz * CLOCK_MARGIN;
    PP_K3_FOR_EACH (index, bank->started) {
        const struct pp_counter_slot *slot = &bank->plan.slots[index];
        uint64_t count =
            (result->ended[index].value - bank->last[index]) & (slot->chained ? UINT64_MAX : UINT32_MAX);
        if ((double)count > most)
            spoil(bank, counters_of(slot), result, PP_WARN_COUNTERS_CHANGED, "something zeroed counter %u",
                  slot->counter);
        else
            bank->fired[slot->event->code] |= count != 0;
        bank->last[index] = result->ended[index].value;
    }
    bank->last_ns = begin_ns;
    for (size_t slot = 0; slot < bank->plan.count; slot++)
        if (!(bank->started >> slot & 1))
            result->ended[slot].state = PP_READING_VOID;
}

/* The check comes after the reading, so that it vouches for it. */
static bool read_plan(struct pp_k3_bank *bank, bool stop, struct pp_k3_census *census,
                      struct pp_exchange *result, pp_error *err)
{
    uint64_t begin_ns = now_ns(bank);
    if (stop && bank->block->running) {
        if (!check_counters(bank, census, result, err) || !take_census(bank, census, err))
            return false;
        begin_ns = now_ns(bank);
        if (!run_only(bank, 0, census, &result->ended_ns, err))
            return false;
    }
    if (!pp_k3_block_read_counts(bank->block, &bank->plan, result->ended, err))
        return false;
    if (!result->ended_ns)
        result->ended_ns = (begin_ns + now_ns(bank)) / 2;
    result->doubt_ns = result->ended_ns - begin_ns;
    if (!check_counters(bank, census, result, err))
        return false;
    judge_readings(bank, begin_ns, result);
    return true;
}

static void set_claim(struct pp_k3_claim *claim, const struct pp_counter_slot *slot)
{
    const struct pp_counted_event *event = slot->event;
    uint32_t states = event->filter_bits & CTFILT_STATES;
    claim->control = CTCR_INPSEL(event->code) | (slot->chained ? CTCR_CHAIN : 0) | (states ? CTCR_FILTER : 0);
    /* The clock is no pulse to find the edges of, so it is counted as a level. */
    if (event->filter_bits & PP_K3_DURATION || !event->code)
        claim->control |= CTCR_DURMODE;
    if (states)
        claim->filter = states;
}

static bool write_settings(struct pp_k3_block *block, uint32_t counters, pp_error *err)
{
    uint32_t controls[PP_MOST_COUNTERS];
    uint32_t filters[PP_MOST_COUNTERS];
    PP_K3_FOR_EACH (counter, counters) {
        const struct pp_k3_claim *claim = &block->claims[counter];
        if ((claim->filter != claim->last_filter &&
             !pp_k3_block_write(block, CTFILT(counter), claim->filter, err)) ||
            (claim->control != claim->last_control &&
             !pp_k3_block_write(block, CTCR(counter), claim->control, err)))
            return false;
    }
    if (!pp_k3_block_read_each(block, CTCR(0), counters, controls, err) ||
        !pp_k3_block_read_each(block, CTFILT(0), counters, filters, err))
        return false;
    PP_K3_FOR_EACH (counter, counters) {
        struct pp_k3_claim *claim = &block->claims[counter];
        claim->last_control = controls[counter] & CTCR_SETTINGS;
        claim->last_filter = filters[counter] & CTFILT_STATES;
        if (claim->last_control != claim->control)
            return fail_to_stick(block, "CTCR", counter, claim->control, controls[counter], err);
        if (claim->last_filter != claim->filter)
            return fail_to_stick(block, "CTFILT", counter, claim->filter, filters[counter], err);
    }
    return true;
}

/* Notes reach the disk before the writes that they describe. A slot whose counter the firmware has got to
 * first is not started. */
static bool program(struct pp_k3_bank *bank, const struct pp_k3_census *census, pp_error *err)
{
    struct pp_k3_block *block = bank->block;
    const struct pp_counter_plan *plan = &bank->plan;
    uint32_t needed = 0;
    for (size_t slot = 0; slot < plan->count; slot++)
        needed |= counters_of(&plan->slots[slot]);
    uint32_t fresh = needed & census->free;
    if (!pp_k3_release(block, ~needed, err) || !pp_k3_prepare_claims(block, fresh, err))
        return false;
    if (fresh && !(pp_k3_notes_store(bank->k3, err) && pp_k3_claim(block, fresh & block->ours, err)))
        return false;
    uint32_t started = 0;
    for (size_t i = 0; i < plan->count; i++) {
        const struct pp_counter_slot *slot = &plan->slots[i];
        if (counters_of(slot) & ~block->ours)
            continue;
        started |= 1U << i;
        set_claim(&block->claims[slot->counter], slot);
        if (slot->chained)
            block->claims[slot->counter + 1].control = CTCR_CHAIN;
    }
    if (!pp_k3_notes_store(bank->k3, plan->count ? err : NULL) && plan->count)
        return false;
    if (!write_settings(block, block->ours, err))
        return false;
    bank->started = started;
    return true;
}

/* Counters are read while they stand still, so that the first reading misses nothing and none need be reset.
 */
static bool start_plan(struct pp_k3_bank *bank, bool gate_open, struct pp_k3_census *census,
                       struct pp_exchange *result, pp_error *err)
{
    if (!program(bank, census, err) ||
        !pp_k3_block_read_counts(bank->block, &bank->plan, result->begun, err) ||
        !take_census(bank, census, err))
        return false;
    bank->last_ns = now_ns(bank);
    for (size_t slot = 0; slot < bank->plan.count; slot++) {
        bank->last[slot] = result->begun[slot].value;
        if (bank->started >> slot & 1)
            continue;
        result->begun[slot].state = PP_READING_VOID;
        spoil(bank, 0, result, PP_WARN_COUNTERS_CHANGED, "the firmware got to counter %u first",
              bank->plan.slots[slot].counter);
    }
    return run_only(bank, counters_to_run(bank, gate_open), census, &result->begun_ns, err);
}

bool pp_k3_bank_exchange(struct pp_k3_bank *bank, const struct pp_counter_plan *next, bool gate_open,
                         struct pp_exchange *result, pp_error *err)
{
    struct pp_k3_census census;
    bool ok = read_plan(bank, next, &census, result, err);
    if (ok && next) {
        bank->started = 0;
        bank->plan = *next;
        ok = start_plan(bank, gate_open, &census, result, err);
    }
    if (ok) {
        offer_counters(bank, &census);
        return true;
    }
    bank->started = 0;
    if (err && err->code == PP_E_TARGET)
        pp_k3_block_check_power(bank->block, err);
    return false;
}
