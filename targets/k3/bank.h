/* bank.h: a plan on one block's counters: programming, starting, stopping and reading them. */
#pragma once
#include "targets/k3/k3.h"

/* The bits of filters in configs/events/ctset2.ini, above those of CTFILT. */
enum {
    PP_K3_DURATION = 0x100,
    PP_K3_CHAIN = 0x200,
};

/* Start with one that is all zeros but for the pointers. */
struct pp_k3_bank {
    struct pp_k3 *k3;
    struct pp_k3_block *block;
    struct pp_counter_unit *unit;

    struct pp_counter_plan plan;
    uint32_t started;                /* A bit for each slot that has its counters. */
    uint64_t last[PP_MOST_COUNTERS]; /* By slot: the reading before, taken no earlier than `last_ns`. */
    uint64_t last_ns;
    bool fired[UINT8_MAX + 1]; /* By input: something has been counted on it. */

    uint32_t others_enabled; /* In CTGNBL0. */
    bool others_switch;      /* Someone else has been seen to switch counters. */
};

/* Tells the unit which counters are to be had. Only reads. */
bool pp_k3_bank_open(struct pp_k3_bank *bank, pp_error *err);

/* As pp_counter_engine.exchange. A gated event runs only if `gate_open`. */
bool pp_k3_bank_exchange(struct pp_k3_bank *bank, const struct pp_counter_plan *next, bool gate_open,
                         struct pp_exchange *result, pp_error *err);

/* Starts or stops the gated events. */
bool pp_k3_bank_gate(struct pp_k3_bank *bank, bool gate_open, pp_error *err);
