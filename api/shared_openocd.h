/* shared_openocd.h: the OpenOCD that a run shares with the user's test command. */
#pragma once
#include "api/options.h"

/* Start with one that is all zeros. It must not move. */
struct pp_shared_openocd {
    struct pp_process *server; /* NULL unless it was started here. */
    char spec[300];
    char variables[5][300];
    const char *environment[6]; /* "NAME=VALUE", ended by NULL. Empty if the probe is no OpenOCD. */
};

/* Starts the OpenOCD that `options` has files for, and points them at it; or finds the one that they name. */
bool pp_shared_openocd_open(struct pp_shared_openocd *shared, struct pp_probe_options *options,
                            pp_error *err);
void pp_shared_openocd_close(struct pp_shared_openocd *shared);
