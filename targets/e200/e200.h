/* e200.h: NXP's and ST's Power Architecture microcontrollers, through JTAG and OnCE. */
#pragma once
#include "targets/architecture.h"
#include "targets/e200/stop.h"

extern const struct pp_architecture pp_e200;
extern const struct pp_sampler_ops pp_e200_sampler;
extern const struct pp_counter_engine pp_e200_counters;

/* Of the longest kind of stop that counting makes. */
enum {
    PP_E200_REQUESTS_IN_A_TURN = 5,
    PP_E200_REGISTERS_IN_A_TURN = 26, /* All 13 are read, and up to 13 written. */
};

struct pp_e200_attachment {
    struct pp_attachment common;
    struct pp_e200_family family;
    struct pp_e200_core cores[PP_E200_MOST_CORES];
    uint32_t chosen;               /* A bit for each core that is profiled. */
    bool reached, attached;        /* The JTAGC has answered; so have the cores. */
    uint64_t request_ns, chain_ns; /* The time of an empty request, and what each scan of CPUSCR adds. */
};

static inline struct pp_e200_attachment *pp_e200_of(struct pp_attachment *attachment)
{
    return (struct pp_e200_attachment *)attachment;
}

static inline bool pp_e200_is_chosen(const struct pp_e200_attachment *chip, unsigned core)
{
    return chip->chosen >> core & 1;
}

/* What the user is told before any stop. */
extern const char pp_e200_halt_risk[];

/* How long a stop takes with so many requests, in which so many registers are read or written. It is measured
 * with harmless scans. */
bool pp_e200_estimate_stop(struct pp_e200_attachment *chip, unsigned requests, unsigned registers,
                           uint64_t *ns, pp_error *err);

/* Reports the core's last stop, if its last visit came to one. */
void pp_e200_report_stop(struct pp_e200_attachment *chip, const struct pp_e200_core *core);

/* Events about one core. */
void pp_e200_add_event(struct pp_e200_attachment *chip, unsigned core, enum pp_event_kind kind,
                       uint64_t time_ns, uint32_t value, uint16_t detail);
void pp_e200_add_text(struct pp_e200_attachment *chip, unsigned core, enum pp_event_kind kind,
                      uint16_t detail, const char *format, ...) PP_PRINTF(5, 6);
