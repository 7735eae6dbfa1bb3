/* pprof.c: pprof's profile.proto, uncompressed. Fields may come in any order, so each string, function and
 * location is written when it is first used. Names and lines are all in the file: pprof needs no ELF. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/name_table.h"
#include "formats/export/paths.h"
#include "formats/export/writers.h"

enum profile_field {
    SAMPLE_TYPE = 1,
    SAMPLE = 2,
    MAPPING = 3,
    LOCATION = 4,
    FUNCTION = 5,
    STRING = 6,
    DURATION = 10,
    PERIOD_TYPE = 11,
    PERIOD = 12,
    COMMENT = 13,
};

struct pprof {
    struct pp_export *export;
    struct pp_name_table strings, functions, locations;
    bool has_stacks, has_time;
};

static void put_varint(struct pp_buffer *out, uint64_t value)
{
    do {
        pp_buffer_append(out, &(uint8_t){(uint8_t)((value & 0x7F) | (value > 0x7F ? 0x80 : 0))}, 1);
        value >>= 7;
    } while (value);
}

static void put_number(struct pp_buffer *out, unsigned field, uint64_t value)
{
    put_varint(out, field << 3);
    put_varint(out, value);
}

static void put_bytes(struct pp_buffer *out, unsigned field, const char *bytes, size_t size)
{
    put_varint(out, field << 3 | 2);
    put_varint(out, size);
    pp_buffer_append(out, bytes, size);
}

/* Frees the message. */
static void put_message(struct pp_buffer *out, unsigned field, struct pp_buffer *message)
{
    put_bytes(out, field, pp_buffer_text(message), message->size);
    out->out_of_memory |= message->out_of_memory;
    pp_buffer_free(message);
}

/* A message whose fields, from 1 on, are these numbers. */
static void put_numbers(struct pp_buffer *out, unsigned field, const uint64_t *numbers, unsigned count)
{
    struct pp_buffer message = {0};
    for (unsigned i = 0; i < count; i++)
        put_number(&message, i + 1, numbers[i]);
    put_message(out, field, &message);
}

static bool is_new(struct pp_name_table *table, const void *key, size_t size, uint32_t *number)
{
    size_t known = table->count;
    *number = 0;
    return pp_name_table_number(table, key, size, UINT32_MAX - 1, number) && *number == known;
}

static uint64_t string_of(struct pprof *pprof, const char *text)
{
    uint32_t number;
    if (is_new(&pprof->strings, text, strlen(text), &number))
        put_bytes(&pprof->export->out, STRING, text, strlen(text));
    return number;
}

/* With no linker name, pprof leaves the name as it is and does not shorten it. */
static uint64_t function_of(struct pprof *pprof, const struct pp_named_frame *frame)
{
    uint64_t name = string_of(pprof, frame->name), file = string_of(pprof, frame->file);
    uint32_t number;
    if (is_new(&pprof->functions, (uint64_t[]){name, file}, 2 * sizeof name, &number))
        put_numbers(&pprof->export->out, FUNCTION, (uint64_t[]){number + 1, name, 0, file}, 4);
    return number + 1;
}

/* Of one address: its inlined calls, and then the function that holds them. */
static uint64_t location_of(struct pprof *pprof, const struct pp_named_frame *frames, size_t count)
{
    uint64_t address = pp_frame_site(frames->frame);
    uint32_t number;
    if (!is_new(&pprof->locations, (uint64_t[]){address, string_of(pprof, frames[count - 1].name)},
                2 * sizeof address, &number))
        return number + 1;
    struct pp_buffer location = {0};
    put_number(&location, 1, number + 1);
    put_number(&location, 2, 1);
    put_number(&location, 3, address);
    for (size_t i = 0; i < count; i++)
        put_numbers(&location, 4, (uint64_t[]){function_of(pprof, &frames[i]), frames[i].line}, 2);
    put_message(&pprof->export->out, LOCATION, &location);
    return number + 1;
}

static void put_pair(struct pprof *pprof, struct pp_buffer *out, unsigned field, const char *a, const char *b)
{
    uint64_t first = string_of(pprof, a);
    put_numbers(out, field, (uint64_t[]){first, string_of(pprof, b)}, 2);
}

static void take(void *context, const struct pp_path *path)
{
    struct pprof *pprof = context;
    struct pp_buffer sample = {0};
    for (size_t first = 0, last = 0; last < path->depth; last++) {
        if (path->frames[last].inlined)
            continue;
        put_number(&sample, 1, location_of(pprof, path->frames + first, last + 1 - first));
        first = last + 1;
    }
    uint64_t samples = path->is_stack ? 0 : path->count;
    put_number(&sample, 2, samples);
    if (pprof->has_time)
        put_number(&sample, 2,
                   samples * pp_export_interval_ns(pp_summary_of_core(pprof->export->summary, path->core)));
    if (pprof->has_stacks)
        put_number(&sample, 2, path->count - samples);
    if (path->task)
        put_pair(pprof, &sample, 3, "task", path->task);
    if (pprof->export->summary->next_core) {
        char core[16];
        snprintf(core, sizeof core, "%u", path->core);
        put_pair(pprof, &sample, 3, "core", core);
    }
    put_message(&pprof->export->out, SAMPLE, &sample);
}

static void put_warning(void *context, const struct pp_summary *core,
                        const struct pp_summary_warning *warning)
{
    (void)core;
    struct pprof *pprof = context;
    put_number(&pprof->export->out, COMMENT, string_of(pprof, warning->message));
}

static void write_head(struct pprof *pprof)
{
    struct pp_export *export = pprof->export;
    struct pp_buffer *out = &export->out;
    string_of(pprof, "");
    put_pair(pprof, out, SAMPLE_TYPE, "samples", "count");
    if (pprof->has_time) {
        put_pair(pprof, out, SAMPLE_TYPE, "cpu", "nanoseconds");
        put_pair(pprof, out, PERIOD_TYPE, "cpu", "nanoseconds");
        put_number(out, PERIOD, pp_export_interval_ns(export->summary));
    }
    if (pprof->has_stacks)
        put_pair(pprof, out, SAMPLE_TYPE, "stacks", "count");
    put_number(out, DURATION, (uint64_t)llround(export->summary->duration_s * 1e9));
    /* One mapping of all memory, marked as having functions, files, lines and inlined calls. */
    uint64_t file = string_of(pprof, export->title);
    put_numbers(out, MAPPING, (uint64_t[]){1, 0, UINT64_C(1) << 32, 0, file, 0, true, true, true, true}, 10);
    pp_summary_each_warning(export->summary, put_warning, pprof);
}

bool pp_export_pprof(struct pp_export *export, pp_error *err)
{
    struct pprof pprof = {.export = export,
                          .has_stacks = pp_paths_have_stacks(export->summary),
                          .has_time = pp_export_interval_ns(export->summary)};
    write_head(&pprof);
    bool ok = pp_paths_each(export, "pprof", take, &pprof, err);
    if (pprof.strings.out_of_memory || pprof.functions.out_of_memory || pprof.locations.out_of_memory)
        ok = pp_fail_memory(err);
    pp_name_table_free(&pprof.strings);
    pp_name_table_free(&pprof.functions);
    pp_name_table_free(&pprof.locations);
    return ok;
}
