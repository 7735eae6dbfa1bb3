/* feature_request.h: what is to be captured beside PC samples. Zero is every field's default. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

struct pp_feature_request {
    bool exceptions;
    bool stacks, branches;
    const char *mtb_buffer; /* The symbol of the RAM that the MTB may overwrite. */
    double halt_budget;     /* The fraction of the time that stops may take; 0 for 1%. */
    uint64_t max_halt_ns;   /* The source fills in these two, from its own options. */
    bool halted_pcs;
    uint32_t itm_ports; /* A bit for each stimulus port to open for the firmware. */
    bool tasks;
    bool task_hotspots;         /* These need SWO samples, so some are kept. */
    const char *const *watches; /* Variables, as --watch takes them; ended by NULL. May be NULL. */
    bool beside_first_core;     /* Set by the capture: another core of the chip is captured too, and leads. */
};
