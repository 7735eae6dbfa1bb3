#include "formats/import/spans/chrome_event.h"

#include <math.h>
#include <stdio.h>

#include "base/array.h"
#include "formats/import/spans/json_text.h"

#define TIME_ZERO (INT64_C(1) << 62) /* Time stamps may be negative. */

/* So that a thread, a category and a counter of one name are three units. */
enum unit_kind {
    THREAD = 1,
    PROCESS_WIDE,
    ASYNC,
    COUNTER,
};

struct event {
    struct pp_slice ph, name, cat, ts, dur, pid, tid, id, id2, scope, s, args;
    struct pp_span_import *import;
    char title[PP_SPAN_TEXT_SIZE]; /* Its name, as text. */
    uint32_t group;
    struct pp_mark mark;
};

static bool parse(struct pp_slice text, struct event *event)
{
    const struct {
        struct pp_slice key, *value;
    } fields[] = {
        {PP_SLICE("ph"), &event->ph},   {PP_SLICE("name"), &event->name},
        {PP_SLICE("cat"), &event->cat}, {PP_SLICE("ts"), &event->ts},
        {PP_SLICE("dur"), &event->dur}, {PP_SLICE("pid"), &event->pid},
        {PP_SLICE("tid"), &event->tid}, {PP_SLICE("id"), &event->id},
        {PP_SLICE("id2"), &event->id2}, {PP_SLICE("scope"), &event->scope},
        {PP_SLICE("s"), &event->s},     {PP_SLICE("args"), &event->args},
    };
    for (size_t i = 0; i < PP_COUNT(fields); i++)
        *fields[i].value = PP_SLICE("");
    for (struct pp_slice key, value; pp_json_next_member(&text, &key, &value);)
        for (size_t i = 0; i < PP_COUNT(fields); i++)
            if (key.size == fields[i].key.size && pp_slice_is(key, fields[i].key.at))
                *fields[i].value = value;
    event->ph = pp_json_bare(event->ph);
    pp_json_text(event->name, event->title, sizeof event->title);
    return text.size == 0 && event->ph.size == 1;
}

static uint64_t hash(uint64_t seed, struct pp_slice value)
{
    value = pp_json_bare(value);
    return pp_hash_bytes(pp_hash_bytes(seed, "", 1), value.at, value.size);
}

/* "thread 7" for a number, and a text as it is. */
static void title_for(const char *what, struct pp_slice id, char title[PP_SPAN_TEXT_SIZE])
{
    char text[PP_SPAN_TEXT_SIZE - 16];
    pp_json_text(id.size ? id : PP_SLICE("0"), text, sizeof text);
    bool is_number = text[strspn(text, "-0123456789")] == '\0';
    char *end = is_number ? stpcpy(stpcpy(title, what), " ") : title;
    memcpy(end, text, strlen(text) + 1);
}

static bool find_process(struct event *event, pp_error *err)
{
    char title[PP_SPAN_TEXT_SIZE];
    title_for("process", event->pid, title);
    return pp_span_import_group(event->import, (struct pp_slice){title, strlen(title)}, title, &event->group,
                                err);
}

static bool find_unit(struct event *event, enum unit_kind kind, const char *title, pp_error *err)
{
    return pp_span_import_unit(event->import, event->group,
                               hash(kind, (struct pp_slice){title, strlen(title)}), title, &event->mark.unit,
                               err);
}

static bool find_thread(struct event *event, pp_error *err)
{
    char title[PP_SPAN_TEXT_SIZE];
    title_for("thread", event->tid, title);
    return find_unit(event, THREAD, title, err);
}

static bool take_metadata(struct event *event, pp_error *err)
{
    char title[PP_SPAN_TEXT_SIZE] = "";
    for (struct pp_slice key, value; pp_json_next_member(&event->args, &key, &value);)
        if (pp_slice_is(key, "name"))
            pp_json_text(value, title, sizeof title);
    struct pp_slice what = pp_json_bare(event->name);
    if (*title && pp_slice_is(what, "process_name"))
        return pp_titled_rename(&event->import->groups, event->group, title, err);
    return !*title || !pp_slice_is(what, "thread_name") ||
           (find_thread(event, err) && pp_titled_rename(&event->import->units, event->mark.unit, title, err));
}

static bool add(struct event *event, enum pp_mark_kind kind, pp_error *err)
{
    for (struct pp_slice key, value; pp_json_next_member(&event->args, &key, &value);) {
        char text[PP_SPAN_TEXT_SIZE];
        pp_json_text(value, text, sizeof text);
        pp_mark_add_note(&event->mark, key, (struct pp_slice){text, strlen(text)});
    }
    event->mark.kind = (uint8_t)kind;
    event->mark.nests = true;
    return pp_span_import_add(event->import, &event->mark, *event->title ? event->title : "[no name]", err);
}

static bool add_to_thread(struct event *event, enum pp_mark_kind kind, pp_error *err)
{
    if (!find_thread(event, err))
        return false;
    event->mark.key = event->mark.unit;
    return add(event, kind, err);
}

