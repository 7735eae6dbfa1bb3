/* swo_plan.h: the arithmetic of SWO: a baud rate that both ends can do, and a period that fits it. */
#pragma once
#include <stdint.h>

#include "base/error.h"

/* The divider of the trace clock that gives the highest rate up to `most_baud`. A measured clock is a little
 * off, so a rate up to 2% higher counts too; then `*baud`, which is for the receiver, is `most_baud`. */
bool pp_swo_plan_baud(uint32_t trace_hz, uint32_t most_baud, uint32_t *divider, uint32_t *baud,
                      pp_error *err);

/* The shortest period whose samples fill at most nine tenths of the link. */
bool pp_swo_plan_period(uint32_t core_hz, uint32_t baud, uint32_t *period_cycles, pp_error *err);

/* The least baud rate at which pp_swo_plan_period finds one. */
uint32_t pp_swo_least_baud(uint32_t core_hz);

/* The period that comes nearest to a rate, whether it fits the link or not. */
uint32_t pp_swo_period_for_rate(uint32_t core_hz, uint32_t samples_per_s);

/* The shortest period of at least `cycles`, or else the longest there is. */
uint32_t pp_swo_period_at_least(uint64_t cycles);

/* The POSTPRESET and CYCTAP bits of DWT_CTRL. */
uint32_t pp_swo_period_bits(uint32_t period_cycles);

/* The share of the link that the samples take. */
double pp_swo_link_load(uint32_t core_hz, uint32_t baud, uint32_t period_cycles);
