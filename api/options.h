/* options.h: what a session is to profile, and how. Zero is every field's default. */
#pragma once
#include "formats/input.h"
#include "probe/probe.h"
#include "profile/summary.h"
#include "profile/time_range.h"
#include "targets/source.h"

enum pp_sent_code {
    PP_SEND_NRZ,
    PP_SEND_MANCHESTER,
};

struct pp_options {
    const char *const *elf_paths; /* Ended by NULL, like each list here. May be NULL. */
    const char *const *regions;   /* "NAME=START-END" */

    struct pp_input_options input; /* Its baud and clock are those below. */
    struct pp_time_range range;    /* Of a file. */
    struct pp_context context;
    bool wants_code; /* Instructions will be shown, which a recording does not hold. */
    bool replays;    /* pp_session_replay will be called, so a pipe is kept in a scratch file. */

    struct pp_probe_options probe;
    struct pp_probe *lent_probe; /* Is open already, with these options, and stays open. May be NULL. */
    const char *only_probe;      /* Refuse a probe that has another identity. May be NULL. */
    bool unrecorded;             /* Not even a scratch file is kept. */
    const char *swo_from;        /* "serial:DEVICE" or "tcp:HOST:PORT"; NULL: the probe captures SWO. */
    const char *target;
    struct pp_core_choice cores;
    bool take_swo_pin;
    bool attach_only;            /* As in pp_source_options. */
    enum pp_sent_code line_code; /* Of pp_enable. */
    enum pp_method method;
    uint32_t clock_hz, baud, samples_per_s;
    struct pp_count_request counting;
    struct pp_feature_request features;
    void (*announce)(const char *text); /* As in pp_source_options. */
    bool allow_interrupt;               /* An interrupt that the firmware does not expect may be armed. */
    bool allow_halt;                    /* The core may be stopped for a moment. */
    uint64_t max_halt_ns;               /* Refuse what would stop it for longer at a time. 0: no limit. */
    uint64_t duration_ns;               /* 0: until it is stopped. */
    const char *record_path;            /* NULL: the run is kept in a scratch file, for pp_session_save. */
    bool throwaway_target; /* It ends with this program, so its old settings need not be noted on disk. */
};

static inline struct pp_input_options pp_options_for_input(const struct pp_options *options)
{
    struct pp_input_options input = options->input;
    input.baud = options->baud;
    input.clock_hz = options->clock_hz;
    return input;
}
