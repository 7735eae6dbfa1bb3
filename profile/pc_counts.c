#include "profile/pc_counts.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/event_word.h"

/* A cell is small so that the hot ones stay in the cache. When its count is full, that moves to the hash. */
enum {
    UNIT_BITS = 0xFFFF,
    SPILLED = 1 << 16,
    COUNT_SHIFT = 17,
    MOST_COUNT = (1 << (32 - COUNT_SHIFT)) - 1,
    MOST_HALFWORDS = 1 << 23, /* Only the pages of sampled functions take memory. */
};

bool pp_pc_counts_init(struct pp_pc_counts *counts, struct pp_image code)
{
    *counts = (struct pp_pc_counts){0};
    for (size_t i = 0; i < code.count; i++) {
        uint32_t halfwords = (uint32_t)PP_MIN(code.segments[i].size / 2, MOST_HALFWORDS);
        if (halfwords > counts->halfwords) {
            counts->start = code.segments[i].run_address & ~UINT32_C(1);
            counts->halfwords = halfwords;
        }
    }
    counts->cells = calloc(counts->halfwords + (size_t)1, sizeof *counts->cells);
    return counts->cells && pp_sites_init(&counts->elsewhere);
}

void pp_pc_counts_free(struct pp_pc_counts *counts)
{
    free(counts->cells);
    pp_sites_free(&counts->elsewhere);
}

/* The rotation sends odd offsets past every cell, where those out of range are too. */
static uint64_t index_of_offset(uint64_t offset)
{
    return offset >> 1 | offset << 63;
}

/* NULL if the address has no cell with a unit. */
static uint32_t *cell_of(const struct pp_pc_counts *counts, uint32_t address)
{
    uint64_t index = index_of_offset((uint64_t)address - counts->start);
    return index < counts->halfwords && counts->cells[index] ? &counts->cells[index] : NULL;
}

static bool spill(struct pp_pc_counts *counts, uint32_t address, uint32_t *cell, uint32_t samples)
{
    struct pp_site *site = *cell & SPILLED ? pp_sites_find(&counts->elsewhere, address)
                                           : pp_sites_add(&counts->elsewhere, address, *cell & UNIT_BITS);
    if (!site)
        return false;
    site->samples += (uint64_t)samples + (*cell >> COUNT_SHIFT);
    *cell = (*cell & UNIT_BITS) | SPILLED;
    return true;
}

uint32_t pp_pc_counts_add(struct pp_pc_counts *counts, uint32_t address, uint32_t samples)
{
    uint32_t *cell = cell_of(counts, address);
    if (!cell) {
        struct pp_site *site = pp_sites_find(&counts->elsewhere, address);
        site->samples += site->unit ? samples : 0;
        return site->unit;
    }
    if (samples <= MOST_COUNT - (*cell >> COUNT_SHIFT))
        *cell += samples << COUNT_SHIFT;
    else if (!spill(counts, address, cell, samples))
        return 0;
    return *cell & UNIT_BITS;
}

bool pp_pc_counts_assign(struct pp_pc_counts *counts, uint32_t address, uint32_t unit, uint32_t first,
                         uint32_t end)
{
    uint64_t own = index_of_offset((uint64_t)address - counts->start);
    if (own >= counts->halfwords || unit > UNIT_BITS)
        return pp_sites_add(&counts->elsewhere, address, unit);
    uint32_t *cell = counts->cells + own - PP_MIN((address - first) / 2, own);
    for (uint32_t *last = counts->cells + PP_MIN(own + (end - address - 1) / 2, counts->halfwords - 1);
         cell <= last; cell++)
        *cell = *cell ? *cell : unit;
    return true;
}

