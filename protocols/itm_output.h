/* itm_output.h: turning believed packets, and damage, into events and totals. */
#pragma once
#include "protocols/itm.h"
#include "protocols/pc_filter.h"
#include "protocols/trace_decoder.h"

struct pp_itm_output {
    struct pp_event_list *events; /* Set before each use, as is the time. */
    uint64_t time_ns;
    bool is_timed; /* Each byte comes with its time, and a packet takes that of its first. */
    struct pp_trace_others others;
    struct pp_trace_status totals;
    uint64_t believed_bytes;
    uint8_t port_page;
    struct pp_pc_filter filter;
};

void pp_itm_output_packet(struct pp_itm_output *output, const struct pp_itm_packet *packet);

/* The fast path: takes the samples at the front of `bytes` that need no judging. Returns their size. */
size_t pp_itm_output_samples(struct pp_itm_output *output, struct pp_trace_bytes from);

/* The same for samples among exception packets and timestamps, in runs that have the evidence which a stream
 * in step asks for. Not for bytes with times. */
size_t pp_itm_output_stamped(struct pp_itm_output *output, const uint8_t *bytes, size_t size);

/* One damaged place, where `wire_bytes` were skipped that held about `itm_bytes` of packets. */
void pp_itm_output_damage(struct pp_itm_output *output, uint64_t wire_bytes, uint64_t itm_bytes);

/* Decides on the samples that are still parked. */
void pp_itm_output_finish(struct pp_itm_output *output);
