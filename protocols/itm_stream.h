/* itm_stream.h: finding the packets in a stream of ITM bytes that may be damaged, or no ITM at all.
 *
 * Packets are believed a run at a time, once the run has given enough evidence. In step with the stream, one
 * known PC is enough. After damage it takes more, and after garbage much more. */
#pragma once
#include "protocols/itm_evidence.h"
#include "protocols/itm_output.h"

enum {
    PP_ITM_MAX_FEED = 4096,
    PP_ITM_MAX_RUN = 384, /* Bytes that may pass without enough evidence. */
};

/* Start with one that is all zeros. */
struct pp_itm_stream {
    enum pp_trace_verdict verdict;
    bool in_step;
    uint64_t skipped;               /* Since the last believed packet. */
    uint64_t debt;                  /* Grows with damage and shrinks with believed bytes. */
    uint64_t believed_before;       /* The output's count when the debt was last reduced. */
    struct pp_itm_evidence context; /* What believed runs have shown, with no bits. */
    size_t held;
    uint8_t bytes[PP_ITM_MAX_RUN + PP_ITM_MAX_BYTES + PP_ITM_MAX_FEED];
    uint64_t times_ns[PP_ITM_MAX_RUN + PP_ITM_MAX_BYTES + PP_ITM_MAX_FEED];
};

/* Takes at most PP_ITM_MAX_FEED. */
void pp_itm_stream_feed(struct pp_itm_stream *stream, struct pp_trace_bytes from,
                        struct pp_itm_output *output);

/* Nothing joins on to the bytes so far: decides on those in hand. Returns the size of the cut packet. */
size_t pp_itm_stream_cut(struct pp_itm_stream *stream, struct pp_itm_output *output);
