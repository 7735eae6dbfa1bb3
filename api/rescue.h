/* rescue.h: reaching a core anew that a run may have left halted, because it lost its link or died. */
#pragma once
#include "api/options.h"

/* Whether this failure may have left a core halted that a link could still resume. */
bool pp_rescue_is_needed(const pp_error *failure);

/* For two seconds, tries to open the probe that `run` names, and to finish what its notes list. With
 * `identity`, no other probe will do. `*found_notes` says whether there was anything to put back. */
bool pp_rescue(const struct pp_options *run, const char *identity, bool *found_notes, pp_error *err);

/* Words the failure of a run so that it warns of the halt, or no longer does. */
void pp_rescue_tell(pp_error *failure, bool rescued);
