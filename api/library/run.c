/* run.c: the life of a run. */
#include "api/library/run.h"

#include <stdlib.h>

#include "api/live.h"
#include "api/relay.h"
#include "base/os/clock.h"
#include "base/os/thread.h"
#include "base/warning.h"
#include "profile/profile.h"

/* By the run's clock. A silent SWO pin is reported well within it. */
#define LONGEST_SET_UP_NS (3 * PP_SECOND)

enum {
    MOST_UNREAD_EVENTS = 1 << 20
};

static bool make_run(pp_target *target, const pp_run_options *options, pp_run **run, pp_error *err)
{
    pp_run *made = calloc(1, sizeof *made);
    if (!made)
        return pp_fail_memory(err);
    made->target = target;
    made->next = target->runs;
    target->runs = made;
    /* With a lent probe, this only checks the options. */
    struct pp_rig rig = {0};
    bool ok = pp_run_take_options(made, options, err) &&
              pp_rig_open_probe(&rig, &made->options, target->symbols, &target->hurry, err);
    if (ok) {
        made->life_lock = pp_lock_new();
        made->profile_lock = pp_lock_new();
        made->inbox_lock = pp_lock_new();
        ok = (made->life_lock && made->profile_lock && made->inbox_lock) || pp_fail_memory(err);
    }
    if (ok)
        *run = made;
    else
        pp_run_free(made);
    return ok;
}

int pp_run_new(pp_target *target, const pp_run_options *options, pp_run **run, pp_error *error)
{
    struct pp_call call;
    pp_call_begin(&call);
    pp_run *made = NULL;
    bool ok = pp_check_given(target, "pp_target", &call.error) &&
              pp_check_given(run, "place for the pp_run", &call.error) &&
              make_run(target, options, &made, &call.error);
    if (run)
        *run = made;
    return pp_call_end(&call, ok, PP_OK, error);
}

/* The command line goes on without these. A program has nobody to read the warning. */
static bool is_refusal(const struct pp_event *event)
{
    static const unsigned codes[] = {PP_WARN_NO_EXCEPTIONS, PP_WARN_NO_ITM_PORT, PP_WARN_NO_TASKS,
                                     PP_WARN_NO_VARIABLE,   PP_WARN_NO_STACKS,   PP_WARN_NO_BRANCHES};
    for (size_t i = 0; event->kind == PP_EVENT_WARNING && i < sizeof codes / sizeof *codes; i++)
        if (event->detail == codes[i])
            return true;
    return false;
}

static bool needs_swo(const struct pp_options *options)
{
    bool by_handler = options->context.kind != PP_ANYWHERE && options->context.kind != PP_IN_TASK;
    return options->method == PP_METHOD_SWO || options->features.exceptions || options->features.itm_ports ||
           by_handler;
}

static bool shows_life(const struct pp_options *options, const struct pp_event *event)
{
    if (needs_swo(options))
        return event->kind == PP_EVENT_SWO_PC || event->kind == PP_EVENT_SWO_SLEEP ||
               event->kind == PP_EVENT_EXCEPTION || event->kind == PP_EVENT_ITM_WRITE;
    return pp_event_is_sample(event);
}

static void follow_set_up(pp_run *run, const struct pp_batch *batch)
{
    for (const struct pp_event *event = batch->events; event < batch->events + batch->count; event++) {
        if (is_refusal(event) && *pp_event_text(batch, event) && !run->refusal.code)
            pp_fail(&run->refusal, PP_E_UNSUPPORTED, "%s", pp_event_text(batch, event));
        run->under_way |= shows_life(&run->options, event);
    }
    run->under_way |=
        run->refusal.code || batch->end_ns > (run->options.counting.counts_only ? 0 : LONGEST_SET_UP_NS);
    pp_lock_wake(run->profile_lock);
}

static void take_batch(void *context, const struct pp_batch *batch)
{
    pp_run *run = context;
    pp_lock_acquire(run->profile_lock);
    pp_profile_add(run->profile, batch);
    if (!run->under_way)
        follow_set_up(run, batch);
    pp_lock_release(run->profile_lock);
    pp_relay_send(run->to_reader, batch);
}

static void finish_relay(pp_run *run)
{
    pp_lock_acquire(run->inbox_lock);
    run->draining = true;
    pp_lock_wake(run->inbox_lock);
    pp_lock_release(run->inbox_lock);
    pp_relay_finish(run->to_reader);
    run->to_reader = NULL;
}

