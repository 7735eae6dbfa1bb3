/* stack_sampler.h: asking leave for the stops of --stacks and --method halt. */
#pragma once
#include "targets/architecture.h"

/* Fails, or tells the user how long a stop will be. */
bool pp_stack_sampler_permit(struct pp_attachment *attachment, pp_error *err);
