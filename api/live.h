/* live.h: a capture on a thread of its own, feeding a consumer and a recording through relays. */
#pragma once
#include "api/options.h"
#include "api/session.h"

struct pp_cue_sheet;
struct pp_live;

/* `consumer` is called from another thread. */
struct pp_live *pp_live_start(const struct pp_options *options, struct pp_symbols *symbols,
                              struct pp_sink consumer, pp_error *err);

/* The same, with the cues of cues.h. `sheet` may be NULL. */
struct pp_live *pp_live_start_cued(const struct pp_options *options, struct pp_cue_sheet *sheet,
                                   struct pp_symbols *symbols, struct pp_sink consumer, pp_error *err);

/* As the pp_session functions of the same names. */
enum pp_session_state pp_live_state(struct pp_live *live);
bool pp_live_save(struct pp_live *live, const char *path, pp_error *err);
bool pp_live_stop(struct pp_live *live, pp_error *err);
void pp_live_close(struct pp_live *live);

/* The recording of a run that has been stopped. */
bool pp_live_hold(struct pp_live *live, struct pp_held_input *held, pp_error *err);
