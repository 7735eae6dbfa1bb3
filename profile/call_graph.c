#include "profile/call_graph.h"

#include <stdlib.h>
#include <string.h>

#include "profile/interval.h"
#include "profile/summarise.h"

enum {
    FIRST_SLOTS = 64
};

struct node {
    const char *name, *file;
    uint64_t own, total;
    uint64_t counted_in; /* The latest sample. */
    size_t rank;
};

struct edge {
    struct node *caller, *callee;
    uint64_t samples, counted_in;
};

static hashval_t hash_node(const void *item)
{
    return htab_hash_string(((const struct node *)item)->name);
}

static int same_node(const void *first, const void *second)
{
    const struct node *a = first, *b = second;
    return strcmp(a->name, b->name) == 0 && strcmp(a->file, b->file) == 0;
}

static hashval_t hash_edge(const void *item)
{
    const struct edge *edge = item;
    return htab_hash_pointer(edge->caller) * 31 + htab_hash_pointer(edge->callee);
}

static int same_edge(const void *first, const void *second)
{
    const struct edge *a = first, *b = second;
    return a->caller == b->caller && a->callee == b->callee;
}

static void *find_or_add(htab_t table, const void *key, size_t size)
{
    void *item = htab_find(table, key);
    if (item)
        return item;
    item = malloc(size);
    void **slot = item ? htab_find_slot(table, key, INSERT) : NULL;
    if (!slot) {
        free(item);
        return NULL;
    }
    *slot = memcpy(item, key, size);
    return item;
}

/* NULL if memory ran out. */
static struct node *count_call(struct pp_call_graph *graph, const char *name, const char *file,
                               struct node *callee)
{
    struct node *node = find_or_add(graph->nodes, &(struct node){.name = name, .file = file}, sizeof *node);
    if (!node)
        return NULL;
    node->own += !callee;
    node->total += node->counted_in != graph->samples;
    node->counted_in = graph->samples;
    if (!callee)
        return node;
    struct edge *edge =
        find_or_add(graph->edges, &(struct edge){.caller = node, .callee = callee}, sizeof *edge);
    if (!edge)
        return NULL;
    edge->samples += edge->counted_in != graph->samples;
    edge->counted_in = graph->samples;
    return node;
}

bool pp_call_graph_add(struct pp_call_graph *graph, const struct pp_stack_row *stack)
{
    if (!graph->nodes)
        graph->nodes = htab_create_alloc(FIRST_SLOTS, hash_node, same_node, free, calloc, free);
    if (!graph->edges)
        graph->edges = htab_create_alloc(FIRST_SLOTS, hash_edge, same_edge, free, calloc, free);
    if (!graph->nodes || !graph->edges)
        return false;
    graph->samples++;
    struct node *callee = stack->asleep ? count_call(graph, "[sleep]", "", NULL) : NULL;
    bool ok = callee || !stack->asleep;
    for (size_t i = 0; ok && i < stack->depth; i++) {
        callee = count_call(graph, stack->frames[i].name, stack->frames[i].file, callee);
        ok = callee;
    }
    return ok;
}

static int list_item(void **slot, void *context)
{
    void ***next = context;
    *(*next)++ = *slot;
    return 1;
}

void **pp_table_items(htab_t table, int (*compare)(const void *, const void *))
{
    void **items = calloc(htab_elements(table) + 1, sizeof *items), **next = items;
    if (!items)
        return NULL;
    htab_traverse_noresize(table, list_item, &next);
    qsort(items, htab_elements(table), sizeof *items, compare);
    return items;
}

static int compare_nodes(const void *first, const void *second)
{
    const struct node *a = *(void *const *)first, *b = *(void *const *)second;
    if (a->total != b->total)
        return a->total < b->total ? 1 : -1;
    if (a->own != b->own) /* A caller comes before the callee that takes all its time. */
        return a->own < b->own ? -1 : 1;
    int by_name = strcmp(a->name, b->name);
    return by_name ? by_name : strcmp(a->file, b->file);
}

static int compare_edges(const void *first, const void *second)
{
    const struct edge *a = *(void *const *)first, *b = *(void *const *)second;
    if (a->samples != b->samples)
        return a->samples < b->samples ? 1 : -1;
    if (a->caller != b->caller)
        return a->caller->rank < b->caller->rank ? -1 : 1;
    return (a->callee->rank > b->callee->rank) - (a->callee->rank < b->callee->rank);
}

static bool add_links(const struct pp_call_graph *graph, struct pp_summary *summary, struct pp_call_row *rows)
{
    size_t count = htab_elements(graph->edges);
    struct pp_call_link *links = pp_summary_allocate(summary, (2 * count + 1) * sizeof *links);
    void **edges = links ? pp_table_items(graph->edges, compare_edges) : NULL;
    if (!edges)
        return false;
    for (size_t i = 0; i < count; i++) {
        const struct edge *edge = edges[i];
        rows[edge->callee->rank].caller_count++;
        rows[edge->caller->rank].callee_count++;
    }
    const struct pp_call_link *next = links;
    for (struct pp_call_row *row = rows; row < rows + htab_elements(graph->nodes); row++) {
        row->callers = next;
        row->callees = next + row->caller_count;
        next = row->callees + row->callee_count;
        row->caller_count = row->callee_count = 0;
    }
    for (size_t i = 0; i < count; i++) {
        const struct edge *edge = edges[i];
        struct pp_call_row *callee = &rows[edge->callee->rank], *caller = &rows[edge->caller->rank];
        links[(size_t)(callee->callers - links) + callee->caller_count++] =
            (struct pp_call_link){edge->caller->rank, edge->samples};
        links[(size_t)(caller->callees - links) + caller->callee_count++] =
            (struct pp_call_link){edge->callee->rank, edge->samples};
    }
    free(edges);
    return true;
}

/* Stops are far apart and at random, so each is an independent sample. */
static struct pp_share share_of(const struct pp_call_graph *graph, uint64_t samples)
{
    return pp_binomial_interval((double)samples / (double)graph->samples, (double)graph->samples);
}

bool pp_call_graph_summarise(struct pp_call_graph *graph, struct pp_summary *summary,
                             struct pp_stack_summary *out)
{
    if (!graph->samples)
        return true;
    size_t count = htab_elements(graph->nodes);
    struct pp_call_row *rows = pp_summary_allocate(summary, count * sizeof *rows);
    void **nodes = rows ? pp_table_items(graph->nodes, compare_nodes) : NULL;
    if (!nodes)
        return false;
    for (size_t i = 0; i < count; i++) {
        struct node *node = nodes[i];
        node->rank = i;
        rows[i] = (struct pp_call_row){.name = node->name,
                                       .file = node->file,
                                       .own_samples = node->own,
                                       .total_samples = node->total,
                                       .own = share_of(graph, node->own),
                                       .total = share_of(graph, node->total)};
    }
    free(nodes);
    out->functions = rows;
    out->function_count = count;
    return add_links(graph, summary, rows);
}

void pp_call_graph_free(struct pp_call_graph *graph)
{
    if (graph->nodes)
        htab_delete(graph->nodes);
    if (graph->edges)
        htab_delete(graph->edges);
    *graph = (struct pp_call_graph){0};
}
