/* spool.h: the recording of a live run, in the user's file or in a scratch file. Safe for several threads. */
#pragma once
#include "api/options.h"

struct pp_spool;

/* Fails at once if the user's path cannot be written. A file that is there stays until samples have come. */
struct pp_spool *pp_spool_new(const struct pp_options *options, struct pp_symbols *symbols, pp_error *err);
void pp_spool_free(struct pp_spool *spool);

/* Returns false once the user's file cannot be written. A scratch file's trouble shows only in pp_spool_save.
 */
bool pp_spool_add(struct pp_spool *spool, const struct pp_batch *batch, pp_error *err);
bool pp_spool_finish(struct pp_spool *spool, pp_error *err);
bool pp_spool_save(struct pp_spool *spool, const char *path, pp_error *err);
bool pp_spool_hold(struct pp_spool *spool, struct pp_held_input *held, pp_error *err);
