/* drivers.h: the kinds of probe that --probe can name. */
#pragma once
#include "probe/probe.h"

struct pp_probe_driver {
    const char *name, *usage, *description;
    /* `argument` is what follows "NAME:", or NULL. */
    struct pp_probe *(*open)(const char *argument, const struct pp_probe_options *options, pp_error *err);
};

/* NULL past the last. */
const struct pp_probe_driver *pp_probe_driver(size_t index);
