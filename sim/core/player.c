/* A core that plays a tape in a loop. Nothing that the debugger does changes what it runs. */
#include <stdlib.h>

#include "sim/board_parts.h"
#include "sim/core/tape.h"

struct player {
    struct core core;
    struct chip *chip;
    struct sim_tape tape;
    struct tally whole_tape;
    uint32_t registers[SELECT_COUNT];
};

struct place {
    uint64_t laps;
    uint32_t offset; /* cycles of this lap before the one in question */
};

static struct place place_of(const struct sim_tape *tape, uint64_t cycle)
{
    uint64_t before = cycle - 1 - tape->header->first_cycle;
    return (struct place){before / tape->header->cycles, (uint32_t)(before % tape->header->cycles)};
}

static struct moment moment(const struct core *core, uint64_t cycle)
{
    const struct sim_tape *tape = &((const struct player *)core)->tape;
    struct place place = place_of(tape, cycle);
    const struct tape_index *entry = &tape->index[place.offset / TAPE_INDEX_CYCLES];
    const uint16_t *played = &tape->played[entry->played];
    const struct stride *stride = &tape->strides[*played];
    uint32_t into = place.offset - entry->start, slept = entry->slept;
    for (; into >= stride->cycles; stride = &tape->strides[*++played]) {
        into -= stride->cycles;
        slept += stride->asleep * stride->cycles;
    }
    return (struct moment){
        .pc = stride_pc(stride, tape->pcs, into),
        .asleep = stride->asleep,
        .slept = place.laps * tape->header->slept + slept + (uint64_t)stride->asleep * (into + 1),
        .steady_until = cycle + smaller(stride->cycles - into, tape->header->cycles - place.offset) - 1};
}

/* The tally of one lap, up to and including the cycle at `offset`. */
static void tally_lap(const struct sim_tape *tape, uint32_t offset, struct tally *cycles)
{
    const struct image *image = &tape->header->image;
    size_t checkpoint = offset / TAPE_CHECKPOINT_CYCLES;
    const struct tape_index *entry = &tape->index[checkpoint * (TAPE_CHECKPOINT_CYCLES / TAPE_INDEX_CYCLES)];
    *cycles =
        (struct tally){.cycles = {[SLOT_UNKNOWN] = entry->start - entry->slept, [SLOT_SLEEP] = entry->slept}};
    for (uint32_t i = 0; i < image->function_count; i++) {
        cycles->cycles[i] = tape->checkpoints[checkpoint * image->function_count + i];
        cycles->cycles[SLOT_UNKNOWN] -= cycles->cycles[i];
    }

    uint32_t *runs = sim_allocate(tape->header->stride_count, sizeof *runs), left = offset + 1 - entry->start;
    const uint16_t *played = &tape->played[entry->played];
    for (; left > tape->strides[*played].cycles; played++) {
        left -= tape->strides[*played].cycles;
        runs[*played]++;
    }
    stride_tally(&tape->strides[*played], tape->pcs, left, 1, image, cycles);
    for (uint32_t i = 0; i < tape->header->stride_count; i++)
        stride_tally(&tape->strides[i], tape->pcs, tape->strides[i].cycles, runs[i], image, cycles);
    free(runs);
}

static void tally(const struct core *core, struct tally *cycles)
{
    const struct player *player = (const struct player *)core;
    struct place place = place_of(&player->tape, core->cycle);
    tally_lap(&player->tape, place.offset, cycles);
    for (int slot = 0; slot < SLOT_COUNT; slot++)
        cycles->cycles[slot] += place.laps * player->whole_tape.cycles[slot];
}

static void run(struct core *core, uint64_t cycle)
{
    if (cycle > core->cycle)
        core->cycle = cycle;
}

static void step(struct core *core)
{
    core->cycle++;
}

static void halted(struct core *core)
{
    ((struct player *)core)->registers[SELECT_PC] = moment(core, core->cycle).pc;
}

/* The firmware is taken to set everything up again in no time. */
static void reset(struct core *core)
{
    struct player *player = (struct player *)core;
    player->chip->system = player->tape.header->system;
}

static uint32_t read_register(struct core *core, unsigned selector)
{
    return ((struct player *)core)->registers[selector];
}

static void write_register(struct core *core, unsigned selector, uint32_t value)
{
    ((struct player *)core)->registers[selector] = value;
}

static void memory_changed(struct core *core, uint32_t address, uint32_t size)
{
    (void)core, (void)address, (void)size;
}

static void free_player(struct core *core)
{
    free(core);
}

static const struct core_ops player_ops = {run,   step,          halted,         moment,         tally,
                                           reset, read_register, write_register, memory_changed, free_player};

struct sim_board *sim_board_from_tape(const struct sim_tape *tape, const struct sim_options *options)
{
    const struct tape_header *header = tape->header;
    struct sim_board *board =
        board_new(face_find(header->chip, &(struct sim_error){0}), &header->image, options);
    struct player *player = sim_allocate(1, sizeof *player);
    uint64_t random = options->seed;
    player->core = (struct core){&player_ops, header->first_cycle + 1 + sim_random(&random) % header->cycles};
    player->chip = &board->chip;
    player->tape = *tape;
    tally_lap(tape, header->cycles - 1, &player->whole_tape);
    board->chip.core = &player->core;
    chip_start(&board->chip);
    return board;
}
