/* branches.h: how often each taken branch was recorded. flow_reader.h gives them one by one. */
#pragma once
#include "profile/stacks.h"

struct pp_branch_row {
    uint32_t from, to;
    enum pp_branch_kind kind;
    uint64_t count;
    struct pp_named_frame source, destination; /* The innermost of each. */
};

struct pp_branch_summary {
    uint64_t records; /* Of every kind, like the two below. Shares are of these. */
    uint64_t runs;    /* Of consecutive records. */
    uint64_t by_kind[PP_BRANCH_KINDS];
    const struct pp_branch_row *branches; /* Of the kinds in the summary's options; most frequent first. */
    size_t count;
};

/* "call", "return", "conditional", "jump", "exception", "exception-return" or "unknown". */
const char *pp_branch_kind_name(enum pp_branch_kind kind);

/* Adds a bit to `*kinds` for each name in a list such as "call,return". False if one is unknown, or none
 * given.
 */
bool pp_branch_kinds_parse(const char *text, unsigned *kinds);
