/* diagnosis.h: in words, the state of a block, and why a counter stays at 0. Nothing here writes. */
#pragma once
#include "targets/k3/ownership.h"

/* "the firmware holds counters 0, 3", and so on; "" if all are to be had. */
void pp_k3_describe_holders(const struct pp_k3_census *census, char *text, size_t size);

void pp_k3_examine_block(struct pp_k3_block *block, struct pp_finding *finding);

/* Begins with the likely reason: power, ownership, enable, filter or input. `input_fires` if another counter
 * has counted the same input. */
void pp_k3_explain_zero(struct pp_k3_block *block, const struct pp_counter_slot *slot, bool input_fires,
                        char reason[PP_REASON_SIZE]);
