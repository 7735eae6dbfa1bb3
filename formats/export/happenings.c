#include "formats/export/happenings.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/bytes.h"
#include "profile/flow_reader.h"
#include "profile/itm_text.h"

enum {
    LONGEST_LINE = 1000,
    ROUNDING_NS = 1000 * 1000, /* Of the estimated times in a recording. */
};

/* Text that stops short of a line end for this long is told as it is. */
#define LONGEST_LINE_NS UINT64_C(500000000)

struct line {
    char bytes[LONGEST_LINE + 8];
    size_t size;
    uint64_t time_ns;
};

struct core {
    const struct pp_summary *summary;
    struct pp_flow_reader flow;
    struct line lines[PP_TEXT_PORTS]; /* As the summary lists the ports. */
    uint32_t upper_words[PP_ROSTER_VARIABLES];
    uint64_t rounded_ns, sample_ns, due_ns; /* The last sample as recorded and as told, and the next. */
    bool knows_task, in_gap;
    struct pp_event last_switch;
};

struct teller {
    struct pp_export *export;
    const struct pp_roster *roster;
    pp_happening_taker *take;
    void *context;
    struct core *cores; /* By their index. */
    size_t intervals_told;
};

const char *pp_name_at(const struct pp_symbols *symbols, uint32_t address)
{
    const struct pp_function *function = pp_symbols_function_at(symbols, address);
    return function ? function->name : "[unknown]";
}

static void tell(struct teller *teller, struct pp_happening happening)
{
    if (teller->export->failure.code)
        return;
    teller->take(teller->context, &happening);
    pp_export_drain(teller->export);
}

/* Samples that share a rounded time are spread over it, at the usual rate. */
static uint64_t time_of(struct core *core, const struct pp_sample *sample)
{
    double per_s = core->summary->timed ? core->summary->samples_per_s : 0;
    uint64_t time_ns = sample->time_ns;
    if (time_ns == core->rounded_ns)
        time_ns = PP_MIN(core->due_ns, time_ns + ROUNDING_NS);
    core->rounded_ns = sample->time_ns;
    core->sample_ns = PP_MAX(core->sample_ns, time_ns);
    core->due_ns = core->sample_ns + (per_s > 0 ? (uint64_t)(sample->count * 1e9 / per_s) : 0);
    return core->sample_ns;
}

static void take_sample(void *context, const struct pp_sample *sample)
{
    struct teller *teller = context;
    const struct pp_task_names *tasks = &teller->roster->cores[sample->core].tasks;
    tell(teller,
         (struct pp_happening){
             PP_HAPPENED_SAMPLE, sample->core, .time_ns = time_of(&teller->cores[sample->core], sample),
             .name = sample->asleep ? "[sleep]" : pp_name_at(teller->export->symbols, sample->pc),
             .sample = sample,
             .task = sample->task == PP_UNKNOWN_TASK ? NULL : pp_task_name(tasks, sample->task)});
}

static const char *handler_name(const struct teller *teller, unsigned core, unsigned exception)
{
    const char *name = teller->roster->cores[core].handlers[exception];
    return name ? name : exception == PP_THREAD_MODE ? "[thread]" : "[handler]";
}

static void take_span(void *context, unsigned core, const struct pp_span *span)
{
    struct teller *teller = context;
    tell(teller, (struct pp_happening){PP_HAPPENED_SPAN, core, span->id, span->end.time_ns,
                                       span->end.time_ns - span->begin.time_ns,
                                       .name = span->lane ? span->name : handler_name(teller, core, span->id),
                                       .span = span});
}

static void take_exception(struct teller *teller, const struct pp_event *event, uint64_t time_ns)
{
    enum pp_happening_kind kind = event->detail == PP_EXCEPTION_EXIT                    ? PP_HAPPENED_EXIT
                                  : event->detail == PP_EXCEPTION_ENTER && event->value ? PP_HAPPENED_ENTER
                                                                                        : PP_HAPPENED_RETURN;
    if (event->value < PP_EXCEPTIONS && event->detail >= PP_EXCEPTION_ENTER &&
        event->detail <= PP_EXCEPTION_RETURN)
        tell(teller, (struct pp_happening){kind, event->core, event->value, time_ns,
                                           .name = handler_name(teller, event->core, event->value)});
}

/* A kernel also writes its pointer when it picks the same task again. */
static void take_switch(struct teller *teller, const struct pp_event *event, uint64_t time_ns)
{
    struct core *core = &teller->cores[event->core];
    if (core->knows_task && core->last_switch.value == event->value &&
        core->last_switch.detail == event->detail)
        return;
    core->knows_task = true;
    core->last_switch = *event;
    tell(teller, (struct pp_happening){
                     PP_HAPPENED_SWITCH, event->core, event->detail, time_ns,
                     .name = pp_task_name(&teller->roster->cores[event->core].tasks, event->detail)});
}

