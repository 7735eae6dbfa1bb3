/* annotations.h: the texts of the ITM decoder that sigrok and DSView share, as events. */
#pragma once
#include "formats/import/imported.h"
#include "formats/import/text_lines.h"

/* Start with one that is all zeros but for `capture.input`, `capture.timing` and `lines.stream`. */
struct pp_annotations {
    struct pp_imported capture;
    struct pp_text_lines lines;
    uint64_t samples, packets;
    uint64_t trace_ticks;
    bool shows_overflows;
    bool in_text; /* A line break in the firmware's text has split an annotation. */
    unsigned text_port;
};

/* Whether a text is certainly one of that decoder's. */
bool pp_annotation_is_known(struct pp_slice text);

/* False if the text is not one of them. One that comes before its time is dated like the one before it. */
bool pp_annotations_add(struct pp_annotations *annotations, struct pp_slice text, uint64_t time_ns);

/* Takes a line that is no annotation: the rest of a text, or one to skip. */
void pp_annotations_add_other(struct pp_annotations *annotations, struct pp_slice line);

/* Sends the events on once there are enough of them. */
bool pp_annotations_send(struct pp_annotations *annotations, pp_error *err);
bool pp_annotations_finish(struct pp_annotations *annotations, pp_error *err);
