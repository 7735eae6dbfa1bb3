/* sampler.h: PC samples from OpenOCD's `profile` command, the only way to block reads on most adapters. */
#pragma once
#include "probe/openocd/rpc.h"

struct pp_openocd_sampler;

/* NULL if memory ran out. */
struct pp_openocd_sampler *pp_openocd_sampler_new(void);
void pp_openocd_sampler_free(struct pp_openocd_sampler *sampler);

/* As pp_probe_ops.sample_pcs, for the target in use, which has that index. Gives nothing while `profile`
 * could halt or resume the core. */
bool pp_openocd_sampler_take(struct pp_openocd_sampler *sampler, struct pp_rpc *rpc, size_t target,
                             uint32_t *pcs, size_t *count, pp_error *err);
