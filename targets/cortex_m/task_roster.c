#include "targets/cortex_m/task_roster.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/bytes.h"
#include "base/os/clock.h"
#include "base/text.h"
#include "symbols/variables.h"
#include "targets/cortex_m/data_memory.h"

#define LONG_ABSENCE (15 * PP_MS)
#define STALE_NAME (250 * PP_MS)
#define LONGEST_DEBT (100 * PP_MS)

enum {
    REST_FACTOR = 4 /* Reading names again takes at most one part in this many of the time. */
};

enum reading {
    NAMED,
    NAMELESS,
    CORRUPT,
};

static void tell_of_corruption(struct pp_task_roster *roster, const char *what, uint32_t address)
{
    if (!roster->told_of_corruption)
        PP_RUN_WARN(roster->run, PP_WARN_TASK_CORRUPT,
                    "%s 0x%08" PRIx32 ". A stack may have overflowed into it, or the ELF is not the one that "
                    "runs.",
                    what, address);
    roster->told_of_corruption = true;
}

static bool read_name(struct pp_task_roster *roster, uint32_t block, char name[PP_TASK_NAME_SIZE],
                      enum reading *reading, pp_error *err)
{
    const struct pp_rtos *rtos = &roster->rtos;
    uint32_t address = block + rtos->name_offset, size = PP_MIN(rtos->name_size, PP_TASK_NAME_SIZE - 1U);
    uint8_t bytes[PP_TASK_NAME_SIZE] = {0};
    bool readable = true;
    if (rtos->naming == PP_NAME_POINTED_TO) {
        if (!pp_data_read(roster->run->probe, address, bytes, 4, &readable, err))
            return false;
        address = pp_get_le32(bytes);
        size = PP_TASK_NAME_SIZE - 1;
    }
    *reading = readable && (rtos->naming == PP_TASKS_UNNAMED || !address) ? NAMELESS : CORRUPT;
    if (*reading == NAMELESS || !readable || !pp_data_may_follow(roster->symbols, address, size))
        return true;
    if (!pp_data_read(roster->run->probe, address, bytes, size, &readable, err))
        return false;
    pp_text_printable(name, PP_TASK_NAME_SIZE, (const char *)bytes);
    if (readable && strcmp(name, (const char *)bytes) == 0)
        *reading = *name ? NAMED : NAMELESS;
    return true;
}

static void name_by_address(struct pp_task_roster *roster, uint32_t address, char name[PP_TASK_NAME_SIZE])
{
    uint32_t start;
    if (!pp_variable_at(roster->symbols, address, name, PP_TASK_NAME_SIZE, &start) || start != address)
        snprintf(name, PP_TASK_NAME_SIZE, "task 0x%08" PRIx32, address);
}

static uint16_t number_of(struct pp_task_roster *roster, const char *name, bool idle)
{
    uint16_t task = 1;
    while (task <= roster->count && (strcmp(roster->names[task], name) != 0 || roster->idle[task] != idle))
        task++;
    if (task <= roster->count || task == PP_MOST_TASKS)
        return PP_MIN(task, PP_MOST_TASKS - 1);
    bool last = task == PP_MOST_TASKS - 1;
    roster->count = task;
    roster->idle[task] = idle && !last;
    snprintf(roster->names[task], PP_TASK_NAME_SIZE, "%s", last ? "[other tasks]" : name);
    pp_event_list_add_text(&roster->run->events, PP_EVENT_TASK_NAME, pp_run_time(roster->run), task, "%s %s",
                           roster->idle[task] ? "idle" : "task", roster->names[task]);
    return task;
}

static bool is_idle(struct pp_task_roster *roster, uint32_t block, const char *name, bool *idle,
                    pp_error *err)
{
    uint32_t idle_block = 0;
    if (roster->rtos.idle_address &&
        !pp_probe_read_word(roster->run->probe, roster->rtos.idle_address, &idle_block, err))
        return false;
    *idle = idle_block ? idle_block == block : pp_rtos_names_idle(&roster->rtos, name);
    return true;
}

/* A task that has just ended may have had its block cleared, so an unreadable name never replaces one. */
static bool identify(struct pp_task_roster *roster, struct pp_task_block *block, pp_error *err)
{
    char name[PP_TASK_NAME_SIZE] = "";
    enum reading reading;
    if (!read_name(roster, block->address, name, &reading, err))
        return false;
    if (block->task && (reading != NAMED || strcmp(name, roster->names[block->task]) == 0))
        return true;
    if (reading == CORRUPT)
        tell_of_corruption(roster, "There is no readable name in the control block of the task at",
                           block->address);
    if (reading != NAMED)
        name_by_address(roster, block->address, name);
    bool idle;
    if (!is_idle(roster, block->address, name, &idle, err))
        return false;
    block->task = number_of(roster, name, idle);
    return true;
}

/* The one that was seen longest ago makes room. */
static struct pp_task_block *block_at(struct pp_task_roster *roster, uint32_t address)
{
    struct pp_task_block *oldest = roster->blocks;
    for (struct pp_task_block *block = roster->blocks; block < roster->blocks + PP_REMEMBERED_BLOCKS;
         block++) {
        if (block->address == address)
            return block;
        if (block->seen_ns < oldest->seen_ns)
            oldest = block;
    }
    *oldest = (struct pp_task_block){.address = address};
    return oldest;
}

bool pp_task_roster_look_up(struct pp_task_roster *roster, uint32_t address, uint16_t *task, pp_error *err)
{
    *task = PP_NO_TASK;
    if (!address)
        return true;
    struct pp_task_block *block = block_at(roster, address);
    if (!block->task && (address % 4 || !pp_data_may_follow(roster->symbols, address, 4))) {
        tell_of_corruption(roster, "The kernel's pointer to the current task led to no memory, but to",
                           address);
        *task = number_of(roster, "[corrupt pointer]", false);
        return true;
    }
    uint64_t now_ns = pp_run_time(roster->run);
    bool in_doubt = now_ns - block->seen_ns >= LONG_ABSENCE || now_ns - block->read_ns >= STALE_NAME;
    if (!block->task || (in_doubt && roster->rested_ns < now_ns + LONGEST_DEBT)) {
        if (!identify(roster, block, err))
            return false;
        block->read_ns = pp_run_time(roster->run);
        roster->rested_ns = PP_MAX(roster->rested_ns, now_ns) + REST_FACTOR * (block->read_ns - now_ns);
        now_ns = block->read_ns;
    }
    block->seen_ns = now_ns;
    *task = block->task;
    return true;
}

void pp_task_roster_forget_blocks(struct pp_task_roster *roster)
{
    memset(roster->blocks, 0, sizeof roster->blocks);
}
