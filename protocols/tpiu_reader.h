/* tpiu_reader.h: reading frames under one guess at where they start, and how well the guess fits.
 *
 * Frames have no checksum and need no sync word. A frame is called sound when its IDs are defined, its
 * padding is all zeros and the ITM's bytes in it continue as valid packets. */
#pragma once
#include "protocols/itm_evidence.h"
#include "protocols/tpiu.h"

struct pp_tpiu_reader {
    uint8_t itm_id;  /* 0 until a frame names a source, which is then taken for the ITM. */
    uint8_t id;      /* In force; PP_TPIU_ID_OF_ITM or PP_TPIU_ID_UNKNOWN before any was named. */
    uint8_t discard; /* ITM bytes still to come of a packet whose start was missed. */
    uint8_t partial_size;
    uint8_t partial[PP_ITM_MAX_BYTES + PP_TPIU_FRAME_BYTES];
};

enum {
    PP_TPIU_ID_OF_ITM = 0x80,
    PP_TPIU_ID_UNKNOWN = 0x81,
};

/* What one frame or sync word held. */
struct pp_tpiu_step {
    enum pp_tpiu_type type; /* PP_TPIU_INVALID for a frame that is not sound. */
    size_t wire_size;
    uint8_t foreign_id; /* The last source other than the ITM with bytes in it, or 0. */
    bool begins_with_id;
    size_t itm_size;
    uint8_t itm[PP_TPIU_FRAME_BYTES];
};

/* Reads one step. The reader is spoilt if that is invalid. `evidence` may be NULL. */
void pp_tpiu_read(struct pp_tpiu_reader *reader, const uint8_t *bytes, size_t size, struct pp_tpiu_step *step,
                  struct pp_itm_evidence *evidence, const struct pp_pc_filter *filter);

enum {
    PP_TPIU_MANY_BYTES = 2048
};

struct pp_tpiu_steps {
    size_t wire_size, itm_size; /* Of all but the last. */
    const uint8_t *itm;
    struct pp_tpiu_step last; /* Its `wire_size` is 0 if there were none. */
    uint8_t room[PP_ITM_MAX_BYTES + PP_TPIU_FRAME_BYTES + PP_TPIU_MANY_BYTES];
};

/* The fast path: reads steps up to one that has another source's bytes, and checks their packets in one go.
 * False, with the reader unchanged, if one of those is not sound. */
bool pp_tpiu_read_many(struct pp_tpiu_reader *reader, const uint8_t *bytes, size_t size,
                       struct pp_tpiu_steps *steps);

struct pp_tpiu_fit {
    bool sound; /* To the end of the bytes. */
    size_t sound_bytes;
    unsigned evidence;
    unsigned score; /* The evidence, with the hints that tell equally sound guesses apart. */
};

/* Reads on from a copy of `reader`, up to the first frame that is not sound. */
struct pp_tpiu_fit pp_tpiu_try(struct pp_tpiu_reader reader, const uint8_t *bytes, size_t size,
                               const struct pp_pc_filter *filter);
