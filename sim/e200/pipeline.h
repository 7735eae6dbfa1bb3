/* pipeline.h: what each instruction costs, and the events that it causes: issue, caches and prediction. */
#pragma once
#include "sim/e200/program.h"

struct z7;

enum {
    LINE_BYTES = 32,
    CACHE_WAYS = 2,
    CACHE_SETS = 64,
    BTB_ENTRIES = 32,
    LINK_STACK_ENTRIES = 8
};

struct cache_line {
    uint32_t tag; /* the line's number plus 1, so that 0 is empty */
    bool dirty;
    uint8_t on_bus[LINE_BYTES]; /* what memory still holds while the line is dirty */
};

struct cache {
    struct cache_line lines[CACHE_SETS][CACHE_WAYS];
    uint8_t newest[CACHE_SETS];
};

struct pipeline {
    struct cache icache, dcache;
    struct {
        uint32_t address, target;
        unsigned strength; /* 2 and 3 predict taken */
    } btb[BTB_ENTRIES];
    uint32_t link_stack[LINK_STACK_ENTRIES];
    unsigned link_depth;
    const struct op *branch; /* that has still to show where it went, or NULL */
    uint32_t last_pc, following_pc, paired_pc;
    unsigned contention; /* cycles that each bus transfer waits for the other core */
};

/* `address` is that of a load or store. */
void pipeline_issue(struct z7 *core, const struct op *op, uint32_t pc, uint32_t address);
void pipeline_resolve_branch(struct z7 *core, uint32_t next_pc);
/* The pipeline is emptied, and fills again from `target`. */
void pipeline_redirect(struct z7 *core, uint32_t target);
/* Instructions of one cycle each, in no function and no time. */
void pipeline_add_plain(struct z7 *core, uint64_t count);
/* The bytes that memory holds at `address` while this core has newer ones, or NULL. */
uint8_t *pipeline_stale_bytes(struct pipeline *pipeline, uint32_t address);
