/* trace_import.h: from the SWO bytes of any kind of capture to events, with each ITM source as a core. */
#pragma once
#include "formats/import/imported.h"
#include "protocols/tpiu.h"

struct pp_trace_source {
    struct pp_trace_decoder *decoder; /* NULL before its first byte, and once it is known to be skipped. */
    struct pp_event_list events;      /* Held until the source has a core. */
    uint64_t bytes;
    bool is_itm, has_core, is_skipped;
    uint8_t core;
};

/* Start with one that is all zeros but for `capture.input` and `capture.timing`. */
struct pp_trace_import {
    struct pp_imported capture;
    /* By trace ID. The first is the wire itself, which yields the ITM that its frames were found by. */
    struct pp_trace_source sources[PP_TPIU_ID_LAST_SOURCE + 1];
    size_t last_id;
    uint64_t bytes;
    uint8_t cores;
    bool out_of_memory;
    const char *diagnosis; /* Of the latest garbage, if there was any. */
    struct pp_buffer head; /* The first bytes, to say what they are if they are no ITM. */
};

/* Takes bytes as they were on the wire if `trace_id` is 0, else those of one source out of their frames.
 * Fails once it is clear that they are no trace. */
bool pp_trace_import_feed(struct pp_trace_import *import, unsigned trace_id, struct pp_trace_bytes bytes,
                          pp_error *err);
bool pp_trace_import_finish(struct pp_trace_import *import, pp_error *err);
void pp_trace_import_free(struct pp_trace_import *import);
