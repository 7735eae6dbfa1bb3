/* ld.c: a fragment for GNU ld, to INCLUDE in an output section: the sampled functions, hottest first, or
 * those that together hold the most time within a budget of RAM. */
#include <elf.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/name_table.h"
#include "formats/export/writers.h"
#include "profile/regions.h"
#include "symbols/listing.h"
#include "symbols/vectors.h"

enum {
    ALIGNMENT = 4,
    VENEER_BYTES = 16, /* The longest that ld makes for a call from RAM to flash. */
    MOST_CANDIDATES = 4096,
    MOST_STEPS = 16384, /* A larger budget is divided more coarsely. */
};

/* All the functions of one name, since a pattern moves them together. */
struct section {
    const char *name;
    double share;
    uint64_t samples, bytes;
    bool stays, chosen;
};

struct plan {
    struct pp_export *export;
    struct pp_name_table names;
    struct section *sections; /* By their number in `names`, until they are sorted. */
    size_t count, capacity;
};

/* Anything else could end the pattern, or be a wildcard. The linker's own veneers have no section. */
static bool can_be_named(const char *name)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.$";
    const char *last = strrchr(name, '_');
    bool is_veneer = strncmp(name, "__", 2) == 0 && strcmp(last, "_veneer") == 0;
    return *name && !name[strspn(name, plain)] && !is_veneer;
}

static bool add_row(struct plan *plan, const struct pp_row *row)
{
    if (!row->function || !can_be_named(row->function->linker_name))
        return true;
    const char *name = row->function->linker_name;
    uint32_t number;
    if (!pp_name_table_number(&plan->names, name, strlen(name), UINT32_MAX - 1, &number) ||
        !PP_RESERVE(plan->sections, plan->capacity, plan->count = plan->names.count))
        return false;
    plan->sections[number].name = name;
    plan->sections[number].share += row->share.value;
    plan->sections[number].samples += row->samples;
    return true;
}

/* A listing gives a target in the same function as an address. */
static bool leaves(const struct pp_function *function, const char *mnemonic, const char *target)
{
    bool works_on_bits = strncmp(mnemonic, "bic", 3) == 0 || strncmp(mnemonic, "bf", 2) == 0;
    bool is_branch = (mnemonic[0] == 'b' && !works_on_bits) || strncmp(mnemonic, "e_b", 3) == 0;
    unsigned long address = strncmp(target, "0x", 2) == 0 ? strtoul(target, NULL, 16) : ULONG_MAX;
    return is_branch && (address < function->start || address >= function->end);
}

/* Its calls and tail calls, each target once. */
static bool count_veneers(struct pp_symbols *symbols, const struct pp_function *function, uint64_t *veneers,
                          pp_error *err)
{
    struct pp_instruction *instructions;
    size_t count;
    if (!pp_disassemble(symbols, function, &instructions, &count, err))
        return false;
    struct pp_name_table targets = {0};
    for (size_t i = 0; i < count; i++) {
        const char *text = instructions[i].text, *target = strchr(text, ' ');
        if (target && instructions[i].size == 4 && leaves(function, text, target + 1))
            pp_name_table_number(&targets, target, strlen(target), SIZE_MAX, &(uint32_t){0});
    }
    *veneers = targets.count;
    bool ok = !targets.out_of_memory || pp_fail_memory(err);
    pp_name_table_free(&targets);
    free(instructions);
    return ok;
}

static bool runs_from_ram(const struct pp_symbols *symbols, const struct pp_function *function)
{
    struct pp_image image = pp_symbols_image(symbols);
    for (const struct pp_segment *segment = image.segments; segment < image.segments + image.count; segment++)
        if (function->start - segment->run_address < segment->size &&
            segment->run_address != segment->load_address)
            return true;
    return pp_symbols_elf(symbols, 0)->machine == EM_ARM && pp_area_of(function->start) == PP_AREA_RAM;
}

