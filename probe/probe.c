#include "probe/probe.h"

#include "base/os/clock.h"

uint64_t pp_probe_host_now_ns(struct pp_probe *probe)
{
    (void)probe;
    return pp_now_ns();
}
