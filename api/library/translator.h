/* translator.h: turns the core's events, which lean on earlier ones, into public ones that stand alone. */
#pragma once
#include "api/library/internal.h"

struct pp_translator;

/* NULL if memory ran out. */
struct pp_translator *pp_translator_new(pp_target *target, const struct pp_context *context,
                                        uint64_t capture);
void pp_translator_free(struct pp_translator *translator);

/* Each of these may be called only once pp_translator_next has nothing left. Trace packets are held back for
 * their timestamps, until some time has passed: UINT64_MAX lets go of them all. */
void pp_translator_add(struct pp_translator *translator, const struct pp_batch *batch, size_t index);
void pp_translator_pass_time(struct pp_translator *translator, uint64_t end_ns);

/* The event's `text` lies in the batch. */
bool pp_translator_next(struct pp_translator *translator, pp_event *event);

bool pp_translator_is_out_of_memory(const struct pp_translator *translator);
