/* watch.h: following the variable of --while, which the host polls over the AXI-AP. */
#pragma once
#include "targets/k3/k3.h"

/* Start with one that is all zeros but for the pointers. */
struct pp_k3_watch {
    struct pp_k3 *k3;
    const struct pp_gate *gate;

    bool open;
    uint32_t value;
    uint64_t polls, openings;
    uint64_t last_ns, watched_ns, open_ns;
    uint64_t edges, blind_ns; /* The time since the poll before, summed over the edges. */
};

/* Reads the variable, and sets `open`. */
bool pp_k3_watch_poll(struct pp_k3_watch *watch, pp_error *err);

/* The counters have followed an edge, which a poll that began at `since_ns` had not yet seen. */
void pp_k3_watch_note_edge(struct pp_k3_watch *watch, uint64_t since_ns);

/* Says, as a warning, how rough the gate has been so far. */
void pp_k3_watch_report(const struct pp_k3_watch *watch);
