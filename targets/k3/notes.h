/* notes.h: our claims, kept on disk so that the next run can give back what a killed one held.
 *
 * A journal (journal.h) would not do: a counter that the firmware has taken over must be left alone even
 * where its registers hold what we wrote. */
#pragma once
#include "targets/k3/k3.h"

/* Claims the file, and gives back the counters that earlier runs have noted. */
bool pp_k3_notes_take_over(struct pp_k3 *k3, pp_error *err);

bool pp_k3_notes_store(const struct pp_k3 *k3, pp_error *err);
