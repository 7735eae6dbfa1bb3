/* tpiu_stream.h: finding TPIU frames in a stream, following them through damage, and decoding the ITM's. */
#pragma once
#include "protocols/itm_stream.h"
#include "protocols/tpiu_reader.h"

enum {
    PP_TPIU_MAX_FEED = 1024,
    PP_TPIU_MAX_HELD = 1024,
    PP_TPIU_KNOWN_IDS = 6,
    PP_TPIU_DOUBTED_IDS = 8,
};

enum pp_tpiu_state {
    PP_TPIU_HUNTING, /* Nothing shows that there are frames. */
    PP_TPIU_FOLLOWING,
    PP_TPIU_REALIGNING,
};

/* Start with one that is all zeros. */
struct pp_tpiu_stream {
    enum pp_tpiu_state state;
    struct pp_tpiu_reader reader;
    struct pp_tpiu_step latest; /* Held back until the next frame shows that no byte of it was dropped. */
    size_t foreign_trust, foreign_allowance;  /* In frames. */
    uint8_t known_ids[PP_TPIU_KNOWN_IDS];     /* Other sources that certainly exist, the latest first. */
    uint8_t doubted_ids[PP_TPIU_DOUBTED_IDS]; /* Those that a changed byte would also explain. */
    uint8_t stranger_id;                      /* The one that realigning began for, if any. */
    uint64_t skipped;                         /* Since the last sound frame. */
    uint64_t wire_bytes, itm_bytes;           /* Of sound frames. */
    size_t position, held;
    uint8_t bytes[PP_TPIU_MAX_HELD + PP_TPIU_MAX_FEED];
    uint64_t times_ns[PP_TPIU_MAX_HELD + PP_TPIU_MAX_FEED];
    uint64_t latest_ns[PP_TPIU_FRAME_BYTES]; /* Of the first bytes of the latest frame. */
    size_t unpacked_size;
    uint8_t unpacked[PP_TPIU_MAX_HELD + PP_TPIU_MAX_FEED];
    uint64_t unpacked_times_ns[PP_TPIU_MAX_HELD + PP_TPIU_MAX_FEED];
    struct pp_itm_stream itm;
};

/* Takes at most PP_TPIU_MAX_FEED. */
void pp_tpiu_stream_feed(struct pp_tpiu_stream *stream, struct pp_trace_bytes from,
                         struct pp_itm_output *output);
void pp_tpiu_stream_finish(struct pp_tpiu_stream *stream, struct pp_itm_output *output);

enum pp_trace_verdict pp_tpiu_stream_verdict(const struct pp_tpiu_stream *stream);
