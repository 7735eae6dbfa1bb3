/* truth_json.h: the truth file. */
#pragma once
#include "sim/guest.h"

struct pace {
    bool kept_up;
    double worst_lag_s;
    uint32_t wire_hz;
};

/* `guest` may be NULL. */
bool truth_write_json(const char *path, const struct sim_truth *truth, struct guest *guest, struct pace pace,
                      struct sim_error *err);
