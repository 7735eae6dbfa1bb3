/* pairing.c: makes a span of each start and its stop, and marks those that have no partner. */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/queue.h>

#include "base/warning.h"
#include "formats/import/spans/span_import.h"

enum {
    BUCKETS = 16384,
    MOST_OPEN = 100000,
    MOST_SEARCHED = PP_MOST_SPAN_DEPTH, /* Starts with the right key and another name. */
};

struct open_start {
    TAILQ_ENTRY(open_start) link;
    struct pp_mark mark;
};

TAILQ_HEAD(bucket, open_start);

struct pairing {
    struct pp_span_import *import;
    struct bucket buckets[BUCKETS]; /* Each in time order. */
    size_t open_count;
    uint64_t lone_starts, lone_stops;
    struct pp_mark first_lone;
};

static struct open_start *find_start(struct pairing *pairing, const struct pp_mark *mark)
{
    struct bucket *bucket = &pairing->buckets[mark->key % BUCKETS];
    bool oldest = mark->pairing == PP_PAIR_OLDEST;
    struct open_start *open = oldest ? TAILQ_FIRST(bucket) : TAILQ_LAST(bucket, bucket);
    for (size_t searched = 0; open && searched < MOST_SEARCHED;
         open = oldest ? TAILQ_NEXT(open, link) : TAILQ_PREV(open, bucket, link)) {
        if (open->mark.key != mark->key || open->mark.pairing == PP_PAIR_NEVER)
            continue;
        if (mark->pairing != PP_PAIR_LATEST_OF_NAME || open->mark.name == mark->name)
            return open;
        searched++;
    }
    return NULL;
}

static void note_lone(struct pairing *pairing, struct pp_mark *mark)
{
    mark->unpaired = true;
    if (pairing->lone_starts + pairing->lone_stops == 0 || mark->order < pairing->first_lone.order)
        pairing->first_lone = *mark;
    ++*(mark->kind == PP_MARK_START ? &pairing->lone_starts : &pairing->lone_stops);
}

/* `stop` is NULL if none came. */
static bool close_start(struct pairing *pairing, struct open_start *open, const struct pp_mark *stop,
                        uint64_t end, pp_error *err)
{
    struct pp_mark *span = &open->mark;
    TAILQ_REMOVE(&pairing->buckets[span->key % BUCKETS], open, link);
    pairing->open_count--;
    if (!stop)
        note_lone(pairing, span);
    else if (strcmp(stop->note, span->note) != 0)
        pp_mark_add_note(span, PP_SLICE(""), (struct pp_slice){stop->note, strlen(stop->note)});
    span->kind = PP_MARK_SPAN;
    span->end = end;
    bool ok = pp_mark_sorter_add(&pairing->import->wholes, span, err);
    free(open);
    return ok;
}

static bool take_start(struct pairing *pairing, const struct pp_mark *mark, pp_error *err)
{
    struct open_start *earlier = mark->pairing == PP_PAIR_ONLY ? find_start(pairing, mark) : NULL;
    if (earlier && !close_start(pairing, earlier, NULL, mark->time, err))
        return false;
    if (pairing->open_count == MOST_OPEN) {
        pp_fail(err, PP_E_FORMAT, "%s has more than the limit of %d starts that wait for a stop at once",
                pairing->import->input->stream.path, MOST_OPEN);
        return pp_hint(err, "check that the stops were logged, with the same IDs as their starts");
    }
    struct open_start *open = calloc(1, sizeof *open);
    if (!open)
        return pp_fail_memory(err);
    memcpy(&open->mark, mark, pp_mark_size(mark));
    TAILQ_INSERT_TAIL(&pairing->buckets[mark->key % BUCKETS], open, link);
    pairing->open_count++;
    return true;
}

static bool take_half(void *context, const struct pp_mark *mark, pp_error *err)
{
    struct pairing *pairing = context;
    if (mark->kind == PP_MARK_START)
        return take_start(pairing, mark, err);
    struct open_start *open = find_start(pairing, mark);
    if (open)
        return close_start(pairing, open, mark, mark->time, err);
    struct pp_mark point = {0};
    memcpy(&point, mark, pp_mark_size(mark));
    note_lone(pairing, &point);
    point.kind = PP_MARK_POINT;
    return pp_mark_sorter_add(&pairing->import->wholes, &point, err);
}

static void warn(const struct pairing *pairing)
{
    struct pp_span_import *import = pairing->import;
    const struct pp_title *unit = &import->units.titles[pairing->first_lone.unit];
    pp_event_list_add_text(&import->notes, PP_EVENT_WARNING, 0, PP_WARN_UNPAIRED,
                           "%" PRIu64 " %s no stop, and %" PRIu64
                           " %s no start; they are left out of the busy "
                           "shares and the lengths. The first is '%s' on %s, %s",
                           pairing->lone_starts, pairing->lone_starts == 1 ? "start has" : "starts have",
                           pairing->lone_stops, pairing->lone_stops == 1 ? "stop has" : "stops have",
                           pp_name_table_text(&import->names, pairing->first_lone.name),
                           import->groups.titles[unit->group].text, unit->text);
}

bool pp_span_import_pair(struct pp_span_import *import, pp_error *err)
{
    struct pairing *pairing = calloc(1, sizeof *pairing);
    if (!pairing)
        return pp_fail_memory(err);
    pairing->import = import;
    for (size_t i = 0; i < BUCKETS; i++)
        TAILQ_INIT(&pairing->buckets[i]);
    bool ok = pp_mark_sorter_drain(&import->halves, take_half, pairing, err);
    for (size_t i = 0; i < BUCKETS; i++) {
        for (struct open_start *open = TAILQ_FIRST(&pairing->buckets[i]), *next; open; open = next) {
            next = TAILQ_NEXT(open, link);
            if (ok)
                ok = close_start(pairing, open, NULL, import->last, err);
            else
                free(open);
        }
    }
    if (ok && pairing->lone_starts + pairing->lone_stops)
        warn(pairing);
    free(pairing);
    return ok;
}
