/* perf.c: perf.data (Linux, tools/perf/Documentation/perf.data-file-format.txt), little-endian whatever the
 * target. The header holds the size of the records, and a pipe cannot be rewound, so they are gone through
 * twice. */
#include <elf.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/bytes.h"
#include "formats/export/happenings.h"
#include "formats/export/paths.h"
#include "formats/export/writers.h"
#include "profile/branches.h"
#include "symbols/elf_file.h"

enum {
    HEADER_BYTES = 104,
    ATTR_BYTES = 128,
    SECTION_BYTES = 16,

    RECORD_MMAP = 1,
    RECORD_COMM = 3,
    RECORD_SAMPLE = 9,
    IN_USER_MODE = 2, /* Handlers too: perf looks for the kernel's names elsewhere. */

    SAMPLE_FIELDS = 0x10187, /* IDENTIFIER, IP, TID, TIME, CPU and PERIOD. */
    WITH_CALLCHAIN = 0x20,
    WITH_BRANCHES = 0x800,
    NO_KERNEL_OR_HYPERVISOR = 0x60,

    FEATURE_ARCH = 6,
    FEATURE_CPUS = 7,
    FEATURE_EVENT_NAMES = 12,

    PID = 1,
    MOST_BRANCHES = 32, /* In one record. */
};

/* Sleep has a mapping of its own, which no PC of a 32-bit core can fall in. */
#define SLEEP_ADDRESS (UINT64_C(1) << 32)
#define CALLCHAIN_OF_USER ((uint64_t)-512)

enum event {
    SAMPLES,
    STACKS,
    BRANCHES,
    EVENTS
};

struct branch_run {
    struct pp_branch branches[MOST_BRANCHES];
    size_t count;
    uint64_t time_ns;
};

struct perf {
    struct pp_export *export;
    struct pp_roster *roster;
    bool has[EVENTS];
    struct pp_buffer prologue, record;
    bool measuring;
    uint64_t data_bytes;
    struct branch_run runs[PP_PROFILE_CORES];
};

static void put64(struct pp_buffer *out, uint64_t value)
{
    uint8_t bytes[8];
    pp_put_le64(bytes, value);
    pp_buffer_append(out, bytes, sizeof bytes);
}

static void put32(struct pp_buffer *out, uint32_t value)
{
    uint8_t bytes[4];
    pp_put_le32(bytes, value);
    pp_buffer_append(out, bytes, sizeof bytes);
}

static uint32_t padded_size(const char *text)
{
    return (uint32_t)(strlen(text) / 8 + 1) * 8;
}

static void put_padded(struct pp_buffer *out, const char *text)
{
    pp_buffer_append(out, text, strlen(text));
    pp_buffer_append(out, (char[8]){0}, padded_size(text) - strlen(text));
}

static void put_string(struct pp_buffer *out, const char *text)
{
    put32(out, padded_size(text));
    put_padded(out, text);
}

static void begin_record(struct pp_buffer *out, uint32_t type, size_t body_bytes, uint32_t thread)
{
    put32(out, type);
    put32(out, IN_USER_MODE | (uint32_t)(8 + body_bytes) << 16);
    if (type == RECORD_SAMPLE)
        return;
    put32(out, PID);
    put32(out, thread);
}

static void put_mapping(struct pp_buffer *out, uint64_t start, uint64_t size, uint64_t offset,
                        const char *path)
{
    begin_record(out, RECORD_MMAP, 32 + padded_size(path), PID);
    put64(out, start);
    put64(out, size);
    put64(out, offset);
    put_padded(out, path);
}

static bool put_mappings_of(struct perf *perf, size_t index, pp_error *err)
{
    struct pp_elf_file *file = pp_elf_file_open(pp_symbols_elf(perf->export->symbols, index)->path, err);
    if (!file)
        return false;
    const Elf32_Phdr *segments = elf32_getphdr(file->elf);
    for (size_t i = 0; segments && i < file->header->e_phnum; i++)
        if (segments[i].p_type == PT_LOAD && segments[i].p_flags & PF_X && segments[i].p_filesz)
            put_mapping(&perf->prologue, segments[i].p_vaddr, segments[i].p_filesz, segments[i].p_offset,
                        pp_export_elf_path(perf->export, index, false).text);
    pp_elf_file_close(file);
    return true;
}

static uint32_t thread_of(unsigned core, unsigned task)
{
    return task == PP_UNKNOWN_TASK ? PID : 1000 * (core + 1) + task;
}

static void put_thread(struct pp_buffer *out, uint32_t thread, const char *name)
{
    begin_record(out, RECORD_COMM, 8 + padded_size(name), thread);
    put_padded(out, name);
}

