#include "api/session.h"

#include <inttypes.h>
#include <stdlib.h>

#include "api/cues.h"
#include "api/firmware.h"
#include "api/live.h"
#include "api/open.h"
#include "base/os/thread.h"
#include "profile/profile.h"

struct pp_session {
    struct pp_symbols *symbols;
    struct pp_lock *lock; /* Guards the profile. */
    struct pp_profile *profile;
    struct pp_live *live; /* NULL for a file. */

    /* For replays. */
    struct pp_input_options input;
    struct pp_time_range range;
};

static void add_to_profile(void *context, const struct pp_batch *batch)
{
    struct pp_session *session = context;
    pp_lock_acquire(session->lock);
    pp_profile_add(session->profile, batch);
    pp_lock_release(session->lock);
}

/* Takes the symbols over. */
static struct pp_session *new_session(struct pp_symbols *symbols, pp_error *err)
{
    if (!symbols)
        return NULL;
    struct pp_session *session = calloc(1, sizeof *session);
    if (!session) {
        pp_symbols_free(symbols);
        pp_fail_memory(err);
        return NULL;
    }
    *session =
        (struct pp_session){.symbols = symbols, .lock = pp_lock_new(), .profile = pp_profile_new(symbols)};
    if (session->lock && session->profile)
        return session;
    pp_session_close(session);
    pp_fail_memory(err);
    return NULL;
}

static void clear_profile(void *session)
{
    pp_session_clear(session);
}

static void cut(void *cutter, const struct pp_batch *batch)
{
    pp_range_cutter_add(cutter, batch);
}

static bool read_file(struct pp_session *session, const char *path, const struct pp_options *options,
                      pp_error *err)
{
    struct pp_range_cutter cutter = {
        .range = options->range, .sink = {add_to_profile, session}, .begin = clear_profile};
    pp_profile_limit(session->profile, &options->context);
    session->input = pp_options_for_input(options);
    session->range = options->range;
    bool ok = (!options->replays || pp_input_hold(path, &session->input.held, err)) &&
              pp_input_read(path, &session->input, session->symbols, (struct pp_sink){cut, &cutter}, err);
    session->input.progress = (struct pp_progress){0};
    pp_profile_finish(session->profile);
    if (!pp_range_cutter_finish(&cutter, path, ok ? err : NULL) || !ok)
        return false;
    if (options->cores.which != PP_CORES_ONE ||
        pp_profile_choose_core(session->profile, options->cores.index))
        return true;
    pp_fail(err, PP_E_ARGUMENT, "%s has nothing of core %" PRIu32, path, options->cores.index);
    return pp_hint(err, "leave out --core to see the cores that it has");
}

struct pp_session *pp_session_open_file(const char *path, const struct pp_options *options, pp_error *err)
{
    struct pp_event_list regions = {0};
    struct pp_session *session = pp_firmware_regions(options, &regions, err)
                                     ? new_session(pp_firmware_load_for(path, options, err), err)
                                     : NULL;
    bool ok = session && read_file(session, path, options, err);
    struct pp_batch batch = pp_event_list_batch(&regions, PP_TIMES_ABSENT, 0);
    if (ok)
        add_to_profile(session, &batch);
    else
        pp_session_close(session);
    pp_event_list_free(&regions);
    return ok ? session : NULL;
}

struct pp_session *pp_session_start(const struct pp_options *options, pp_error *err)
{
    return pp_session_start_cued(options, NULL, err);
}

struct pp_session *pp_session_start_cued(const struct pp_options *options, struct pp_cue_sheet *sheet,
                                         pp_error *err)
{
    if (options->range.from_ns || options->range.to_ns) {
        pp_fail(err, PP_E_ARGUMENT, "--from and --to choose a part of a recording, not of a live run");
        pp_hint(err, "record the run, and give them to `probeprof report`");
        return NULL;
    }
    struct pp_session *session = new_session(pp_firmware_load(options, err), err);
    if (!session)
        return NULL;
    pp_profile_limit(session->profile, &options->context);
    session->live =
        pp_live_start_cued(options, sheet, session->symbols, (struct pp_sink){add_to_profile, session}, err);
    if (session->live)
        return session;
    pp_session_close(session);
    return NULL;
}

enum pp_session_state pp_session_state(struct pp_session *session)
{
    return session->live ? pp_live_state(session->live) : PP_SESSION_STORED;
}

struct pp_symbols *pp_session_symbols(struct pp_session *session)
{
    return session->symbols;
}

struct pp_summary *pp_session_summarise(struct pp_session *session, const struct pp_summary_options *options,
                                        pp_error *err)
{
    pp_lock_acquire(session->lock);
    struct pp_summary *summary = pp_profile_summarise(session->profile, options, err);
    pp_lock_release(session->lock);
    return summary;
}

bool pp_session_replay(struct pp_session *session, const struct pp_summary *summary,
                       struct pp_replay_sink sink, pp_error *err)
{
    struct pp_held_input *held = &session->input.held;
    if (session->live && !held->file && !pp_live_hold(session->live, held, err))
        return false;
    if (!held->file)
        return pp_fail(err, PP_E_ARGUMENT, "this input was not opened to be read again");
    /* A live view may have been cleared on the way. */
    struct pp_time_range range = session->live
                                     ? (struct pp_time_range){.from_ns = (uint64_t)(summary->start_s * 1e9)}
                                     : session->range;
    struct pp_replay *replay = pp_replay_new(summary, session->symbols, range, sink);
    if (!replay)
        return pp_fail_memory(err);
    bool ok = pp_input_read("the input", &session->input, session->symbols, pp_replay_input(replay), err);
    return pp_replay_finish(replay, ok ? err : NULL) && ok;
}

void pp_session_clear(struct pp_session *session)
{
    pp_lock_acquire(session->lock);
    pp_profile_clear(session->profile);
    pp_lock_release(session->lock);
}

void pp_session_limit(struct pp_session *session, const struct pp_context *context)
{
    pp_lock_acquire(session->lock);
    pp_profile_limit(session->profile, context);
    pp_lock_release(session->lock);
}

bool pp_session_save(struct pp_session *session, const char *path, pp_error *err)
{
    return session->live ? pp_live_save(session->live, path, err)
                         : pp_fail(err, PP_E_ARGUMENT, "only a live run can be saved");
}

bool pp_session_stop(struct pp_session *session, pp_error *err)
{
    return !session->live || pp_live_stop(session->live, err);
}

void pp_session_close(struct pp_session *session)
{
    if (!session)
        return;
    pp_live_close(session->live);
    pp_file_close(session->input.held.file);
    pp_profile_free(session->profile);
    pp_lock_free(session->lock);
    pp_symbols_free(session->symbols);
    free(session);
}
