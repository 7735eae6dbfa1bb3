#include "sim/e200/pipeline.h"

#include <string.h>

#include "sim/e200/z7.h"

enum {
    FLASH_FILL_CYCLES = 20,
    RAM_FILL_CYCLES = 14,
    COPYBACK_CYCLES = 10,
    SINGLE_TRANSFER_CYCLES = 5,
    MISPREDICTION_CYCLES = 4,
    REDIRECT_CYCLES = 5,
    MULTIPLY_CYCLES = 3,
    DIVIDE_CYCLES = 12
};

/* Every stall but one for want of instructions is also a stall of issue. */
static void stall(struct z7 *core, unsigned slot, enum z7_event cause, unsigned cycles)
{
    uint64_t *totals = core->pmu.totals;
    totals[EV_CYCLES] += cycles;
    totals[EV_ISSUE0_CYCLES] += cycles;
    totals[cause] += cycles;
    totals[EV_STALL_ISSUE] += cause == EV_STALL_DECODE ? 0 : cycles;
    core->ledger.functions[slot].cycles += cycles;
    core->now += cycles;
}

static uint32_t tag_of(uint32_t address)
{
    return address / LINE_BYTES + 1;
}

/* The line that holds `address`, or else the one that must make room for it. */
static struct cache_line *use_line(struct cache *cache, uint32_t address)
{
    unsigned set = address / LINE_BYTES % CACHE_SETS;
    if (cache->lines[set][cache->newest[set]].tag != tag_of(address))
        cache->newest[set] ^= 1;
    return &cache->lines[set][cache->newest[set]];
}

static void fetch(struct z7 *core, unsigned slot, uint32_t pc)
{
    uint64_t *totals = core->pmu.totals;
    totals[EV_FETCHES]++;
    totals[EV_FETCH_WORDS] += 2;
    struct cache_line *line = use_line(&core->pipeline.icache, pc);
    if (line->tag == tag_of(pc))
        return;
    unsigned cycles = FLASH_FILL_CYCLES + core->pipeline.contention;
    line->tag = tag_of(pc);
    totals[EV_ICACHE_LINEFILLS]++;
    totals[EV_IBUS_REQUESTS]++;
    totals[EV_IBUS_CYCLES] += cycles;
    core->ledger.functions[slot].icache_linefills++;
    pmu_time(core, EV_LONG_ICACHE_MISSES, cycles);
    stall(core, slot, EV_STALL_DECODE, cycles);
}

static void access_uncached(struct z7 *core, const struct op *op, uint32_t address)
{
    uint64_t *totals = core->pmu.totals;
    bool stores = op->kind == OP_STORE;
    unsigned cycles = SINGLE_TRANSFER_CYCLES + core->pipeline.contention;
    totals[EV_UNCACHED_LOADS + stores]++;
    totals[EV_GUARDED_LOADS + stores] += address >= MPC_DEVICE_BASE;
    totals[EV_DBUS_REQUESTS]++;
    totals[EV_DBUS_CYCLES] += cycles;
    if (stores)
        totals[EV_DBUS_SINGLE_WRITE_CYCLES] += cycles;
    else
        stall(core, op->slot, EV_STALL_LOAD, cycles);
}

static void fill_line(struct z7 *core, const struct op *op, struct cache_line *line, uint32_t address)
{
    uint64_t *totals = core->pmu.totals;
    unsigned cycles = (address < MPC_RAM_BASE ? FLASH_FILL_CYCLES : RAM_FILL_CYCLES) +
                      (line->dirty ? COPYBACK_CYCLES : 0U) + core->pipeline.contention;
    totals[EV_DCACHE_LINEFILLS]++;
    totals[EV_DCACHE_COPYBACKS] += line->dirty;
    totals[EV_DBUS_COPYBACKS] += line->dirty;
    totals[EV_DBUS_REQUESTS] += 1U + line->dirty;
    totals[EV_DBUS_CYCLES] += cycles;
    core->ledger.functions[op->slot].dcache_linefills++;
    line->tag = tag_of(address);
    line->dirty = false;
    pmu_time(core, EV_LONG_DCACHE_MISSES, cycles);
    stall(core, op->slot, op->kind == OP_STORE ? EV_STALL_STORE_LINEFILL : EV_STALL_LOAD, cycles);
}

static void access_cached(struct z7 *core, const struct op *op, uint32_t address)
{
    struct cache_line *line = use_line(&core->pipeline.dcache, address);
    bool stores = op->kind == OP_STORE;
    core->pmu.totals[EV_LOAD_XLATE_HITS + stores]++;
    if (line->tag != tag_of(address))
        fill_line(core, op, line, address);
    if (stores && !line->dirty && address >= MPC_RAM_BASE) {
        line->dirty = true;
        memcpy(line->on_bus, core->ram + (address - MPC_RAM_BASE - address % LINE_BYTES), LINE_BYTES);
    }
}

static void access(struct z7 *core, const struct op *op, uint32_t address)
{
    uint64_t *totals = core->pmu.totals;
    bool stores = op->kind == OP_STORE;
    totals[EV_LOADS + stores]++;
    totals[EV_LOAD_UOPS + stores] += op->pieces;
    totals[EV_XLATE_HITS] += op->pieces;
    totals[EV_MISALIGNED] += (address & (op->size - 1U)) != 0;
    for (unsigned piece = 0; piece < op->pieces; piece++, address += 4) {
        if (address >= MPC_UNCACHED_BASE)
            access_uncached(core, op, address);
        else
            access_cached(core, op, address);
    }
    if (op->pieces > 2) /* Two words move in a cycle. */
        stall(core, op->slot, EV_STALL_LOAD, (op->pieces - 1U) / 2);
}

