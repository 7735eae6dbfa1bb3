/* stopper.h: stopping a running core for a snapshot, so that it is resumed whatever happens next. */
#pragma once
#include "probe/snapshot.h"
#include "targets/cortex_m/run.h"

/* How long a stop will take that reads so many bytes of stack. PP_E_UNSUPPORTED if this probe cannot stop. */
bool pp_stopper_estimate(struct pp_probe *probe, uint32_t stack_bytes, uint64_t *stop_ns, pp_error *err);

/* Completes `plan`, and reports the stop as an event. A core that is halted already is left so. */
bool pp_stopper_take(struct pp_run_context *run, struct pp_snapshot_plan *plan, struct pp_snapshot *snapshot,
                     pp_error *err);

/* Resumes a core that the probe lost touch with in mid-stop. Until then the journal holds the note. */
bool pp_stopper_settle(struct pp_run_context *run, pp_error *err);
