/* cortex_m.h: the Cortex-M as an architecture. */
#pragma once
#include "targets/architecture.h"

struct pp_cortex_m_attachment {
    struct pp_attachment common;
    struct pp_core *core; /* The first of those chosen. */
};

/* Its sampler is the first core's struct pp_capture. */
extern const struct pp_architecture pp_cortex_m;

extern const struct pp_counter_engine pp_cortex_m_counters;

static inline struct pp_core *pp_cortex_m_core(struct pp_attachment *attachment)
{
    return ((struct pp_cortex_m_attachment *)attachment)->core;
}
