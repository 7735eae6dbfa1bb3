/* wire_clock.h: which clock the debug wire should run at. It only decides; tuning.c sets and tries it. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    PP_WIRE_FIRST_HZ = 1000000,
    PP_WIRE_LEAST_HZ = 100000,
};

struct pp_wire_clock {
    bool fixed; /* By the user. */
    uint32_t hz;
    uint32_t ceiling_hz; /* Set once a faster clock has failed; else 0. */
    uint32_t wished_hz;  /* What the core allowed when it was last tuned; 0 to tune again. */
    size_t words, errors;
};

/* The clock to try for a core at `core_hz` (0 if unknown); 0 if the present one should stay. */
uint32_t pp_wire_clock_wish(struct pp_wire_clock *clock, uint32_t core_hz);

/* The clock to try after `failed_hz`, which is never tried again; 0 if there is none. */
uint32_t pp_wire_clock_back_off(struct pp_wire_clock *clock, uint32_t failed_hz);

/* Counts words that were moved and errors on the wire. Returns whether there are too many. */
bool pp_wire_clock_count(struct pp_wire_clock *clock, size_t words, size_t errors);
