/* core_set.h: the cores of one chip that the user chose, as a list through pp_core.next. */
#pragma once
#include "targets/core_choice.h"
#include "targets/cortex_m/core.h"

/* Sets `*cores` to those that it could attach to, on failure too. */
bool pp_core_set_attach(struct pp_probe *probe, struct pp_core_choice choice,
                        const struct pp_core_options *options, struct pp_core **cores, pp_error *err);

/* As pp_core_detach, for each of them. */
bool pp_core_set_detach(struct pp_core *cores, pp_error *err);
