#include "formats/recording/names.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/flow.h"
#include "base/os/path.h"

enum {
    RECORD_FUNCTION = 1,
    RECORD_LINES = 2,
    ENOUGH_BYTES = 1024 * 1024,
    PAGE_BITS = 16,
    PAGES = 1 << (32 - PAGE_BITS),
    PAGE_ADDRESSES = 1 << PAGE_BITS,
};

struct pp_name_writer {
    struct pp_symbols *symbols;
    uint8_t *seen[PAGES]; /* A bit for each address. */
    bool *function_written;
    size_t function_capacity;
    uint32_t *new_pcs;
    size_t new_count, new_capacity;
    struct pp_buffer record;
};

void pp_names_put_elfs(struct pp_buffer *out, const struct pp_symbols *symbols)
{
    for (size_t i = 0; i < pp_symbols_elf_count(symbols); i++) {
        const struct pp_elf_identity *elf = pp_symbols_elf(symbols, i);
        char path[PP_PATH_SIZE];
        pp_path_absolute(path, elf->path);
        pp_put_string(out, path);
        pp_put_number(out, pp_symbols_code_hash(symbols, i));
        pp_put_number(out, elf->machine);
        pp_put_number(out, (unsigned)elf->big_endian | (unsigned)elf->has_lines << 1);
    }
}

bool pp_names_take_elfs(struct pp_fields contents, struct pp_recorded_elfs *elfs)
{
    struct pp_fields in = pp_take_block(&contents);
    for (elfs->count = 0; in.size > 0 && !in.broken && elfs->count < PP_MAX_RECORDED_ELFS; elfs->count++) {
        struct pp_recorded_elf *elf = &elfs->elfs[elfs->count];
        _Static_assert(sizeof elf->path == PP_FIELD_STRING_SIZE, "a path holds any string");
        pp_take_string(&in, elf->path);
        elf->code_hash = pp_take_number(&in, UINT64_MAX);
        elf->machine = (uint16_t)pp_take_number(&in, UINT16_MAX);
        uint64_t flags = pp_take_number(&in, UINT64_MAX);
        elf->big_endian = flags & 1;
        elf->has_lines = flags & 2;
    }
    return !in.broken && in.size == 0;
}

struct pp_name_writer *pp_name_writer_new(struct pp_symbols *symbols)
{
    struct pp_name_writer *writer = calloc(1, sizeof *writer);
    if (writer)
        writer->symbols = symbols;
    return writer;
}

void pp_name_writer_free(struct pp_name_writer *writer)
{
    if (!writer)
        return;
    for (size_t page = 0; page < PAGES; page++)
        free(writer->seen[page]);
    free(writer->function_written);
    free(writer->new_pcs);
    pp_buffer_free(&writer->record);
    free(writer);
}

static bool note_pc(struct pp_name_writer *writer, uint32_t pc)
{
    uint8_t **page = &writer->seen[pc >> PAGE_BITS];
    if (!*page)
        *page = calloc(PAGE_ADDRESSES / 8, 1);
    if (!*page)
        return false;
    uint8_t *bits = *page + pc % PAGE_ADDRESSES / 8;
    if (*bits >> pc % 8 & 1)
        return true;
    if (!PP_RESERVE(writer->new_pcs, writer->new_capacity, writer->new_count + 1))
        return false;
    *bits |= (uint8_t)(1U << pc % 8);
    writer->new_pcs[writer->new_count++] = pc;
    return true;
}

bool pp_name_writer_note(struct pp_name_writer *writer, const struct pp_batch *batch)
{
    for (size_t i = 0; i < batch->count; i++) {
        const struct pp_event *event = &batch->events[i];
        bool has_pc = event->kind == PP_EVENT_SWO_PC || event->kind == PP_EVENT_POLLED_PC ||
                      event->kind == PP_EVENT_DATA_PC ||
                      (event->kind == PP_EVENT_TASK_SAMPLE && !(event->detail & PP_TASK_CHANGED));
        if (has_pc && !note_pc(writer, event->value))
            return false;
        struct pp_frame frame = {event->value, event->kind == PP_EVENT_FRAME && event->detail & 1};
        if (event->kind >= PP_EVENT_FRAME && event->kind <= PP_EVENT_BRANCH_TO &&
            !note_pc(writer, pp_frame_site(frame)))
            return false;
    }
    return true;
}

static void put_location(struct pp_buffer *out, const struct pp_location *location)
{
    pp_put_number(out, location->line);
    pp_put_string(out, location->function);
    pp_put_string(out, location->file);
}

static void end_record(struct pp_name_writer *writer, unsigned type, struct pp_buffer *out)
{
    pp_put_number(out, type);
    pp_put_block(out, writer->record.data, writer->record.size);
    out->out_of_memory |= writer->record.out_of_memory;
    pp_buffer_clear(&writer->record);
}