static void end_line(struct teller *teller, struct core *core, size_t place)
{
    struct line *line = &core->lines[place];
    if (!line->size)
        return;
    pp_itm_text_clean(line->bytes, line->size);
    line->size = 0;
    if (*line->bytes)
        tell(teller, (struct pp_happening){PP_HAPPENED_TEXT, core->summary->core_index,
                                           core->summary->text->ports[place].port, line->time_ns,
                                           .name = line->bytes});
}

static void end_lines_before(struct teller *teller, struct core *core, uint64_t time_ns)
{
    for (size_t i = 0; core->summary->text && i < core->summary->text->count; i++)
        if (core->lines[i].time_ns < time_ns)
            end_line(teller, core, i);
}

static void take_text(struct teller *teller, const struct pp_event *event, uint64_t time_ns)
{
    struct core *core = &teller->cores[event->core];
    const struct pp_text_summary *text = core->summary->text;
    unsigned port = event->detail >> 8, size = PP_MIN(event->detail & 0xFFU, 4);
    size_t place = 0;
    while (text && place < text->count && text->ports[place].port != port)
        place++;
    if (!text || place == text->count || text->ports[place].binary) {
        char word[16];
        snprintf(word, sizeof word, "0x%0*" PRIx32, 2 * (int)size, event->value);
        tell(teller, (struct pp_happening){PP_HAPPENED_TEXT, event->core, port, time_ns, .name = word});
        return;
    }
    struct line *line = &core->lines[place];
    for (unsigned i = 0; i < size; i++) {
        char byte = (char)(event->value >> 8 * i);
        bool ends = byte == '\n' || byte == '\r';
        if (ends || line->size == LONGEST_LINE)
            end_line(teller, core, place);
        if (!line->size)
            line->time_ns = time_ns;
        if (byte && !ends)
            line->bytes[line->size++] = byte;
    }
}

static void take_value(struct teller *teller, enum pp_happening_kind kind, const struct pp_event *event,
                       uint64_t time_ns)
{
    unsigned number = event->detail >> PP_DATA_COMPARATOR_SHIFT;
    if (number >= PP_ROSTER_VARIABLES || !*teller->roster->cores[event->core].variables[number].name)
        return;
    const struct pp_watch *watch = &teller->roster->cores[event->core].variables[number];
    uint32_t *upper_word = &teller->cores[event->core].upper_words[number];
    if (event->kind == PP_EVENT_POLLED_UPPER) {
        *upper_word = event->value;
        return;
    }
    uint8_t bytes[8];
    pp_put_le64(bytes, (kind == PP_HAPPENED_POLL ? (uint64_t)*upper_word << 32 : 0) | event->value);
    bool whole = kind == PP_HAPPENED_POLL || event->detail & PP_DATA_SIZE_BITS;
    tell(teller, (struct pp_happening){kind, event->core, number, time_ns,
                                       .value = pp_value_from_bytes(&watch->type, bytes), .name = watch->name,
                                       .type = whole ? &watch->type : NULL});
}

static void take_break(struct teller *teller, const struct pp_event *event, uint64_t time_ns)
{
    const char *name = event->kind == PP_EVENT_OVERFLOW  ? "overflow"
                       : event->kind == PP_EVENT_DAMAGED ? "damaged"
                       : event->kind == PP_EVENT_LOST    ? "lost"
                                                         : NULL;
    teller->cores[event->core].knows_task = false;
    tell(teller, (struct pp_happening){PP_HAPPENED_BREAK, event->core, .time_ns = time_ns,
                                       .value = name ? event->value : 0, .name = name});
}

static void take_packet(void *context, const struct pp_event *event, const struct pp_moment *moment)
{
    struct teller *teller = context;
    if (event->kind == PP_EVENT_EXCEPTION)
        take_exception(teller, event, moment->time_ns);
    else if (event->kind == PP_EVENT_TASK_SWITCH && event->detail < PP_MOST_TASKS)
        take_switch(teller, event, moment->time_ns);
    else if (event->kind == PP_EVENT_ITM_WRITE)
        take_text(teller, event, moment->time_ns);
    else if (event->kind == PP_EVENT_DATA_VALUE)
        take_value(teller, event->detail & PP_DATA_WRITE ? PP_HAPPENED_WRITE : PP_HAPPENED_READ, event,
                   moment->time_ns);
    else if (pp_event_breaks_trace(event))
        take_break(teller, event, moment->time_ns ? moment->time_ns : event->time_ns);
}

static uint64_t to_ns(double seconds)
{
    return (uint64_t)llround(seconds * 1e9);
}

static void tell_period(struct teller *teller, const struct pp_count_period *period)
{
    const struct pp_count_summary *counts = &teller->export->summary->counts;
    for (unsigned i = 0; i < counts->counter_count; i++)
        if (counts->counters[i].role != PP_COUNTER_HIDDEN && period->counts[i].counted)
            tell(teller,
                 (struct pp_happening){PP_HAPPENED_COUNT, counts->counters[i].core, i, to_ns(period->end_s),
                                       to_ns(period->end_s) - to_ns(period->start_s), period->counts[i].count,
                                       .name = counts->counters[i].event});
}

