/* scheduler.h: counting the user's events with an engine: when to read, when to take turns, and what to say.
 */
#pragma once
#include "targets/counters/engine.h"

struct pp_scheduler;

/* The chip's own table, or else each that the engine may choose. NULL past the last. */
const char *pp_scheduler_table(const struct pp_counter_engine *engine, const struct pp_chip *chip,
                               size_t index);

/* Refuses, without the target, a request that the chip cannot meet. `chip` may be all zeros. */
bool pp_scheduler_check(const struct pp_counter_engine *engine, const struct pp_chip *chip,
                        const struct pp_source_options *options, pp_error *err);

/* The one event of a request with a sample period. */
bool pp_scheduler_trigger(const struct pp_counter_engine *engine, const struct pp_chip *chip,
                          const struct pp_count_request *request, struct pp_counted_event *trigger,
                          pp_error *err);

/* Opens the engine and plans the turns. Counting begins with the first step; its events go to the attachment.
 */
struct pp_scheduler *pp_scheduler_new(struct pp_attachment *attachment,
                                      const struct pp_counter_engine *engine, pp_error *err);

/* Does what is due. Unless a sampler has the time, it first waits for that, some tens of milliseconds at
 * most.
 */
bool pp_scheduler_step(struct pp_scheduler *scheduler, pp_error *err);

void pp_scheduler_observe(struct pp_scheduler *scheduler, const struct pp_batch *batch);

/* Takes the last readings, and gives the counters back. */
bool pp_scheduler_finish(struct pp_scheduler *scheduler, pp_error *err);

/* Closes the engine, and frees the scheduler even if that fails. NULL is harmless. */
bool pp_scheduler_close(struct pp_scheduler *scheduler, pp_error *err);
