/* call_graph.h: counts of functions and of the calls between them. Start with one that is all zeros. */
#pragma once
#include <stddef.h>
/* It needs size_t first. */
#include <libiberty/hashtab.h>

#include "profile/stacks.h"

struct pp_call_graph {
    htab_t nodes, edges;
    uint64_t samples;
};

/* Counts one sample. False if memory ran out. */
bool pp_call_graph_add(struct pp_call_graph *graph, const struct pp_stack_row *stack);

/* Fills in the functions of `out`. False if memory ran out. */
bool pp_call_graph_summarise(struct pp_call_graph *graph, struct pp_summary *summary,
                             struct pp_stack_summary *out);

/* Leaves it empty. */
void pp_call_graph_free(struct pp_call_graph *graph);

/* An array of a table's items, which the caller frees. NULL if memory ran out. */
void **pp_table_items(htab_t table, int (*compare)(const void *, const void *));
