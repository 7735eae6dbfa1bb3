/* state_file.h: the file in which a run notes what it changes, for the next run to find after a kill. */
#pragma once
#include "base/event_list.h"
#include "base/os/file.h"
#include "base/os/path.h"
#include "probe/probe.h"

/* Claims this probe's file that ends in `suffix`, and sets `folder` to where such files are. Fails if another
 * run holds it. If it cannot be made, `*file` stays NULL and `notes` gets a warning. */
bool pp_state_file_claim(const struct pp_probe *probe, const char *suffix, char folder[PP_PATH_SIZE],
                         struct pp_file **file, struct pp_event_list *notes, pp_error *err);
