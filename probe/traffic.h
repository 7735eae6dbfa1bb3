/* traffic.h: a log of what passes between this computer and the probe, which holds none of the firmware.
 *
 * What is sent is logged whole. Of a reply, a driver shows only the bytes that it knows the meaning of, since
 * padding, a failed read and a posted one can all repeat what was read before. SWO is only counted. */
#pragma once
#include "probe/probe.h"

struct pp_traffic {
    void (*write)(void *context, const char *line);
    void *context;

    /* The rest starts as zeros, and is kept by pp_traffic_tap. */
    bool concealing;
    struct pp_probe_ops ops;
    const struct pp_probe_ops *driver_ops;
};

/* Each of these four accepts NULL for `traffic`. */
void pp_traffic_note(struct pp_traffic *traffic, const char *format, ...) PP_PRINTF(2, 3);

/* Only the first `shown` of `size` bytes are logged. */
void pp_traffic_bytes(struct pp_traffic *traffic, const char *label, const void *bytes, size_t size,
                      size_t shown);
void pp_traffic_text(struct pp_traffic *traffic, const char *label, const char *text, size_t size,
                     size_t shown);

/* Whether the values that are being read must be left out. */
static inline bool pp_traffic_conceals(const struct pp_traffic *traffic)
{
    return !traffic || traffic->concealing;
}

/* From now the probe's operations are logged too, and it takes no snapshots. `traffic` must outlive it. */
void pp_traffic_tap(struct pp_traffic *traffic, struct pp_probe *probe);