static bool add_instant(struct event *event, pp_error *err)
{
    struct pp_slice scope = pp_json_bare(event->s);
    bool is_global = pp_slice_is(scope, "g");
    if (!is_global && !pp_slice_is(scope, "p"))
        return add_to_thread(event, PP_MARK_POINT, err);
    return (!is_global ||
            pp_span_import_group(event->import, PP_SLICE("global"), "global", &event->group, err)) &&
           find_unit(event, PROCESS_WIDE, "instants", err) && add(event, PP_MARK_POINT, err);
}

/* An operation is known by its category, scope and ID, and may pass from one process to another unless the ID
 * is a local one. Those of the older kind (S, F) do not nest, and are known by their names too. */
static bool add_async(struct event *event, enum pp_mark_kind kind, bool is_nestable, pp_error *err)
{
    uint64_t key = hash(hash(hash(ASYNC, event->cat), event->scope), event->id);
    for (struct pp_slice which, id; pp_json_next_member(&event->id2, &which, &id);)
        key = hash(pp_slice_is(which, "local") ? hash(key, event->pid) : key, id);
    event->mark.key = is_nestable ? key : hash(key, event->name);
    event->mark.pairing = *event->title ? PP_PAIR_LATEST_OF_NAME : PP_PAIR_LATEST;
    char title[PP_SPAN_TEXT_SIZE] = "async ";
    size_t used = strlen(title);
    pp_json_text(event->cat, title + used, sizeof title - used);
    if (!title[used])
        title[used - 1] = '\0';
    return find_unit(event, ASYNC, title, err) && add(event, kind, err);
}

static enum pp_chrome_outcome add_counter(struct event *event, pp_error *err)
{
    enum pp_chrome_outcome outcome = PP_CHROME_MALFORMED;
    char id[32];
    pp_json_text(event->id, id, sizeof id);
    event->mark.kind = PP_MARK_VALUE;
    for (struct pp_slice key, value; pp_json_next_member(&event->args, &key, &value);) {
        if (!pp_slice_number(pp_json_bare(value), &event->mark.value) || !isfinite(event->mark.value))
            continue;
        char title[PP_SPAN_TEXT_SIZE];
        snprintf(title, sizeof title, "%.140s%s%s %.*s", event->title, *id ? " " : "", id,
                 (int)PP_MIN(key.size, 64), key.at);
        if (!find_unit(event, COUNTER, title, err) ||
            !pp_span_import_add(event->import, &event->mark, "", err))
            return PP_CHROME_FAILED;
        outcome = PP_CHROME_TAKEN;
    }
    return outcome;
}

static bool add_timed(struct event *event, char phase, pp_error *err)
{
    switch (phase) {
    case 'B':
    case 'E':
        return add_to_thread(event, phase == 'B' ? PP_MARK_START : PP_MARK_STOP, err);
    case 'X':
        return add_to_thread(event, PP_MARK_SPAN, err);
    case 'b':
    case 'S':
        return add_async(event, PP_MARK_START, phase == 'b', err);
    case 'e':
    case 'F':
        return add_async(event, PP_MARK_STOP, phase == 'e', err);
    case 'n':
    case 'T':
    case 'p':
        return add_async(event, PP_MARK_POINT, phase == 'n', err);
    default:
        return add_instant(event, err);
    }
}

enum pp_chrome_outcome pp_chrome_event_add(struct pp_span_import *import, struct pp_slice text, char *phase,
                                           pp_error *err)
{
    struct event event = {.import = import};
    if (!parse(text, &event))
        return PP_CHROME_MALFORMED;
    *phase = event.ph.at[0];
    if (!*phase || !strchr("MBEXiIRCbenSFTp", *phase))
        return PP_CHROME_IGNORED;
    int64_t time_ns = 0, length_ns = 0;
    if (*phase != 'M' && !pp_json_thousandths(event.ts, &time_ns))
        return PP_CHROME_MALFORMED;
    if (!find_process(&event, err))
        return PP_CHROME_FAILED;
    event.mark.time = (uint64_t)(TIME_ZERO + time_ns);
    if (*phase == 'M')
        return take_metadata(&event, err) ? PP_CHROME_TAKEN : PP_CHROME_FAILED;
    if (*phase == 'C')
        return add_counter(&event, err);
    if (*phase == 'X' && event.dur.size && !pp_json_thousandths(event.dur, &length_ns))
        return PP_CHROME_MALFORMED;

    /* Chrome leaves out the length of what had not ended when the trace did, and Perfetto gives it as -1. */
    bool ok = true;
    event.mark.end = event.mark.time + (uint64_t)length_ns;
    if (*phase == 'X' && (!event.dur.size || length_ns < 0)) {
        event.mark.pairing = PP_PAIR_NEVER;
        ok = add_to_thread(&event, PP_MARK_START, err);
    } else {
        ok = add_timed(&event, *phase, err);
    }
    return ok ? PP_CHROME_TAKEN : PP_CHROME_FAILED;
}