/* Asking for every cell before any is counted lets their cache misses overlap. */
static void find_cells(const struct pp_pc_counts *counts, const struct pp_event *events, size_t count,
                       uint8_t core, uint32_t *restrict indexes, struct pp_sample_run *run)
{
    uint64_t first_pc = pp_event_word(PP_EVENT_SWO_PC, counts->start, 1, core);
    uint64_t sleep = pp_event_word(PP_EVENT_SWO_SLEEP, 0, 1, core);
    uint64_t stamp = pp_event_word(PP_EVENT_TRACE_TIME, 0, 0, core);
    uint64_t exception = pp_event_word(PP_EVENT_EXCEPTION, 0, 0, core);
    uint64_t halfwords = counts->halfwords;
    const uint32_t *cells = counts->cells;
    const struct pp_event *event = events;
    uint32_t *next = indexes;
#pragma GCC unroll 4
    for (const struct pp_event *end = events + count; event < end; event++) {
        /* Sleep is told from a PC by arithmetic, since a branch on it could not be predicted. */
        uint64_t word = pp_event_word_of(event), index = index_of_offset(word - first_pc);
        index = PP_MIN(index, halfwords);
        bool has_no_cell = index - halfwords < (word != sleep); /* It got sleep's, and is no sleep. */
        if (__builtin_expect(has_no_cell, 0)) {
            if (!pp_event_words_alike(word, stamp) && !pp_event_words_alike(word, exception))
                break;
            continue;
        }
        __builtin_prefetch(&cells[index]);
        *next++ = (uint32_t)index;
    }
    run->events = (size_t)(event - events);
    run->samples = (size_t)(next - indexes);
}

void pp_pc_counts_add_run(struct pp_pc_counts *counts, const struct pp_event *events, size_t count,
                          unsigned core, uint64_t *by_unit, struct pp_sample_run *run)
{
    uint32_t indexes[PP_RUN_EVENTS];
    find_cells(counts, events, count, (uint8_t)core, indexes, run);
    uint32_t *cells = counts->cells;
    cells[counts->halfwords] = SPILLED; /* Sleep's: of unit 0, and never full within a run. */
    run->missed_count = 0;
#pragma GCC unroll 4
    for (const uint32_t *index = indexes, *end = indexes + run->samples; index < end; index++) {
        uint32_t cell = cells[*index];
        bool is_unknown_or_full = cell - 1 >= ((uint32_t)MOST_COUNT << COUNT_SHIFT) - 1;
        if (__builtin_expect(is_unknown_or_full, 0)) {
            run->missed[run->missed_count++] = counts->start + *index * 2;
            continue;
        }
        cells[*index] = cell + (1U << COUNT_SHIFT);
        by_unit[cell & UNIT_BITS]++;
    }
}

static struct pp_site site_of_cell(const struct pp_pc_counts *counts, uint32_t address, uint32_t cell)
{
    uint64_t spilled = cell & SPILLED ? pp_sites_find(&counts->elsewhere, address)->samples : 0;
    return (struct pp_site){address, cell & UNIT_BITS, spilled + (cell >> COUNT_SHIFT)};
}

struct pp_site pp_pc_counts_get(const struct pp_pc_counts *counts, uint32_t address)
{
    const uint32_t *cell = cell_of(counts, address);
    struct pp_site site =
        cell ? site_of_cell(counts, address, *cell) : *pp_sites_find(&counts->elsewhere, address);
    return site.samples ? site : (struct pp_site){.address = address};
}

bool pp_pc_counts_next(const struct pp_pc_counts *counts, size_t *cursor, struct pp_site *site)
{
    size_t at = *cursor;
    while (at < counts->halfwords && counts->cells[at] <= UNIT_BITS)
        at++;
    if (at < counts->halfwords) {
        *site = site_of_cell(counts, counts->start + (uint32_t)at * 2, counts->cells[at]);
        *cursor = at + 1;
        return true;
    }
    for (; at < counts->halfwords + counts->elsewhere.capacity; at++) {
        *site = counts->elsewhere.places[at - counts->halfwords];
        if (site->samples && !cell_of(counts, site->address)) {
            *cursor = at + 1;
            return true;
        }
    }
    return false;
}
