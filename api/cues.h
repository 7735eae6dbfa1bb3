/* cues.h: what starts and ends a run that nobody watches. All but `pp_session_start_cued` is for live.c. */
#pragma once
#include <stdatomic.h>

#include "api/options.h"

enum {
    PP_LONGEST_CUE_TEXT = 200
};

/* Start with one that is all zeros. It must outlive the session. */
struct pp_cue_sheet {
    bool wait_reset;        /* The run's time starts at the next reset. */
    bool may_be_flashed;    /* Stretches in which the target holds other firmware are left out. */
    const char *until_text; /* Ends the run when the firmware prints it. May be NULL. */
    const char *until;      /* "VAR=VALUE". May be NULL. */

    /* Set by the capture's thread. */
    atomic_bool watching; /* A reset from now on will be noticed. */
    atomic_bool started;
    atomic_bool reached; /* The text or the value. */

    /* The caller writes `failure` and then sets `failed`, before it stops the session. The recording then
     * says that the run failed. */
    pp_error failure;
    atomic_bool failed;
};

/* As pp_session_start. */
struct pp_session *pp_session_start_cued(const struct pp_options *options, struct pp_cue_sheet *sheet,
                                         pp_error *err);

struct pp_cues;

/* Stands between a source and `sink`. Refuses, without a probe, what the target or the ELF cannot do. */
struct pp_cues *pp_cues_new(struct pp_cue_sheet *sheet, const struct pp_options *options,
                            struct pp_symbols *symbols, struct pp_sink sink, pp_error *err);
void pp_cues_free(struct pp_cues *cues);

/* In place of pp_source_step. It may hold events back, until it is known which firmware they are from. */
bool pp_cues_step(struct pp_cues *cues, struct pp_source *source, pp_error *err);

/* Takes the source's last events; pp_cues_finish then sends on what is left. */
struct pp_sink pp_cues_input(struct pp_cues *cues);
void pp_cues_finish(struct pp_cues *cues);
