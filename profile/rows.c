/* rows.c: gives names to the estimates, and groups them. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/buffer.h"
#include "profile/summarise.h"
#include "symbols/search.h"

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

struct row_list {
    struct pp_row *rows;
    size_t count, capacity;
};

struct builder {
    struct pp_summary *summary;
    const struct pp_estimates *estimates;
    const struct pp_ledger *ledger;
    const struct pp_regions *regions;
    size_t pc_capacity;
    struct pp_row *unit_rows;
};

static bool append(struct row_list *list, const struct pp_row *row)
{
    if (!PP_RESERVE(list->rows, list->capacity, list->count + 1))
        return false;
    list->rows[list->count++] = *row;
    return true;
}

static bool is_seen(const struct pp_row *row)
{
    return row->samples || row->share.value > 0;
}

static void set_estimate(struct pp_row *row, const struct pp_estimate *estimate)
{
    double value = estimate->share.value;
    row->share = estimate->share;
    row->from_polling = estimate->from_polling;
    row->drawn_samples = estimate->drawn_samples;
    row->effective_samples = estimate->effective_samples;
    row->allowance = value > 0 ? fmax(estimate->below, estimate->above) / value : 0;
    row->pc_doubt = estimate->pc_doubt * value;
}

static void make_unit_rows(struct builder *b)
{
    for (size_t unit = 0; unit < b->ledger->unit_count; unit++) {
        struct pp_row *row = &b->unit_rows[unit];
        *row = (struct pp_row){.name = "", .file = "", .function = b->ledger->units[unit].function};
        row->samples = pp_tally_of_unit(&b->ledger->tallies[b->estimates->method], unit);
        set_estimate(row, &b->estimates->units[unit]);
        if (unit == PP_UNIT_SLEEP) {
            row->kind = PP_ROW_SLEEP;
            row->name = "[sleep]";
        } else if (!row->function) {
            row->kind = PP_ROW_UNKNOWN;
            b->summary->samples.unknown += row->samples;
        }
    }
}

/* In the order of the functions, which is that of their debug information, and so kind to the cache. */
static void label_functions(struct builder *b)
{
    for (size_t i = 0; i < b->ledger->function_capacity; i++) {
        struct pp_row *row = &b->unit_rows[b->ledger->unit_of_function[i]];
        if (!row->function || !is_seen(row))
            continue;
        struct pp_location origin = pp_symbols_function_origin(b->ledger->symbols, row->function);
        row->name = row->function->name;
        row->file = origin.file;
        row->line = origin.line;
    }
}

/* By the method's table or, failing that, the polled one. */
static uint32_t unit_at(const struct builder *b, uint32_t address)
{
    uint32_t unit = pp_pc_counts_get(&b->ledger->tallies[b->estimates->method].pcs, address).unit;
    return unit ? unit : pp_pc_counts_get(&b->ledger->tallies[PP_SAMPLER_POLLING].pcs, address).unit;
}

static bool lists_every_pc(const struct builder *b)
{
    return !b->summary->options.without_pcs || b->summary->options.grouping == PP_BY_LINE;
}

/* A PC has as much of its unit's share as it has of the samples that gave that share. */
static bool add_pc(struct builder *b, const struct pp_site *site, uint64_t samples)
{
    const struct pp_row *row = &b->unit_rows[site->unit];
    if (site->unit >= PP_UNIT_FIRST_FUNCTION && !lists_every_pc(b))
        return true;
    uint64_t hits = samples, unit_hits = row->samples;
    if (row->from_polling) {
        const struct pp_tally *polling = &b->ledger->tallies[PP_SAMPLER_POLLING];
        hits = pp_pc_counts_get(&polling->pcs, site->address).samples;
        unit_hits = pp_tally_of_unit(polling, site->unit);
    }
    double share = hits ? row->share.value * (double)hits / (double)unit_hits : 0;
    if (!samples && share <= 0)
        return true;
    if (!PP_RESERVE(b->summary->pcs, b->pc_capacity, b->summary->pc_count + 1))
        return false;
    b->summary->pcs[b->summary->pc_count++] = (struct pp_pc_count){site->address, samples, share};
    return true;
}

