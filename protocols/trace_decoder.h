/* trace_decoder.h: the one path from SWO bytes to events, live or from a file.
 *
 * It needs no sync packet, finds out whether the bytes are in TPIU frames, recovers after damage, and keeps
 * implausible PCs out. Any split of a stream into pieces gives the same events, their times aside.
 * The first samples in code that `code` does not cover come late, once later ones have borne them out. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/event_list.h"
#include "base/image.h"
#include "protocols/trace_bytes.h"

struct pp_trace_decoder;

enum pp_framing {
    PP_FRAMING_AUTO,
    PP_FRAMING_PLAIN,
    PP_FRAMING_TPIU,
};

/* Takes what TPIU frames hold for sources other than the ITM that is being decoded. */
struct pp_trace_others {
    void (*take)(void *context, unsigned source_id, struct pp_trace_bytes bytes);
    void *context;
};

struct pp_trace_options {
    enum pp_framing framing;
    /* A PC in this code is plausible at once. One outside it must earn belief, since a boot ROM or a radio
     * stack runs code that no ELF describes. May be empty; must outlive the decoder. */
    struct pp_image code;
    struct pp_trace_others others; /* Optional. */
};

enum pp_trace_verdict {
    PP_TRACE_UNDECIDED, /* Too few bytes so far. */
    PP_TRACE_GOOD,
    PP_TRACE_GARBAGE, /* The latest bytes are no ITM stream, and gave no events. It can turn good again. */
};

struct pp_trace_status {
    enum pp_trace_verdict verdict;
    enum pp_framing framing; /* PP_FRAMING_AUTO until it is known. */
    unsigned source_id;      /* Of the ITM, in TPIU frames. */
    uint64_t bytes, damaged_bytes;
    uint64_t packets;                /* Believed ones, of every kind. */
    uint64_t samples, sleep_samples; /* `samples` includes those asleep. */
    uint64_t damaged_samples, overflows;
};

/* NULL if memory ran out. */
struct pp_trace_decoder *pp_trace_decoder_new(const struct pp_trace_options *options);
void pp_trace_decoder_free(struct pp_trace_decoder *decoder);

/* Appends events to `out`, with times spread from `begin_ns` to `end_ns`. Some bytes are held back until
 * those that follow show what they were. */
void pp_trace_decode(struct pp_trace_decoder *decoder, const uint8_t *bytes, size_t size, uint64_t begin_ns,
                     uint64_t end_ns, struct pp_event_list *out);

/* The same for a capture: if the bytes have times, each event gets that of its packet, or in TPIU frames one
 * within the packet's frame. Either all the bytes of a stream have times, or none. */
void pp_trace_decode_captured(struct pp_trace_decoder *decoder, struct pp_trace_bytes from,
                              struct pp_event_list *out);

/* The stream has ended: decides on what was held back. */
void pp_trace_finish(struct pp_trace_decoder *decoder, uint64_t end_ns, struct pp_event_list *out);

struct pp_trace_status pp_trace_status(const struct pp_trace_decoder *decoder);

/* The likely cause of garbage, such as "the receiver seems to run at twice the line's baud rate". */
const char *pp_trace_diagnosis(const struct pp_trace_decoder *decoder);