/* The caller holds the life lock. */
static void stop(pp_run *run)
{
    if (!run->live || atomic_load(&run->stopped))
        return;
    atomic_store(&run->target->hurry, true);
    pp_live_stop(run->live, &run->failure);
    finish_relay(run);
    pp_lock_acquire(run->profile_lock);
    pp_profile_finish(run->profile);
    pp_lock_release(run->profile_lock);
    atomic_store(&run->stopped, true);
}

/* Leaves the run as it was before pp_start. */
static void forget_capture(pp_run *run)
{
    pp_live_close(run->live);
    pp_profile_free(run->profile);
    pp_translator_free(run->translator);
    pp_event_list_free(&run->inbox);
    run->live = NULL;
    run->profile = NULL;
    run->translator = NULL;
    run->under_way = run->draining = false;
    run->failure.code = run->refusal.code = 0;
    atomic_store(&run->stopped, false);
}

static bool await_set_up(pp_run *run, pp_error *err)
{
    pp_lock_acquire(run->profile_lock);
    while (!run->under_way && pp_live_state(run->live) == PP_SESSION_RUNNING)
        pp_lock_wait(run->profile_lock, 20 * PP_MS);
    bool going = run->under_way && !run->refusal.code;
    pp_lock_release(run->profile_lock);
    if (going)
        return true;
    stop(run);
    const pp_error *cause = run->failure.code ? &run->failure : &run->refusal;
    return !cause->code || pp_pass_on(err, cause);
}

static bool start(pp_run *run, pp_error *err)
{
    pp_target *target = run->target;
    if (atomic_load(&run->started)) {
        pp_fail(err, PP_E_ARGUMENT, "this run has been started before");
        return pp_hint(err, "make another with pp_run_new");
    }
    for (pp_run *other = target->runs; other; other = other->next) {
        if (atomic_load(&other->started) && !atomic_load(&other->stopped)) {
            pp_fail(err, PP_E_BUSY, "another run of this target has not been stopped");
            return pp_hint(err, "one run can both count and sample, and on every core");
        }
    }
    atomic_store(&target->hurry, false);
    run->profile = pp_profile_new(target->symbols);
    run->translator = pp_translator_new(target, &run->options.context, run->capture);
    if (run->profile && run->translator) {
        pp_profile_limit(run->profile, &run->options.context);
        run->to_reader = pp_relay_start((struct pp_sink){pp_run_fill_inbox, run}, MOST_UNREAD_EVENTS, err);
    } else {
        pp_fail_memory(err);
    }
    if (run->to_reader)
        run->live = pp_live_start(&run->options, target->symbols, (struct pp_sink){take_batch, run}, err);
    bool ok = run->live && await_set_up(run, err);
    if (!ok) {
        finish_relay(run);
        forget_capture(run);
    }
    atomic_store(&run->started, ok);
    return ok;
}

int pp_start(pp_run *run, pp_error *error)
{
    struct pp_call call;
    pp_call_begin(&call);
    bool ok = pp_check_given(run, "pp_run", &call.error);
    if (ok) {
        pp_lock_acquire(run->life_lock);
        ok = start(run, &call.error);
        pp_lock_release(run->life_lock);
    }
    return pp_call_end(&call, ok, PP_OK, error);
}

int pp_stop(pp_run *run, pp_error *error)
{
    struct pp_call call;
    pp_call_begin(&call);
    bool ok = pp_check_given(run, "pp_run", &call.error);
    if (ok) {
        pp_lock_acquire(run->life_lock);
        stop(run);
        ok = !run->failure.code || pp_pass_on(&call.error, &run->failure);
        pp_lock_release(run->life_lock);
    }
    return pp_call_end(&call, ok, PP_OK, error);
}

bool pp_run_check_started(pp_run *run, pp_error *err)
{
    return pp_check_given(run, "pp_run", err) &&
           (atomic_load(&run->started) || pp_fail(err, PP_E_ARGUMENT, "this run has not been started"));
}

void pp_run_free(pp_run *run)
{
    if (!run)
        return;
    if (run->live)
        pp_stop(run, NULL);
    for (size_t i = 0; i < PP_LISTS; i++)
        pp_summary_free(run->looks[i].summary);
    forget_capture(run);
    pp_event_list_free(&run->taken);
    pp_lock_free(run->life_lock);
    pp_lock_free(run->profile_lock);
    pp_lock_free(run->inbox_lock);
    pp_strings_free(&run->strings);
    pp_run **link = &run->target->runs;
    while (*link != run)
        link = &(*link)->next;
    *link = run->next;
    free(run);
}
