/* chrome.c: the Trace Event Format, for Perfetto and chrome://tracing. A core or an imported group is a
 * process, and each lane a thread. Viewers draw nonsense, without a word, if the slices of a thread partly
 * overlap. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/name_table.h"
#include "base/warning.h"
#include "formats/export/happenings.h"
#include "formats/export/writers.h"
#include "profile/branches.h"

enum lane {
    INTERRUPTS = 1,
    TASKS,
    SAMPLES,
    STACKS,
    BRANCHES,
    TEXT,
    LOSSES,
    LANES,
};

static const char *const LANE_NAMES[LANES] = {"",       "Interrupts", "Tasks",    "Sampled functions",
                                              "Stacks", "Branches",   "ITM text", "Losses and halts"};

enum {
    FIRST_GROUP_PID = 100,
    FIRST_IMPORTED_TID = 100000,
    /* Samples that are more usual intervals apart than this leave a hole between them. */
    MOST_INTERVALS_BRIDGED = 20,
};

/* Something that has begun, and whose slice is still to be written. */
struct open_slice {
    const char *name; /* NULL if there is none. */
    uint64_t begin_ns, latest_ns, samples;
};

struct core {
    bool named[LANES]; /* The first stands for the process. */
    struct open_slice function, task, handlers[PP_EXCEPTIONS];
    uint64_t interval_ns;
};

/* Of slices that begin together, Perfetto takes the first in the file for the outermost. But that ends last.
 */
struct held_slice {
    unsigned tid;
    uint64_t begin_ns;
    char *text;
};

struct chrome {
    struct pp_export *export;
    struct pp_buffer *out;
    struct core cores[PP_PROFILE_CORES];
    struct pp_name_table groups;
    bool lane_named[PP_MOST_LANES + 1];
    uint64_t events;
    struct held_slice *held;
    size_t held_count, held_capacity;
};

struct place {
    unsigned pid, tid;
};

static void append_escaped(struct pp_buffer *out, const char *text)
{
    while (*text) {
        size_t plain = strcspn(text, "\"\\");
        pp_buffer_append(out, text, plain);
        text += plain;
        if (*text)
            pp_buffer_printf(out, "\\%c", *text++);
    }
}

static void put_text(struct chrome *chrome, const char *lead, const char *text)
{
    pp_buffer_printf(chrome->out, "%s\"", lead);
    append_escaped(chrome->out, text);
    pp_buffer_append(chrome->out, "\"", 1);
}

static void put_time(struct chrome *chrome, const char *key, uint64_t ns)
{
    pp_buffer_printf(chrome->out, ",\"%s\":%" PRIu64 ".%03" PRIu64, key, ns / 1000, ns % 1000);
}

/* The caller adds its own fields and the closing brace. */
static void begin_event(struct chrome *chrome, char phase, struct place place, const char *name)
{
    pp_buffer_printf(chrome->out, "%s\n{\"ph\":\"%c\",\"pid\":%u,\"tid\":%u", chrome->events++ ? "," : "",
                     phase, place.pid, place.tid);
    put_text(chrome, ",\"name\":", name);
}

/* The caller adds the arguments, and calls end_event. */
static void begin_timed(struct chrome *chrome, char phase, struct place place, const char *category,
                        const char *name, uint64_t time_ns, uint64_t length_ns)
{
    begin_event(chrome, phase, place, name);
    put_text(chrome, ",\"cat\":", category);
    put_time(chrome, "ts", time_ns);
    if (phase == 'X')
        put_time(chrome, "dur", length_ns);
    else if (phase == 'i')
        pp_buffer_printf(chrome->out, ",\"s\":\"t\"");
    else if (phase == 'b' || phase == 'e')
        pp_buffer_printf(chrome->out, ",\"id2\":{\"local\":\"gap\"}");
    pp_buffer_printf(chrome->out, ",\"args\":{");
}

static void end_event(struct chrome *chrome)
{
    pp_buffer_append(chrome->out, "}}", 2);
}

static void name_place(struct chrome *chrome, struct place place, const char *name, unsigned slot)
{
    begin_event(chrome, 'M', place, place.tid ? "thread_name" : "process_name");
    pp_buffer_printf(chrome->out, ",\"args\":{\"name\":\"");
    append_escaped(chrome->out, name);
    if (slot)
        pp_buffer_printf(chrome->out, " #%u", slot + 1);
    pp_buffer_printf(chrome->out, "\"}}");
}

