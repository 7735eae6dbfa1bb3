/* peer.h: a probe or a server that answers properly, except where the fuzzer's input says otherwise.
 *
 * The input is a byte that chooses a model, and then a list of faults. Each is four bytes and its data: how
 * many replies to leave alone first, the kind of fault and how often it repeats, an offset, and the data's
 * size. Time is modelled, so waiting takes none. */
#pragma once
#include "probe/probe.h"
#include "tests/fuzz/fuzz.h"

enum fault_kind {
    FAULT_OVERWRITE,
    FAULT_INSERT,
    FAULT_REPLACE,
    FAULT_CUT,
    FAULT_OVERWRITE_FROM_END,
    FAULT_REPLACE_REST,
    FAULT_SILENCE,
    FAULT_GONE,
};

/* Returns the model. */
unsigned peer_begin(struct bytes input);

/* False if the peer is gone. */
bool peer_spoil(struct pp_buffer *reply);

/* A seed for each model, in which `data` is put before one reply. */
void add_peer_seeds(struct seeds seeds, unsigned models, unsigned sound_replies, const char *data);

/* The word at an address of the chip behind the peer, and a write to it. */
uint32_t chip_read(uint32_t address);
void chip_write(uint32_t address, uint32_t value);

/* Does all that the probe offers, and closes it. `probe` is NULL if `err` says why. Returns whether it could
 * be opened and read, or scanned. */
bool use_probe(struct pp_probe *probe, const pp_error *err);
