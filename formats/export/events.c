/* events.c: a line for each event, in time order: seconds, core, kind, name and details, with tabs between.
 * Names are printable, so they hold no tab or line break. */
#include <inttypes.h>

#include "formats/export/happenings.h"
#include "formats/export/time_order.h"
#include "formats/export/writers.h"
#include "profile/branches.h"

struct events {
    struct pp_export *export;
    struct pp_roster *roster;
    struct pp_time_order order;
    struct pp_buffer line;
};

static void write_line(void *context, uint64_t time_ns, const char *line)
{
    const struct events *events = context;
    if (events->roster->timed)
        pp_buffer_printf(&events->export->out, "%" PRIu64 ".%09" PRIu64 "\t%s\n", time_ns / 1000000000,
                         time_ns % 1000000000, line);
    else
        pp_buffer_printf(&events->export->out, "-\t%s\n", line);
    pp_export_drain(events->export);
}

static void describe_sample(const struct pp_happening *it, struct pp_buffer *line)
{
    pp_buffer_printf(line, "sample\t%s\tcount=%" PRIu32, it->name, it->sample->count);
    if (!it->sample->asleep)
        pp_buffer_printf(line, "\tpc=0x%08" PRIx32, it->sample->pc);
    if (it->sample->exception != PP_UNKNOWN_EXCEPTION)
        pp_buffer_printf(line, "\texception=%u", it->sample->exception);
    if (it->task)
        pp_buffer_printf(line, "\ttask=%s", it->task);
}

static void describe_stack(const struct pp_symbols *symbols, const struct pp_stack *stack,
                           struct pp_buffer *line)
{
    pp_buffer_printf(line, "stack\t%s\texception=%u\tend=%s\tframes=",
                     stack->asleep  ? "[sleep]"
                     : stack->depth ? pp_name_at(symbols, stack->frames[0].address)
                                    : "[unknown]",
                     stack->exception, pp_stack_end_name(stack->end));
    for (size_t i = 0; i < stack->depth; i++)
        pp_buffer_printf(line, "%s0x%08" PRIx32, i ? "," : "", stack->frames[i].address);
}

static void describe_span(const struct pp_happening *it, struct pp_buffer *line)
{
    const struct pp_span *span = it->span;
    const char *kind = span->kind == PP_SPAN_VALUE     ? "value"
                       : span->kind == PP_SPAN_INSTANT ? "instant"
                                                       : "span";
    pp_buffer_printf(line, "%s\t%s\tgroup=%s", kind, it->name, span->lane->group);
    if (span->kind == PP_SPAN_VALUE)
        pp_buffer_printf(line, "\tvalue=%.17g", span->value);
    else
        pp_buffer_printf(line, "\tunit=%s", span->lane->name);
    if (span->kind == PP_SPAN_NAMED)
        pp_buffer_printf(line, "\tlength_ns=%" PRIu64 "\texact=%d", it->length_ns, span->exact);
    if (*span->note)
        pp_buffer_printf(line, "\tnote=%s", span->note);
}

static void describe_value(const char *kind, const struct pp_happening *it, struct pp_buffer *line)
{
    pp_buffer_printf(line, "%s\t%s", kind, it->name);
    if (!it->type)
        return;
    char value[64];
    pp_value_format(value, sizeof value, it->type, it->value);
    pp_buffer_printf(line, "\tvalue=%s", value);
}

static void describe(const struct pp_symbols *symbols, const struct pp_happening *it, struct pp_buffer *line)
{
    static const char *const words[] = {
        [PP_HAPPENED_ENTER] = "enter", [PP_HAPPENED_EXIT] = "exit", [PP_HAPPENED_RETURN] = "return",
        [PP_HAPPENED_WRITE] = "write", [PP_HAPPENED_READ] = "read", [PP_HAPPENED_POLL] = "poll",
    };
    switch (it->kind) {
    case PP_HAPPENED_SAMPLE:
        describe_sample(it, line);
        break;
    case PP_HAPPENED_STACK:
        describe_stack(symbols, it->stack, line);
        break;
    case PP_HAPPENED_BRANCH:
        pp_buffer_printf(line, "branch\t%s\tkind=%s\tfrom=0x%08" PRIx32 "\tto=0x%08" PRIx32 "\ttarget=%s",
                         pp_name_at(symbols, it->branch->from), pp_branch_kind_name(it->branch->kind),
                         it->branch->from, it->branch->to, pp_name_at(symbols, it->branch->to));
        break;
    case PP_HAPPENED_ENTER:
    case PP_HAPPENED_EXIT:
    case PP_HAPPENED_RETURN:
        pp_buffer_printf(line, "%s\t%s\texception=%u", words[it->kind], it->name, it->number);
        break;
    case PP_HAPPENED_SPAN:
        describe_span(it, line);
        break;
    case PP_HAPPENED_SWITCH:
        pp_buffer_printf(line, "switch\t%s", it->name);
        break;
    case PP_HAPPENED_TEXT:
        pp_buffer_printf(line, "text\t%s\tport=%u", it->name, it->number);
        break;
    case PP_HAPPENED_WRITE:
    case PP_HAPPENED_READ:
    case PP_HAPPENED_POLL:
        describe_value(words[it->kind], it, line);
        break;
    case PP_HAPPENED_COUNT:
        pp_buffer_printf(line, "count\t%s\tcount=%" PRIu64 "\tlength_ns=%" PRIu64, it->name, it->value,
                         it->length_ns);
        break;
    case PP_HAPPENED_BREAK:
        pp_buffer_printf(line, "loss\t%s\tcount=%" PRIu64, it->name, it->value);
        break;
    case PP_HAPPENED_GAP_BEGIN:
        pp_buffer_printf(line, "gap\t%s", it->name);
        break;
    case PP_HAPPENED_GAP_END:
        pp_buffer_printf(line, "resume\t-");
        break;
    case PP_HAPPENED_HALT:
        pp_buffer_printf(line, "halt\t-\tlength_ns=%" PRIu64, it->length_ns);
        break;
    case PP_HAPPENED_CLOCK:
        pp_buffer_printf(line, "clock\t-\thz=%" PRIu64, it->value);
        break;
    }
}

static void take(void *context, const struct pp_happening *it)
{
    struct events *events = context;
    /* A handler's run has had its lines already. */
    if ((it->kind == PP_HAPPENED_SPAN && !it->span->lane) || (it->kind == PP_HAPPENED_BREAK && !it->name))
        return;
    pp_buffer_clear(&events->line);
    pp_buffer_printf(&events->line, "%u\t", it->core);
    describe(events->export->symbols, it, &events->line);
    pp_time_order_add(&events->order, it->time_ns, &events->line);
}

bool pp_export_events(struct pp_export *export, pp_error *err)
{
    struct events events = {export, pp_roster_read(export, err),
                            .order = {.take = write_line, .context = &events}};
    bool ok = events.roster && pp_happenings_tell(export, events.roster, take, &events, err);
    ok = pp_time_order_finish(&events.order, ok ? err : NULL) && ok;
    pp_buffer_free(&events.line);
    pp_roster_free(events.roster);
    return ok;
}
