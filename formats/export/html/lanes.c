#include "formats/export/html/lanes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "formats/export/html/packing.h"
#include "profile/distribution.h"
#include "profile/units.h"

enum {
    MOST_LANES = 1000,
    SLOTS = 2048, /* Of the hash table, which never fills. */
    MOST_ITEMS = 300 * 1000,
    MOST_NOTE_BYTES = 2 * 1000 * 1000,
    MOST_BINS = 4096,
    HAS_MOST = 1 << 4,
    HAS_COUNT = 1 << 5,
    DEPTH_SHIFT = 6,
};

struct item {
    uint64_t begin, end;
    uint32_t label, note;
    unsigned flags, depth;
    double value, most; /* Of a bin of values, the least and the greatest. */
    uint64_t count;     /* Of the marks that began in a bin. */
};

struct lane {
    struct pp_lane_key key;
    uint32_t group, name;
    struct item *items;
    size_t count, capacity;
    bool binned; /* Then there is an item for each bin. */
    struct pp_distribution *lengths;
};

struct pp_page_lanes {
    struct pp_page *page;
    uint64_t begin, end, bin;
    size_t bin_count;
    struct lane lanes[MOST_LANES];
    size_t count;
    struct lane *slots[SLOTS];
    size_t item_count, note_bytes; /* Outside bins. */
    bool lanes_left_out, notes_left_out;
};

struct pp_page_lanes *pp_page_lanes_new(struct pp_page *page, uint64_t begin, uint64_t end)
{
    struct pp_page_lanes *lanes = calloc(1, sizeof *lanes);
    if (!lanes)
        return NULL;
    /* So that the bins of many imported lanes stay within the budget too. */
    const struct pp_unit_summary *units = page->w.summary->units;
    size_t imported = units ? units->series_count : 0;
    for (size_t i = 0; units && i < units->unit_count; i++)
        imported += units->units[i].lanes;
    lanes->page = page;
    lanes->begin = begin;
    lanes->end = end;
    lanes->bin_count = PP_MIN(MOST_BINS, MOST_ITEMS / PP_MIN(imported + 1, MOST_LANES));
    lanes->bin = (end - begin) / lanes->bin_count + 1;
    return lanes;
}

void pp_page_lanes_free(struct pp_page_lanes *lanes)
{
    for (size_t i = 0; lanes && i < lanes->count; i++) {
        free(lanes->lanes[i].items);
        free(lanes->lanes[i].lengths);
    }
    free(lanes);
}

/* NULL if there are too many. */
static struct lane *lane_for(struct pp_page_lanes *lanes, const struct pp_lane_key *key)
{
    size_t slot = (key->id * 31U + key->core * 499U + key->role * 211U) % SLOTS;
    for (; lanes->slots[slot]; slot = (slot + 1) % SLOTS) {
        const struct pp_lane_key *other = &lanes->slots[slot]->key;
        if (other->id == key->id && other->core == key->core && other->role == key->role)
            return lanes->slots[slot];
    }
    if (lanes->count == MOST_LANES) {
        lanes->lanes_left_out = true;
        return NULL;
    }
    struct lane *lane = lanes->slots[slot] = &lanes->lanes[lanes->count++];
    lane->key = *key;
    lane->group = pp_page_string(lanes->page, key->group ? key->group : "");
    lane->name = pp_page_string(lanes->page, key->name);
    return lane;
}

static size_t bin_at(const struct pp_page_lanes *lanes, uint64_t at)
{
    return (size_t)((PP_MIN(PP_MAX(at, lanes->begin), lanes->end) - lanes->begin) / lanes->bin);
}

/* A span inside another adds to the count alone, as its time is in that of the outer one. */
static void add_to_bins(const struct pp_page_lanes *lanes, struct lane *lane, const struct item *item)
{
    struct item *bin = &lane->items[bin_at(lanes, item->begin)];
    if (lane->key.of_values) {
        bin->value = bin->count ? fmin(bin->value, item->value) : item->value;
        bin->most = bin->count ? fmax(bin->most, item->value) : item->value;
    }
    bin->count++;
    double active = item->flags & PP_MARK_HAS_VALUE ? item->value : 1;
    for (; !lane->key.of_values && !item->depth && bin <= &lane->items[bin_at(lanes, item->end)]; bin++) {
        uint64_t from = PP_MAX(item->begin, bin->begin), to = PP_MIN(item->end, bin->end);
        bin->value += from < to ? active * (double)(to - from) / (double)lanes->bin : 0;
    }
}

static void bin_the_fullest(struct pp_page_lanes *lanes)
{
    struct lane *lane = NULL;
    for (struct lane *other = lanes->lanes; other < lanes->lanes + lanes->count; other++)
        if (!other->binned && (!lane || other->count > lane->count))
            lane = other;
    struct item *bins = lane ? calloc(lanes->bin_count, sizeof *bins) : NULL;
    if (!bins) {
        lanes->page->w.failed = true;
        return;
    }
    unsigned flags = PP_MARK_HAS_VALUE | HAS_COUNT | (lane->key.of_values ? HAS_MOST : 0);
    for (size_t i = 0; i < lanes->bin_count; i++) {
        uint64_t begin = lanes->begin + i * lanes->bin;
        bins[i] = (struct item){.begin = begin, .end = begin + lanes->bin, .flags = flags};
    }
    struct item *items = lane->items;
    lane->items = bins;
    for (size_t i = 0; i < lane->count; i++)
        add_to_bins(lanes, lane, &items[i]);
    free(items);
    lanes->item_count -= lane->count;
    lane->count = lanes->bin_count;
    lane->binned = true;
}