static void put_function(struct pp_name_writer *writer, uint32_t pc, struct pp_buffer *out)
{
    const struct pp_function *function = pp_symbols_function_at(writer->symbols, pc);
    if (!function)
        return;
    if (!PP_RESERVE(writer->function_written, writer->function_capacity, (size_t)function->index + 1)) {
        out->out_of_memory = true;
        return;
    }
    if (writer->function_written[function->index])
        return;
    writer->function_written[function->index] = true;

    struct pp_location origin = pp_symbols_function_origin(writer->symbols, function);
    pp_put_number(&writer->record, function->start);
    pp_put_number(&writer->record, function->end);
    pp_put_string(&writer->record, function->name);
    pp_put_string(&writer->record, function->linker_name);
    put_location(&writer->record, &origin);
    end_record(writer, RECORD_FUNCTION, out);
}

static void put_lines(struct pp_name_writer *writer, uint32_t pc, uint32_t *previous_pc,
                      struct pp_buffer *out)
{
    struct pp_location locations[PP_MAX_INLINE_DEPTH];
    size_t count = pp_symbols_locate(writer->symbols, pc, locations);
    if (count == 0)
        return;
    pp_put_step(&writer->record, *previous_pc, pc);
    *previous_pc = pc;
    pp_put_number(&writer->record, count);
    for (size_t i = 0; i < count; i++)
        put_location(&writer->record, &locations[i]);
    end_record(writer, RECORD_LINES, out);
}

static int descending(const void *a, const void *b)
{
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return (first < second) - (first > second);
}

void pp_name_writer_put(struct pp_name_writer *writer, struct pp_buffer *out)
{
    if (writer->new_count > 1) /* Neighbours share their names, which then cost next to nothing. */
        qsort(writer->new_pcs, writer->new_count, sizeof *writer->new_pcs, descending);
    uint32_t previous_pc = 0;
    while (writer->new_count > 0 && out->size < ENOUGH_BYTES) {
        uint32_t pc = writer->new_pcs[--writer->new_count];
        put_function(writer, pc, out);
        put_lines(writer, pc, &previous_pc, out);
    }
}

struct stored_location {
    char function[PP_FIELD_STRING_SIZE], file[PP_FIELD_STRING_SIZE];
};

struct restoration {
    struct pp_symbols *symbols;
    uint32_t pc;
    char name[PP_FIELD_STRING_SIZE], linker_name[PP_FIELD_STRING_SIZE];
    struct stored_location strings[PP_MAX_INLINE_DEPTH];
};

static struct pp_location take_location(struct pp_fields *in, struct stored_location *strings)
{
    uint32_t line = (uint32_t)pp_take_number(in, UINT32_MAX);
    pp_take_string(in, strings->function);
    pp_take_string(in, strings->file);
    return (struct pp_location){strings->function, strings->file, line};
}

static bool is_in_an_elf(const struct pp_symbols *symbols, uint32_t address)
{
    struct pp_image image = pp_symbols_image(symbols);
    return pp_image_bytes(&image, address, 1) != NULL;
}

static bool restore_function(struct restoration *work, struct pp_fields *in, pp_error *err)
{
    struct pp_function function = {.name = work->name, .linker_name = work->linker_name};
    function.start = (uint32_t)pp_take_number(in, UINT32_MAX);
    function.end = (uint32_t)pp_take_number(in, UINT32_MAX);
    pp_take_string(in, work->name);
    pp_take_string(in, work->linker_name);
    struct pp_location origin = take_location(in, &work->strings[0]);
    in->broken |= function.end <= function.start;
    return in->broken || is_in_an_elf(work->symbols, function.start) ||
           pp_symbols_restore_function(work->symbols, &function, &origin, err);
}

static bool restore_lines(struct restoration *work, struct pp_fields *in, pp_error *err)
{
    work->pc = (uint32_t)pp_take_step(in, work->pc);
    struct pp_location locations[PP_MAX_INLINE_DEPTH];
    size_t count = (size_t)pp_take_number(in, PP_MAX_INLINE_DEPTH);
    for (size_t i = 0; i < count; i++)
        locations[i] = take_location(in, &work->strings[i]);
    in->broken |= count == 0;
    return in->broken || is_in_an_elf(work->symbols, work->pc) ||
           pp_symbols_restore_locations(work->symbols, work->pc, locations, count, err);
}

bool pp_names_restore(struct pp_fields *contents, struct pp_symbols *symbols, pp_error *err)
{
    struct restoration *work = calloc(1, sizeof *work);
    if (!work)
        return pp_fail_memory(err);
    work->symbols = symbols;

    struct pp_fields in = pp_take_block(contents);
    bool ok = true;
    while (ok && in.size > 0 && !in.broken) {
        uint64_t type = pp_take_number(&in, UINT64_MAX);
        struct pp_fields record = pp_take_block(&in);
        if (type == RECORD_FUNCTION)
            ok = restore_function(work, &record, err);
        else if (type == RECORD_LINES)
            ok = restore_lines(work, &record, err);
        in.broken |= record.broken;
    }
    contents->broken |= in.broken;
    free(work);
    return ok;
}
