#include "tests/formats/inputs.h"

#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/random.h"

struct pp_symbols *load_symbols(const char *elf)
{
    struct pp_symbols *symbols = pp_symbols_new();
    assert_non_null(symbols);
    assert_true(!elf || pp_symbols_add_elf(symbols, elf, NULL));
    return symbols;
}

struct pp_file *file_holding(const void *bytes, size_t size, char path[64])
{
    struct pp_file *file = pp_file_scratch(NULL);
    assert_non_null(file);
    assert_true(pp_file_write(file, bytes, size, NULL));
    snprintf(path, 64, "/proc/self/fd/%d", pp_file_descriptor(file));
    return file;
}

static void take(void *context, const struct pp_batch *batch)
{
    struct reading *reading = context;
    assert_true(batch->end_ns >= reading->end_ns);
    pp_event_list_add_batch(&reading->events, batch);
    reading->batches++;
    reading->timing = batch->timing;
    reading->end_ns = batch->end_ns;
}

static struct reading read_as(const char *path, const char *elf, const struct pp_input_options *options)
{
    struct reading reading = {.symbols = load_symbols(elf)};
    reading.ok =
        pp_input_read(path, options, reading.symbols, (struct pp_sink){take, &reading}, &reading.err);
    return reading;
}

struct reading read_path(const char *path, const char *elf)
{
    return read_as(path, elf, &(struct pp_input_options){0});
}

struct reading read_with(const struct pp_buffer *bytes, struct pp_input_options options)
{
    char path[64];
    struct pp_file *file = file_holding(pp_buffer_text(bytes), bytes->size, path);
    struct reading reading = read_as(path, NULL, &options);
    pp_file_close(file);
    return reading;
}

void assert_refused(struct reading reading, const char *cause)
{
    if (reading.ok)
        fail_msg("it was read, with %zu events, and not refused for \"%s\"", reading.events.count, cause);
    assert_contains(reading.err.message, cause);
    free_reading(&reading);
}

struct reading read_bytes(const void *bytes, size_t size, const char *elf)
{
    char path[64];
    struct pp_file *file = file_holding(bytes, size, path);
    struct reading reading = read_path(path, elf);
    pp_file_close(file);
    return reading;
}

void free_reading(struct reading *reading)
{
    pp_symbols_free(reading->symbols);
    pp_event_list_free(&reading->events);
}

const char *last_text(const struct reading *reading, enum pp_event_kind kind, unsigned detail)
{
    struct pp_batch all = pp_event_list_batch(&reading->events, reading->timing, reading->end_ns);
    for (size_t i = all.count; i-- > 0;) {
        if (all.events[i].kind == kind && all.events[i].detail == detail)
            return pp_event_text(&all, &all.events[i]);
    }
    return NULL;
}

const char *warning(const struct reading *reading, enum pp_warning code)
{
    return last_text(reading, PP_EVENT_WARNING, code);
}

void assert_contains(const char *text, const char *part)
{
    if (!text || !strstr(text, part))
        fail_msg("\"%s\" is not in \"%s\"", part, text ? text : "(nothing)");
}

void record(const struct pp_event_list *events, enum pp_timing timing, const char *elf,
            struct pp_buffer *bytes)
{
    record_with(events, timing, load_symbols(elf), bytes);
}

void record_with(const struct pp_event_list *events, enum pp_timing timing, struct pp_symbols *symbols,
                 struct pp_buffer *bytes)
{
    char path[64];
    struct pp_file *file = file_holding("", 0, path);
    struct pp_recorder *recorder = pp_recorder_new(file, symbols, NULL);
    assert_non_null(recorder);

    struct pp_batch batch = pp_event_list_batch(events, timing, 0);
    for (size_t next = 0; next < events->count; next += batch.count) {
        batch.end_ns += timing == PP_TIMES_ABSENT ? 0 : 50 * MS;
        batch.events = events->events + next;
        for (batch.count = 0;
             next + batch.count < events->count && batch.events[batch.count].time_ns <= batch.end_ns;)
            batch.count++;
        assert_true(pp_recorder_add(recorder, &batch, NULL));
    }
    assert_true(pp_recorder_finish(recorder, NULL));
    assert_true(pp_file_load(path, SIZE_MAX, bytes, NULL));
    pp_recorder_free(recorder);
    pp_symbols_free(symbols);
    pp_file_close(file);
}

