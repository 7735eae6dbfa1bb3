/* ctset.c: the counter engine of the CTSET2 blocks. It never stops a core. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/os/clock.h"
#include "targets/k3/bank.h"
#include "targets/k3/diagnosis.h"
#include "targets/k3/registers.h"
#include "targets/k3/watch.h"

#define REPORT_TIME PP_SECOND

struct ctset {
    struct pp_k3 *k3;
    struct pp_k3_bank banks[PP_MOST_UNITS];
    struct pp_k3_watch watch; /* Without a gate, its `gate` is NULL. */
    uint64_t report_due_ns;
};

static bool check_variable(struct pp_k3 *k3, const struct pp_gate *gate, pp_error *err)
{
    struct pp_k3_watch trial = {.k3 = k3, .gate = gate};
    pp_error cause;
    if (pp_k3_watch_poll(&trial, &cause))
        return true;
    if (cause.code != PP_E_TARGET)
        return pp_pass_on(err, &cause);
    pp_fail(err, PP_E_UNSUPPORTED, "--while cannot read its variable at 0x%" PRIx64 " over the AXI-AP: %s",
            gate->address, cause.message);
    return pp_hint(err,
                   "keep it in shared RAM that no firewall hides; for one in a core's own memory, give its "
                   "address in the SoC's map");
}

static void *open_engine(struct pp_attachment *attachment, const struct pp_gate *gate,
                         struct pp_counter_hardware *hardware, pp_error *err)
{
    struct pp_k3 *k3 = (struct pp_k3 *)attachment;
    struct ctset *ctset = calloc(1, sizeof *ctset);
    if (!ctset) {
        pp_fail_memory(err);
        return NULL;
    }
    ctset->k3 = k3;
    ctset->watch = (struct pp_k3_watch){.k3 = k3, .gate = gate->kind ? gate : NULL};
    ctset->report_due_ns = REPORT_TIME;
    hardware->unit_count = k3->layout.site_count;
    bool ok = !gate->kind || check_variable(k3, gate, err);
    for (size_t i = 0; ok && i < hardware->unit_count; i++) {
        ctset->banks[i] = (struct pp_k3_bank){.k3 = k3, .block = &k3->blocks[i], .unit = &hardware->units[i]};
        ok = pp_k3_bank_open(&ctset->banks[i], err);
    }
    if (ok)
        return ctset;
    free(ctset);
    return NULL;
}

static bool assess(void *state, unsigned unit, const struct pp_counted_event *event,
                   struct pp_counter_needs *needs, pp_error *err)
{
    const struct ctset *ctset = state;
    const struct pp_k3_block *block = ctset->banks[unit].block;
    if (event->code > UINT8_MAX)
        return pp_fail(err, PP_E_ARGUMENT, "%s has the number %" PRIu32 ", but a CTSET2's inputs end at %d",
                       event->label, event->code, UINT8_MAX);
    needs->chained = event->filter_bits & PP_K3_CHAIN;
    needs->bits = needs->chained ? 64 : 32;
    needs->most_per_s = ctset->k3->layout.fastest_hz;
    /* Events start at 1, so NUMINPT is taken to be the last one's number. */
    if (block->found && event->code > CTCNTL_NUMINPT(block->features))
        snprintf(needs->obstacle, sizeof needs->obstacle, "input: the block has only %" PRIu32 " inputs",
                 CTCNTL_NUMINPT(block->features));
    return true;
}

/* A block that does not answer is found out by its next exchange, and must not hold up the others. */
static bool follow_gate(struct ctset *ctset, pp_error *err)
{
    struct pp_k3_watch *watch = &ctset->watch;
    bool was_open = watch->open;
    uint64_t since_ns = watch->last_ns;
    pp_error cause;
    bool ok = pp_k3_watch_poll(watch, err);
    for (struct pp_k3_bank *bank = ctset->banks; bank < ctset->banks + ctset->k3->layout.site_count; bank++) {
        if (!ok)
            bank->started = 0;
        else if (!pp_k3_bank_gate(bank, watch->open, &cause) && cause.code != PP_E_TARGET)
            return pp_pass_on(err, &cause);
    }
    if (watch->open != was_open && watch->polls > 1)
        pp_k3_watch_note_edge(watch, since_ns);
    return ok;
}

static bool exchange(void *state, unsigned unit, const struct pp_counter_plan *next,
                     struct pp_exchange *result, pp_error *err)
{
    struct ctset *ctset = state;
    struct pp_k3_bank *bank = &ctset->banks[unit];
    bool last = next && !next->count;
    if (ctset->watch.gate && last)
        pp_k3_watch_report(&ctset->watch);
    else if (ctset->watch.gate && !follow_gate(ctset, err))
        return false;
    /* The gate was lost sight of, and only a failure brings the plan again. */
    if (!next && bank->plan.count && !bank->started)
        return pp_fail(err, PP_E_TARGET, "the chip did not answer while --while was being followed");
    return pp_k3_bank_exchange(bank, next, ctset->watch.open, result, err);
}

static bool tend(void *state, uint64_t ns, pp_error *err)
{
    struct ctset *ctset = state;
    struct pp_attachment *attachment = &ctset->k3->attachment;
    if (!ctset->watch.gate)
        return attachment->probe->ops->wait(attachment->probe, ns, err);
    uint64_t end_ns = pp_attachment_time(attachment) + ns;
    do {
        if (!follow_gate(ctset, err))
            return false;
    } while (pp_attachment_time(attachment) < end_ns);
    if (end_ns >= ctset->report_due_ns) {
        ctset->report_due_ns = end_ns + REPORT_TIME;
        pp_k3_watch_report(&ctset->watch);
    }
    return true;
}

static void diagnose(void *state, unsigned unit, const struct pp_counter_slot *slot,
                     char reason[PP_REASON_SIZE])
{
    struct ctset *ctset = state;
    struct pp_k3_bank *bank = &ctset->banks[unit];
    if (slot->event->gated && !ctset->watch.openings)
        snprintf(reason, PP_REASON_SIZE,
                 "enable: the variable of --while never had that value; it was last %" PRIu32,
                 ctset->watch.value);
    else
        pp_k3_explain_zero(bank->block, slot, bank->fired[slot->event->code], reason);
}

/* The counters are the attachment's, which gives back any that are left when it detaches. */
static bool close_engine(void *state, pp_error *err)
{
    (void)err;
    free(state);
    return true;
}

const struct pp_counter_engine pp_ctset_engine = {
    .tables = (const char *const[]){"ctset2", NULL},
    .gates = PP_GATE_WHILE,
    .open = open_engine,
    .assess = assess,
    .exchange = exchange,
    .tend = tend,
    .diagnose = diagnose,
    .close = close_engine,
};
