/* mtb.c: --branches, from the Micro Trace Buffer (CoreSight MTB-M0+ TRM, chapters 2 and 3).
 *
 * The buffer is filled once, read, and started again. It stops itself when it is full, so even a killed run
 * leaves nothing writing to the firmware's RAM. */
#include <inttypes.h>

#include "base/array.h"
#include "base/os/clock.h"
#include "base/random.h"
#include "base/thumb.h"
#include "symbols/by_name.h"
#include "targets/cortex_m/feature.h"
#include "targets/cortex_m/flash_check.h"
#include "targets/cortex_m/rom_table.h"

#define MASTER_EN (1U << 31)
#define LEAST_EXC_RETURN 0xFFFFFF00U
#define LONGEST_FILLING (200 * PP_MS)

enum {
    POSITION = 0x0,
    POSITION_WRAP = 1 << 2,
    MASTER = 0x4,
    MASTER_TSTARTEN = 1 << 5,
    MASTER_PRIVILEGES = 3 << 7,
    FLOW = 0x8,
    FLOW_AUTOSTOP = 1 << 0,
    BASE = 0xC,

    RECORD_BYTES = 8,
    LEAST_RING_BYTES = 32,
    MOST_RING_BYTES = 4 * PP_PROBE_MOST_WORDS,
    WIDEST_RAM_BYTES = 1 << 24,
    PAUSE_PER_READING = 3, /* So that most of the probe's time stays with PC samples. */
};

struct mtb {
    struct pp_feature_setup setup;
    uint32_t ring, ring_bytes; /* The part of the user's buffer that the MTB can use. */
    uint32_t block, position, master;
    bool filling;
    uint64_t started_ns, next_ns;
};

static bool wanted(const struct pp_feature_request *request)
{
    return request->branches;
}

static bool start(void *state, pp_error *err)
{
    struct mtb *mtb = state;
    const char *name = mtb->setup.request->mtb_buffer;
    struct pp_named_symbol buffer;
    if (!name) {
        pp_fail(err, PP_E_ARGUMENT, "the MTB writes to the firmware's RAM, and none was set aside for it");
        return pp_hint(err, "add an unused array, aligned to its size, and name it with --mtb-buffer");
    }
    if (!pp_symbols_by_name(mtb->setup.symbols, name, PP_SYMBOL_DATA, &buffer, err))
        return false;
    for (uint32_t size = MOST_RING_BYTES; size >= LEAST_RING_BYTES; size /= 2) {
        uint32_t skipped = -buffer.address % size;
        mtb->ring = buffer.address + skipped;
        mtb->ring_bytes = size;
        if (skipped + size <= buffer.size)
            return true;
    }
    pp_fail(err, PP_E_ARGUMENT, "%s has %" PRIu32 " bytes, and no %d of them are aligned to that size", name,
            buffer.size, LEAST_RING_BYTES);
    return pp_hint(err, "declare it like uint8_t %s[1024] __attribute__((aligned(1024)))", name);
}

static bool find_block(struct mtb *mtb, pp_error *err)
{
    const struct pp_core *core = mtb->setup.run->core;
    bool may_have_one = core->identity.kind.mtb;
    if (may_have_one && !core->probe->info.rom_table) {
        pp_fail(err, PP_E_UNSUPPORTED, "this probe does not show the ROM table, which says where the MTB is");
        return pp_hint(err, "use the probe directly, or an OpenOCD driver other than hla");
    }
    if (may_have_one && !pp_rom_table_find_mtb(core->probe, &mtb->block, err))
        return false;
    if (mtb->block)
        return true;
    pp_fail(err, PP_E_UNSUPPORTED, "this %s has no MTB", core->identity.core_name);
    return pp_hint(err, "some Cortex-M0+, M23 and M33 chips have one; --stacks shows calls on any core");
}

static bool write_register(const struct mtb *mtb, uint32_t offset, uint32_t value, pp_error *err)
{
    return pp_probe_write_word(mtb->setup.run->probe, mtb->block + offset, value, err);
}