/* Thread numbers are unique across processes, as viewers expect. Lane 0 is the process itself. */
static struct place lane_of(struct chrome *chrome, unsigned core, enum lane lane)
{
    bool *named = chrome->cores[core].named;
    struct place place = {core + 1, lane ? 1000 * (core + 1) + lane : 0};
    if (!named[0]) {
        const struct pp_summary *summary = chrome->export->summary;
        const char *unit = core < summary->counts.unit_count ? summary->counts.units[core].name : "";
        char name[200];
        snprintf(name, sizeof name, "%s core %u", *summary->target ? summary->target : "Target", core);
        name_place(chrome, (struct place){place.pid, 0}, *unit && !summary->samples.total ? unit : name, 0);
    }
    if (lane && !named[lane])
        name_place(chrome, place, LANE_NAMES[lane], 0);
    named[0] = named[lane] = true;
    return place;
}

static struct place imported_lane(struct chrome *chrome, const struct pp_span *span)
{
    const struct pp_lane *lane = span->lane;
    size_t known = chrome->groups.count;
    uint32_t group = 0;
    pp_name_table_number(&chrome->groups, lane->group, strlen(lane->group), SIZE_MAX, &group);
    struct place place = {FIRST_GROUP_PID + group, FIRST_IMPORTED_TID + span->lane_number};
    if (group >= known)
        name_place(chrome, (struct place){place.pid, 0}, lane->group, 0);
    if (span->kind != PP_SPAN_VALUE && !chrome->lane_named[span->lane_number])
        name_place(chrome, place, lane->name, lane->slot);
    chrome->lane_named[span->lane_number] = true;
    return place;
}

static void write_value(struct chrome *chrome, struct place place, const char *category, const char *name,
                        uint64_t time_ns, double value)
{
    if (!isfinite(value))
        return;
    begin_timed(chrome, 'C', place, category, name, time_ns, 0);
    pp_buffer_printf(chrome->out, "\"value\":%.17g", value);
    end_event(chrome);
}

static bool begins_with_outer(const struct core *core, const struct pp_span *span)
{
    if (span->lane)
        return span->lane->depth &&
               span->lane->open[span->lane->depth - 1].begin.time_ns == span->begin.time_ns;
    for (const struct open_slice *other = core->handlers; other < core->handlers + PP_EXCEPTIONS; other++)
        if (other->name && other->begin_ns == span->begin.time_ns)
            return true;
    return false;
}

/* Takes back what has been written from `start` on. Without the memory for that, it stays. */
static void hold_slice(struct chrome *chrome, unsigned tid, uint64_t begin_ns, size_t start)
{
    bool has_room = PP_RESERVE(chrome->held, chrome->held_capacity, chrome->held_count + 1);
    char *text = has_room && !chrome->out->out_of_memory ? strdup(chrome->out->data + start) : NULL;
    if (!text)
        return;
    chrome->held[chrome->held_count++] = (struct held_slice){tid, begin_ns, text};
    chrome->out->data[chrome->out->size = start] = '\0';
}

/* Latest first. A `tid` of 0 stands for all. */
static void release_slices(struct chrome *chrome, unsigned tid, uint64_t begin_ns)
{
    for (size_t i = chrome->held_count; i-- > 0;) {
        struct held_slice *held = &chrome->held[i];
        if (tid && (held->tid != tid || held->begin_ns < begin_ns))
            continue;
        pp_buffer_printf(chrome->out, "%s", held->text);
        free(held->text);
        memmove(held, held + 1, (--chrome->held_count - i) * sizeof *held);
    }
}

static void write_span(struct chrome *chrome, const struct pp_happening *it)
{
    const struct pp_span *span = it->span;
    struct place place = span->lane ? imported_lane(chrome, span) : lane_of(chrome, it->core, INTERRUPTS);
    if (span->kind == PP_SPAN_VALUE) {
        write_value(chrome, place, "imported", it->name, it->time_ns, span->value);
        return;
    }
    size_t start = chrome->out->size;
    begin_timed(chrome, span->kind == PP_SPAN_INSTANT ? 'i' : 'X', place,
                span->lane ? "imported" : "interrupt", it->name, span->begin.time_ns, it->length_ns);
    pp_buffer_printf(chrome->out, "\"exact\":%s", span->exact && !span->unpaired ? "true" : "false");
    if (!span->lane || (span->kind == PP_SPAN_NAMED && chrome->export->summary->clock_hz))
        pp_buffer_printf(chrome->out, ",\"cycles\":%" PRIu64, span->end.cycles - span->begin.cycles);
    if (span->lane && *span->note)
        put_text(chrome, ",\"note\":", span->note);
    end_event(chrome);
    if (!span->lane)
        chrome->cores[it->core].handlers[span->id].name = NULL;
    if (span->kind == PP_SPAN_INSTANT)
        return;
    if (begins_with_outer(&chrome->cores[it->core], span))
        hold_slice(chrome, place.tid, span->begin.time_ns, start);
    else
        release_slices(chrome, place.tid, span->begin.time_ns);
}

