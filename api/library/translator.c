#include "api/library/translator.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/bytes.h"
#include "base/event_list.h"
#include "base/flow.h"
#include "base/os/clock.h"
#include "base/warning.h"
#include "base/watch.h"
#include "profile/branches.h"
#include "profile/context.h"

struct variable {
    struct pp_watch watch;
    uint32_t pc;    /* Of the access whose value comes next. */
    uint32_t upper; /* The same of a poll's later bytes. */
};

struct core {
    struct pp_translator *owner;
    struct pp_trace_clock clock;
    struct pp_context_filter filter; /* It knows the names of handlers and tasks too. */
    bool swo_flows;
    uint32_t period_cycles, task, branch_from;
    struct variable variables[PP_MOST_WATCHES];
};

struct pp_translator {
    pp_target *target;
    struct pp_context context;
    uint64_t capture;
    struct core *cores[PP_PROFILE_CORES];
    /* Room for all that the clocks can hold, and for the event that makes them let go. */
    pp_event ready[PP_PROFILE_CORES * PP_TRACE_CLOCK_MOST_HELD + 1];
    size_t ready_count, next_ready;
    uint64_t stack[PP_MOST_FRAMES];
    bool out_of_memory;
};

struct pp_translator *pp_translator_new(pp_target *target, const struct pp_context *context, uint64_t capture)
{
    struct pp_translator *translator = calloc(1, sizeof *translator);
    if (translator) {
        translator->target = target;
        translator->context = *context;
        translator->capture = capture;
    }
    return translator;
}

void pp_translator_free(struct pp_translator *translator)
{
    for (size_t i = 0; translator && i < PP_PROFILE_CORES; i++) {
        struct core *core = translator->cores[i];
        if (!core)
            continue;
        pp_context_filter_free(&core->filter);
        for (size_t number = 0; number < PP_MOST_WATCHES; number++)
            pp_watch_free(&core->variables[number].watch);
        free(core);
    }
    free(translator);
}

static struct core *find_core(struct pp_translator *translator, uint8_t index)
{
    if (index >= PP_PROFILE_CORES || translator->cores[index])
        return index < PP_PROFILE_CORES ? translator->cores[index] : NULL;
    struct core *core = translator->cores[index] = calloc(1, sizeof *core);
    const struct pp_ledger blank = {.symbols = translator->target->symbols};
    translator->out_of_memory |=
        !core || !pp_context_filter_start(&core->filter, &translator->context, &blank);
    if (core) {
        core->owner = translator;
        core->clock.core = index;
    }
    return core;
}

static const char *keep(struct core *core, const char *name)
{
    return pp_strings_keep(&core->owner->target->strings, name ? name : "");
}

/* `moment` is NULL for what does not come by the trace. */
static pp_event *emit(struct core *core, uint32_t kind, const struct pp_event *event,
                      const struct pp_moment *moment)
{
    pp_event *out = &core->owner->ready[core->owner->ready_count++];
    *out = (pp_event){.name = "",
                      .text = "",
                      .time_ns = event->time_ns,
                      .kind = kind,
                      .core = event->core,
                      .epoch = core->clock.now.epoch};
    if (moment) {
        out->time_ns = moment->time_ns;
        out->task = core->task;
    }
    if (moment && moment->dating == PP_DATED_EXACTLY) {
        out->cycles = moment->cycles;
        out->flags = PP_IS_TIMED;
    }
    return out;
}

static pp_event *emit_sample(struct core *core, const struct pp_event *event, const struct pp_moment *moment)
{
    bool asleep = event->kind == PP_EVENT_SWO_SLEEP || event->kind == PP_EVENT_POLLED_SLEEP;
    pp_event *out = emit(core, asleep ? PP_EV_SLEEP : PP_EV_PC, event, moment);
    out->pc = event->value;
    out->count = event->detail;
    out->value = moment ? core->period_cycles : 0;
    out->flags |= (moment ? 0U : PP_IS_POLLED) | (asleep ? PP_IS_IDLE : 0U);
    return out;
}

static void emit_task(struct core *core, const struct pp_event *event, const struct pp_moment *moment)
{
    if (event->detail >= PP_MOST_TASKS || !(core->owner->capture & PP_CAPTURE_TASKS))
        return;
    const struct pp_task_names *names = &core->filter.task.names;
    pp_event *out = emit(core, PP_EV_TASK, event, moment);
    out->task = event->detail;
    out->name = keep(core, pp_task_name(names, event->detail));
    out->count = moment ? 0 : event->value;
    out->flags |= (moment ? 0U : PP_IS_POLLED) |
                  (event->detail == PP_NO_TASK || names->idle[event->detail] ? PP_IS_IDLE : 0U);
}

static void emit_exception(struct core *core, const struct pp_event *event, const struct pp_moment *moment)
{
    if (event->detail == PP_EXCEPTION_RETURN || event->value >= PP_EXCEPTIONS ||
        !(core->owner->capture & PP_CAPTURE_EXCEPTIONS))
        return;
    pp_event *out = emit(core, event->detail == PP_EXCEPTION_ENTER ? PP_EV_ENTER : PP_EV_EXIT, event, moment);
    out->id = event->value;
    out->name = keep(core, pp_handler_name(&core->filter.names, core->owner->target->symbols, event->value));
}