void pipeline_issue(struct z7 *core, const struct op *op, uint32_t pc, uint32_t address)
{
    struct pipeline *pipeline = &core->pipeline;
    struct function_counts *function = &core->ledger.functions[op->slot];
    uint64_t *totals = core->pmu.totals;
    bool follows = pc == pipeline->following_pc;
    if (!follows || pc / 8 != pipeline->last_pc / 8)
        fetch(core, op->slot, pc);
    if (!follows || pc != pipeline->paired_pc) {
        totals[EV_CYCLES]++;
        totals[EV_ISSUE1_CYCLES + op->pairs]++;
        function->cycles++;
        core->now++;
    }
    pipeline->last_pc = pc;
    pipeline->following_pc = pc + op->length;
    pipeline->paired_pc = op->pairs ? pc + 4 : 0;
    totals[EV_INSTRUCTIONS]++;
    function->instructions++;
    switch (op->kind) {
    case OP_INTEGER:
        totals[EV_INT_INSTRUCTIONS]++;
        break;
    case OP_MULTIPLY:
        totals[EV_MULTIPLIES]++;
        stall(core, op->slot, EV_STALL_RESULT, MULTIPLY_CYCLES - 1);
        break;
    case OP_DIVIDE:
        totals[EV_DIVIDES]++;
        totals[EV_DIVIDE_CYCLES] += DIVIDE_CYCLES;
        stall(core, op->slot, EV_STALL_RESULT, DIVIDE_CYCLES - 1);
        break;
    case OP_LOAD:
    case OP_STORE:
        access(core, op, address);
        break;
    case OP_BRANCH:
        pipeline->branch = op;
        break;
    default:
        break;
    }
}

/* Returns whether the prediction was right. */
static bool predict(struct z7 *core, const struct op *op, bool taken, uint32_t target)
{
    struct pipeline *pipeline = &core->pipeline;
    uint64_t *totals = core->pmu.totals;
    uint32_t pc = pipeline->last_pc;
    __auto_type entry = &pipeline->btb[pc / 4 % BTB_ENTRIES];
    uint32_t expected = op->returns && taken
                            ? pipeline->link_stack[--pipeline->link_depth % LINK_STACK_ENTRIES]
                            : entry->target;
    if (op->links && taken)
        pipeline->link_stack[pipeline->link_depth++ % LINK_STACK_ENTRIES] = pipeline->following_pc;
    if (entry->address != pc) {
        totals[EV_BTB_MISSES] += taken;
        if (taken) {
            entry->address = pc;
            entry->target = target;
            entry->strength = 2;
        }
        return !taken;
    }
    bool wrong_direction = taken != (entry->strength >= 2);
    bool wrong_target = taken && !wrong_direction && expected != target;
    totals[EV_BTB_HITS]++;
    totals[EV_BRANCH_DIR_MISSES] += wrong_direction;
    totals[EV_LINK_STACK_MISSES] += wrong_target && op->returns;
    entry->target = taken ? target : entry->target;
    entry->strength =
        taken ? entry->strength + (entry->strength < 3) : entry->strength - (entry->strength > 0);
    return !wrong_direction && !wrong_target;
}

void pipeline_resolve_branch(struct z7 *core, uint32_t next_pc)
{
    const struct op *op = core->pipeline.branch;
    uint64_t *totals = core->pmu.totals;
    bool taken = !op->conditional || next_pc != core->pipeline.following_pc;
    core->pipeline.branch = NULL;
    totals[EV_BRANCHES]++;
    totals[EV_BRANCH_LINKS] += op->links;
    totals[EV_COND_BRANCHES] += op->conditional;
    totals[EV_TAKEN_BRANCHES] += taken;
    totals[EV_TAKEN_COND_BRANCHES] += taken && op->conditional;
    if (taken)
        debug_note_jump(&core->debug, next_pc);
    if (!predict(core, op, taken, next_pc)) {
        totals[EV_BRANCH_MISSES]++;
        core->ledger.functions[op->slot].branch_misses++;
        stall(core, op->slot, EV_STALL_BRANCH, MISPREDICTION_CYCLES);
    }
}

void pipeline_redirect(struct z7 *core, uint32_t target)
{
    core->pc = target;
    core->pipeline.paired_pc = 0;
    debug_note_jump(&core->debug, target);
    stall(core, image_slot(&core->program->symbols, target), EV_STALL_DECODE, REDIRECT_CYCLES);
}

void pipeline_add_plain(struct z7 *core, uint64_t count)
{
    static const enum z7_event events[] = {EV_CYCLES, EV_ISSUE1_CYCLES, EV_INSTRUCTIONS, EV_INT_INSTRUCTIONS};
    for (size_t i = 0; i < COUNT_OF(events); i++)
        core->pmu.totals[events[i]] += count;
    debug_count(core, DBCR3_INSTRUCTIONS, count);
    pmu_sync(core);
}

uint8_t *pipeline_stale_bytes(struct pipeline *pipeline, uint32_t address)
{
    for (unsigned way = 0; way < CACHE_WAYS; way++) {
        struct cache_line *line = &pipeline->dcache.lines[address / LINE_BYTES % CACHE_SETS][way];
        if (line->tag == tag_of(address) && line->dirty)
            return line->on_bus + address % LINE_BYTES;
    }
    return NULL;
}