size_t list_instructions(const char *elf, uint32_t *pcs, size_t capacity)
{
    struct pp_symbols *symbols = load_symbols(elf);
    size_t count = 0;
    for (size_t i = 0; i < pp_symbols_function_count(symbols); i++) {
        const struct pp_function *function = pp_symbols_function(symbols, i);
        for (uint32_t pc = function->start; pc < function->end && count < capacity; pc += 2) {
            if (pp_symbols_fit(symbols, pc) == PP_FIT_INSTRUCTION)
                pcs[count++] = pc;
        }
    }
    pp_symbols_free(symbols);
    assert_true(count > 20);
    return count;
}

void make_run(uint64_t seed, size_t count, uint64_t step_ns, struct pp_event_list *events)
{
    static const enum pp_event_kind others[] = {
        PP_EVENT_OVERFLOW, PP_EVENT_LOST,      PP_EVENT_DAMAGED,   PP_EVENT_UNCLOCKED_SLEEP,
        PP_EVENT_HALT,     PP_EVENT_EXCEPTION, PP_EVENT_ITM_WRITE, PP_EVENT_COUNTER_WRAP,
    };
    uint32_t pcs[128] = {0};
    size_t pc_count = list_instructions(FIRST_ELF, pcs, PP_COUNT(pcs));
    pp_event_list_add_text(events, PP_EVENT_SETTING, 0, PP_SETTING_TARGET, "stm32f103");
    pp_event_list_add_text(events, PP_EVENT_REGION, 0, 0, "radio=0x1000-0x2000");
    pp_event_list_add_text(events, PP_EVENT_WARNING, 0, PP_WARN_CLONE, "a clone");
    pp_event_list_add(events, PP_EVENT_CLOCK, 0, 72000000, 3);
    pp_event_list_add(events, PP_EVENT_PERIOD, 0, 2048, 0);

    uint64_t time_ns = 0;
    for (size_t i = 0; i < count; i++) {
        time_ns += pp_random_between(&seed, step_ns / 2, step_ns * 3 / 2);
        uint64_t dice = pp_random(&seed);
        uint32_t pc = pcs[(dice >> 8 & 0xFFFF) * pc_count >> 16];
        if (dice % 16 == 0)
            pp_event_list_add(events, others[(dice >> 8) % PP_COUNT(others)], time_ns, (uint32_t)(dice >> 32),
                              (uint16_t)(dice >> 16));
        else if (dice % 16 < 3)
            pp_event_list_add(events, dice & 1 ? PP_EVENT_SWO_SLEEP : PP_EVENT_POLLED_SLEEP, time_ns, 0, 1);
        else if (dice % 16 == 3)
            pp_event_list_add(events, PP_EVENT_POLLED_PC, time_ns, pc, (uint16_t)(1 + (dice >> 32) % 300));
        else
            pp_event_list_add(events, PP_EVENT_SWO_PC, time_ns, pc, 1);
        events->events[events->count - 1].core = dice >> 60 == 0;
    }
}

void pack_tpiu(uint8_t id, const struct pp_buffer *piece, struct pp_buffer *file)
{
    make_frames((struct framing){.id = id, .burst_bytes = piece->size}, piece, file);
}

void pack_orbflow(uint8_t id, const struct pp_buffer *piece, struct pp_buffer *file)
{
    if (file->size == 0)
        pp_buffer_printf(file, "%s", "%%ORBFLOW1.0.0%%");
    uint8_t frame[MOST_PACKED_BYTES + 3] = {id}, sum = id;
    memcpy(frame + 1, piece->data, piece->size);
    for (size_t i = 0; i < piece->size; i++)
        sum = (uint8_t)(sum + frame[1 + i]);
    frame[1 + piece->size] = (uint8_t)-sum;
    for (size_t at = 0; at <= piece->size + 2;) {
        size_t run = strnlen((const char *)frame + at, 254);
        pp_buffer_append(file, &(uint8_t){(uint8_t)(run + 1)}, 1);
        pp_buffer_append(file, frame + at, run);
        at += run + (run < 254); /* The longest block stands for no zero. */
    }
    pp_buffer_append(file, "", 1);
}
