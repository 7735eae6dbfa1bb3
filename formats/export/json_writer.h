/* json_writer.h: what the parts of the JSON report share. */
#pragma once
#include <jansson.h>

#include "base/buffer.h"
#include "profile/summary.h"

/* Any step can run out of memory. jansson accepts the NULLs that follow, so one flag serves for them all. */
struct writer {
    const struct pp_summary *summary;
    json_t *root;
    bool failed;
};

/* These two take over `value`, and return it for filling in. */
static inline json_t *put(struct writer *w, json_t *object, const char *key, json_t *value)
{
    w->failed |= json_object_set_new(object, key, value) != 0;
    return w->failed ? NULL : value;
}

static inline json_t *push(struct writer *w, json_t *array, json_t *value)
{
    w->failed |= json_array_append_new(array, value) != 0;
    return w->failed ? NULL : value;
}

static inline void put_count(struct writer *w, json_t *object, const char *key, uint64_t count)
{
    put(w, object, key, json_integer((json_int_t)count));
}

static inline void put_known_count(struct writer *w, json_t *object, const char *key, uint64_t count)
{
    if (count)
        put_count(w, object, key, count);
}

static inline void put_known_text(struct writer *w, json_t *object, const char *key, const char *text)
{
    if (text && *text)
        put(w, object, key, json_string(text));
}

static inline void put_share(struct writer *w, json_t *object, struct pp_share share)
{
    put(w, object, "share", json_real(share.value));
    put(w, object, "share_low", json_real(share.low));
    put(w, object, "share_high", json_real(share.high));
}

/* A top-level array that every core adds to. */
static inline json_t *shared_array(struct writer *w, const char *key)
{
    json_t *array = json_object_get(w->root, key);
    return array ? array : put(w, w->root, key, json_array());
}

/* Adds every core's warnings to `array`. */
void pp_json_warnings(struct writer *w, json_t *array, const struct pp_summary *summary);

/* Appends `root` as indented text, and frees it. A lack of memory, as NULL stands for, is noted in `out`. */
void pp_json_finish(json_t *root, struct pp_buffer *out);

/* The whole report; NULL if memory ran out. */
json_t *pp_json_report(const struct pp_summary *summary);

/* The counts of all cores, if there are any. */
void pp_json_counts(struct writer *w);

/* The parts after the hotspots, for the table in json.c. Each writes nothing if `core` does not have it. */
void pp_json_units(struct writer *w, const struct pp_summary *core);
void pp_json_stacks(struct writer *w, const struct pp_summary *core);
void pp_json_branches(struct writer *w, const struct pp_summary *core);
void pp_json_exceptions(struct writer *w, const struct pp_summary *core);
void pp_json_itm(struct writer *w, const struct pp_summary *core);
void pp_json_tasks(struct writer *w, const struct pp_summary *core);
void pp_json_variables(struct writer *w, const struct pp_summary *core);
