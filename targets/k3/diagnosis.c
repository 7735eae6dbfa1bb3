#include "targets/k3/diagnosis.h"

#include <inttypes.h>
#include <stdio.h>

#include "targets/k3/registers.h"

static void list_holder(struct pp_buffer *text, const char *holder, uint32_t counters)
{
    if (!counters)
        return;
    pp_buffer_printf(text, "%s%s holds counter%s", text->size ? ", and " : "", holder,
                     counters & (counters - 1) ? "s" : "");
    const char *separator = " ";
    for (uint32_t first = 0, last; first < PP_MOST_COUNTERS; first = last + 1) {
        for (last = first; last + 1 < PP_MOST_COUNTERS && (counters >> last & 3) == 3;)
            last++;
        if (!(counters >> first & 1))
            continue;
        pp_buffer_printf(text, "%s%" PRIu32, separator, first);
        if (last > first)
            pp_buffer_printf(text, "-%" PRIu32, last);
        separator = ", ";
    }
}

void pp_k3_describe_holders(const struct pp_k3_census *census, char *text, size_t size)
{
    struct pp_buffer words = {0};
    list_holder(&words, "the firmware", census->firmware);
    list_holder(&words, "another debugger", census->debugger);
    snprintf(text, size, "%s", pp_buffer_text(&words));
    pp_buffer_free(&words);
}

void pp_k3_examine_block(struct pp_k3_block *block, struct pp_finding *finding)
{
    struct pp_k3_census census;
    pp_error error;
    finding->name = block->site->name;
    if (!block->found || !pp_k3_take_census(block, &census, &error)) {
        snprintf(finding->text, sizeof finding->text, "%s, %s", block->site->name,
                 block->found ? error.message : block->silence);
        finding->remedy = "let the firmware power it up first, if it is to be counted on";
        return;
    }
    char holders[PP_REASON_SIZE];
    pp_k3_describe_holders(&census, holders, sizeof holders);
    snprintf(finding->text, sizeof finding->text,
             "%d of %u counters free, %" PRIu32 " inputs; %s 0x%" PRIx64 ", CTSETID 0x%08" PRIx32 "%s%s",
             __builtin_popcount(census.free), block->counter_count, CTCNTL_NUMINPT(block->features),
             block->by_axi ? "AXI-AP" : "APB-AP",
             (uint64_t)block->base.port.upper_address << 32 | block->base.address, block->id,
             holders[0] ? "; " : "", holders);
    if (!census.free)
        finding->remedy = "have their holder release some: probeprof never takes a counter that is held";
}

static void blame_settings(const struct pp_counter_slot *slot, uint32_t control, bool input_fires,
                           char reason[PP_REASON_SIZE])
{
    uint32_t input = slot->event->code;
    if (control & CTCR_FILTER && (input_fires || !input))
        snprintf(reason, PP_REASON_SIZE, "filter: input %" PRIu32 " fires, but never in the chosen states",
                 input);
    else if (control & CTCR_FILTER)
        snprintf(reason, PP_REASON_SIZE,
                 "filter, or else input: the core was not in the chosen states, or input %" PRIu32
                 " does not fire; count it with no filter too, to tell which",
                 input);
    else if (!input)
        snprintf(reason, PP_REASON_SIZE, "power: the counter runs, but the block's clock is stopped");
    else if (control & CTCR_DURMODE)
        snprintf(reason, PP_REASON_SIZE, "input: the counter runs, but input %" PRIu32 " is never high",
                 input);
    else if (input_fires)
        snprintf(reason, PP_REASON_SIZE, "input: input %" PRIu32 " stays high, so only :duration counts it",
                 input);
    else
        snprintf(reason, PP_REASON_SIZE,
                 "input: the counter runs, but input %" PRIu32
                 " never rises; if it stays high, :duration counts it",
                 input);
}

void pp_k3_explain_zero(struct pp_k3_block *block, const struct pp_counter_slot *slot, bool input_fires,
                        char reason[PP_REASON_SIZE])
{
    struct pp_k3_census census;
    uint32_t control = 0;
    uint32_t bit = 1U << slot->counter;
    if (!pp_k3_block_check_power(block, NULL) || !pp_k3_take_census(block, &census, NULL) ||
        (census.ours & bit && !pp_k3_block_read(block, CTCR(slot->counter), &control, 1, NULL)))
        snprintf(reason, PP_REASON_SIZE, "power: the block has stopped answering");
    else if (!(census.ours & bit))
        snprintf(reason, PP_REASON_SIZE, "ownership: counter %u is no longer ours", slot->counter);
    else if (block->running & bit && !(control & CTCR_ENBL))
        snprintf(reason, PP_REASON_SIZE, "enable: something has cleared ENBL in CTCR%u", slot->counter);
    else
        blame_settings(slot, control, input_fires, reason);
}