static bool make_prologue(struct perf *perf, pp_error *err)
{
    put_thread(&perf->prologue, PID, "firmware");
    for (size_t i = 0; i < pp_symbols_elf_count(perf->export->symbols); i++)
        if (!put_mappings_of(perf, i, err))
            return false;
    put_mapping(&perf->prologue, SLEEP_ADDRESS, 4096, 0, "[sleep]");
    for (unsigned core = 0; core < PP_PROFILE_CORES; core++) {
        const struct pp_core_roster *roster = &perf->roster->cores[core];
        for (unsigned task = 0; task < PP_MOST_TASKS; task++)
            if (roster->switched_to[task] || *roster->tasks.names[task] || (!task && *roster->tasks.rtos))
                put_thread(&perf->prologue, thread_of(core, task), pp_task_name(&roster->tasks, task));
    }
    return !perf->prologue.out_of_memory || pp_fail_memory(err);
}

/* The caller adds `extra_bytes`, and then calls send_record. */
static struct pp_buffer *begin_sample(struct perf *perf, enum event event, uint64_t address, unsigned core,
                                      unsigned task, uint64_t time_ns, size_t extra_bytes)
{
    struct pp_buffer *record = &perf->record;
    pp_buffer_clear(record);
    begin_record(record, RECORD_SAMPLE, 48 + extra_bytes, 0);
    put64(record, event + 1);
    put64(record, address);
    put32(record, PID);
    put32(record, thread_of(core, task));
    put64(record, time_ns);
    put64(record, core);
    put64(record, 1);
    return record;
}

static void send_record(struct perf *perf, uint32_t times)
{
    perf->export->out.out_of_memory |= perf->record.out_of_memory;
    if (perf->measuring)
        perf->data_bytes += (uint64_t)times * perf->record.size;
    for (; !perf->measuring && times; times--) {
        pp_buffer_append(&perf->export->out, perf->record.data, perf->record.size);
        pp_export_drain(perf->export);
    }
}

static void send_stack(struct perf *perf, const struct pp_happening *it)
{
    const struct pp_stack *stack = it->stack;
    size_t entries = 1 + stack->asleep + stack->depth;
    struct pp_buffer *record =
        begin_sample(perf, STACKS, stack->asleep ? SLEEP_ADDRESS : stack->frames[0].address, it->core,
                     PP_UNKNOWN_TASK, it->time_ns, 8 + 8 * entries);
    put64(record, entries);
    put64(record, CALLCHAIN_OF_USER);
    if (stack->asleep)
        put64(record, SLEEP_ADDRESS);
    for (size_t i = 0; i < stack->depth; i++)
        put64(record, pp_frame_site(stack->frames[i]));
    send_record(perf, 1);
}

/* perf wants the latest first. */
static void send_branches(struct perf *perf, unsigned core)
{
    struct branch_run *run = &perf->runs[core];
    if (!run->count)
        return;
    struct pp_buffer *record = begin_sample(perf, BRANCHES, run->branches[run->count - 1].to, core,
                                            PP_UNKNOWN_TASK, run->time_ns, 8 + 24 * run->count);
    put64(record, run->count);
    for (; run->count; run->count--) {
        put64(record, run->branches[run->count - 1].from);
        put64(record, run->branches[run->count - 1].to);
        put64(record, 0);
    }
    send_record(perf, 1);
}

static void take(void *context, const struct pp_happening *it)
{
    struct perf *perf = context;
    if (it->kind == PP_HAPPENED_SAMPLE) {
        begin_sample(perf, SAMPLES, it->sample->asleep ? SLEEP_ADDRESS : it->sample->pc, it->core,
                     it->sample->task, it->time_ns, 0);
        send_record(perf, it->sample->count);
    } else if (it->kind == PP_HAPPENED_STACK && perf->has[STACKS]) {
        send_stack(perf, it);
    } else if (it->kind == PP_HAPPENED_BRANCH && perf->has[BRANCHES]) {
        struct branch_run *run = &perf->runs[it->core];
        if (it->branch->first || run->count == MOST_BRANCHES)
            send_branches(perf, it->core);
        run->branches[run->count++] = *it->branch;
        run->time_ns = it->time_ns;
    }
}

static bool send_samples(struct perf *perf, bool measuring, pp_error *err)
{
    perf->measuring = measuring;
    bool ok = pp_happenings_tell(perf->export, perf->roster, take, perf, err);
    for (unsigned core = 0; core < PP_PROFILE_CORES; core++)
        send_branches(perf, core);
    return ok;
}

