/* diff.h: what changed between two runs, apart from what is noise. */
#pragma once
#include "profile/gate/readings.h"

enum pp_trend {
    PP_TREND_UP,
    PP_TREND_DOWN,
    PP_TREND_UNKNOWN, /* Something other than sampling error keeps it from being told. */
    PP_TREND_NOISE,
};

struct pp_change {
    const struct pp_reading *reading; /* The new run's, unless only the old one has it. */
    struct pp_phrase title;
    bool in_old, in_new;         /* Whether it was seen. */
    double old_value, new_value; /* NAN if that run says nothing of it. */
    struct pp_range change;
    enum pp_trend trend;
    const char *doubt; /* Why the trend is unknown. */
};

struct pp_diff {
    struct pp_readings old_run, new_run;
    struct pp_change *changes; /* By subject, and then the largest first. */
    size_t count, capacity;
    size_t compared;                         /* The intervals hold for so many figures at once. */
    struct pp_phrase notes[PP_SUBJECTS + 3]; /* How the runs differ in what they are. */
    size_t note_count;
};

/* The summaries must outlive the diff, which must be freed even on failure. Refuses runs with nothing in
 * common. */
bool pp_diff_make(struct pp_diff *diff, const struct pp_summary *old_run, const struct pp_summary *new_run,
                  pp_error *err);
void pp_diff_free(struct pp_diff *diff);