static bool make_pcs(struct builder *b)
{
    const struct pp_pc_counts *own = &b->ledger->tallies[b->estimates->method].pcs;
    const struct pp_pc_counts *polled = &b->ledger->tallies[PP_SAMPLER_POLLING].pcs;
    struct pp_summary *summary = b->summary;
    bool ok = PP_RESERVE(summary->pcs, b->pc_capacity, 1);
    struct pp_site site;
    if (lists_every_pc(b) || summary->samples.unknown)
        for (size_t cursor = 0; ok && pp_pc_counts_next(own, &cursor, &site);)
            ok = add_pc(b, &site, site.samples);
    for (size_t cursor = 0; ok && pp_pc_counts_next(polled, &cursor, &site);)
        if (b->unit_rows[site.unit].from_polling && !pp_pc_counts_get(own, site.address).unit)
            ok = add_pc(b, &site, 0);
    size_t in_order = 1;
    while (in_order < summary->pc_count &&
           summary->pcs[in_order - 1].address < summary->pcs[in_order].address)
        in_order++;
    if (in_order < summary->pc_count)
        PP_SORT_BY_ADDRESS(summary->pcs, summary->pc_count);
    return ok;
}

static int by_label(const void *left, const void *right)
{
    const struct pp_row *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    if (!order)
        order = strcmp(a->file, b->file);
    if (!order)
        order = ORDER(a->line, b->line);
    if (!order && a->function && b->function)
        order = ORDER(a->function->index, b->function->index);
    return order;
}

static int by_share(const void *left, const void *right)
{
    const struct pp_row *a = left, *b = right;
    int order = ORDER(b->share.value, a->share.value);
    return order ? order : by_label(a, b);
}

/* Adds a PC to the row with the same label among those from `first` on, or to a new one. */
static bool add_to_part(struct row_list *list, size_t first, struct pp_row label,
                        const struct pp_pc_count *pc)
{
    size_t i = list->count;
    while (i > first && by_label(&list->rows[i - 1], &label) != 0)
        i--;
    if (i == first) {
        label.samples = 0;
        label.share.value = 0;
        if (!append(list, &label))
            return false;
        i = list->count;
    }
    list->rows[i - 1].samples += pc->samples;
    list->rows[i - 1].share.value += pc->share;
    return true;
}

/* The unit's row, with the name of the PC's region or line. */
static struct pp_row label_pc(const struct builder *b, uint32_t unit, uint32_t address)
{
    struct pp_row label = b->unit_rows[unit];
    struct pp_location locations[PP_MAX_INLINE_DEPTH];
    if (label.kind == PP_ROW_UNKNOWN) {
        label.name = pp_regions_name(b->regions, address);
    } else if (pp_symbols_locate(b->ledger->symbols, address, locations)) {
        label.name = *locations[0].function ? locations[0].function : label.name;
        label.file = locations[0].file;
        label.line = locations[0].line;
    } else {
        label.line = 0;
    }
    return label;
}

struct unit_pc {
    uint32_t unit;
    const struct pp_pc_count *pc;
};

static int by_unit(const void *left, const void *right)
{
    const struct unit_pc *a = left, *b = right;
    return a->unit != b->unit ? ORDER(a->unit, b->unit) : ORDER(a->pc->address, b->pc->address);
}

/* Splits each unit of one kind into its regions or lines. */
static bool add_parts(const struct builder *b, enum pp_row_kind kind, struct row_list *list)
{
    struct unit_pc *pcs = calloc(b->summary->pc_count + 1, sizeof *pcs);
    if (!pcs)
        return false;
    size_t count = 0;
    for (size_t i = 0; i < b->summary->pc_count; i++) {
        uint32_t unit = unit_at(b, b->summary->pcs[i].address);
        if (b->unit_rows[unit].kind == kind)
            pcs[count++] = (struct unit_pc){unit, &b->summary->pcs[i]};
    }
    qsort(pcs, count, sizeof *pcs, by_unit);

    bool ok = true;
    for (size_t i = 0; ok && i < count;) {
        uint32_t unit = pcs[i].unit;
        size_t first = list->count;
        for (; ok && i < count && pcs[i].unit == unit; i++)
            ok = add_to_part(list, first, label_pc(b, unit, pcs[i].pc->address), pcs[i].pc);
        for (size_t part = first; part < list->count; part++) {
            struct pp_row *row = &list->rows[part];
            row->share = pp_summary_part(b->summary, &b->unit_rows[unit], row->samples, row->share.value);
        }
    }
    free(pcs);
    return ok;
}

/* A region can reach into several areas. Adding the ends of their intervals errs on the wide side. */
static void join_regions(struct row_list *list)
{
    qsort(list->rows, list->count, sizeof *list->rows, by_label);
    size_t last = 0;
    for (size_t i = 1; i < list->count; i++) {
        struct pp_row *sum = &list->rows[last], row = list->rows[i];
        if (by_label(sum, &row) != 0) {
            list->rows[++last] = row;
            continue;
        }
        sum->samples += row.samples;
        sum->share.value = fmin(sum->share.value + row.share.value, 1);
        sum->share.low += row.share.low;
        sum->share.high = fmin(sum->share.high + row.share.high, 1);
        sum->from_polling |= row.from_polling;
    }
    list->count = last + 1;
}

