#include "api/live.h"

#include <stdlib.h>
#include <string.h>

#include "api/cues.h"
#include "api/firmware.h"
#include "api/relay.h"
#include "api/rescue.h"
#include "api/rig.h"
#include "api/spool.h"
#include "base/os/clock.h"
#include "base/os/thread.h"

enum {
    MOST_WAITING_EVENTS = 1 << 20
}; /* 16 MiB for each consumer: 20 s of SWO at 2 Mbaud. */

struct pp_live {
    struct pp_options options; /* What they point to is used only for a rescue. */
    struct pp_rig rig;
    struct pp_cue_sheet *sheet; /* Both are NULL in a plain run. */
    struct pp_cues *cues;
    uint64_t duration_ns, started_ns;
    struct pp_event_list regions;
    struct pp_spool *spool;
    struct pp_relay *to_consumer, *to_spool;
    struct pp_thread *thread;
    atomic_bool stopping, hurry, failed, ended;
    bool stopped, unrecorded;
    uint64_t end_ns;
    pp_error capture_failure, spool_failure; /* Each is written by one thread, and read after it has ended. */
};

static void send_on(void *context, const struct pp_batch *batch)
{
    struct pp_live *live = context;
    live->end_ns = batch->end_ns;
    pp_relay_send(live->to_consumer, batch);
    if (!live->unrecorded)
        pp_relay_send(live->to_spool, batch);
}

static void write_to_spool(void *context, const struct pp_batch *batch)
{
    struct pp_live *live = context;
    if (pp_spool_add(live->spool, batch, &live->spool_failure))
        return;
    atomic_store(&live->failed, true);
    atomic_store(&live->stopping, true);
}

static void send_list(struct pp_live *live, struct pp_event_list *events)
{
    struct pp_batch batch = pp_event_list_batch(events, PP_TIMES_ESTIMATED, live->end_ns);
    send_on(live, &batch);
    pp_event_list_free(events);
}

static bool step(struct pp_live *live, pp_error *err)
{
    return live->cues ? pp_cues_step(live->cues, live->rig.source, err)
                      : pp_source_step(live->rig.source, (struct pp_sink){send_on, live}, err);
}

static void note_failure(struct pp_live *live, const pp_error *failure)
{
    struct pp_event_list last_words = {0};
    pp_event_list_add_text(&last_words, PP_EVENT_WARNING, live->end_ns, PP_WARN_RUN_FAILED,
                           "The run ended with an error at %.1f s: %s", (double)live->end_ns / 1e9,
                           failure->message);
    send_list(live, &last_words);
}

/* Gives the probe up, and tries to reach the core anew. A probe that was lent cannot be opened again. */
static bool rescue(struct pp_live *live)
{
    char identity[sizeof live->rig.probe->info.identity];
    memcpy(identity, live->rig.probe->info.identity, sizeof identity);
    bool possible = live->options.allow_halt && !live->rig.borrows_probe, found_notes;
    pp_rig_close(&live->rig);
    return possible && pp_rescue(&live->options, identity, &found_notes, NULL) && found_notes;
}

/* An earlier failure of the capture stays the one that is told. */
static bool leave_target(struct pp_live *live, struct pp_sink sink, bool ok)
{
    pp_error *failure = &live->capture_failure;
    pp_error leaving;
    if (pp_rig_detach(&live->rig, sink, &leaving)) {
        if (!ok && pp_rescue_is_needed(failure))
            pp_rescue_tell(failure, true);
        return ok;
    }
    if (ok)
        *failure = leaving;
    if (pp_rescue_is_needed(&leaving))
        pp_rescue_tell(failure, rescue(live));
    return false;
}

static void run_capture(void *context)
{
    struct pp_live *live = context;
    pp_error *failure = &live->capture_failure;
    bool ok = step(live, failure);
    /* After the chip's own regions, which the user's override. */
    if (!live->cues)
        send_list(live, &live->regions);
    /* The first step only sets up, which on a slow probe can outlast a short run. */
    for (bool due = true; ok && due && !atomic_load(&live->stopping);) {
        bool sets_up = live->cues && !atomic_load(&live->sheet->started);
        ok = step(live, failure);
        due = (sets_up || !live->duration_ns || live->end_ns < live->duration_ns) &&
              !(live->cues && atomic_load(&live->sheet->reached));
    }
    const struct pp_sink sink = live->cues ? pp_cues_input(live->cues) : (struct pp_sink){send_on, live};
    ok = leave_target(live, sink, ok);
    if (live->cues) {
        pp_cues_finish(live->cues);
        send_list(live, &live->regions);
    }
    if (!ok) {
        note_failure(live, failure);
        atomic_store(&live->failed, true);
    }
    atomic_store(&live->ended, true);
}

