/* placing.c: gives each span the lowest lane of its unit that it fits in, and sends the events. */
#include <stdlib.h>

#include "base/array.h"
#include "formats/import/spans/span_import.h"

enum {
    BATCH_EVENTS = 2048,
    MOST_UNIT_LANES = 4096,
    MOST_LONE_LANES = 8, /* Starts that never stop hold a lane for ever, so further ones become instants. */
    /* Names are sent again after so many marks, so that damage to a recording does not lose them for good. */
    RESTATE_MARKS = 16384,
};

struct lane;

struct open_span {
    struct lane *lane;
    struct open_span *outer;
    uint64_t end, key, order;
    unsigned depth;
    uint32_t unit;
    uint16_t name;
    bool nests, unpaired;
    char note[];
};

struct lane {
    struct open_span *innermost;
    uint64_t stated; /* The round in which it was last described. */
    uint16_t number;
};

struct unit {
    uint16_t *lanes;
    size_t count, capacity;
    unsigned lone_starts;
};

struct placing {
    struct pp_span_import *import;
    struct unit *units;
    struct lane lanes[PP_MOST_LANES];
    size_t lane_count;
    uint64_t name_stated[PP_MOST_SPAN_NAMES];
    struct pp_heap open;
    uint64_t marks, origin, now_ns;
    struct pp_event_list events;
};

/* Of two that end together, the inner one began later. */
static int compare_ends(const void *left, const void *right)
{
    const struct open_span *a = left, *b = right;
    return a->end != b->end ? pp_compare_numbers(a->end, b->end) : pp_compare_numbers(b->order, a->order);
}

static bool send(struct placing *placing, pp_error *err)
{
    if (placing->events.out_of_memory)
        return pp_fail_memory(err);
    struct pp_batch batch = pp_event_list_batch(&placing->events, PP_TIMES_EXACT, placing->now_ns);
    placing->import->input->sink.take(placing->import->input->sink.context, &batch);
    pp_event_list_clear(&placing->events);
    return true;
}

/* Returns the picoseconds that are left over, in their place in a mark's value. */
static uint32_t pass_time(struct placing *placing, uint64_t time)
{
    unsigned ticks_per_ns = placing->import->ticks_per_ns;
    placing->now_ns = (time - placing->origin) / ticks_per_ns;
    return (uint32_t)((time - placing->origin) % ticks_per_ns * 1000 / ticks_per_ns) << PP_MARK_PS_SHIFT;
}

static void add_note(struct placing *placing, const char *note)
{
    if (*note)
        pp_event_list_add_text(&placing->events, PP_EVENT_SPAN_NOTE, placing->now_ns, 0, "%s", note);
}

static bool close_until(struct placing *placing, uint64_t time, pp_error *err)
{
    while (placing->open.count && ((struct open_span *)placing->open.items[0])->end <= time) {
        struct open_span *span = pp_heap_pop(&placing->open);
        uint32_t value = pass_time(placing, span->end) | span->name;
        add_note(placing, span->note);
        pp_event_list_add(&placing->events, PP_EVENT_SPAN_END, placing->now_ns, value, span->lane->number);
        span->lane->innermost = span->outer;
        placing->units[span->unit].lone_starts -= span->unpaired;
        free(span);
        if (placing->events.count >= BATCH_EVENTS && !send(placing, err))
            return false;
    }
    return true;
}

/* The unit's count of lanes if none fits. */
static size_t slot_for(const struct placing *placing, const struct unit *unit, const struct pp_mark *mark)
{
    size_t lowest_free = unit->count;
    for (size_t slot = 0; slot < unit->count; slot++) {
        const struct open_span *outer = placing->lanes[unit->lanes[slot]].innermost;
        if (!outer && !mark->nests)
            return slot;
        if (!outer)
            lowest_free = PP_MIN(lowest_free, slot);
        else if (mark->nests && outer->nests && outer->key == mark->key && outer->end >= mark->end)
            return slot;
    }
    return lowest_free;
}

static bool refuse(const struct placing *placing, const struct pp_mark *mark, const char *what, int limit,
                   pp_error *err)
{
    const struct pp_span_import *import = placing->import;
    return pp_fail(err, PP_E_FORMAT, "%s needs more than the limit of %d %s, on %.80s",
                   import->input->stream.path, limit, what, import->units.titles[mark->unit].text);
}

static bool add_lane(struct placing *placing, const struct pp_mark *mark, pp_error *err)
{
    struct unit *unit = &placing->units[mark->unit];
    if (unit->count == MOST_UNIT_LANES)
        return refuse(placing, mark, "overlapping spans", MOST_UNIT_LANES, err);
    if (placing->lane_count == PP_MOST_LANES)
        return refuse(placing, mark, "lanes in all", PP_MOST_LANES, err);
    if (!PP_RESERVE(unit->lanes, unit->capacity, unit->count + 1))
        return pp_fail_memory(err);
    placing->lanes[placing->lane_count].number = (uint16_t)placing->lane_count;
    unit->lanes[unit->count++] = (uint16_t)placing->lane_count++;
    return true;
}

