/* ledger.h: the counts of a run, or of its last seconds.
 *
 * Samples are counted by address for the whole of it, and by unit for each stretch. A unit is sleep, an area
 * of unknown PCs, or a function. They wait in a slice until time or the pace moves on. */
#pragma once
#include "profile/load_history.h"
#include "profile/notes.h"
#include "profile/pace.h"
#include "profile/pc_counts.h"
#include "profile/stretches.h"

enum {
    PP_UNIT_SLEEP = 0,
    PP_UNIT_FIRST_AREA = 1,
    PP_UNIT_FIRST_FUNCTION = PP_UNIT_FIRST_AREA + PP_AREAS, /* The rest follow as they are first sampled. */
};

enum pp_sampler {
    PP_SAMPLER_SWO,
    PP_SAMPLER_POLLING,
    PP_SAMPLERS
};

struct pp_tally {
    struct pp_pc_counts pcs;
    uint64_t total, sleep;    /* The open slice included. */
    uint64_t *slice, *posted; /* By unit: the open slice, and all before it. */
    size_t slice_capacity, posted_capacity;
    uint64_t slice_total;
};

struct pp_unit {
    const struct pp_function *function; /* NULL before PP_UNIT_FIRST_FUNCTION. */
};

struct pp_ledger_times {
    uint64_t sampled_ns, swo_ns, gap_ns;
    double least_weight, most_weight; /* Of SWO samples; 0 before any. */
};

struct pp_ledger {
    struct pp_symbols *symbols;
    struct pp_tally tallies[PP_SAMPLERS];
    struct pp_unit *units;
    size_t unit_count, unit_capacity;
    uint32_t *unit_of_function; /* 0 until it is sampled. */
    size_t function_capacity;

    struct pp_stretches stretches;
    struct pp_load_history load;
    struct pp_pace pace;
    struct pp_ledger_times times; /* Without the open slice. */

    bool timed;
    uint64_t start_ns, now_ns;
    uint64_t slice_start_ns, step_end_ns;
    uint64_t slice_unclocked_us;
    uint64_t unclocked_until_ns; /* Until then, a slice without SWO samples may have been slept through. */

    uint64_t overflows, damaged, damaged_bytes, lost_in_chip, lost_in_probe, lost_in_host;
    uint64_t halts, halted_us, longest_halt_us;
    uint64_t other_events; /* Those that are no samples. */
    bool out_of_memory;
};

/* The stretches of a ledger, with its open slice as one more. Valid until the ledger changes. */
struct pp_ledger_view {
    const struct pp_ledger *ledger;
    const struct pp_stretch *stretches[PP_MAX_STRETCHES + 1];
    size_t stretch_count;
    struct pp_ledger_times times;
    struct pp_stretch open_slice;
};

/* Starts counting at `start_ns`, when the pace is `pace`. NULL if memory ran out. */
struct pp_ledger *pp_ledger_new(struct pp_symbols *symbols, const struct pp_pace *pace, uint64_t start_ns);
void pp_ledger_free(struct pp_ledger *ledger);

/* Text events go to `notes`, which may be NULL. */
void pp_ledger_add(struct pp_ledger *ledger, const struct pp_batch *batch, struct pp_notes *notes);

/* The same for the events at the front of the batch that are routine, and of `core`. Returns their number. */
size_t pp_ledger_add_routine(struct pp_ledger *ledger, const struct pp_batch *batch, unsigned core);

/* What a busy link brings hundreds of thousands of each second. */
static inline bool pp_event_is_routine(const struct pp_event *event)
{
    return event->kind == PP_EVENT_SWO_PC || event->kind == PP_EVENT_SWO_SLEEP ||
           event->kind == PP_EVENT_EXCEPTION || event->kind == PP_EVENT_TRACE_TIME;
}

static inline uint64_t pp_tally_of_unit(const struct pp_tally *tally, size_t unit)
{
    return tally->posted[unit] + tally->slice[unit];
}

/* False if memory ran out, now or while counting. The view must be closed either way. */
bool pp_ledger_view_open(struct pp_ledger_view *view, const struct pp_ledger *ledger);
void pp_ledger_view_close(struct pp_ledger_view *view);
