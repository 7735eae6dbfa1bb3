/* span_import.h: what the imports of named spans share. A reader adds marks in any order. Finishing pairs the
 * starts with the stops, gives each span a lane, and sends the events in time order. */
#pragma once
#include "base/event_list.h"
#include "base/name_table.h"
#include "formats/import/cells.h"
#include "formats/import/spans/sorter.h"
#include "formats/input_reader.h"

/* Things that a file names by a key, and may give a title later. */
struct pp_titled {
    struct pp_name_table keys;
    struct pp_title {
        char *text;
        uint32_t group;
    } * titles;
    size_t capacity;
};

/* Start with one that is all zeros but for the first four fields. */
struct pp_span_import {
    struct pp_input *input;
    unsigned ticks_per_ns; /* 1 or 1000. */
    uint32_t clock_hz;     /* 0 if lengths are times, not cycles. */
    bool starts_at_first;  /* The file's clock has no meaningful zero. */

    struct pp_event_list notes; /* The reader's warnings, which are sent last. */
    struct pp_name_table names;
    struct pp_titled groups, units;
    struct pp_mark_sorter halves, wholes;
    uint64_t count, first, last;
    bool has_more_names;
};

/* Each finds or makes the number for `key`. `title` is used only if it is new. */
bool pp_span_import_group(struct pp_span_import *import, struct pp_slice key, const char *title,
                          uint32_t *group, pp_error *err);
bool pp_span_import_unit(struct pp_span_import *import, uint32_t group, uint64_t key, const char *title,
                         uint32_t *unit, pp_error *err);
bool pp_titled_rename(struct pp_titled *titled, uint32_t number, const char *title, pp_error *err);

/* Fills in the mark's `name` and `order`. */
bool pp_span_import_add(struct pp_span_import *import, struct pp_mark *mark, const char *name, pp_error *err);

bool pp_span_import_finish(struct pp_span_import *import, pp_error *err);
void pp_span_import_free(struct pp_span_import *import);

/* Appends "key=value" to a note, as far as there is room. */
void pp_mark_add_note(struct pp_mark *mark, struct pp_slice key, struct pp_slice value);

/* The two steps of finishing: from `halves` to `wholes`, and from those to the sink. */
bool pp_span_import_pair(struct pp_span_import *import, pp_error *err);
bool pp_span_import_place(struct pp_span_import *import, pp_error *err);