/* POSITION holds the low bits of the address, as many as the RAM needs. BASE reads 0 on an LPC8xx. */
static bool place_ring(struct mtb *mtb, uint32_t base, pp_error *err)
{
    uint32_t bits;
    if (!write_register(mtb, POSITION, ~7U, err) ||
        !pp_probe_read_word(mtb->setup.run->probe, mtb->block + POSITION, &bits, err))
        return false;
    bits |= 7;
    base = base ? base : 0x10000000;
    uint32_t offset = mtb->ring - base;
    mtb->position = bits < WIDEST_RAM_BYTES ? mtb->ring & bits : offset;
    if (mtb->ring >= base && offset + mtb->ring_bytes - 1 <= PP_MIN(bits, WIDEST_RAM_BYTES - 1) &&
        mtb->position % mtb->ring_bytes == 0)
        return true;
    pp_fail(err, PP_E_ARGUMENT, "%s, at 0x%08" PRIx32 ", is not in the RAM that the MTB writes to",
            mtb->setup.request->mtb_buffer, mtb->ring);
    return pp_hint(err, "place it in the RAM that begins at 0x%08" PRIx32, base);
}

/* The hardware changes these registers too, so they are put back whatever they hold. MASTER goes back first.
 */
static bool claim(struct mtb *mtb, pp_error *err)
{
    struct pp_run_context *run = mtb->setup.run;
    uint32_t found[4];
    if (!run->probe->ops->read(run->probe, mtb->block, found, PP_COUNT(found), err))
        return false;
    if (found[MASTER / 4] & (MASTER_EN | MASTER_TSTARTEN)) {
        pp_fail(err, PP_E_UNSUPPORTED, "the firmware or another tool is using the MTB");
        return pp_hint(err, "turn its tracing off first");
    }
    static const uint32_t order[] = {POSITION, FLOW, MASTER};
    for (size_t i = 0; i < PP_COUNT(order); i++)
        if (!pp_journal_owe(run->core->journal, PP_CHANGE_BRANCHES, mtb->block + order[i],
                            found[order[i] / 4], err))
            return false;
    mtb->master = found[MASTER / 4] & MASTER_PRIVILEGES;
    for (uint32_t size = 16; size < mtb->ring_bytes; size *= 2)
        mtb->master++;
    return place_ring(mtb, found[BASE / 4], err);
}

static bool set_up(void *state, pp_error *err)
{
    struct mtb *mtb = state;
    mtb->filling = false;
    return (mtb->block || find_block(mtb, err)) && claim(mtb, err);
}

/* Nothing is enabled until the registers are seen to point into the buffer. */
static bool start_filling(struct mtb *mtb, pp_error *err)
{
    struct pp_run_context *run = mtb->setup.run;
    uint32_t flow = (mtb->position + mtb->ring_bytes - RECORD_BYTES) | FLOW_AUTOSTOP, took[3];
    if (!write_register(mtb, MASTER, mtb->master, err) ||
        !write_register(mtb, POSITION, mtb->position, err) || !write_register(mtb, FLOW, flow, err) ||
        !run->probe->ops->read(run->probe, mtb->block, took, 3, err))
        return false;
    if (took[POSITION / 4] != mtb->position || took[MASTER / 4] != mtb->master || took[FLOW / 4] != flow)
        return pp_fail(err, PP_E_UNSUPPORTED, "the MTB's registers do not take what is written to them");
    mtb->filling = true;
    mtb->started_ns = pp_run_time(run);
    return write_register(mtb, MASTER, mtb->master | MASTER_EN, err);
}

