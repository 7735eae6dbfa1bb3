/* swo_budget.h: shares the SWO link between PC samples and events.
 *
 * A profile can be estimated from fewer samples, or from polled ones. A lost interrupt, task switch or write
 * cannot be. So beside events the samples begin with a small part of the link, and give way at each overflow
 * until none are left. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/* The period to begin with beside events; 0 if even the longest would crowd them. */
uint32_t pp_swo_budget_first_period(uint32_t core_hz, uint32_t baud);

/* The period to go on with after an overflow; 0 if the rate can no longer be halved. */
uint32_t pp_swo_budget_next_period(uint32_t period_cycles);
