/* run.h: what the parts of a capture share. */
#pragma once
#include "base/event_list.h"
#include "base/image.h"
#include "base/warning.h"
#include "targets/cortex_m/core.h"

struct pp_features;
struct pp_flash_check;

struct pp_run_context {
    struct pp_core *core;
    struct pp_probe *probe;
    struct pp_features *features;
    struct pp_image code;
    struct pp_event_list events; /* Held until a look at the core shows that it ran undisturbed. */
    uint64_t start_ns;           /* By the probe's clock. */
    uint64_t random;
    uint32_t status_bits;   /* Of every DHCSR value read since the last look, since reading clears some. */
    uint64_t round_trip_ns; /* The least that one read has taken. */
    const struct pp_flash_check *flash;
    bool may_stop;             /* False while the clock is being measured. */
    uint64_t halted_ns;        /* By our own stops, since the last look. */
    uint64_t stopped_since_ns; /* Not 0 while a stop of ours could not be ended. */
};

/* The time since the start of the run. */
static inline uint64_t pp_run_time(struct pp_run_context *run)
{
    return pp_probe_now_ns(run->probe) - run->start_ns;
}

#define PP_RUN_WARN(run, code, ...) \
    pp_event_list_add_text(&(run)->events, PP_EVENT_WARNING, pp_run_time(run), (uint16_t)(code), __VA_ARGS__)

#define PP_RUN_WITHDRAW(run, code) PP_RUN_WARN(run, code, "%s", "")
