/* leftovers.h: the journal's place on disk, and cleaning up after a run that was killed. */
#pragma once
#include "targets/cortex_m/core.h"

/* Gives the core its journal, after undoing what an earlier run left in one. PP_E_BUSY if that run is alive.
 */
bool pp_leftovers_take_over(struct pp_core *core, bool on_disk, pp_error *err);

/* Before that, while the chip is unknown, the core has a journal apart, for registers that every Cortex-M
 * has. It starts with what an earlier run left in it, and must be undone before it is ended. */
bool pp_leftovers_begin_identifying(struct pp_core *core, bool on_disk, pp_error *err);
void pp_leftovers_end_identifying(struct pp_core *core);
