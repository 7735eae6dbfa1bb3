/* imported.h: what every import of a Cortex-M's trace shares: sending its events on, and saying what a
 * capture cannot tell. */
#pragma once
#include "formats/import/elf_fit.h"
#include "formats/input_reader.h"

enum {
    PP_IMPORTED_INTERVAL_CLASSES = 64,
};

/* Start with one that is all zeros but for `input` and `timing`. */
struct pp_imported {
    struct pp_input *input;
    enum pp_timing timing;
    struct pp_event_list events; /* Waiting to be sent. */
    uint64_t end_ns;

    bool has_begun;
    struct pp_elf_fit fit;
    /* The times from one sample to the next, by their highest bit. */
    uint64_t last_sample_ns;
    uint64_t interval_counts[PP_IMPORTED_INTERVAL_CLASSES], interval_sums_ns[PP_IMPORTED_INTERVAL_CLASSES];
};

bool pp_imported_send(struct pp_imported *capture, pp_error *err);

#define PP_IMPORTED_WARN(capture, code, ...) \
    pp_event_list_add_text(&(capture)->events, PP_EVENT_WARNING, (capture)->end_ns, code, __VA_ARGS__)
#define PP_IMPORTED_SET(capture, setting, ...) \
    pp_event_list_add_text(&(capture)->events, PP_EVENT_SETTING, (capture)->end_ns, setting, __VA_ARGS__)

/* Sends the rest, with the warnings. `packets` counts those of every kind. */
bool pp_imported_finish(struct pp_imported *capture, uint64_t samples, uint64_t packets, pp_error *err);
void pp_imported_free(struct pp_imported *capture);