/* Bit 0 of a source marks an exception. A return from one is two records, joined by EXC_RETURN. */
static void emit(struct pp_run_context *run, const uint32_t *words, size_t count)
{
    uint64_t time_ns = pp_run_time(run);
    unsigned first = PP_BRANCH_FIRST;
    for (size_t i = 0; i + 2 <= count; i += 2) {
        uint32_t from = words[i] & ~1U, to = words[i + 1] & ~1U;
        struct pp_thumb instruction;
        enum pp_branch_kind kind = PP_BRANCH_UNKNOWN;
        if (words[i + 1] & 1)
            first = PP_BRANCH_FIRST;
        if (to >= LEAST_EXC_RETURN && i + 4 <= count && words[i + 2] >= LEAST_EXC_RETURN) {
            i += 2;
            to = words[i + 1] & ~1U;
            kind = PP_BRANCH_EXCEPTION_RETURN;
        } else if (words[i] & 1) {
            kind = PP_BRANCH_EXCEPTION;
        } else if (pp_thumb_fetch(&run->code, from, &instruction)) {
            kind = pp_thumb_branch_kind(instruction);
        }
        bool from_debug_state = kind == PP_BRANCH_EXCEPTION && from == to;
        if (from >= LEAST_EXC_RETURN || to >= LEAST_EXC_RETURN || from_debug_state)
            continue;
        pp_event_list_add(&run->events, PP_EVENT_BRANCH_FROM, time_ns, from, 0);
        pp_event_list_add(&run->events, PP_EVENT_BRANCH_TO, time_ns, to, (uint16_t)(kind | first));
        first = 0;
    }
}

static bool collect(struct mtb *mtb, pp_error *err)
{
    struct pp_run_context *run = mtb->setup.run;
    uint32_t words[PP_PROBE_MOST_WORDS], master, position;
    uint64_t begin_ns = pp_run_time(run);
    if (!pp_probe_read_word(run->probe, mtb->block + MASTER, &master, err))
        return false;
    if (master & MASTER_EN && begin_ns - mtb->started_ns < LONGEST_FILLING)
        return true;
    if ((master & MASTER_EN && !write_register(mtb, MASTER, mtb->master, err)) ||
        !pp_probe_read_word(run->probe, mtb->block + POSITION, &position, err))
        return false;
    mtb->filling = false;
    uint32_t offset = (position & ~7U) - mtb->position;
    if ((master & ~MASTER_EN) != mtb->master || offset >= mtb->ring_bytes)
        return true; /* A reset has cleared it. */
    /* A record or two can pass the watermark, and replace the oldest. */
    size_t count = (position & POSITION_WRAP ? mtb->ring_bytes : offset) / 4;
    size_t oldest = position & POSITION_WRAP ? offset / 4 : 0;
    if (count && !run->probe->ops->read(run->probe, mtb->ring, words, count, err))
        return false;
    emit(run, words + oldest, count - oldest);
    uint64_t now_ns = pp_run_time(run);
    mtb->next_ns = now_ns + pp_random_between(&run->random, 0, (now_ns - begin_ns) * 2 * PAUSE_PER_READING);
    return true;
}

static bool step(void *state, enum pp_trace_state trace, uint64_t leeway_ns, pp_error *err)
{
    (void)trace;
    (void)leeway_ns;
    struct mtb *mtb = state;
    struct pp_run_context *run = mtb->setup.run;
    const struct pp_flash_check *flash = run->flash;
    if (mtb->filling)
        return collect(mtb, err);
    /* One word may be a checksum that the flashing tool patched in. */
    if (flash->words_different > 1 || flash->verdict == PP_FLASH_UNREADABLE) {
        pp_fail(err, PP_E_UNSUPPORTED, "the ELF is not known to be the firmware, so %s may be anywhere",
                mtb->setup.request->mtb_buffer);
        return pp_hint(err, "give the ELF that was flashed");
    }
    if (!flash->done || pp_run_time(run) < mtb->next_ns)
        return true;
    return start_filling(mtb, err);
}

const struct pp_feature pp_branch_feature = {
    .option = "--branches",
    .warning = PP_WARN_NO_BRANCHES,
    .wanted = wanted,
    .size = sizeof(struct mtb),
    .start = start,
    .set_up = set_up,
    .step = step,
};
