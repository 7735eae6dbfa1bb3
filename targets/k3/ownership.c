#include "targets/k3/ownership.h"

#include <inttypes.h>

#include "targets/k3/registers.h"

bool pp_k3_take_census(struct pp_k3_block *block, struct pp_k3_census *census, pp_error *err)
{
    uint32_t owners[PP_MOST_COUNTERS];
    *census = (struct pp_k3_census){0};
    if (!pp_k3_block_read(block, CTOWN(0), owners, block->counter_count, err) ||
        !pp_k3_block_read(block, CTGNBL0, &census->enabled, 1, err))
        return false;
    for (unsigned counter = 0; counter < block->counter_count; counter++) {
        uint32_t bit = 1U << counter;
        uint32_t owner = owners[counter] & CTOWN_APPLICATION;
        if ((owners[counter] & CTOWN_OWNERSHIP) == CTOWN_FREE)
            *((census->enabled | block->shunned) & bit ? &census->firmware : &census->free) |= bit;
        else if (block->ours & bit && owner == block->claims[counter].owner)
            census->ours |= bit;
        else
            *(owner ? &census->firmware : &census->debugger) |= bit;
    }
    return true;
}

bool pp_k3_prepare_claims(struct pp_k3_block *block, uint32_t counters, pp_error *err)
{
    uint32_t controls[PP_MOST_COUNTERS];
    uint32_t filters[PP_MOST_COUNTERS];
    if (!pp_k3_block_read_each(block, CTCR(0), counters, controls, err) ||
        !pp_k3_block_read_each(block, CTFILT(0), counters, filters, err))
        return false;
    PP_K3_FOR_EACH (counter, counters) {
        uint32_t control = controls[counter] & CTCR_SETTINGS;
        uint32_t filter = filters[counter] & CTFILT_STATES;
        block->claims[counter] = (struct pp_k3_claim){0, control, filter, control, filter, control, filter};
        *(controls[counter] & (CTCR_ENBL | CTCR_CHAIN) ? &block->shunned : &block->ours) |= 1U << counter;
    }
    return true;
}

static bool command(struct pp_k3_block *block, unsigned counter, uint32_t state, uint32_t *word,
                    pp_error *err)
{
    return pp_k3_block_write(block, CTOWN(counter), state, err) &&
           pp_k3_block_read(block, CTOWN(counter), word, 1, err);
}

static bool fail_to_own(struct pp_k3_block *block, unsigned counter, const char *verb, uint32_t word,
                        pp_error *err)
{
    if (!pp_k3_block_check_power(block, err))
        return false;
    pp_fail(err, PP_E_UNSUPPORTED, "counter %u of %s could not be %s: CTOWN%u reads 0x%08" PRIx32, counter,
            block->site->name, verb, counter, word);
    return pp_hint(err,
                   "a firewall or a security setting may bar the debugger's writes; docs/am275x.md says what "
                   "is assumed of ownership");
}

static bool claim_one(struct pp_k3_block *block, unsigned counter, pp_error *err)
{
    uint32_t word;
    if (!command(block, counter, CTOWN_CLAIMED, &word, err))
        return false;
    /* Only by way of the AXI-AP may the block take us for the application. */
    uint32_t owner = word & CTOWN_APPLICATION;
    if ((word & CTOWN_OWNERSHIP) == CTOWN_ENABLED || (word & CTOWN_OWNERSHIP && owner && !block->by_axi)) {
        block->ours &= ~(1U << counter);
        return true;
    }
    block->claims[counter].owner = owner;
    if ((word & CTOWN_OWNERSHIP) != CTOWN_CLAIMED)
        return fail_to_own(block, counter, "claimed", word, err);
    return command(block, counter, CTOWN_ENABLED, &word, err) &&
           ((word & CTOWN_OWNERSHIP) == CTOWN_ENABLED || fail_to_own(block, counter, "enabled", word, err));
}

bool pp_k3_claim(struct pp_k3_block *block, uint32_t counters, pp_error *err)
{
    PP_K3_FOR_EACH (counter, counters)
        if (!claim_one(block, counter, err))
            return false;
    return true;
}

static bool control_matches(const struct pp_k3_claim *claim, uint32_t control)
{
    return (control & CTCR_SETTINGS) == claim->control || (control & CTCR_SETTINGS) == claim->last_control;
}

static bool filter_matches(const struct pp_k3_claim *claim, uint32_t filter)
{
    return (filter & CTFILT_STATES) == claim->filter || (filter & CTFILT_STATES) == claim->last_filter;
}

bool pp_k3_claim_matches(const struct pp_k3_claim *claim, uint32_t control, uint32_t filter)
{
    return control_matches(claim, control) && filter_matches(claim, filter);
}

static bool put_back(struct pp_k3_block *block, unsigned counter, uint32_t control, uint32_t filter,
                     pp_error *err)
{
    const struct pp_k3_claim *claim = &block->claims[counter];
    bool intact = control_matches(claim, control);
    /* Where we pass for the application, other settings are the only sign that it has taken the counter. */
    if (!intact && claim->owner && (control & (CTCR_SETTINGS | CTCR_ENBL)) != claim->old_control)
        return true;
    if (intact && !(pp_k3_block_write(block, CTCR(counter), claim->old_control | CTCR_RESET, err) &&
                    pp_k3_block_write(block, CTCR(counter), claim->old_control, err)))
        return false;
    if (filter_matches(claim, filter) && (filter & CTFILT_STATES) != claim->old_filter &&
        !pp_k3_block_write(block, CTFILT(counter), claim->old_filter, err))
        return false;
    uint32_t word;
    if (!command(block, counter, CTOWN_FREE, &word, err))
        return false;
    /* The firmware may have been waiting for it. */
    return !(word & CTOWN_OWNERSHIP) || word & CTOWN_APPLICATION ||
           fail_to_own(block, counter, "released", word, err);
}

bool pp_k3_release(struct pp_k3_block *block, uint32_t counters, pp_error *err)
{
    struct pp_k3_census census;
    uint32_t controls[PP_MOST_COUNTERS];
    uint32_t filters[PP_MOST_COUNTERS];
    counters &= block->ours;
    if (!counters)
        return true;
    if (!pp_k3_take_census(block, &census, err) ||
        !pp_k3_block_read_each(block, CTCR(0), counters & census.ours, controls, err) ||
        !pp_k3_block_read_each(block, CTFILT(0), counters & census.ours, filters, err) ||
        !pp_k3_block_check_power(block, err))
        return false;
    PP_K3_FOR_EACH (counter, counters) {
        if (census.ours >> counter & 1 && !put_back(block, counter, controls[counter], filters[counter], err))
            return false;
        block->ours &= ~(1U << counter);
        block->running &= ~(1U << counter);
    }
    return true;
}
