#include "sim/program/recorder.h"

#include <stdlib.h>
#include <string.h>

#include "sim/core/emulator.h"
#include "sim/core/tape.h"
#include "sim/program/whole_file.h"

enum {
    START_UP_NS = 150000000,
    LONGEST_LOOP_STRIDES = 4096
};

struct recording {
    struct tape_header header;
    struct stride_log log;
    struct stride *strides;
    const uint32_t *pcs;
    struct tape_index *index;
    uint32_t *checkpoints;
};

static uint64_t prime_from(uint64_t number)
{
    for (uint64_t divisor = 2; divisor * divisor <= number; divisor++) {
        if (number % divisor == 0) {
            number++;
            divisor = 1;
        }
    }
    return number;
}

/* A whole number of SysTick periods keeps the tick even across the seam. That number is prime, so that a
 * sampler does not meet the same cycles on every lap unless the firmware's own period makes it. */
static uint64_t choose_length(const struct system *system, double seconds)
{
    uint64_t period = systick_period_cycles(&system->nvic.systick), unit = period ? period : 1;
    return prime_from((uint64_t)(seconds * system->clock_hz) / unit + 1) * unit;
}

/* The cycles of one round if the firmware does nothing but repeat itself exactly; otherwise 0. */
static uint32_t exact_loop_cycles(const struct recording *recording)
{
    const struct stride_log *log = &recording->log;
    uint32_t cycles = 0;
    for (size_t length = 1; length <= LONGEST_LOOP_STRIDES && 2 * length <= log->count; length++) {
        cycles += recording->strides[log->numbers[length - 1]].cycles;
        if (memcmp(log->numbers, log->numbers + length, (log->count - length) * sizeof *log->numbers) == 0)
            return cycles;
    }
    return 0;
}

static void add_checkpoint(const struct recording *recording, const uint32_t *runs, uint32_t *checkpoint)
{
    const struct tape_header *header = &recording->header;
    struct tally tally = {0};
    for (uint32_t i = 0; i < header->stride_count; i++)
        stride_tally(&recording->strides[i], recording->pcs, recording->strides[i].cycles, runs[i],
                     &header->image, &tally);
    for (uint32_t i = 0; i < header->image.function_count; i++)
        checkpoint[i] = (uint32_t)tally.cycles[i];
}

static void build_index(struct recording *recording)
{
    struct tape_header *header = &recording->header;
    uint32_t *runs = sim_allocate(header->stride_count, sizeof *runs);
    recording->index = sim_allocate(tape_index_count(header), sizeof *recording->index);
    recording->checkpoints = sim_allocate(tape_checkpoint_words(header), sizeof *recording->checkpoints);
    struct tape_index at = {0};
    for (uint32_t indexed = 0; at.start < header->cycles; at.played++) {
        uint16_t number = recording->log.numbers[at.played];
        uint32_t cycles = (uint32_t)smaller(recording->strides[number].cycles, header->cycles - at.start);
        for (; indexed < at.start + cycles; indexed += TAPE_INDEX_CYCLES) {
            recording->index[indexed / TAPE_INDEX_CYCLES] = at;
            if (indexed % TAPE_CHECKPOINT_CYCLES == 0)
                add_checkpoint(recording, runs,
                               recording->checkpoints +
                                   (size_t)(indexed / TAPE_CHECKPOINT_CYCLES) * header->image.function_count);
        }
        runs[number]++;
        at.start += cycles;
        at.slept += recording->strides[number].asleep * cycles;
    }
    header->played_count = at.played;
    header->slept = at.slept;
    free(runs);
}

static bool put(FILE *file, const void *items, size_t size, size_t count)
{
    return fwrite(items, size, count, file) == count;
}

static bool write_tape(FILE *file, const void *contents)
{
    const struct recording *recording = contents;
    const struct tape_header *header = &recording->header;
    return put(file, header, sizeof *header, 1) &&
           put(file, recording->checkpoints, sizeof *recording->checkpoints, tape_checkpoint_words(header)) &&
           put(file, recording->index, sizeof *recording->index, tape_index_count(header)) &&
           put(file, recording->strides, sizeof *recording->strides, header->stride_count) &&
           put(file, recording->pcs, sizeof *recording->pcs, header->pc_count) &&
           put(file, recording->log.numbers, sizeof *recording->log.numbers, header->played_count);
}

static bool run_firmware(struct chip *chip, double seconds, struct recording *recording,
                         struct sim_error *err)
{
    struct tape_header *header = &recording->header;
    uint64_t cycles = choose_length(&chip->system, seconds);
    if (chip->next)
        return sim_fail(err, "a tape holds one core, and the %s has two", chip->face->name);
    if (cycles > INT32_MAX)
        return sim_fail(err, "a tape holds 2^31 cycles at most; ask for fewer --seconds");
    memcpy(header->magic, TAPE_MAGIC, sizeof header->magic);
    header->header_bytes = sizeof *header;
    header->first_cycle = chip->core->cycle;
    header->cycles = (uint32_t)cycles;
    snprintf(header->chip, sizeof header->chip, "%s", chip->face->name);
    header->image = *chip->image;
    header->system = chip->system;

    emulator_record(chip->core, &recording->log);
    chip->core->ops->run(chip->core, header->first_cycle + cycles);
    emulator_record(chip->core, NULL);
    if (chip->requests || chip->locked_up)
        return sim_fail(err, "the firmware reset, locked up or changed its clock, which a tape cannot hold");
    return emulator_timing(chip->core)->stride_count <= UINT16_MAX ||
           sim_fail(err, "the firmware runs more than the 65535 blocks of code that a tape can hold");
}

static void copy_strides(struct recording *recording, const struct timing *timing)
{
    recording->header.stride_count = timing->stride_count;
    recording->header.pc_count = timing->pc_count;
    recording->pcs = timing->pcs;
    recording->strides = sim_allocate(timing->stride_count, sizeof *recording->strides);
    for (const struct timed_stride *timed = timing->newest; timed; timed = timed->older)
        recording->strides[timed->number] = timed->stride;
}

bool record_tape(struct sim_board *board, double seconds, const char *path, struct sim_error *err)
{
    struct recording *recording = sim_allocate(1, sizeof *recording);
    sim_board_advance(board, START_UP_NS);
    bool ok = run_firmware(&board->chip, seconds, recording, err);
    if (ok) {
        copy_strides(recording, emulator_timing(board->chip.core));
        uint32_t loop_cycles = exact_loop_cycles(recording);
        if (loop_cycles)
            recording->header.cycles = loop_cycles;
        build_index(recording);
        ok = write_whole_file(path, write_tape, recording, err);
    }
    free(recording->log.numbers);
    free(recording->strides);
    free(recording->index);
    free(recording->checkpoints);
    free(recording);
    return ok;
}