static bool prepare_cues(struct pp_live *live, const struct pp_options *options, struct pp_symbols *symbols,
                         pp_error *err)
{
    if (live->sheet)
        live->cues = pp_cues_new(live->sheet, options, symbols, (struct pp_sink){send_on, live}, err);
    return live->cues || !live->sheet;
}

struct pp_live *pp_live_start(const struct pp_options *options, struct pp_symbols *symbols,
                              struct pp_sink consumer, pp_error *err)
{
    return pp_live_start_cued(options, NULL, symbols, consumer, err);
}

struct pp_live *pp_live_start_cued(const struct pp_options *options, struct pp_cue_sheet *sheet,
                                   struct pp_symbols *symbols, struct pp_sink consumer, pp_error *err)
{
    struct pp_live *live = calloc(1, sizeof *live);
    if (!live) {
        pp_fail_memory(err);
        return NULL;
    }
    live->options = *options;
    live->duration_ns = options->duration_ns;
    live->unrecorded = options->unrecorded;
    live->sheet = sheet;
    if (prepare_cues(live, options, symbols, err) && pp_firmware_regions(options, &live->regions, err))
        live->spool = pp_spool_new(options, symbols, err);
    if (live->spool)
        live->to_spool = pp_relay_start((struct pp_sink){write_to_spool, live}, MOST_WAITING_EVENTS, err);
    if (live->to_spool)
        live->to_consumer = pp_relay_start(consumer, MOST_WAITING_EVENTS, err);
    /* Only here is it known when a run that waits will end. */
    struct pp_options endless = *options;
    endless.duration_ns = 0;
    if (sheet && sheet->wait_reset)
        options = &endless;
    if (live->to_consumer && pp_rig_open_probe(&live->rig, options, symbols, &live->hurry, err) &&
        pp_rig_attach(&live->rig, options, symbols, err)) {
        live->started_ns = pp_now_ns();
        live->thread = pp_thread_start(run_capture, live, err);
    }
    if (live->thread)
        return live;
    if (err && live->rig.probe && pp_rescue_is_needed(err))
        pp_rescue_tell(err, rescue(live));
    if (err && err->code == PP_E_TARGET && !err->hint[0])
        pp_hint(err, "check the board's power and the probe's wires; `probeprof doctor` tests each link");
    pp_live_close(live);
    return NULL;
}

enum pp_session_state pp_live_state(struct pp_live *live)
{
    /* In a cued run OpenOCD may be busy with the flash for long, and --timeout is the limit. */
    if (live->duration_ns && !live->cues && pp_now_ns() - live->started_ns > live->duration_ns)
        atomic_store(&live->hurry, true);
    if (!atomic_load(&live->ended))
        return PP_SESSION_RUNNING;
    return atomic_load(&live->failed) ? PP_SESSION_FAILED : PP_SESSION_FINISHED;
}

bool pp_live_save(struct pp_live *live, const char *path, pp_error *err)
{
    return pp_spool_save(live->spool, path, err);
}

bool pp_live_hold(struct pp_live *live, struct pp_held_input *held, pp_error *err)
{
    return pp_spool_hold(live->spool, held, err);
}

/* The target and the probe come first: a blocked disk must not keep them waiting. */
bool pp_live_stop(struct pp_live *live, pp_error *err)
{
    if (!live->stopped) {
        live->stopped = true;
        atomic_store(&live->stopping, true);
        atomic_store(&live->hurry, true);
        pp_thread_join(live->thread);
        pp_rig_close(&live->rig);
        if (live->thread && live->cues && atomic_load(&live->sheet->failed) && !live->capture_failure.code) {
            live->capture_failure = live->sheet->failure;
            note_failure(live, &live->capture_failure);
        }
        pp_relay_finish(live->to_consumer);
        pp_relay_finish(live->to_spool);
        if (live->thread && !pp_spool_finish(live->spool, &live->spool_failure))
            atomic_store(&live->failed, true);
    }
    if (live->capture_failure.code)
        return pp_pass_on(err, &live->capture_failure);
    return !live->spool_failure.code || pp_pass_on(err, &live->spool_failure);
}

void pp_live_close(struct pp_live *live)
{
    if (!live)
        return;
    pp_live_stop(live, NULL);
    pp_cues_free(live->cues);
    pp_spool_free(live->spool);
    pp_event_list_free(&live->regions);
    free(live);
}