/* A run whose end was lost has no length to draw, so it is an instant. */
static void end_handler_unseen(struct chrome *chrome, unsigned core, unsigned exception)
{
    struct open_slice *handler = &chrome->cores[core].handlers[exception];
    if (!handler->name)
        return;
    begin_timed(chrome, 'i', lane_of(chrome, core, INTERRUPTS), "interrupt", handler->name, handler->begin_ns,
                0);
    pp_buffer_printf(chrome->out, "\"exact\":false,\"note\":\"its end was not seen\"");
    end_event(chrome);
    handler->name = NULL;
}

static void end_task(struct chrome *chrome, unsigned core, uint64_t end_ns, bool exact)
{
    struct open_slice *task = &chrome->cores[core].task;
    if (!task->name)
        return;
    begin_timed(chrome, 'X', lane_of(chrome, core, TASKS), "task", task->name, task->begin_ns,
                end_ns - PP_MIN(task->begin_ns, end_ns));
    pp_buffer_printf(chrome->out, "\"exact\":%s", exact ? "true" : "false");
    end_event(chrome);
    task->name = NULL;
}

static bool is_bridged(const struct core *core, uint64_t next_ns)
{
    return next_ns - core->function.latest_ns <= MOST_INTERVALS_BRIDGED * core->interval_ns;
}

static void end_function(struct chrome *chrome, unsigned index, uint64_t next_ns)
{
    struct core *core = &chrome->cores[index];
    struct open_slice *function = &core->function;
    if (!function->name)
        return;
    uint64_t end_ns = is_bridged(core, next_ns) ? next_ns : function->latest_ns + core->interval_ns;
    begin_timed(chrome, 'X', lane_of(chrome, index, SAMPLES), "sample", function->name, function->begin_ns,
                end_ns - function->begin_ns);
    pp_buffer_printf(chrome->out, "\"samples\":%" PRIu64, function->samples);
    end_event(chrome);
    function->name = NULL;
}

/* Successive samples in one function make one slice. */
static void take_sample(struct chrome *chrome, const struct pp_happening *it)
{
    struct core *core = &chrome->cores[it->core];
    if (core->function.name != it->name || !is_bridged(core, it->time_ns)) {
        end_function(chrome, it->core, it->time_ns);
        core->function = (struct open_slice){.name = it->name, .begin_ns = it->time_ns};
    }
    core->function.latest_ns = it->time_ns;
    core->function.samples += it->sample->count;
}

static void write_stack(struct chrome *chrome, const struct pp_happening *it)
{
    const struct pp_symbols *symbols = chrome->export->symbols;
    const struct pp_stack *stack = it->stack;
    const char *name = stack->asleep ? "[sleep]" : pp_name_at(symbols, stack->frames[0].address);
    begin_timed(chrome, 'i', lane_of(chrome, it->core, STACKS), "stack", name, it->time_ns, 0);
    pp_buffer_printf(chrome->out, "\"frames\":[");
    for (size_t i = 0; i < stack->depth; i++)
        put_text(chrome, i ? "," : "", pp_name_at(symbols, pp_frame_site(stack->frames[i])));
    pp_buffer_printf(chrome->out, "]");
    end_event(chrome);
}

static void write_instant(struct chrome *chrome, const struct pp_happening *it, enum lane lane,
                          const char *category, const char *name, const char *key, uint64_t value)
{
    begin_timed(chrome, 'i', lane_of(chrome, it->core, lane), category, name, it->time_ns, 0);
    pp_buffer_printf(chrome->out, "\"%s\":%" PRIu64, key, value);
    end_event(chrome);
}

static void write_branch(struct chrome *chrome, const struct pp_happening *it)
{
    const struct pp_symbols *symbols = chrome->export->symbols;
    begin_timed(chrome, 'i', lane_of(chrome, it->core, BRANCHES), "branch",
                pp_branch_kind_name(it->branch->kind), it->time_ns, 0);
    put_text(chrome, "\"from\":", pp_name_at(symbols, it->branch->from));
    put_text(chrome, ",\"to\":", pp_name_at(symbols, it->branch->to));
    end_event(chrome);
}

static void write_gap(struct chrome *chrome, const struct pp_happening *it)
{
    bool begins = it->kind == PP_HAPPENED_GAP_BEGIN;
    begin_timed(chrome, begins ? 'b' : 'e', lane_of(chrome, it->core, LOSSES), "gap", "Gap", it->time_ns, 0);
    if (begins)
        put_text(chrome, "\"reason\":", it->name);
    end_event(chrome);
}