/* NULL for a comparator that another tool set up. */
static struct variable *variable_of(struct core *core, const struct pp_event *event)
{
    unsigned number = ((unsigned)event->detail >> PP_DATA_COMPARATOR_SHIFT) - PP_FIRST_WATCH;
    return number < PP_MOST_WATCHES ? &core->variables[number] : NULL;
}

static void take_data(struct core *core, const struct pp_event *event, const struct pp_moment *moment)
{
    struct variable *variable = variable_of(core, event);
    if (!variable || !variable->watch.type.size)
        return;
    if (event->kind == PP_EVENT_DATA_PC || event->kind == PP_EVENT_POLLED_UPPER) {
        *(moment ? &variable->pc : &variable->upper) = event->value;
        return;
    }
    pp_event *out = emit(core, PP_EV_DATA, event, moment);
    out->name = keep(core, variable->watch.name);
    out->address = variable->watch.address;
    out->flags |= (moment ? 0U : PP_IS_POLLED) | (event->detail & PP_DATA_WRITE ? PP_IS_WRITE : 0U);
    if (moment) {
        out->pc = variable->pc;
        variable->pc = 0;
    }
    if (!(event->detail & PP_DATA_SIZE_BITS)) {
        out->flags |= PP_IS_PARTIAL;
        return;
    }
    uint8_t bytes[8];
    pp_put_le32(bytes, event->value);
    pp_put_le32(bytes + 4, variable->upper);
    out->value = pp_value_from_bytes(&variable->watch.type, bytes);
    out->number = pp_value_number(&variable->watch.type, out->value);
}

static void take_dated(void *context, const struct pp_event *event, const struct pp_moment *moment)
{
    struct core *core = context;
    if (pp_event_breaks_trace(event)) {
        core->task = 0;
        for (size_t i = 0; i < PP_MOST_WATCHES; i++)
            core->variables[i].pc = 0;
    } else if (pp_event_is_sample(event)) {
        emit_sample(core, event, moment);
    } else if (event->kind == PP_EVENT_EXCEPTION) {
        emit_exception(core, event, moment);
    } else if (event->kind == PP_EVENT_TASK_SWITCH) {
        core->task = event->detail;
        emit_task(core, event, moment);
    } else if (event->kind == PP_EVENT_ITM_WRITE) {
        pp_event *out = emit(core, PP_EV_ITM, event, moment);
        out->id = (uint32_t)event->detail >> 8;
        out->count = event->detail & 0xFF;
        out->value = event->value;
    } else if (event->kind == PP_EVENT_DATA_PC || event->kind == PP_EVENT_DATA_VALUE) {
        take_data(core, event, moment);
    }
}

static void emit_stack(struct core *core, const struct pp_batch *batch, const struct pp_event *event)
{
    pp_event *out = emit(core, PP_EV_STACK, event, NULL);
    uint64_t *stack = core->owner->stack;
    for (const struct pp_event *frame = event + 1;
         frame < batch->events + batch->count && frame->kind == PP_EVENT_FRAME && out->depth < PP_MOST_FRAMES;
         frame++)
        stack[out->depth++] = pp_frame_site((struct pp_frame){frame->value, frame->detail});
    out->stack = stack;
    out->pc = out->depth ? stack[0] : 0;
    out->id = event->value;
    out->flags |= (event->detail >> PP_STACK_END_SHIFT & PP_STACK_END_BITS ? PP_IS_PARTIAL : 0U) |
                  (event->detail & PP_STACK_ASLEEP ? PP_IS_IDLE : 0U);
}

static void emit_branch(struct core *core, const struct pp_event *event)
{
    pp_event *out = emit(core, PP_EV_BRANCH, event, NULL);
    out->pc = core->branch_from;
    out->address = event->value;
    out->name = pp_branch_kind_name(event->detail & PP_BRANCH_KIND_BITS);
    out->flags |= event->detail & PP_BRANCH_FIRST ? PP_IS_FIRST : 0U;
}

static void emit_loss(struct core *core, const struct pp_event *event)
{
    pp_event *out = emit(core, PP_EV_LOST, event, NULL);
    out->count = event->kind == PP_EVENT_OVERFLOW ? 0 : event->value;
    out->name = event->kind == PP_EVENT_DAMAGED                                        ? "wire"
                : event->kind == PP_EVENT_OVERFLOW || event->detail == PP_LOST_IN_CHIP ? "chip"
                : event->detail == PP_LOST_IN_PROBE                                    ? "probe"
                                                                                       : "host";
}

static void emit_gap(struct core *core, const struct pp_event *event)
{
    static const char *const reasons[] = {"",
                                          [PP_GAP_RESET] = "reset",
                                          [PP_GAP_NO_TARGET] = "no_target",
                                          [PP_GAP_HALTED] = "halted",
                                          [PP_GAP_CLOCK_CHANGE] = "clock_changed",
                                          [PP_GAP_NOT_RECORDED] = "not_recorded",
                                          [PP_GAP_SETTINGS_CHANGED] = "settings_changed"};
    emit(core, PP_EV_GAP, event, NULL)->name =
        event->detail < PP_COUNT(reasons) ? reasons[event->detail] : "";
}