static void tell_intervals_until(struct teller *teller, uint64_t time_ns)
{
    const struct pp_count_summary *counts = &teller->export->summary->counts;
    while (teller->intervals_told < counts->interval_count &&
           to_ns(counts->intervals[teller->intervals_told].end_s) <= time_ns)
        tell_period(teller, &counts->intervals[teller->intervals_told++]);
}

static const char *gap_reason(unsigned gap)
{
    static const char *const reasons[] = {
        [PP_GAP_RESET] = "reset",
        [PP_GAP_NO_TARGET] = "no_target",
        [PP_GAP_HALTED] = "halted",
        [PP_GAP_CLOCK_CHANGE] = "clock_change",
        [PP_GAP_NOT_RECORDED] = "not_recorded",
        [PP_GAP_SETTINGS_CHANGED] = "settings_changed",
    };
    return gap && gap < PP_COUNT(reasons) ? reasons[gap] : "unknown";
}

/* A gap may change its reason while it lasts. */
static void take_gap(struct teller *teller, struct core *core, const struct pp_event *event)
{
    if (core->in_gap)
        tell(teller, (struct pp_happening){PP_HAPPENED_GAP_END, event->core, .time_ns = event->time_ns});
    core->in_gap = event->kind == PP_EVENT_GAP_BEGIN;
    if (core->in_gap)
        tell(teller, (struct pp_happening){PP_HAPPENED_GAP_BEGIN, event->core, .time_ns = event->time_ns,
                                           .name = gap_reason(event->detail)});
}

static void take_event(void *context, const struct pp_batch *batch, const struct pp_event *event)
{
    (void)batch;
    struct teller *teller = context;
    tell_intervals_until(teller, event->time_ns);
    if (event->core >= PP_PROFILE_CORES || !teller->cores[event->core].summary)
        return;
    struct core *core = &teller->cores[event->core];
    end_lines_before(teller, core, event->time_ns - PP_MIN(event->time_ns, LONGEST_LINE_NS));
    struct pp_happening happening = {.core = event->core, .time_ns = event->time_ns};
    enum pp_flow_item item = pp_flow_read(&core->flow, event);
    if (item != PP_FLOW_NOTHING) {
        happening.kind = item == PP_FLOW_STACK ? PP_HAPPENED_STACK : PP_HAPPENED_BRANCH;
        happening.stack = &core->flow.stack;
        happening.branch = &core->flow.branch;
        tell(teller, happening);
    } else if (event->kind == PP_EVENT_POLLED_VALUE || event->kind == PP_EVENT_POLLED_UPPER) {
        take_value(teller, PP_HAPPENED_POLL, event, event->time_ns);
    } else if (event->kind == PP_EVENT_GAP_BEGIN || event->kind == PP_EVENT_GAP_END) {
        take_gap(teller, core, event);
    } else if (event->kind == PP_EVENT_HALT) {
        happening.kind = PP_HAPPENED_HALT;
        happening.length_ns = event->value * UINT64_C(1000);
        tell(teller, happening);
    } else if (event->kind == PP_EVENT_CLOCK && event->value) {
        happening.kind = PP_HAPPENED_CLOCK;
        happening.time_ns = PP_MAX(event->time_ns, to_ns(core->summary->start_s));
        happening.value = event->value;
        tell(teller, happening);
    }
}

static void tell_the_rest(struct teller *teller)
{
    const struct pp_summary *summary = teller->export->summary;
    tell_intervals_until(teller, UINT64_MAX);
    if (!summary->counts.interval_count)
        tell_period(teller, &summary->counts.total);
    for (const struct pp_summary *core = summary; core; core = core->next_core) {
        end_lines_before(teller, &teller->cores[core->core_index], UINT64_MAX);
        take_gap(teller, &teller->cores[core->core_index],
                 &(struct pp_event){.time_ns = to_ns(core->start_s + core->duration_s),
                                    .kind = PP_EVENT_GAP_END,
                                    .core = (uint8_t)core->core_index});
    }
}

bool pp_happenings_tell(struct pp_export *export, const struct pp_roster *roster, pp_happening_taker *take,
                        void *context, pp_error *err)
{
    struct teller teller = {export, roster, take, context, calloc(PP_PROFILE_CORES, sizeof *teller.cores), 0};
    if (!teller.cores)
        return pp_fail_memory(err);
    for (const struct pp_summary *core = export->summary; core; core = core->next_core)
        teller.cores[core->core_index].summary = core;
    const struct pp_replay_sink sink = {.sample = take_sample,
                                        .event = take_event,
                                        .packet = take_packet,
                                        .span = take_span,
                                        .context = &teller};
    bool ok = pp_export_replay(export, sink, err);
    if (ok)
        tell_the_rest(&teller);
    free(teller.cores);
    return ok;
}
