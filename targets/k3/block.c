#include "targets/k3/block.h"

#include <inttypes.h>
#include <stdio.h>

#include "targets/k3/registers.h"

enum {
    MOST_TIMERS = 16,
    MOST_CHAIN_READS = 4, /* A carry comes at most once in some seconds. */
};

bool pp_k3_block_read(struct pp_k3_block *block, uint32_t offset, uint32_t *words, size_t count,
                      pp_error *err)
{
    struct pp_probe *probe = block->probe;
    return probe->ops->select_port(probe, block->base.port, err) &&
           probe->ops->read(probe, block->base.address + offset, words, count, err);
}

bool pp_k3_block_write(struct pp_k3_block *block, uint32_t offset, uint32_t word, pp_error *err)
{
    struct pp_probe *probe = block->probe;
    return probe->ops->select_port(probe, block->base.port, err) &&
           pp_probe_write_word(probe, block->base.address + offset, word, err);
}

static bool read_list(struct pp_k3_block *block, uint32_t *offsets, uint32_t *words, size_t count,
                      pp_error *err)
{
    struct pp_probe *probe = block->probe;
    for (size_t i = 0; i < count; i++)
        offsets[i] += block->base.address;
    return !count || (probe->ops->select_port(probe, block->base.port, err) &&
                      probe->ops->read_list(probe, offsets, words, count, err));
}

bool pp_k3_block_read_each(struct pp_k3_block *block, uint32_t offset, uint32_t counters,
                           uint32_t words[PP_MOST_COUNTERS], pp_error *err)
{
    if (!counters)
        return true;
    unsigned first = (unsigned)__builtin_ctz(counters);
    size_t count = (size_t)__builtin_popcount(counters);
    if (!((uint64_t)counters >> first >> count))
        return pp_k3_block_read(block, offset + 4 * first, words + first, count, err);
    uint32_t offsets[PP_MOST_COUNTERS] = {0};
    uint32_t listed[PP_MOST_COUNTERS] = {0};
    size_t index = 0;
    PP_K3_FOR_EACH (counter, counters)
        offsets[index++] = offset + 4 * counter;
    if (!read_list(block, offsets, listed, count, err))
        return false;
    index = 0;
    PP_K3_FOR_EACH (counter, counters)
        words[counter] = listed[index++];
    return true;
}

/* A debugger's reads bypass the shadow register, so a chain is read as high, low, high. */
bool pp_k3_block_read_counts(struct pp_k3_block *block, const struct pp_counter_plan *plan,
                             struct pp_counter_reading *readings, pp_error *err)
{
    for (unsigned tries = 0; tries < MOST_CHAIN_READS; tries++) {
        uint32_t offsets[3 * PP_MOST_COUNTERS];
        uint32_t words[3 * PP_MOST_COUNTERS] = {0};
        size_t count = 0;
        for (const struct pp_counter_slot *slot = plan->slots; slot < plan->slots + plan->count; slot++) {
            if (slot->chained)
                offsets[count++] = CTCNTR(slot->counter + 1);
            offsets[count++] = CTCNTR(slot->counter);
            if (slot->chained)
                offsets[count++] = CTCNTR(slot->counter + 1);
        }
        if (!read_list(block, offsets, words, count, err))
            return false;
        bool torn = false;
        const uint32_t *word = words;
        for (size_t i = 0; i < plan->count; i++) {
            bool chained = plan->slots[i].chained;
            readings[i] =
                (struct pp_counter_reading){.value = chained ? (uint64_t)word[0] << 32 | word[1] : *word};
            torn |= chained && word[0] != word[2];
            word += chained ? 3 : 1;
        }
        if (!torn)
            return true;
    }
    return pp_fail(err, PP_E_TARGET, "the upper word of a chain never reads the same twice");
}

/* CTSETID's value is not published. As the APB-AP's addresses are only inferred, nothing is written unless
 * the numbers in CTCNTL could be a CTSET2's. */
static bool looks_right(uint32_t id, uint32_t features)
{
    return id && id != UINT32_MAX && id != features && CTCNTL_NUMCNTR(features) &&
           CTCNTL_NUMCNTR(features) <= PP_MOST_COUNTERS && CTCNTL_NUMTIMR(features) <= MOST_TIMERS;
}

static bool try_route(struct pp_k3_block *block, struct pp_k3_place base, char *outcome, size_t size,
                      pp_error *err)
{
    pp_error cause;
    block->base = base;
    if (!pp_k3_block_read(block, CTSETID, &block->id, 1, &cause) ||
        !pp_k3_block_read(block, CTCNTL, &block->features, 1, &cause)) {
        snprintf(outcome, size, "%.70s", cause.code == PP_E_TARGET ? "refused" : cause.message);
        return cause.code == PP_E_TARGET || cause.code == PP_E_UNSUPPORTED || pp_pass_on(err, &cause);
    }
    block->found = looks_right(block->id, block->features);
    block->counter_count = block->found ? CTCNTL_NUMCNTR(block->features) : 0;
    snprintf(outcome, size, "CTSETID 0x%" PRIx32 ", CTCNTL 0x%" PRIx32, block->id, block->features);
    return true;
}

bool pp_k3_block_find(struct pp_k3_block *block, const struct pp_k3_layout *layout, pp_error *err)
{
    const struct pp_k3_site *site = block->site;
    const struct pp_k3_place on_apb = {{.number = layout->apb_port}, site->apb_address};
    char by_apb[72] = "not tried";
    char by_axi[72] = "not tried";
    if (site->apb_address && !try_route(block, on_apb, by_apb, sizeof by_apb, err))
        return false;
    block->by_axi = !block->found && site->address;
    if (block->by_axi &&
        !try_route(block, pp_k3_soc_place(layout, site->address), by_axi, sizeof by_axi, err))
        return false;
    if (!block->found)
        snprintf(block->silence, sizeof block->silence,
                 "power: the block does not answer, and is probably off (APB-AP: %s; AXI-AP: %s)", by_apb,
                 by_axi);
    return true;
}

bool pp_k3_block_check_power(struct pp_k3_block *block, pp_error *err)
{
    uint32_t id = 0;
    pp_error cause = {.code = PP_E_TARGET};
    if (pp_k3_block_read(block, CTSETID, &id, 1, &cause) && id == block->id)
        return true;
    return cause.code == PP_E_TARGET
               ? pp_fail(err, PP_E_TARGET, "the block has stopped answering, so its power is probably off")
               : pp_pass_on(err, &cause);
}