static void emit_warning(struct core *core, const struct pp_batch *batch, const struct pp_event *event)
{
    pp_event *out = emit(core, PP_EV_WARNING, event, NULL);
    out->name = pp_warning_name(event->detail);
    out->text = pp_event_text(batch, event);
    out->flags |= pp_warning_is_note(event->detail) ? PP_IS_NOTE : 0U;
}

static void take_undated(struct core *core, const struct pp_batch *batch, const struct pp_event *event)
{
    switch (event->kind) {
    case PP_EVENT_OVERFLOW:
    case PP_EVENT_LOST:
    case PP_EVENT_DAMAGED:
        emit_loss(core, event);
        break;
    case PP_EVENT_CLOCK:
        emit(core, PP_EV_CLOCK, event, NULL)->value = event->value;
        break;
    case PP_EVENT_PERIOD:
        core->swo_flows &= event->value != 0;
        core->period_cycles = event->value ? event->value : core->period_cycles;
        break;
    case PP_EVENT_GAP_BEGIN:
        emit_gap(core, event);
        break;
    case PP_EVENT_GAP_END:
        emit(core, PP_EV_GAP_END, event, NULL);
        break;
    case PP_EVENT_HALT:
        emit(core, PP_EV_HALT, event, NULL)->value = event->value * PP_US;
        break;
    case PP_EVENT_WARNING:
        emit_warning(core, batch, event);
        break;
    case PP_EVENT_WATCH:
        if (variable_of(core, event))
            core->owner->out_of_memory |= !pp_watch_take(&variable_of(core, event)->watch,
                                                         event->detail & 0xFF, pp_event_text(batch, event));
        break;
    case PP_EVENT_POLLED_VALUE:
    case PP_EVENT_POLLED_UPPER:
        take_data(core, event, NULL);
        break;
    case PP_EVENT_TASK_POLLS:
        emit_task(core, event, NULL);
        break;
    case PP_EVENT_STACK:
        emit_stack(core, batch, event);
        break;
    case PP_EVENT_BRANCH_FROM:
        core->branch_from = event->value;
        break;
    case PP_EVENT_BRANCH_TO:
        emit_branch(core, event);
        break;
    default:
        break;
    }
}

static void date(struct core *core, const struct pp_batch *batch, const struct pp_event *event)
{
    struct pp_batch one = *batch;
    one.events = event;
    one.count = 1;
    one.end_ns = event->time_ns;
    pp_trace_clock_add(&core->clock, &one, (struct pp_dated_sink){take_dated, core});
}

/* Polled samples beside SWO's are a check, and would count the same time twice. */
static void take_sample(struct core *core, const struct pp_batch *batch, const struct pp_event *sample,
                        const struct pp_event *origin)
{
    if (!(core->owner->capture & PP_CAPTURE_PC))
        return;
    if (sample->kind == PP_EVENT_SWO_PC || sample->kind == PP_EVENT_SWO_SLEEP)
        date(core, batch, sample);
    else if (origin->kind == PP_EVENT_TASK_SAMPLE)
        emit_sample(core, sample, NULL)->task = origin->detail & PP_TASK_BITS;
    else if (!core->swo_flows)
        emit_sample(core, sample, NULL);
}

void pp_translator_add(struct pp_translator *translator, const struct pp_batch *batch, size_t index)
{
    const struct pp_event *event = &batch->events[index];
    struct core *core = find_core(translator, event->core);
    if (!core)
        return;
    struct pp_event passed;
    bool admitted =
        pp_context_filter_take(&core->filter, batch, event, &passed) && pp_event_is_sample(&passed);
    core->swo_flows |= event->kind == PP_EVENT_SWO_PC || event->kind == PP_EVENT_SWO_SLEEP;
    if (admitted) {
        take_sample(core, batch, &passed, event);
    } else if (!pp_event_is_sample(event)) {
        date(core, batch, event);
        take_undated(core, batch, event);
    } else if (translator->context.kind == PP_ANYWHERE) {
        take_sample(core, batch, event, event);
    }
}

void pp_translator_pass_time(struct pp_translator *translator, uint64_t end_ns)
{
    const struct pp_batch empty = {.timing = PP_TIMES_ESTIMATED, .end_ns = end_ns};
    for (size_t i = 0; i < PP_PROFILE_CORES; i++)
        if (translator->cores[i])
            pp_trace_clock_add(&translator->cores[i]->clock, &empty,
                               (struct pp_dated_sink){take_dated, translator->cores[i]});
}

bool pp_translator_next(struct pp_translator *translator, pp_event *event)
{
    if (translator->next_ready == translator->ready_count) {
        translator->next_ready = translator->ready_count = 0;
        return false;
    }
    *event = translator->ready[translator->next_ready++];
    return true;
}

bool pp_translator_is_out_of_memory(const struct pp_translator *translator)
{
    return translator->out_of_memory || translator->target->strings.out_of_memory;
}
