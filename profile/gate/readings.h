/* readings.h: the figures of a run that can be compared or limited, in one list. */
#pragma once
#include "base/error.h"
#include "profile/measure.h"
#include "profile/summary.h"

enum pp_subject {
    PP_SUBJECT_CPU,
    PP_SUBJECT_FUNCTION,
    PP_SUBJECT_EXCEPTION,
    PP_SUBJECT_TASK,
    PP_SUBJECT_COUNTER,
    PP_SUBJECT_QUALITY, /* Of the run itself. It has no readings. */
    PP_SUBJECTS
};

enum pp_aspect {
    PP_ASPECT_SHARE,
    PP_ASPECT_PER_SECOND,
    PP_ASPECT_MEAN_CYCLES,
    PP_ASPECT_MAX_CYCLES,
    PP_ASPECT_MAX_OWN_CYCLES,
};

struct pp_reading {
    enum pp_subject subject;
    enum pp_aspect aspect;
    unsigned core;
    char *key;        /* What stays the same from build to build: "fir_filter", "IRQ 28", "cycles@core0". */
    const char *name; /* For a handler its function, and for a counter its event. Otherwise the key. */
    const char *aliases; /* A counter's other spellings, with blanks between. */
    struct pp_measure measure;
    const char *doubt; /* Why the measure lacks a bound; NULL if it has both. */
};

struct pp_readings {
    const struct pp_summary *summary;
    struct pp_reading *items;
    size_t count, capacity;
};

/* The summary must outlive the readings, which must be freed even on failure. */
bool pp_readings_take(struct pp_readings *readings, const struct pp_summary *summary, pp_error *err);
void pp_readings_free(struct pp_readings *readings);

/* Whether the run captured that kind of subject at all. */
bool pp_readings_cover(const struct pp_readings *readings, enum pp_subject subject);

/* NULL if the run has none like it. */
const struct pp_reading *pp_readings_find(const struct pp_readings *readings, const struct pp_reading *like);

/* The same, or else a zero for what was watched and never seen. False if the run says nothing of it. */
bool pp_readings_counterpart(const struct pp_readings *readings, const struct pp_reading *like,
                             struct pp_reading *counterpart);

struct pp_range pp_reading_change(const struct pp_reading *before, const struct pp_reading *after,
                                  double deviate);

/* An extreme says nothing of how far another run's could differ. */
static inline bool pp_aspect_is_extreme(enum pp_aspect aspect)
{
    return aspect == PP_ASPECT_MAX_CYCLES || aspect == PP_ASPECT_MAX_OWN_CYCLES;
}

/* The length of a function's name without what the compiler adds to its clones, like ".constprop.0". */
size_t pp_source_name_length(const char *name);

/* As budget files and JSON spell them: "function", "per_s". */
const char *pp_subject_name(enum pp_subject subject);
const char *pp_aspect_name(enum pp_aspect aspect);

struct pp_phrase {
    char text[320];
};

/* "CPU load", "fir_filter on core 1", "TIM2_IRQHandler (IRQ 28)" */
struct pp_phrase pp_reading_title(const struct pp_readings *readings, const struct pp_reading *reading);

/* "12.34%", "1.5 M/s", "400 cycles" */
struct pp_phrase pp_amount_phrase(enum pp_aspect aspect, double value);

/* "+1.25 points", "-20 k/s" */
struct pp_phrase pp_change_phrase(enum pp_aspect aspect, double change);

/* "+1.02 to +1.48", "at least 11.90%"; "" if it has no ends. */
struct pp_phrase pp_range_phrase(enum pp_aspect aspect, struct pp_range range, bool is_change);
