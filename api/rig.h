/* rig.h: a probe and the chip behind it, put together and taken apart in order. */
#pragma once
#include "api/options.h"

/* Start with one that is all zeros. After a failure, what could be made stays until pp_rig_close. */
struct pp_rig {
    struct pp_probe *probe;
    struct pp_source *source;
    bool borrows_probe;
};

/* Refuses an unknown target or event before anything is started. */
bool pp_rig_open_probe(struct pp_rig *rig, const struct pp_options *options, struct pp_symbols *symbols,
                       const atomic_bool *hurry, pp_error *err);
bool pp_rig_attach(struct pp_rig *rig, const struct pp_options *options, struct pp_symbols *symbols,
                   pp_error *err);

/* Gives `sink` the last events, and puts the target back. Leaves the probe open. */
bool pp_rig_detach(struct pp_rig *rig, struct pp_sink sink, pp_error *err);
void pp_rig_close(struct pp_rig *rig);
