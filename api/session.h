/* session.h: a source of events joined to a profile, live or from a file. For one thread at a time. */
#pragma once
#include "profile/replay.h"
#include "symbols/symbols.h"

struct pp_session;

enum pp_session_state {
    PP_SESSION_STORED, /* Read from a file: nothing will change. */
    PP_SESSION_RUNNING,
    PP_SESSION_FINISHED, /* The duration is over, or it was stopped. */
    PP_SESSION_FAILED,   /* pp_session_stop says why. What was captured until then is still there. */
};

enum pp_session_state pp_session_state(struct pp_session *session);
struct pp_symbols *pp_session_symbols(struct pp_session *session);

/* The caller frees the summary, before the session. */
struct pp_summary *pp_session_summarise(struct pp_session *session, const struct pp_summary_options *options,
                                        pp_error *err);

/* Goes through the run again. `summary` is this session's, which was opened with `replays` or was live and
 * has been stopped. */
bool pp_session_replay(struct pp_session *session, const struct pp_summary *summary,
                       struct pp_replay_sink sink, pp_error *err);

/* Starts the profile afresh. A recording is not affected. */
void pp_session_clear(struct pp_session *session);

/* From now the hotspots count only the samples of this context. */
void pp_session_limit(struct pp_session *session, const struct pp_context *context);

/* Writes the whole of a live run so far as a recording. */
bool pp_session_save(struct pp_session *session, const char *path, pp_error *err);

/* Ends capture, puts back what was changed on the target, and completes the recording. Returns false if the
 * run failed, now or earlier. May be called again, with the same result. */
bool pp_session_stop(struct pp_session *session, pp_error *err);

/* Stops first if need be. NULL is harmless. */
void pp_session_close(struct pp_session *session);
