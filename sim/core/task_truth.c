#include "sim/core/task_truth.h"

#include <ctype.h>
#include <string.h>

enum {
    NAME_OFFSET = 52, /* of pcTaskName, without an MPU and with lists that have no check words */
    NAME_BYTES = 16
};

static bool read_ram(const struct chip *chip, uint32_t address, void *bytes, uint32_t size)
{
    bool inside = address - RAM_BASE <= RAM_BYTES - size;
    if (inside)
        memcpy(bytes, chip_ram(chip) + (address - RAM_BASE), size);
    return inside;
}

void task_truth_add(struct chip *chip, uint64_t from_cycle, uint64_t to_cycle)
{
    uint32_t block;
    char name[NAME_BYTES + 1] = "";
    if (!chip->image->current_task || chip->number || from_cycle == to_cycle ||
        !read_ram(chip, chip->image->current_task, &block, sizeof block) ||
        !read_ram(chip, block + NAME_OFFSET, name, NAME_BYTES))
        return;
    for (char *letter = name; *letter; letter++)
        *letter = isprint((unsigned char)*letter) ? *letter : '?';

    struct sim_task_truth *truth = &chip->audit.truth.rtos;
    size_t index = 0;
    while (index < truth->count && strcmp(truth->tasks[index].name, name) != 0)
        index++;
    if (index == SIM_MAX_LISTED)
        return;
    struct sim_task *task = &truth->tasks[index];
    if (index == truth->count)
        memcpy(truth->tasks[truth->count++].name, name, sizeof name);
    if (truth->running != index + 1) {
        task->switches += truth->running != 0;
        truth->running = index + 1;
        truth->run_began = from_cycle;
    }
    task->cycles += to_cycle - from_cycle;
    if (to_cycle - truth->run_began > task->longest_run)
        task->longest_run = to_cycle - truth->run_began;
}
