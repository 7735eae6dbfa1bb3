#include "sim/core/timing.h"

#include <stdlib.h>
#include <string.h>

#include "sim/chip/bus.h"
#include "sim/core/instruction.h"

/* Close to a Cortex-M3 with no wait states, except that no cost depends on the data. */
enum {
    MEMORY_CYCLES = 2,
    CONDITIONAL_BRANCH_CYCLES = 2,
    BRANCH_CYCLES = 3,
    LONG_MULTIPLY_CYCLES = 4,
    DIVIDE_CYCLES = 7
};

static uint32_t multiple_cycles(uint32_t registers, bool loads_pc)
{
    return 1 + (uint32_t)__builtin_popcount(registers) + (loads_pc ? BRANCH_CYCLES - 1 : 0);
}

static uint32_t narrow_cycles(uint32_t code)
{
    if ((code & 0xFF00) == 0x4700 || (code & 0xF800) == 0xE000) /* BX, BLX, B */
        return BRANCH_CYCLES;
    if ((code & 0xF000) == 0xD000 || (code & 0xF500) == 0xB100) /* Bcc, CBZ, CBNZ */
        return CONDITIONAL_BRANCH_CYCLES;
    if ((code & 0xF600) == 0xB400) /* PUSH, POP */
        return multiple_cycles(code & 0x1FF, (code & 0x0900) == 0x0900);
    if ((code & 0xF000) == 0xC000) /* LDM, STM */
        return multiple_cycles(code & 0xFF, false);
    return code >= 0x4800 && code < 0xA000 ? MEMORY_CYCLES : 1;
}

static uint32_t wide_cycles(uint32_t first, uint32_t second)
{
    if ((first & 0xFE40) == 0xE800) /* LDM, STM */
        return multiple_cycles(second, second & 0x8000);
    if ((first & 0xFE40) == 0xE840) /* LDRD, STRD, exclusives, table branches */
        return MEMORY_CYCLES + 1;
    if ((first & 0xF800) == 0xF000 && second & 0x8000)
        return second & 0x5000 ? BRANCH_CYCLES : CONDITIONAL_BRANCH_CYCLES;
    if ((first & 0xFE00) == 0xF800)
        return MEMORY_CYCLES;
    if ((first & 0xFFD0) == 0xFB90)
        return DIVIDE_CYCLES;
    return (first & 0xFF80) == 0xFB80 ? LONG_MULTIPLY_CYCLES : 1;
}

static uint32_t halfword_at(struct chip *chip, uint32_t address)
{
    uint32_t halfword;
    bus_read(chip, BY_CHIP, address, 2, &halfword);
    return halfword;
}

static uint32_t instruction_bytes(uint32_t first)
{
    return first >= 0xE800 ? 4 : 2;
}

static void append_pcs(struct timing *timing, uint32_t pc, uint32_t count)
{
    timing->pcs = sim_resize(timing->pcs, timing->pc_count + count, sizeof *timing->pcs);
    while (count--)
        timing->pcs[timing->pc_count++] = pc;
}

static void note_it_block(struct timed_stride *timed, struct chip *chip, uint32_t address, uint32_t code)
{
    timed->it_from = address + 2;
    timed->it_bytes = 0;
    for (int left = 4 - __builtin_ctz(code); left > 0; left--)
        timed->it_bytes += instruction_bytes(halfword_at(chip, timed->it_from + timed->it_bytes));
}

/* An IT is folded into its neighbour, and its cycle is a stall of the fetch. */
static void count_instruction(uint32_t *events, unsigned traits, uint32_t cycles)
{
    events[SIM_INSTRUCTIONS]++;
    events[traits & (LOADS | STORES) ? SIM_LSU : SIM_CPI] += traits & IS_IT ? cycles : cycles - 1;
    events[SIM_FOLD] += !!(traits & IS_IT);
    events[SIM_LOADS] += !!(traits & LOADS);
    events[SIM_STORES] += !!(traits & STORES);
    events[SIM_BRANCHES] += !!(traits & BRANCHES);
}

static void time_code(struct timing *timing, struct chip *chip, struct timed_stride *timed, uint32_t address,
                      uint32_t end)
{
    do {
        uint32_t first = halfword_at(chip, address);
        bool wide = instruction_bytes(first) == 4;
        uint32_t second = wide ? halfword_at(chip, address + 2) : 0;
        uint32_t cycles = wide ? wide_cycles(first, second) : narrow_cycles(first);
        append_pcs(timing, address, cycles);
        timed->last_traits = instruction_traits(first, second);
        count_instruction(timed->events, timed->last_traits, cycles);
        if (timed->last_traits & IS_IT)
            note_it_block(timed, chip, address, first);
        timed->waits = first == 0xBF30 || first == 0xBF20;
        timed->last_address = address;
        address += instruction_bytes(first);
    } while (address < end);
    timed->end_address = address;
    timed->stride.cycles = timing->pc_count - timed->stride.first_pc;
}

struct timed_stride *timing_add(struct timing *timing, struct chip *chip, enum stride_kind kind,
                                uint32_t address, uint32_t size)
{
    struct timed_stride **bucket = &timing->buckets[timing_bucket(address, size)];
    struct timed_stride *timed = sim_allocate(1, sizeof *timed);
    *timed = (struct timed_stride){.key = timing_key(kind, address, size),
                                   .stride = {size, timing->pc_count, kind == STRIDE_SLEEP},
                                   .number = timing->stride_count++,
                                   .last_address = address,
                                   .next_in_bucket = *bucket,
                                   .older = timing->newest};
    *bucket = timing->newest = timed;
    if (kind == STRIDE_CODE)
        time_code(timing, chip, timed, address, address + size);
    else
        append_pcs(timing, address, kind == STRIDE_SLEEP ? 1 : size);
    timed->events[SIM_CYCLES] = timed->stride.cycles;
    timed->events[SIM_SLEEP] = kind == STRIDE_SLEEP ? size : 0;
    if (kind == STRIDE_STALL) {
        timed->events[SIM_EXC] = size;
        timed->events[SIM_EXCEPTIONS_TAKEN] = size != RETURN_CYCLES;
        timed->events[SIM_EXCEPTION_RETURNS] = size != ENTRY_CYCLES;
    }
    return timed;
}

void timing_clear(struct timing *timing)
{
    for (struct timed_stride *timed = timing->newest, *older; timed; timed = older) {
        older = timed->older;
        free(timed);
    }
    free(timing->pcs);
    memset(timing, 0, sizeof *timing);
}