/* The rows that every grouping has. The list must be empty. */
static bool add_unknown_and_sleep(const struct builder *b, struct row_list *list)
{
    if (!add_parts(b, PP_ROW_UNKNOWN, list))
        return false;
    if (list->count)
        join_regions(list);
    for (size_t i = 0; i < list->count; i++) {
        struct pp_buffer name = {0};
        pp_buffer_printf(&name, "[unknown: %s]", list->rows[i].name);
        list->rows[i].name = name.out_of_memory ? NULL : pp_summary_keep(b->summary, name.data);
        pp_buffer_free(&name);
        if (!list->rows[i].name)
            return false;
    }
    const struct pp_row *sleep = &b->unit_rows[PP_UNIT_SLEEP];
    return b->estimates->awake || !is_seen(sleep) || append(list, sleep);
}

struct unit_file {
    uint32_t unit;
    const char *file;
};

static int by_file(const void *left, const void *right)
{
    const struct unit_file *a = left, *b = right;
    int order = strcmp(a->file, b->file);
    return order ? order : ORDER(a->unit, b->unit);
}

/* A function counts for the file that defines it, with whatever was inlined into it. */
static bool add_files(const struct builder *b, struct row_list *list)
{
    struct unit_file *files = calloc(b->ledger->unit_count, sizeof *files);
    uint32_t *units = calloc(b->ledger->unit_count, sizeof *units);
    bool ok = files && units;
    size_t count = 0;
    for (uint32_t unit = PP_UNIT_FIRST_FUNCTION; ok && unit < b->ledger->unit_count; unit++) {
        if (is_seen(&b->unit_rows[unit]))
            files[count++] = (struct unit_file){unit, b->unit_rows[unit].file};
    }
    if (ok)
        qsort(files, count, sizeof *files, by_file);
    for (size_t i = 0; ok && i < count;) {
        struct pp_row row = {.name = "", .file = files[i].file};
        size_t members = 0;
        for (; i < count && strcmp(files[i].file, row.file) == 0; i++) {
            units[members++] = files[i].unit;
            row.samples += b->unit_rows[files[i].unit].samples;
        }
        struct pp_estimate estimate = pp_estimates_join(b->estimates, units, members);
        set_estimate(&row, &estimate);
        ok = append(list, &row);
    }
    free(files);
    free(units);
    return ok;
}

/* The summary gets the rows even on failure, and so frees them. */
static bool finish_rows(struct row_list list, const struct row_list *common, struct pp_row **rows,
                        size_t *count)
{
    bool ok = true;
    for (size_t i = 0; ok && i < common->count; i++)
        ok = append(&list, &common->rows[i]);
    if (ok && list.count)
        qsort(list.rows, list.count, sizeof *list.rows, by_share);
    *rows = list.rows;
    *count = list.count;
    return ok;
}

static bool make_grouped_rows(const struct builder *b, const struct row_list *common)
{
    struct row_list list = {0};
    bool ok =
        b->summary->options.grouping == PP_BY_FILE ? add_files(b, &list) : add_parts(b, PP_ROW_CODE, &list);
    return finish_rows(list, common, &b->summary->rows, &b->summary->row_count) && ok;
}

/* Uses the units' rows up. */
static bool make_function_rows(struct builder *b, const struct row_list *common)
{
    struct row_list list = {.rows = b->unit_rows, .capacity = b->ledger->unit_count};
    b->unit_rows = NULL;
    for (size_t unit = PP_UNIT_FIRST_FUNCTION; unit < b->ledger->unit_count; unit++)
        if (is_seen(&list.rows[unit]))
            list.rows[list.count++] = list.rows[unit];
    return finish_rows(list, common, &b->summary->functions, &b->summary->function_count);
}

bool pp_summary_add_rows(struct pp_summary *summary, const struct pp_estimates *estimates,
                         const struct pp_regions *regions)
{
    const struct pp_ledger *ledger = estimates->view->ledger;
    struct builder b = {
        .summary = summary,
        .estimates = estimates,
        .ledger = ledger,
        .regions = regions,
        .unit_rows = calloc(ledger->unit_count, sizeof *b.unit_rows),
    };
    summary->stretch_count = estimates->view->stretch_count;
    struct row_list common = {0};
    bool ok = b.unit_rows;
    if (ok) {
        make_unit_rows(&b);
        label_functions(&b);
    }
    bool by_function = summary->options.grouping == PP_BY_FUNCTION;
    ok = ok && make_pcs(&b) && add_unknown_and_sleep(&b, &common) &&
         (by_function || make_grouped_rows(&b, &common)) && make_function_rows(&b, &common);
    if (by_function) {
        summary->rows = summary->functions;
        summary->row_count = summary->function_count;
    }
    free(common.rows);
    free(b.unit_rows);
    return ok;
}