static uint32_t keep_note(struct pp_page_lanes *lanes, const char *note)
{
    struct pp_page *page = lanes->page;
    if (!note || !*note)
        return 0;
    if (!json_object_get(page->string_indexes, note)) {
        lanes->note_bytes += strlen(note);
        lanes->notes_left_out = lanes->note_bytes > MOST_NOTE_BYTES;
        if (lanes->notes_left_out)
            return 0;
    }
    return pp_page_string(page, note);
}

void pp_page_lanes_add(struct pp_page_lanes *lanes, const struct pp_lane_key *key, const struct pp_mark *mark)
{
    bool *failed = &lanes->page->w.failed;
    struct lane *lane = *failed ? NULL : lane_for(lanes, key);
    if (!lane)
        return;
    if (mark->exact_cycles && !lane->lengths)
        *failed |= !(lane->lengths = calloc(1, sizeof *lane->lengths));
    if (mark->exact_cycles && lane->lengths)
        pp_distribution_add(lane->lengths, mark->exact_cycles);

    struct item item = {.begin = mark->begin,
                        .end = PP_MAX(mark->begin, mark->end),
                        .flags = mark->flags | (lane->key.of_values ? PP_MARK_HAS_VALUE : 0),
                        .depth = mark->depth,
                        .value = mark->value};
    if (lane->binned) {
        add_to_bins(lanes, lane, &item);
        return;
    }
    item.label = mark->label ? pp_page_string(lanes->page, mark->label) : 0;
    item.note = keep_note(lanes, mark->note);
    if (!PP_RESERVE(lane->items, lane->capacity, lane->count + 1)) {
        *failed = true;
        return;
    }
    item.count = lane->count;
    lane->items[lane->count++] = item;
    if (++lanes->item_count > MOST_ITEMS)
        bin_the_fullest(lanes);
}

/* Outside bins, `count` is the order of arrival. */
static int by_beginning(const void *left, const void *right)
{
    const struct item *a = left, *b = right;
    if (a->begin != b->begin)
        return a->begin < b->begin ? -1 : 1;
    if (a->depth != b->depth)
        return a->depth < b->depth ? -1 : 1;
    return (a->count > b->count) - (a->count < b->count);
}

/* The time since the beginning of the one before, its length, label and note, its depth and flags, and then
 * what the flags announce. Returns how many there are. */
static size_t pack_items(const struct lane *lane, struct pp_buffer *bytes)
{
    size_t count = 0;
    uint64_t before = 0;
    for (const struct item *item = lane->items; item < lane->items + lane->count; item++) {
        if (lane->binned && !item->count && item->value == 0)
            continue;
        pp_pack_whole(bytes, item->begin - before);
        pp_pack_whole(bytes, item->end - item->begin);
        pp_pack_whole(bytes, item->label);
        pp_pack_whole(bytes, item->note);
        pp_pack_whole(bytes, item->depth << DEPTH_SHIFT | item->flags);
        if (item->flags & PP_MARK_HAS_VALUE)
            pp_pack_real(bytes, item->value);
        if (item->flags & HAS_MOST)
            pp_pack_real(bytes, item->most);
        if (item->flags & HAS_COUNT)
            pp_pack_whole(bytes, item->count);
        before = item->begin;
        count++;
    }
    return count;
}

static void put_lengths(struct writer *w, json_t *array, const struct pp_distribution *lengths)
{
    for (size_t bin = 0; bin < PP_DISTRIBUTION_BINS; bin++) {
        if (!lengths->bins[bin])
            continue;
        push_count(w, array, pp_distribution_bin_top(lengths, bin));
        push_count(w, array, lengths->bins[bin]);
    }
}

void pp_page_lanes_put(struct pp_page_lanes *lanes, json_t *timeline)
{
    static const char *const roles[] = {"gaps",     "losses",  "halts", "handler", "task",
                                        "variable", "counter", "text",  "imported"};
    struct writer *w = &lanes->page->w;
    put(w, timeline, "lanes_left_out", json_boolean(lanes->lanes_left_out));
    put(w, timeline, "notes_left_out", json_boolean(lanes->notes_left_out));
    json_t *array = put(w, timeline, "lanes", json_array());
    for (struct lane *lane = lanes->lanes; !w->failed && lane < lanes->lanes + lanes->count; lane++) {
        json_t *object = push(w, array, json_object());
        put(w, object, "role", json_string(roles[lane->key.role]));
        put(w, object, "group", json_incref(json_array_get(lanes->page->strings, lane->group)));
        put(w, object, "name", json_incref(json_array_get(lanes->page->strings, lane->name)));
        put_count(w, object, "core", lane->key.core);
        put_count(w, object, "id", lane->key.id);
        put(w, object, "of_values", json_boolean(lane->key.of_values));
        put(w, object, "summarised", json_boolean(lane->binned));
        if (lane->lengths)
            put_lengths(w, put(w, object, "lengths", json_array()), lane->lengths);
        struct pp_buffer bytes = {0};
        qsort(lane->items, lane->count, sizeof *lane->items, by_beginning);
        put_count(w, object, "count", pack_items(lane, &bytes));
        put(w, object, "packed", pp_pack_finish(&bytes));
    }
}
