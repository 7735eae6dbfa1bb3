/* relay.h: hands batches to a consumer on a thread of its own, so that the source never waits for it.
 * If the consumer falls too far behind, samples are dropped and counted as lost; other events never are. */
#pragma once
#include "base/error.h"
#include "base/event.h"

struct pp_relay;

struct pp_relay *pp_relay_start(struct pp_sink consumer, size_t most_events, pp_error *err);
void pp_relay_send(struct pp_relay *relay, const struct pp_batch *batch);

/* Waits until the consumer has taken everything, and frees the relay. NULL is harmless. */
void pp_relay_finish(struct pp_relay *relay);