static void state_names(struct placing *placing, const struct pp_mark *mark, size_t slot)
{
    const struct pp_span_import *import = placing->import;
    const struct unit *unit = &placing->units[mark->unit];
    struct lane *lane = &placing->lanes[unit->lanes[slot]];
    uint64_t round = 1 + placing->marks++ / RESTATE_MARKS;
    if (lane->stated != round) {
        const struct pp_title *title = &import->units.titles[mark->unit];
        char *group = import->groups.titles[title->group].text;
        for (char *bar = group; (bar = strchr(bar, '|'));)
            *bar = '/';
        pp_event_list_add_text(&placing->events, PP_EVENT_LANE, placing->now_ns, lane->number, "%u|%zu|%s|%s",
                               unit->lanes[0], slot, group, title->text);
    }
    lane->stated = round;
    if (mark->kind == PP_MARK_VALUE || placing->name_stated[mark->name] == round)
        return;
    pp_event_list_add_text(&placing->events, PP_EVENT_SPAN_NAME, placing->now_ns, mark->name, "%s",
                           pp_name_table_text(&import->names, mark->name));
    placing->name_stated[mark->name] = round;
}

static bool open_span(struct placing *placing, struct lane *lane, const struct pp_mark *mark, pp_error *err)
{
    unsigned depth = lane->innermost ? lane->innermost->depth + 1 : 1;
    if (depth > PP_MOST_SPAN_DEPTH)
        return refuse(placing, mark, "nested spans", PP_MOST_SPAN_DEPTH, err);
    size_t note_size = strlen(mark->note) + 1;
    struct open_span *span = malloc(sizeof *span + note_size);
    if (!span)
        return pp_fail_memory(err);
    *span = (struct open_span){lane,  lane->innermost, mark->end,  mark->key,   placing->marks,
                               depth, mark->unit,      mark->name, mark->nests, mark->unpaired};
    memcpy(span->note, mark->note, note_size);
    if (!pp_heap_push(&placing->open, span)) {
        free(span);
        return pp_fail_memory(err);
    }
    lane->innermost = span;
    placing->units[mark->unit].lone_starts += mark->unpaired;
    return true;
}

static bool take_mark(void *context, const struct pp_mark *mark, pp_error *err)
{
    struct placing *placing = context;
    struct pp_event_list *events = &placing->events;
    if (!close_until(placing, mark->time, err) || (events->count >= BATCH_EVENTS && !send(placing, err)))
        return false;
    const struct unit *unit = &placing->units[mark->unit];
    bool is_span = mark->kind == PP_MARK_SPAN && !(mark->unpaired && unit->lone_starts == MOST_LONE_LANES);
    size_t slot = is_span ? slot_for(placing, unit, mark) : 0;
    if (slot == unit->count && !add_lane(placing, mark, err))
        return false;
    uint16_t lane = unit->lanes[slot];
    uint32_t value = pass_time(placing, mark->time) | mark->name | (mark->unpaired ? PP_MARK_UNPAIRED : 0);
    state_names(placing, mark, slot);
    if (is_span) {
        pp_event_list_add(events, PP_EVENT_SPAN_BEGIN, placing->now_ns, value, lane);
        return open_span(placing, &placing->lanes[lane], mark, err);
    }
    if (mark->kind == PP_MARK_VALUE) {
        uint64_t bits;
        memcpy(&bits, &mark->value, sizeof bits);
        pp_event_list_add(events, PP_EVENT_LANE_VALUE_UPPER, placing->now_ns, (uint32_t)(bits >> 32), lane);
        pp_event_list_add(events, PP_EVENT_LANE_VALUE, placing->now_ns, (uint32_t)bits, lane);
    } else {
        add_note(placing, mark->note);
        pp_event_list_add(events, PP_EVENT_INSTANT, placing->now_ns, value, lane);
    }
    return true;
}

static bool place_all(struct placing *placing, pp_error *err)
{
    struct pp_span_import *import = placing->import;
    if (import->clock_hz)
        pp_event_list_add(&placing->events, PP_EVENT_CLOCK, 0, import->clock_hz, 0);
    /* The notes come first, so that no time range leaves them out. */
    struct pp_batch notes = pp_event_list_batch(&import->notes, PP_TIMES_EXACT, 0);
    pp_event_list_add_batch(&placing->events, &notes);
    placing->events.out_of_memory |= import->notes.out_of_memory;
    return pp_mark_sorter_drain(&import->wholes, take_mark, placing, err) &&
           close_until(placing, UINT64_MAX, err) && send(placing, err);
}

bool pp_span_import_place(struct pp_span_import *import, pp_error *err)
{
    struct placing *placing = calloc(1, sizeof *placing);
    if (!placing)
        return pp_fail_memory(err);
    placing->import = import;
    placing->open.compare = compare_ends;
    placing->origin = import->starts_at_first ? import->first : 0;
    placing->units = calloc(import->units.keys.count + 1, sizeof *placing->units);
    bool ok = placing->units ? place_all(placing, err) : pp_fail_memory(err);
    for (size_t i = 0; placing->units && i < import->units.keys.count; i++)
        free(placing->units[i].lanes);
    for (size_t i = 0; i < placing->open.count; i++)
        free(placing->open.items[i]);
    free(placing->open.items);
    free(placing->units);
    pp_event_list_free(&placing->events);
    free(placing);
    return ok;
}
