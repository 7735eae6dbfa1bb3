/* swo_stream.h: one spell of SWO sampling at one set of settings, from set-up to clean-up. */
#pragma once
#include "protocols/trace_decoder.h"
#include "targets/cortex_m/loss_ledger.h"
#include "targets/cortex_m/run.h"
#include "targets/cortex_m/swo_output.h"

struct pp_swo_settings {
    uint32_t core_hz, trace_hz;
    uint32_t baud;          /* The user's; 0 for the probe's usual rate. */
    uint32_t samples_per_s; /* The user's; 0 for as many as fit. */
    bool keeps_samples;     /* They are never given up altogether for events. */
    bool events_only;
};

/* Start with one that is all zeros. */
struct pp_swo_stream {
    bool open;
    bool speaking; /* Something has been heard, and the period announced. */
    bool carries_events, stamped;
    struct pp_swo_settings settings;
    struct pp_swo_link link;
    uint32_t period_cycles;                            /* 0 if the samples have given way to events. */
    size_t output_depth, events_depth, sampling_depth; /* Of the journal, before each part of the set-up. */

    struct pp_trace_decoder *decoder;
    struct pp_buffer bytes;
    struct pp_event_list decoded;
    uint64_t drained_ns;
    bool overran;
    unsigned drains_near_overrun; /* Damage in so many more is the cut that an overrun made. */
    size_t bytes_near_overrun;    /* Until so many more have come, the decoder may hold that cut. */

    struct pp_loss_ledger ledger;
    struct pp_trace_status accounted; /* At the last reading of the cycle counter. */
    bool skip_step;                   /* The next reading covers time from before the present period. */
};

/* PP_E_UNSUPPORTED, with the reason, if this chip or probe cannot do it. Close the stream after any failure.
 */
bool pp_swo_stream_open(struct pp_swo_stream *stream, struct pp_run_context *run,
                        const struct pp_swo_settings *settings, pp_error *err);

/* At the end of a run: stops the features' packets, and takes in the last of them. */
bool pp_swo_stream_end_events(struct pp_swo_stream *stream, struct pp_run_context *run, pp_error *err);

/* Ends the stream's events without touching the target. */
void pp_swo_stream_abandon(struct pp_swo_stream *stream, struct pp_run_context *run);

/* Also undoes the set-up. If that fails it can be tried again. */
bool pp_swo_stream_close(struct pp_swo_stream *stream, struct pp_run_context *run, pp_error *err);

void pp_swo_stream_free(struct pp_swo_stream *stream);

/* How many packets have shown that the stream works: samples, or beside events any. */
uint64_t pp_swo_stream_heard(const struct pp_swo_stream *stream);

/* Decodes what has arrived. */
bool pp_swo_stream_drain(struct pp_swo_stream *stream, struct pp_run_context *run, pp_error *err);

/* Throws away what has arrived, and the count of what is due. */
bool pp_swo_stream_discard(struct pp_swo_stream *stream, struct pp_run_context *run, pp_error *err);

/* Compares what arrived with what `cycles` made due, and reports the loss. `cycles` is 0 if unknown. */
struct pp_loss_step pp_swo_stream_account(struct pp_swo_stream *stream, struct pp_run_context *run,
                                          uint64_t cycles, bool last, struct pp_loss_count *lost);

bool pp_swo_stream_set_period(struct pp_swo_stream *stream, struct pp_run_context *run,
                              uint32_t period_cycles, pp_error *err);

/* For how long other traffic may keep the probe from being drained. */
uint64_t pp_swo_stream_leeway_ns(const struct pp_swo_stream *stream, const struct pp_run_context *run);
