#include "formats/export/paths.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/name_table.h"
#include "formats/export/happenings.h"
#include "formats/export/writers.h"

/* Compared as bytes, up to the last frame in use. */
struct key {
    uint16_t task;
    uint8_t core, is_stack, asleep, depth;
    uint16_t unused;
    struct {
        uint32_t address, calling;
    } frames[PP_MOST_FRAMES];
};

struct paths {
    struct pp_name_table keys;
    uint64_t *counts;
    size_t capacity;
    bool wants_stacks, out_of_memory;
    struct pp_named_frame frames[1 + PP_MOST_FRAMES * PP_MAX_INLINE_DEPTH];
};

bool pp_paths_have_stacks(const struct pp_summary *summary)
{
    for (const struct pp_summary *core = summary; core && !summary->context.kind; core = core->next_core)
        if (core->stacks && core->stacks->samples)
            return true;
    return false;
}

static size_t size_of(size_t depth)
{
    return offsetof(struct key, frames) + depth * sizeof((struct key *)NULL)->frames[0];
}

static void take(void *context, const struct pp_happening *it)
{
    struct paths *paths = context;
    struct key key;
    memset(&key, 0, size_of(1));
    key.core = (uint8_t)it->core;
    if (it->kind == PP_HAPPENED_SAMPLE) {
        key.task = (uint16_t)it->sample->task;
        key.asleep = it->sample->asleep;
        key.depth = !key.asleep;
        key.frames[0].address = it->sample->pc;
    } else if (it->kind == PP_HAPPENED_STACK && paths->wants_stacks) {
        key.task = PP_UNKNOWN_TASK;
        key.is_stack = true;
        key.asleep = it->stack->asleep;
        for (; key.depth < it->stack->depth; key.depth++) {
            key.frames[key.depth].address = it->stack->frames[key.depth].address;
            key.frames[key.depth].calling = it->stack->frames[key.depth].calling;
        }
    } else {
        return;
    }
    uint32_t number;
    if (pp_name_table_number(&paths->keys, &key, size_of(key.depth), UINT32_MAX - 1, &number) &&
        PP_RESERVE(paths->counts, paths->capacity, number + (size_t)1))
        paths->counts[number] += key.is_stack ? 1 : it->sample->count;
    else
        paths->out_of_memory = true;
}

static struct pp_path name_path(struct paths *paths, struct pp_symbols *symbols,
                                const struct pp_roster *roster, uint32_t number)
{
    struct key key;
    const char *bytes = pp_name_table_text(&paths->keys, number);
    memcpy(&key, bytes, size_of(0));
    memcpy(&key, bytes, size_of(key.depth));
    struct pp_path path = {
        .core = key.core,
        .task = key.task == PP_UNKNOWN_TASK ? NULL : pp_task_name(&roster->cores[key.core].tasks, key.task),
        .is_stack = key.is_stack,
        .frames = paths->frames,
        .count = paths->counts[number]};
    if (key.asleep || !key.depth)
        paths->frames[path.depth++] =
            (struct pp_named_frame){.name = key.asleep ? "[sleep]" : "[unknown]", .file = ""};
    for (size_t i = 0; i < key.depth; i++) {
        path.depth += pp_frame_names(symbols, (struct pp_frame){key.frames[i].address, key.frames[i].calling},
                                     paths->frames + path.depth);
        /* The debug information may know a copy such as "mix.part.0" only as "mix". */
        struct pp_named_frame *outermost = &paths->frames[path.depth - 1];
        if (outermost->function && !key.is_stack)
            outermost->name = outermost->function->name;
    }
    return path;
}

bool pp_paths_each(struct pp_export *export, const char *format,
                   void (*take_path)(void *context, const struct pp_path *path), void *context, pp_error *err)
{
    bool has_stacks = pp_paths_have_stacks(export->summary);
    if (!has_stacks && !pp_export_check_samples(export, format, err))
        return false;
    struct paths *paths = calloc(1, sizeof *paths);
    if (!paths)
        return pp_fail_memory(err);
    paths->wants_stacks = has_stacks;
    struct pp_roster *roster = pp_roster_read(export, err);
    bool ok = roster && pp_happenings_tell(export, roster, take, paths, err) &&
              (!paths->out_of_memory || pp_fail_memory(err));
    for (uint32_t number = 0; ok && number < paths->keys.count; number++) {
        struct pp_path path = name_path(paths, export->symbols, roster, number);
        take_path(context, &path);
        pp_export_drain(export);
    }
    pp_roster_free(roster);
    pp_name_table_free(&paths->keys);
    free(paths->counts);
    free(paths);
    return ok;
}