static void take(void *context, const struct pp_happening *it)
{
    struct chrome *chrome = context;
    struct core *core = &chrome->cores[it->core];
    switch (it->kind) {
    case PP_HAPPENED_SAMPLE:
        take_sample(chrome, it);
        break;
    case PP_HAPPENED_STACK:
        write_stack(chrome, it);
        break;
    case PP_HAPPENED_BRANCH:
        write_branch(chrome, it);
        break;
    case PP_HAPPENED_ENTER:
        end_handler_unseen(chrome, it->core, it->number);
        core->handlers[it->number] = (struct open_slice){.name = it->name, .begin_ns = it->time_ns};
        break;
    case PP_HAPPENED_SPAN:
        write_span(chrome, it);
        break;
    case PP_HAPPENED_SWITCH:
        end_task(chrome, it->core, it->time_ns, true);
        core->task = (struct open_slice){.name = it->name, .begin_ns = it->time_ns};
        break;
    case PP_HAPPENED_TEXT:
        write_instant(chrome, it, TEXT, "text", it->name, "port", it->number);
        break;
    case PP_HAPPENED_WRITE:
    case PP_HAPPENED_READ:
    case PP_HAPPENED_POLL:
        if (it->type)
            write_value(chrome, lane_of(chrome, it->core, 0), "variable", it->name, it->time_ns,
                        pp_value_number(it->type, it->value));
        break;
    case PP_HAPPENED_COUNT:
        write_value(chrome, lane_of(chrome, it->core, 0), "count", it->name, it->time_ns - it->length_ns,
                    (double)it->value);
        break;
    case PP_HAPPENED_BREAK:
        end_task(chrome, it->core, it->time_ns, false);
        if (it->name)
            write_instant(chrome, it, LOSSES, "loss", it->name, "count", it->value);
        break;
    case PP_HAPPENED_GAP_BEGIN:
    case PP_HAPPENED_GAP_END:
        write_gap(chrome, it);
        break;
    case PP_HAPPENED_HALT:
        write_instant(chrome, it, LOSSES, "halt", "halt", "length_ns", it->length_ns);
        break;
    default:
        break;
    }
}

static void close_slices(struct chrome *chrome, const struct pp_summary *summary)
{
    unsigned index = summary->core_index;
    const struct core *core = &chrome->cores[index];
    end_function(chrome, index, core->function.latest_ns + core->interval_ns);
    end_task(chrome, index, (uint64_t)llround((summary->start_s + summary->duration_s) * 1e9), false);
    for (unsigned exception = 0; exception < PP_EXCEPTIONS; exception++)
        end_handler_unseen(chrome, index, exception);
}

static void write_warning(void *context, const struct pp_summary *core,
                          const struct pp_summary_warning *warning)
{
    struct chrome *chrome = context;
    pp_buffer_printf(chrome->out, ",\"%s", pp_warning_name(warning->code));
    if (core)
        pp_buffer_printf(chrome->out, " on core %u", core->core_index);
    put_text(chrome, "\":", warning->message);
}

static bool write_all(struct chrome *chrome, const struct pp_roster *roster, pp_error *err)
{
    const struct pp_summary *summary = chrome->export->summary;
    for (const struct pp_summary *core = summary; core; core = core->next_core)
        chrome->cores[core->core_index].interval_ns = pp_export_interval_ns(core);
    pp_buffer_printf(chrome->out, "{\"traceEvents\":[");
    bool ok = pp_happenings_tell(chrome->export, roster, take, chrome, err);
    release_slices(chrome, 0, 0);
    free(chrome->held);
    if (!ok)
        return false;
    for (const struct pp_summary *core = summary; core; core = core->next_core)
        close_slices(chrome, core);
    pp_buffer_printf(chrome->out,
                     "\n],\"displayTimeUnit\":\"ns\",\"otherData\":{\"written_by\":\"probeprof\"");
    pp_summary_each_warning(summary, write_warning, chrome);
    pp_buffer_printf(chrome->out, "}}\n");
    return !chrome->groups.out_of_memory || pp_fail_memory(err);
}

bool pp_export_chrome(struct pp_export *export, pp_error *err)
{
    struct chrome *chrome = calloc(1, sizeof *chrome);
    if (!chrome)
        return pp_fail_memory(err);
    chrome->export = export;
    chrome->out = &export->out;
    struct pp_roster *roster = pp_roster_read(export, err);
    bool ok = roster && pp_roster_check_times(roster, "chrome", err) && write_all(chrome, roster, err);
    pp_roster_free(roster);
    pp_name_table_free(&chrome->groups);
    free(chrome);
    return ok;
}
