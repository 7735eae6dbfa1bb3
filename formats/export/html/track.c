#include "formats/export/html/track.h"

#include <stdlib.h>

#include "base/array.h"
#include "formats/export/html/packing.h"
#include "profile/sites.h"

enum {
    MOST_ENTRIES = 1000 * 1000, /* Of all the cores together. */
    MOST_BINS = 1 << 16,
    SLEEP_ROW = 0,
    UNKNOWN_ROW = 1,
    FIRST_FUNCTION_ROW = 2,
};

struct entry {
    uint64_t at, count;
    uint32_t site; /* In a bin, the row. */
};

struct row {
    const struct pp_function *function;
    size_t latest_entry;
};

struct place {
    uint32_t address, row;
};

struct pp_track {
    const struct pp_symbols *symbols;
    unsigned core;
    uint64_t bin, length; /* `bin` is 0 if each sample is kept. */
    size_t most_entries;

    struct entry *entries;
    size_t count, capacity;
    struct row *rows;
    size_t row_count, row_capacity;
    uint32_t *row_of_function; /* 0 if it has none yet. */
    size_t function_capacity;
    struct pp_sites sites; /* The unit of an address is its index in `places`, where 0 is sleep. */
    struct place *places;
    size_t place_count, place_capacity;
    bool out_of_memory;
};

struct pp_track *pp_track_new(const struct pp_symbols *symbols, const struct pp_summary *core,
                              uint64_t run_samples, uint64_t length)
{
    struct pp_track *track = calloc(1, sizeof *track);
    if (!track)
        return NULL;
    double part = (double)core->samples.total / (double)run_samples;
    *track = (struct pp_track){.symbols = symbols,
                               .core = core->core_index,
                               .bin = run_samples > MOST_ENTRIES ? length / MOST_BINS + 1 : 0,
                               .length = length,
                               .most_entries = (size_t)(part * MOST_ENTRIES) + 1,
                               .row_count = FIRST_FUNCTION_ROW,
                               .place_count = 1};
    if (pp_sites_init(&track->sites) && PP_RESERVE(track->rows, track->row_capacity, track->row_count) &&
        PP_RESERVE(track->places, track->place_capacity, track->place_count))
        return track;
    pp_track_free(track);
    return NULL;
}

void pp_track_free(struct pp_track *track)
{
    if (!track)
        return;
    pp_sites_free(&track->sites);
    free(track->entries);
    free(track->rows);
    free(track->row_of_function);
    free(track->places);
    free(track);
}

static uint32_t row_at(struct pp_track *track, uint32_t address)
{
    const struct pp_function *function =
        address == PP_PC_HIDDEN ? NULL : pp_symbols_function_at(track->symbols, address);
    if (!function)
        return UNKNOWN_ROW;
    if (!PP_RESERVE(track->row_of_function, track->function_capacity, function->index + (size_t)1) ||
        !PP_RESERVE(track->rows, track->row_capacity, track->row_count + 1)) {
        track->out_of_memory = true;
        return UNKNOWN_ROW;
    }
    uint32_t *row = &track->row_of_function[function->index];
    if (!*row) {
        *row = (uint32_t)track->row_count++;
        track->rows[*row].function = function;
    }
    return *row;
}

static uint32_t site_at(struct pp_track *track, uint32_t address)
{
    uint32_t site = pp_sites_find(&track->sites, address)->unit;
    if (site)
        return site;
    site = (uint32_t)track->place_count;
    if (!PP_RESERVE(track->places, track->place_capacity, track->place_count + 1) ||
        !pp_sites_add(&track->sites, address, site)) {
        track->out_of_memory = true;
        return 0;
    }
    track->places[track->place_count++] = (struct place){address, row_at(track, address)};
    return site;
}

/* There must be room for one more. */
static void count_in_bin(struct pp_track *track, struct entry entry)
{
    entry.at -= entry.at % track->bin;
    size_t *latest = &track->rows[entry.site].latest_entry;
    if (*latest < track->count && track->entries[*latest].at == entry.at &&
        track->entries[*latest].site == entry.site) {
        track->entries[*latest].count += entry.count;
        return;
    }
    *latest = track->count;
    track->entries[track->count++] = entry;
}

static void widen_bins(struct pp_track *track)
{
    size_t count = track->count;
    track->bin *= 2;
    track->count = 0;
    for (size_t i = 0; i < count; i++)
        count_in_bin(track, track->entries[i]);
}

void pp_track_add(struct pp_track *track, uint64_t at, const struct pp_sample *sample)
{
    uint32_t site = sample->asleep ? 0 : site_at(track, sample->pc);
    if (!PP_RESERVE(track->entries, track->capacity, track->count + 1)) {
        track->out_of_memory = true;
    } else if (!track->bin) {
        track->entries[track->count++] = (struct entry){at, sample->count, site};
    } else {
        count_in_bin(track, (struct entry){at, sample->count, track->places[site].row});
        if (track->count > track->most_entries && track->bin < track->length)
            widen_bins(track);
    }
}

/* Rows and sites that no entry has are left out by the page. */
static void put_rows(const struct pp_track *track, struct writer *w, json_t *rows)
{
    push(w, rows, json_pack("{sssb}", "name", "[sleep]", "asleep", true));
    push(w, rows, json_pack("{ss}", "name", "[unknown]"));
    for (const struct row *row = track->rows + FIRST_FUNCTION_ROW; row < track->rows + track->row_count;
         row++)
        push(w, rows,
             json_pack("{sssI}", "name", row->function->name, "address", (json_int_t)row->function->start));
}

void pp_track_put(struct pp_track *track, struct writer *w, json_t *object)
{
    w->failed |= track->out_of_memory;
    put_count(w, object, "core", track->core);
    put_count(w, object, "bin", track->bin);
    put_count(w, object, "count", track->count);
    put_rows(track, w, put(w, object, "rows", json_array()));
    json_t *sites = track->bin ? NULL : put(w, object, "sites", json_array());
    for (size_t i = 0; sites && i < track->place_count; i++) {
        push_count(w, sites, track->places[i].address);
        push_count(w, sites, track->places[i].row);
    }
    struct pp_buffer bytes = {0};
    for (size_t i = 0; i < track->count; i++) {
        const struct entry *entry = &track->entries[i];
        pp_pack_whole(&bytes, entry->at - (i ? entry[-1].at : 0));
        pp_pack_whole(&bytes, (uint64_t)entry->site << 1 | (entry->count != 1));
        if (entry->count != 1)
            pp_pack_whole(&bytes, entry->count);
    }
    put(w, object, "packed", pp_pack_finish(&bytes));
}
