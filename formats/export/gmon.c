/* gmon.c: gprof's histograms, in the target's byte order. There are no arcs, since samples do not count
 * calls. */
#include <stdlib.h>

#include "base/array.h"
#include "formats/export/writers.h"

enum {
    BIN_BYTES = 2,
    WIDEST_HOLE = 4096, /* PCs further apart get a histogram each. */
};

struct gmon {
    struct pp_export *export;
    bool big_endian;
};

static void put_number(const struct gmon *gmon, uint32_t value, unsigned size)
{
    for (unsigned i = 0; i < size; i++)
        pp_buffer_append(&gmon->export->out,
                         &(uint8_t){(uint8_t)(value >> 8 * (gmon->big_endian ? size - 1 - i : i))}, 1);
}

static uint32_t bin_of(const struct pp_pc_count *pc)
{
    return pc->address / BIN_BYTES;
}

/* Takes what fits out of `pcs`, and says whether any is left: gprof adds up the records of one range. */
static bool write_histogram(const struct gmon *gmon, struct pp_pc_count *pcs, size_t count)
{
    static const char unit[16] = "samples\0\0\0\0\0\0\0\0s";
    uint32_t first = bin_of(pcs), end = bin_of(&pcs[count - 1]) + 1;
    put_number(gmon, 0, 1);
    put_number(gmon, first * BIN_BYTES, 4);
    put_number(gmon, end * BIN_BYTES, 4);
    put_number(gmon, end - first, 4);
    put_number(gmon, 1, 4);
    pp_buffer_append(&gmon->export->out, unit, sizeof unit);
    bool is_left = false;
    for (size_t bin = first, i = 0; bin < end; bin++) {
        uint32_t samples = 0;
        for (; i < count && bin_of(&pcs[i]) == bin; i++) {
            uint32_t taken = (uint32_t)PP_MIN(pcs[i].samples, UINT16_MAX - samples);
            samples += taken;
            pcs[i].samples -= taken;
            is_left |= pcs[i].samples > 0;
        }
        put_number(gmon, samples, 2);
        pp_export_drain(gmon->export);
    }
    return is_left && !gmon->export->failure.code;
}

static int by_address(const void *left, const void *right)
{
    const struct pp_pc_count *a = left, *b = right;
    return (a->address > b->address) - (a->address < b->address);
}

/* Of all cores. gprof would give a PC in no function to the function before it. NULL if memory ran out. */
static struct pp_pc_count *list_pcs(const struct pp_export *export, size_t *count)
{
    size_t most = 1;
    for (const struct pp_summary *core = export->summary; core; core = core->next_core)
        most += core->pc_count;
    struct pp_pc_count *pcs = calloc(most, sizeof *pcs);
    if (!pcs)
        return NULL;
    for (const struct pp_summary *core = export->summary; core; core = core->next_core)
        for (size_t i = 0; i < core->pc_count; i++)
            if (core->pcs[i].samples && pp_symbols_function_at(export->symbols, core->pcs[i].address))
                pcs[(*count)++] = core->pcs[i];
    qsort(pcs, *count, sizeof *pcs, by_address);
    return pcs;
}

bool pp_export_gmon(struct pp_export *export, pp_error *err)
{
    if (!pp_export_check_functions(export, "gmon", err) || !pp_export_check_elf(export, "gmon", err))
        return false;
    size_t count = 0;
    struct pp_pc_count *pcs = list_pcs(export, &count);
    if (!pcs)
        return pp_fail_memory(err);
    const struct gmon gmon = {export, pp_symbols_elf(export->symbols, 0)->big_endian};
    pp_buffer_append(&export->out, "gmon", 4);
    put_number(&gmon, 1, 4);
    pp_buffer_append(&export->out, (char[12]){0}, 12);
    for (size_t first = 0, end = 1; first < count; end++) {
        if (end < count && pcs[end].address - pcs[end - 1].address <= WIDEST_HOLE)
            continue;
        for (bool is_left = true; is_left;)
            is_left = write_histogram(&gmon, pcs + first, end - first);
        first = end;
    }
    free(pcs);
    return true;
}
