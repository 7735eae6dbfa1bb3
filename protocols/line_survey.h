/* line_survey.h: finding the line code and baud rate of a channel from its edges, and whether it is SWO. */
#pragma once
#include "protocols/line_code.h"

enum {
    PP_SURVEY_EDGES = 4096, /* The most that are looked at. */
};

enum pp_line_finding {
    PP_LINE_NOTHING, /* No rate fits. */
    PP_LINE_BYTES,   /* It carries bytes, but they are no trace. */
    PP_LINE_TRACE,
};

struct pp_line_survey {
    enum pp_line_finding finding;
    struct pp_line_timing timing;
    uint64_t packets;
    double short_pulse_ps; /* Glitches aside. 0 with too few edges. */
};

/* A `baud` other than 0 limits the search to within a few percent of it. False if memory ran out. */
bool pp_line_survey(struct pp_edges edges, uint32_t baud, struct pp_line_survey *survey);
