#include "targets/cortex_m/capture.h"

#include <stdlib.h>
#include <string.h>

#include "targets/cortex_m/capture_state.h"
#include "targets/cortex_m/stopper.h"

struct pp_capture *pp_capture_new(struct pp_core *core, const struct pp_capture_options *options,
                                  pp_error *err)
{
    struct pp_capture *capture = calloc(1, sizeof *capture);
    if (!capture) {
        pp_fail_memory(err);
        return NULL;
    }
    capture->run = (struct pp_run_context){
        .core = core,
        .probe = core->probe,
        .features = &capture->features,
        .flash = &capture->flash,
        .code = options->symbols ? pp_symbols_image(options->symbols) : (struct pp_image){0},
        .random = options->seed,
        .round_trip_ns = PP_SECOND,
    };
    capture->swo.events_only = options->method == PP_METHOD_PCSR && !core->next && !options->follows &&
                               pp_features_need_traced_events(&options->features);
    capture->method = capture->swo.events_only ? PP_METHOD_AUTO : options->method;
    capture->clock.given_hz = options->clock_hz;
    capture->swo.baud = options->baud;
    capture->swo.samples_per_s = capture->swo.events_only ? 0 : options->samples_per_s;
    capture->swo.keeps_samples =
        options->method == PP_METHOD_SWO || options->samples_per_s || options->features.task_hotspots;
    capture->damage = PP_DAMAGE_SET_UP_LOST;
    struct pp_batch notes = pp_event_list_batch(&core->notes, PP_TIMES_ESTIMATED, 0);
    pp_event_list_add_batch(&capture->run.events, &notes);
    if (!pp_poller_init(&capture->poller, &capture->run, options->symbols, err)) {
        pp_capture_free(capture);
        return NULL;
    }
    capture->follows = options->follows;
    capture->run.start_ns = options->follows ? options->follows->run.start_ns : pp_probe_now_ns(core->probe);
    struct pp_feature_request request = options->features;
    request.halted_pcs = capture->poller.unused = options->method == PP_METHOD_HALT;
    if (request.halted_pcs)
        capture->method = PP_METHOD_PCSR;
    const struct pp_feature_setup setup = {&capture->run, &request, options->symbols};
    if (!pp_features_start(&capture->features, &setup, err)) {
        pp_capture_free(capture);
        return NULL;
    }

    if (options->follows)
        options->follows->next = capture;
    return capture;
}

struct pp_capture *pp_capture_next(const struct pp_capture *capture)
{
    return capture->next;
}

void pp_capture_free(struct pp_capture *capture)
{
    if (!capture)
        return;
    pp_poller_free(&capture->poller);
    pp_features_free(&capture->features);
    pp_swo_stream_free(&capture->swo.stream);
    pp_event_list_free(&capture->run.events);
    free(capture);
}

uint64_t pp_capture_time_ns(struct pp_capture *capture)
{
    return pp_run_time(&capture->run);
}

static bool check_a_method_is_left(const struct pp_capture *capture, pp_error *err)
{
    bool no_pcsr = pp_poller_absent(&capture->poller);
    bool no_swo = capture->method == PP_METHOD_PCSR || capture->swo.failure;
    if (no_pcsr && no_swo) {
        pp_fail(err, PP_E_UNSUPPORTED, "the PC cannot be polled, since DWT_PCSR reads 0 on this core%s",
                capture->swo.failure ? ", and SWO does not work either" : "");
        return pp_hint(err, "--method halt --allow-halt samples by stopping the core; %s%s",
                       capture->swo.failure ? "" : "or ",
                       capture->swo.failure ? capture->swo.reason : "leave out --method to try SWO");
    }
    if (capture->method != PP_METHOD_SWO || !capture->swo.failure)
        return true;

    /* The reason's first sentence is the cause, and the rest is advice. */
    const char *reason = capture->swo.reason;
    const char *advice = strstr(reason, ". ");
    pp_fail(err, PP_E_UNSUPPORTED, "%.*s", (int)(advice ? (size_t)(advice - reason) + 1 : strlen(reason)),
            reason);
    return pp_hint(err, "%s%sWithout --method swo the PC is polled instead.", advice ? advice + 2 : "",
                   advice ? " " : "");
}

static bool flush(struct pp_capture *capture, struct pp_sink sink, pp_error *err)
{
    struct pp_event_list *events = &capture->run.events;
    for (size_t i = 0; i < events->count; i++)
        events->events[i].core = (uint8_t)capture->run.core->index;
    struct pp_batch batch = pp_event_list_batch(events, PP_TIMES_ESTIMATED, pp_run_time(&capture->run));
    sink.take(sink.context, &batch);
    pp_event_list_clear(events);
    return !events->out_of_memory || pp_fail_memory(err);
}

bool pp_capture_step(struct pp_capture *capture, struct pp_sink sink, pp_error *err)
{
    struct pp_probe *probe = capture->run.probe;
    pp_error cause;
    if (!pp_core_select(capture->run.core, &cause) ||
        !(capture->damage == PP_DAMAGE_NONE ? pp_capture_sample(capture, &cause)
                                            : pp_capture_recover(capture, &cause))) {
        if (cause.code != PP_E_TARGET)
            return pp_pass_on(err, &cause);
        capture->disruptions.loss = cause;
        pp_capture_disrupt(capture, PP_GAP_NO_TARGET);
        if (!probe->ops->wait(probe, GAP_INTERVAL, err))
            return false;
    }
    return flush(capture, sink, err) && check_a_method_is_left(capture, err);
}

bool pp_capture_finish(struct pp_capture *capture, struct pp_sink sink, pp_error *err)
{
    struct pp_run_context *run = &capture->run;
    struct pp_look look;
    if (!pp_core_select(run->core, err))
        return false;
    pp_stopper_settle(run, NULL); /* If not now, on detaching. */
    if (capture->damage == PP_DAMAGE_NONE && capture->swo.stream.speaking &&
        pp_capture_look(capture, &look, NULL) && !look.trouble &&
        pp_swo_stream_drain(&capture->swo.stream, run, NULL)) {
        pp_clock_watch_add(&capture->clock, look.before_ns, look.after_ns, look.cycle_count);
        pp_swo_pilot_settle(&capture->swo, run, &capture->clock);
        pp_swo_stream_end_events(&capture->swo.stream, run, NULL);
    }
    bool finished = capture->damage != PP_DAMAGE_NONE || pp_features_finish(&capture->features, err);
    return flush(capture, sink, err) && pp_swo_stream_close(&capture->swo.stream, run, err) && finished;
}

struct pp_capture_findings pp_capture_findings(const struct pp_capture *capture)
{
    const struct pp_swo_stream *stream = &capture->swo.stream;
    struct pp_clock_estimate clock = pp_clock_watch_measured(&capture->clock);
    return (struct pp_capture_findings){
        .gap = capture->disruptions.open_gap,
        .clock_hz = clock.uncertainty <= 0.25 ? clock.hz : 0,
        .clock_uncertainty = clock.uncertainty,
        .clock_stops_in_sleep = capture->clock.stops_in_sleep,
        .polled_samples = capture->poller.samples,
        .pcsr_absent = pp_poller_absent(&capture->poller),
        .swo_works = stream->speaking,
        .baud = stream->link.baud,
        .period_cycles = stream->period_cycles,
        .swo_failure = capture->swo.failure ? capture->swo.reason : NULL,
        .flash = &capture->flash,
    };
}
