/* pmu.h: sharing a core's performance monitor with its firmware. All of this happens within a visit. */
#pragma once
#include "targets/e200/stop.h"

struct pp_counted_event;

/* PMLCa and PMLCb for an event, without its gate. Refuses a threshold that the hardware cannot hold. */
bool pp_e200_pmu_encode(const struct pp_counted_event *event, struct pp_e200_counter *counter, pp_error *err);

/* A bit for each counter that can count the event. */
uint32_t pp_e200_pmu_able(const struct pp_counted_event *event);

/* Adds the reads of every register; or only of PMGC0, and of PMLCa and PMC for the counters in use. */
void pp_e200_pmu_read(struct pp_e200_core *core, bool all, struct pp_e200_pmu *found);

/* The counters in use whose PMLCa is no longer what was written. */
uint32_t pp_e200_pmu_changed(const struct pp_e200_core *core, const struct pp_e200_pmu *found);

/* The counters that the firmware has given an event. */
uint32_t pp_e200_pmu_held(const struct pp_e200_core *core, const struct pp_e200_pmu *found);

/* Adds the writes that give the `used` counters the controls in `wanted`, and PMGC0 its value, and that put
 * the others back. `found` holds every register. Call pp_e200_pmu_settle once they have been sent. */
bool pp_e200_pmu_program(struct pp_e200_core *core, const struct pp_e200_pmu *found,
                         const struct pp_e200_pmu *wanted, uint32_t used, pp_error *err);
void pp_e200_pmu_settle(struct pp_e200_core *core, uint32_t used);

/* Adds the writes that put everything back, and makes the visit the last. */
void pp_e200_pmu_release(struct pp_e200_core *core, const struct pp_e200_pmu *found);

/* A whole visit that does so, unless nothing is changed. */
bool pp_e200_give_back(struct pp_e200_core *core, pp_error *err);
