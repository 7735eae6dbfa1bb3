/* itm_evidence.h: how strongly a run of packets shows that it is trace.
 *
 * ITM has no checksum, and two thirds of all byte values begin a valid packet, so being valid proves little.
 * Evidence is counted roughly in bits: n of them would arise by chance once in 2^n tries. Packets that a
 * wrong baud rate easily imitates, such as overflows and most data values, give none. */
#pragma once
#include "protocols/itm.h"
#include "protocols/pc_filter.h"

enum {
    PP_EVIDENCE_KNOWN_PC = 20,
    PP_EVIDENCE_SLEEP = 12,
    PP_EVIDENCE_EXCEPTION = 10,
};

/* What a run has shown so far. Start with one that is all zeros. */
struct pp_itm_evidence {
    unsigned bits;
    bool after_new_data;
    uint8_t data_pc_header; /* Of the packet before, if that was a likely PC of data trace; else 0. */
    uint32_t areas[2];      /* Of the latest PCs in unknown code, plus 1. */
    uint32_t pointer_areas[2], last_word; /* The same of the pointers among the words written. */
    uint8_t write_headers[2];
    uint64_t recent_values; /* A bit for the hash of each. */
    unsigned recent_count;
};

/* Adds a valid packet to the run. */
void pp_itm_weigh(struct pp_itm_evidence *evidence, const struct pp_itm_packet *packet,
                  const struct pp_pc_filter *filter);
