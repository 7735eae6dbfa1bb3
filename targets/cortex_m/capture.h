/* capture.h: sampling a Cortex-M's PC, by SWO and by polling, through whatever happens to the target.
 * It runs on the caller's thread, a step at a time, and goes by the probe's clock alone. */
#pragma once
#include "base/event.h"
#include "base/warning.h"
#include "symbols/symbols.h"
#include "targets/cortex_m/core.h"
#include "targets/cortex_m/flash_check.h"
#include "targets/feature_request.h"

enum pp_method {
    PP_METHOD_AUTO, /* Polls until SWO speaks, and on if it does not. */
    PP_METHOD_SWO,  /* The same, but fails if SWO does not work. */
    PP_METHOD_PCSR,
    PP_METHOD_HALT, /* Stops the core for each sample. */
};

struct pp_capture;

struct pp_capture_options {
    enum pp_method method;
    struct pp_feature_request features;
    uint32_t clock_hz, baud, samples_per_s; /* 0 for each: measured or chosen. */
    struct pp_symbols *symbols;             /* May be NULL. Must outlive the capture. */
    uint64_t seed;                          /* Of the polling's jitter. */
    /* Another core's, whose time this one keeps, and which tunes the wire for both. May be NULL. */
    struct pp_capture *follows;
};

/* The run's time starts now. */
struct pp_capture *pp_capture_new(struct pp_core *core, const struct pp_capture_options *options,
                                  pp_error *err);

/* The one that follows this, or NULL. */
struct pp_capture *pp_capture_next(const struct pp_capture *capture);

/* Does not touch the target: pp_core_detach puts back whatever pp_capture_finish has not. */
void pp_capture_free(struct pp_capture *capture);

/* Samples for some tens of milliseconds, and gives `sink` one batch. A target that is reset, halted or gone
 * is a gap in the events, not a failure. */
bool pp_capture_step(struct pp_capture *capture, struct pp_sink sink, pp_error *err);

/* Gives `sink` the last batch, and ends SWO. Call it after a failed step too. */
bool pp_capture_finish(struct pp_capture *capture, struct pp_sink sink, pp_error *err);

uint64_t pp_capture_time_ns(struct pp_capture *capture);

/* What the run has found out so far. */
struct pp_capture_findings {
    enum pp_gap gap; /* The one that it is in, or 0. */
    double clock_hz; /* As measured; 0 if unknown. */
    double clock_uncertainty;
    bool clock_stops_in_sleep;
    uint64_t polled_samples;
    bool pcsr_absent;
    bool swo_works;
    uint32_t baud, period_cycles;
    const char *swo_failure; /* NULL unless SWO was given up. */
    const struct pp_flash_check *flash;
};

/* Its pointers are valid until the next step. */
struct pp_capture_findings pp_capture_findings(const struct pp_capture *capture);
