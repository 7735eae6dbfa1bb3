#include "api/session.h"

#include <inttypes.h>
#include <stdlib.h>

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
    *session = (struct pp_session){symbols, pp_lock_new(), pp_profile_new(symbols), NULL};
    if (session->lock && session->profile)
        return session;
    pp_session_close(session);
    pp_fail_memory(err);
    return NULL;
}

struct file_reader {
    struct pp_session *session;
    enum pp_timing timing;
    uint64_t end_ns;
};

static void take_from_file(void *context, const struct pp_batch *batch)
{
    struct file_reader *reader = context;
    reader->timing = batch->timing;
    reader->end_ns = batch->end_ns;
    add_to_profile(reader->session, batch);
}

struct pp_session *pp_session_open_file(const char *path, const struct pp_options *options, pp_error *err)
{
    struct pp_event_list regions = {0};
    struct file_reader reader = {0};
    if (pp_firmware_regions(options, &regions, err))
        reader.session = new_session(pp_firmware_load_for(path, options, err), err);
    bool ok = reader.session && pp_input_read(path, &options->input, reader.session->symbols,
                                              (struct pp_sink){take_from_file, &reader}, err);
    if (ok && options->cores.which == PP_CORES_ONE &&
        !pp_profile_choose_core(reader.session->profile, options->cores.index)) {
        pp_fail(err, PP_E_ARGUMENT, "%s has nothing of core %" PRIu32, path, options->cores.index);
        ok = pp_hint(err, "leave out --core to see the cores that it has");
    }
    struct pp_batch batch = pp_event_list_batch(&regions, reader.timing, reader.end_ns);
    if (ok)
        add_to_profile(reader.session, &batch);
    else
        pp_session_close(reader.session);
    pp_event_list_free(&regions);
    return ok ? reader.session : NULL;
}

struct pp_session *pp_session_start(const struct pp_options *options, pp_error *err)
{
    struct pp_session *session = new_session(pp_firmware_load(options, err), err);
    if (!session)
        return NULL;
    session->live = pp_live_start(options, session->symbols, (struct pp_sink){add_to_profile, session}, err);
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

void pp_session_clear(struct pp_session *session)
{
    pp_lock_acquire(session->lock);
    pp_profile_clear(session->profile);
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
    pp_profile_free(session->profile);
    pp_lock_free(session->lock);
    pp_symbols_free(session->symbols);
    free(session);
}