static void put_attr(struct pp_buffer *out, enum event event)
{
    uint8_t attr[ATTR_BYTES] = {0};
    pp_put_le32(attr + 4, ATTR_BYTES);
    pp_put_le64(attr + 16, 1); /* The period. */
    pp_put_le64(attr + 24, SAMPLE_FIELDS | (event == STACKS     ? WITH_CALLCHAIN
                                            : event == BRANCHES ? WITH_BRANCHES
                                                                : 0));
    pp_put_le64(attr + 40, NO_KERNEL_OR_HYPERVISOR);
    pp_buffer_append(out, attr, sizeof attr);
}

static uint32_t event_count(const struct perf *perf)
{
    return (uint32_t)perf->has[SAMPLES] + perf->has[STACKS] + perf->has[BRANCHES];
}

/* The header, each event's identifier, and each event. Returns where the records will end. */
static uint64_t write_head(const struct perf *perf)
{
    struct pp_buffer *out = &perf->export->out;
    uint64_t attrs_offset = HEADER_BYTES + 8 * EVENTS;
    uint64_t attrs_bytes = (uint64_t)event_count(perf) * (ATTR_BYTES + SECTION_BYTES);
    const uint64_t header[] = {HEADER_BYTES,
                               ATTR_BYTES + SECTION_BYTES,
                               attrs_offset,
                               attrs_bytes,
                               attrs_offset + attrs_bytes,
                               perf->data_bytes,
                               0,
                               0,
                               1 << FEATURE_ARCH | 1 << FEATURE_CPUS | 1 << FEATURE_EVENT_NAMES,
                               0,
                               0,
                               0};
    pp_buffer_append(out, "PERFILE2", 8);
    for (size_t i = 0; i < PP_COUNT(header); i++)
        put64(out, header[i]);
    for (unsigned event = 0; event < EVENTS; event++)
        put64(out, event + 1);
    for (unsigned event = 0; event < EVENTS; event++) {
        if (!perf->has[event])
            continue;
        put_attr(out, event);
        put64(out, HEADER_BYTES + 8 * event);
        put64(out, 8);
    }
    return attrs_offset + attrs_bytes + perf->data_bytes;
}

static void write_features(const struct perf *perf, uint64_t offset)
{
    static const char *const names[EVENTS] = {"samples", "stacks", "branches"};
    struct pp_buffer *out = &perf->export->out, bodies[3] = {0};
    put_string(&bodies[0], pp_symbols_elf(perf->export->symbols, 0)->machine == EM_PPC ? "ppc" : "arm");
    put32(&bodies[1], PP_PROFILE_CORES);
    put32(&bodies[1], PP_PROFILE_CORES);
    put32(&bodies[2], event_count(perf));
    put32(&bodies[2], ATTR_BYTES);
    for (unsigned event = 0; event < EVENTS; event++) {
        if (!perf->has[event])
            continue;
        put_attr(&bodies[2], event);
        put32(&bodies[2], 1);
        put_string(&bodies[2], names[event]);
        put64(&bodies[2], event + 1);
    }
    offset += PP_COUNT(bodies) * SECTION_BYTES;
    for (size_t i = 0; i < PP_COUNT(bodies); offset += bodies[i++].size) {
        put64(out, offset);
        put64(out, bodies[i].size);
    }
    for (size_t i = 0; i < PP_COUNT(bodies); i++) {
        pp_buffer_append(out, bodies[i].data, bodies[i].size);
        out->out_of_memory |= bodies[i].out_of_memory;
        pp_buffer_free(&bodies[i]);
    }
}

static bool write_all(struct perf *perf, pp_error *err)
{
    if (!make_prologue(perf, err) || !send_samples(perf, true, err))
        return false;
    perf->data_bytes += perf->prologue.size;
    uint64_t end = write_head(perf);
    pp_buffer_append(&perf->export->out, perf->prologue.data, perf->prologue.size);
    if (!send_samples(perf, false, err))
        return false;
    write_features(perf, end);
    return true;
}

bool pp_export_perf(struct pp_export *export, pp_error *err)
{
    struct perf perf = {.export = export, .has[STACKS] = pp_paths_have_stacks(export->summary)};
    for (const struct pp_summary *core = export->summary; core; core = core->next_core) {
        perf.has[SAMPLES] |= core->samples.total > 0;
        perf.has[BRANCHES] |= core->branches && core->branches->records && !core->context.kind;
    }
    if ((!event_count(&perf) && !pp_export_check_samples(export, "perf", err)) ||
        !pp_export_check_elf(export, "perf", err))
        return false;
    perf.roster = pp_roster_read(export, err);
    bool ok = perf.roster && write_all(&perf, err);
    pp_roster_free(perf.roster);
    pp_buffer_free(&perf.prologue);
    pp_buffer_free(&perf.record);
    return ok;
}
