/* sampling.h: the three ways to take PC samples of an e200, and what they share. */
#pragma once
#include "targets/counters/engine.h"
#include "targets/e200/e200.h"

struct pp_e200_sampling {
    struct pp_e200_attachment *chip;
    uint64_t random;
    struct pp_e200_sampled_core {
        enum pp_gap gap; /* The one that it is in, or 0. */
        uint64_t due_ns, samples, halted_ns;
        uint64_t looked_ns; /* By the probe's clock: when it was last known to run. */
        double sample_ns;   /* What one read of the PC FIFO takes. */
    } cores[PP_E200_MOST_CORES];
    struct pp_counted_event trigger;
    bool told_intrusion;
};

/* Each turn works on one core for some milliseconds at most. PP_E_TARGET from it is a gap, not a failure. */
struct pp_e200_method {
    const char *name;
    bool (*start)(struct pp_e200_sampling *sampling, pp_error *err);
    bool (*turn)(struct pp_e200_sampling *sampling, struct pp_e200_core *core, pp_error *err);
};

extern const struct pp_e200_method pp_e200_by_fifo, pp_e200_by_event;

/* Begins or ends a gap as the OSR says, and returns whether the core runs. */
bool pp_e200_follow_state(struct pp_e200_sampling *sampling, const struct pp_e200_core *core, uint32_t osr);

/* Reports the core's last stop, and warns once the stops take much of its time. */
void pp_e200_charge_stop(struct pp_e200_sampling *sampling, const struct pp_e200_core *core,
                         const char *remedy);

void pp_e200_add_sample(struct pp_e200_sampling *sampling, const struct pp_e200_core *core, uint64_t time_ns,
                        bool asleep, uint32_t pc);

/* Sets when the core's next turn is due, so that there are --rate samples a second, or else `usual_per_s`. */
void pp_e200_pace(struct pp_e200_sampling *sampling, const struct pp_e200_core *core, size_t samples,
                  uint32_t usual_per_s);
