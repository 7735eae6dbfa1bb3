/* paths.h: a run's samples and stacks, added up by where they were taken. */
#pragma once
#include "formats/export.h"
#include "profile/stacks.h"

struct pp_path {
    unsigned core;
    const char *task;                    /* NULL if unknown. */
    bool is_stack;                       /* If not, it is a sampled PC, with what it was inlined into. */
    const struct pp_named_frame *frames; /* Innermost first. Sleep is one of its own, "[sleep]". */
    size_t depth;
    uint64_t count;
};

/* Whether there are stacks to give. With a context there are none, since nothing places them in it. */
bool pp_paths_have_stacks(const struct pp_summary *summary);

/* Gives each distinct path once; it is valid during the call. The export is drained on the way. Fails, saying
 * what to record, if there are none. */
bool pp_paths_each(struct pp_export *export, const char *format,
                   void (*take_path)(void *context, const struct pp_path *path), void *context,
                   pp_error *err);