/* The reset handler runs before anything has been copied. */
static bool measure(struct plan *plan, pp_error *err)
{
    struct pp_symbols *symbols = plan->export->symbols;
    uint32_t vectors[2] = {0};
    pp_vector_table(symbols, vectors, PP_COUNT(vectors));
    const struct pp_function *reset = pp_vector_function(symbols, vectors[1]);
    for (size_t i = 0; i < pp_symbols_function_count(symbols); i++) {
        const struct pp_function *function = pp_symbols_function(symbols, i);
        uint32_t number;
        uint64_t veneers;
        if (!pp_name_table_number(&plan->names, function->linker_name, strlen(function->linker_name),
                                  plan->count, &number))
            continue;
        if (!count_veneers(symbols, function, &veneers, err))
            return false;
        uint64_t size = function->end - function->start;
        plan->sections[number].bytes +=
            (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT + veneers * VENEER_BYTES;
        plan->sections[number].stays |= function == reset || runs_from_ram(symbols, function);
    }
    return true;
}

static int hottest_first(const void *left, const void *right)
{
    const struct section *a = left, *b = right;
    return a->share != b->share ? (a->share < b->share ? 1 : -1) : strcmp(a->name, b->name);
}

/* The knapsack problem, solved exactly for sizes that are rounded up to whole steps. */
static bool choose(struct plan *plan, uint32_t budget)
{
    uint64_t step = PP_MAX(ALIGNMENT, ((uint64_t)budget + MOST_STEPS - 1) / MOST_STEPS);
    size_t steps = budget / step, count = PP_MIN(plan->count, MOST_CANDIDATES), row_bytes = steps / 8 + 1;
    double *best = calloc(steps + 1, sizeof *best);
    uint8_t *taken = calloc(count + 1, row_bytes);
    bool ok = best && taken;
    for (size_t i = 0; ok && i < count; i++) {
        size_t size = (plan->sections[i].bytes + step - 1) / step;
        for (size_t room = steps; !plan->sections[i].stays && size && room >= size; room--) {
            double with = best[room - size] + plan->sections[i].share;
            if (with <= best[room])
                continue;
            best[room] = with;
            taken[i * row_bytes + room / 8] |= (uint8_t)(1 << room % 8);
        }
    }
    for (size_t i = count, room = steps; ok && i-- > 0;) {
        plan->sections[i].chosen = taken[i * row_bytes + room / 8] >> room % 8 & 1;
        room -= plan->sections[i].chosen ? (plan->sections[i].bytes + step - 1) / step : 0;
    }
    free(best);
    free(taken);
    return ok;
}

static bool write_budget(const struct plan *plan, uint32_t budget, pp_error *err)
{
    uint64_t bytes = 0, least = UINT64_MAX;
    double share = 0;
    for (const struct section *section = plan->sections; section < plan->sections + plan->count; section++) {
        bytes += section->chosen ? section->bytes : 0;
        share += section->chosen ? section->share : 0;
        least = section->stays ? least : PP_MIN(least, section->bytes);
    }
    if (!bytes && least != UINT64_MAX) {
        pp_fail(err, PP_E_ARGUMENT, "no sampled function fits in %" PRIu32 " bytes", budget);
        return pp_hint(err, "the smallest needs a --ram-budget of %" PRIu64, least);
    }
    pp_buffer_printf(&plan->export->out,
                     "/* For RAM: at most %" PRIu64 " of %" PRIu32
                     " bytes, with veneers, holding %.2f%% of the time.\n"
                     " * Start-up code must copy the section before any of these runs.\n",
                     bytes, budget, 100 * share);
    return true;
}

static bool write_fragment(const struct plan *plan, pp_error *err)
{
    struct pp_buffer *out = &plan->export->out;
    uint32_t budget = plan->export->options.ram_budget;
    if (!budget)
        pp_buffer_printf(out, "/* The sampled functions, hottest first.\n");
    else if (!write_budget(plan, budget, err))
        return false;
    pp_buffer_printf(
        out, " * Build with -ffunction-sections, and INCLUDE this in an output section, ahead of any\n"
             " * *(.text*): the first match wins. */\n");
    for (const struct section *section = plan->sections; section < plan->sections + plan->count; section++) {
        const char *name = section->name;
        if (budget && !section->chosen)
            continue;
        pp_buffer_printf(out,
                         "*(.text.%s .text.hot.%s .text.startup.%s .text.unlikely.%s) /* %.2f%%, %" PRIu64
                         " samples */\n",
                         name, name, name, name, 100 * section->share, section->samples);
        pp_export_drain(plan->export);
    }
    return true;
}

bool pp_export_ld(struct pp_export *export, pp_error *err)
{
    uint32_t budget = export->options.ram_budget;
    struct plan plan = {.export = export};
    bool ok =
        pp_export_check_functions(export, "ld", err) && (!budget || pp_export_check_elf(export, "ld", err));
    for (const struct pp_summary *core = export->summary; core; core = core->next_core)
        for (size_t i = 0; ok && i < core->function_count; i++)
            ok = add_row(&plan, &core->functions[i]) || pp_fail_memory(err);
    ok = ok && (!budget || !plan.count || measure(&plan, err));
    if (ok && plan.count)
        qsort(plan.sections, plan.count, sizeof *plan.sections, hottest_first);
    ok = ok && (!budget || choose(&plan, budget) || pp_fail_memory(err)) && write_fragment(&plan, err);
    pp_name_table_free(&plan.names);
    free(plan.sections);
    return ok;
}
