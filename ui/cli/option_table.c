#include "ui/cli/option_table.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "base/os/clock.h"
#include "base/text.h"
#include "base/watch.h"
#include "formats/input.h"
#include "profile/branches.h"
#include "profile/counts/budget.h"
#include "ui/cli/arguments.h"

bool pp_word_list_add(struct pp_word_list *list, const char *word, pp_error *err)
{
    if (list->count + 1 == PP_COUNT(list->items))
        return pp_fail(err, PP_E_ARGUMENT, "too many arguments like '%s': the limit is %zu", word,
                       list->count);
    list->items[list->count++] = word;
    return true;
}

static bool refuse(const struct pp_option *option, const char *text, const char *expected, pp_error *err)
{
    return pp_fail(err, PP_E_ARGUMENT, "%s takes %s, not '%s'", option->name, expected, text);
}

static bool read_flag(const struct pp_option *option, void *field, const char *text, pp_error *err)
{
    *(bool *)field = true;
    return !text || refuse(option, text, "no value", err);
}

static bool read_text(const struct pp_option *option, void *field, const char *text, pp_error *err)
{
    *(const char **)field = text;
    return *text || refuse(option, text, option->value, err);
}

static bool read_item(const struct pp_option *option, void *field, const char *text, pp_error *err)
{
    (void)option;
    return pp_word_list_add(field, text, err);
}

static bool read_hz(const struct pp_option *option, void *field, const char *text, pp_error *err)
{
    return pp_parse_hz(text, field) || refuse(option, text, "a rate such as 72MHz, 2M or 10000", err);
}

static bool read_duration(const struct pp_option *option, void *field, const char *text, pp_error *err)
{
    return (pp_parse_duration(text, field) && *(uint64_t *)field) ||
           refuse(option, text, "a time such as 10s, 500ms or 2min", err);
}

static bool read_cores(const struct pp_option *option, void *field, const char *text, pp_error *err)
{
    struct pp_core_choice *choice = field;
    choice->which = strcasecmp(text, "all") == 0 ? PP_CORES_ALL : PP_CORES_ONE;
    return choice->which == PP_CORES_ALL || pp_parse_u32(text, &choice->index) ||
           refuse(option, text, "a core's number, from 0, or all", err);
}

static bool read_bytes(const struct pp_option *option, void *field, const char *text, pp_error *err)
{
    return pp_parse_bytes(text, field) || refuse(option, text, "a size such as 4096, 0x1000 or 4K", err);
}

static bool read_moment(const struct pp_option *option, void *field, const char *text, pp_error *err)
{
    return pp_parse_duration(text, field) || refuse(option, text, "a time such as 1.5s or 200ms", err);
}

static bool read_context(const struct pp_option *option, void *field, const char *text, pp_error *err)
{
    return pp_context_parse(text, field) || refuse(option, text, "thread, handlers or a handler's name", err);
}

static bool read_task(const struct pp_option *option, void *field, const char *text, pp_error *err)
{
    struct pp_context *context = field;
    if (!pp_context_parse(text, context))
        return refuse(option, text, "a task's name", err);
    context->kind = PP_IN_TASK;
    return true;
}

static bool read_watch(const struct pp_option *option, void *field, const char *text, pp_error *err)
{
    if (((struct pp_word_list *)field)->count == PP_MOST_WATCHES)
        return pp_fail(err, PP_E_ARGUMENT, "at most %d variables can be watched", PP_MOST_WATCHES);
    return *text ? pp_word_list_add(field, text, err) : refuse(option, text, "a variable's name", err);
}

static bool read_port(const struct pp_option *option, void *field, const char *text, pp_error *err)
{
    uint32_t port;
    if (!pp_parse_u32(text, &port) || port > 31)
        return refuse(option, text, "a port from 0 to 31", err);
    *(uint32_t *)field |= UINT32_C(1) << port;
    return true;
}

static bool read_budget(const struct pp_option *option, void *field, const char *text, pp_error *err)
{
    char *end;
    double percent = strtod(text, &end);
    end += strspn(end, " ");
    *(double *)field = percent / 100;
    return (percent >= 0.001 && percent <= 50 && strcmp(end, "%") == 0) ||
           refuse(option, text, "a share of the time from 0.001% to 50%", err);
}

static bool read_branch_kinds(const struct pp_option *option, void *field, const char *text, pp_error *err)
{
    return pp_branch_kinds_parse(text, field) ||
           refuse(option, text, "call, return, conditional, jump, exception or exception-return", err);
}

static bool read_interval(const struct pp_option *option, void *field, const char *text, pp_error *err)
{
    return (pp_parse_duration(text, field) && *(uint64_t *)field >= 10 * PP_MS) ||
           refuse(option, text, "a time of 10ms or more", err);
}

static bool read_period(const struct pp_option *option, void *field, const char *text, pp_error *err)
{
    return (pp_parse_u32(text, field) && *(uint32_t *)field) ||
           (!strpbrk(text, "hHbB") && pp_parse_hz(text, field)) ||
           refuse(option, text, "a number of events such as 1000 or 10k", err);
}

static bool read_alarm(const struct pp_option *option, void *field, const char *text, pp_error *err)
{
    struct pp_alarm_rule rule;
    return pp_alarm_parse(text, &rule, err) && read_item(option, field, text, err);
}

static bool read_power(const struct pp_option *option, void *field, const char *text, pp_error *err)
{
    (void)option;
    return pp_power_parse(text, field, err);
}

static bool read_trace_id(const struct pp_option *option, void *field, const char *text, pp_error *err)
{
    uint32_t *id = field;
    return (pp_parse_u32(text, id) && *id >= 1 && *id <= PP_LAST_TRACE_ID) ||
           refuse(option, text, "a number from 1 to 111", err);
}

/* The words stand in the order of the field's enumerators. */
static bool read_choice(const struct pp_option *option, void *field, const char *text, pp_error *err)
{
    unsigned index = 0;
    for (const char *word = option->value; *word; index++) {
        size_t length = strcspn(word, "|");
        if (length == strlen(text) && strncasecmp(word, text, length) == 0) {
            memcpy(field, &index, sizeof index);
            return true;
        }
        word += length + (word[length] == '|');
    }
    return refuse(option, text, option->value, err);
}

static bool read_format(const struct pp_option *option, void *field, const char *text, pp_error *err)
{
    for (size_t i = 0; pp_export_format(i); i++) {
        if (strcasecmp(pp_export_format(i)->name, text) == 0) {
            *(const struct pp_export_format **)field = pp_export_format(i);
            return true;
        }
    }
    refuse(option, text, "the name of a format", err);
    return pp_hint(err, "`probeprof list formats` shows them");
}

enum {
    ATTACHING = PP_FOR_TOP | PP_FOR_STAT | PP_FOR_RECORD | PP_FOR_DOCTOR,
    SAMPLING = ATTACHING | PP_FOR_DEMO,
    TIMED = PP_FOR_TOP | PP_FOR_STAT | PP_FOR_RECORD | PP_FOR_DEMO,
    SHOWING = PP_FOR_TOP | PP_FOR_REPORT | PP_FOR_DEMO,
    READING = PP_FOR_TOP | PP_FOR_REPORT,
    JUDGING = SHOWING | PP_FOR_STAT,
    SWITCHING = PP_FOR_ENABLE | PP_FOR_DISABLE,
    COMPARING = PP_FOR_DIFF | PP_FOR_CHECK,
    EVERY = COMPARING | SAMPLING | PP_FOR_REPORT | PP_FOR_LIST,
};

#define FIELD(name) offsetof(struct pp_arguments, name)

const struct pp_option pp_option_table[] = {
    {"--budget", "", "FILE", PP_FOR_CHECK, read_text, FIELD(budget), "the limits"},
    {"--baseline", "", "FILE", PP_FOR_CHECK, read_text, FIELD(baseline), "the recording for max_increase"},
    {"--junit", "", "FILE", PP_FOR_CHECK, read_text, FIELD(junit), "also write the result as JUnit XML"},
    {"--format", "", "FORMAT", PP_FOR_DIFF, read_text, FIELD(diff_format), "text, json or markdown"},
    {"--all", "", NULL, PP_FOR_DIFF, read_flag, FIELD(shows_noise), "also list what is within noise"},
    {"--target", "", "CHIP", SAMPLING | PP_FOR_LIST | SWITCHING, read_text, FIELD(options.target),
     "the chip or its .ini; identified if left out"},
    {"--core", "", "N|all", COMPARING | ATTACHING | PP_FOR_REPORT, read_cores, FIELD(options.cores),
     "which core, or all side by side"},
    {"--take-swo-pin", "", NULL, SAMPLING | PP_FOR_ENABLE, read_flag, FIELD(options.take_swo_pin),
     "even if the firmware uses it"},
    {"--probe", "", "PROBE", ATTACHING | SWITCHING, read_text, FIELD(options.probe.spec),
     "auto, or one from `probeprof list probes`"},
    {"--openocd-file", "-f", "FILE", ATTACHING | SWITCHING, read_item, FIELD(openocd_files),
     "start OpenOCD with this file (repeatable)"},
    {"--swo-from", "", "SOURCE", ATTACHING, read_text, FIELD(options.swo_from),
     "serial:DEVICE or tcp:HOST:PORT"},
    {"--method", "", "auto|swo|pcsr|halt", SAMPLING & ~PP_FOR_STAT, read_choice, FIELD(options.method),
     "how PC samples are taken"},
    {"--clock", "", "HZ", SAMPLING | READING | PP_FOR_ENABLE, read_hz, FIELD(options.clock_hz),
     "the core clock; measured if left out"},
    {"--baud", "", "RATE", SAMPLING | READING | PP_FOR_ENABLE, read_hz, FIELD(options.baud),
     "of the SWO pin"},
    {"--line-code", "", "nrz|manchester", PP_FOR_ENABLE, read_choice, FIELD(options.line_code),
     "of the SWO pin"},
    {"--rate", "", "RATE", (SAMPLING & ~PP_FOR_STAT) | PP_FOR_ENABLE, read_hz, FIELD(options.samples_per_s),
     "SWO samples a second"},
    {"--speed", "", "HZ", SAMPLING | SWITCHING, read_hz, FIELD(options.probe.wire_hz),
     "of the debug wire; speeds up polling"},
    {"--exceptions", "", NULL, SAMPLING | PP_FOR_ENABLE, read_flag, FIELD(options.features.exceptions),
     "count and time every interrupt"},
    {"--tasks", "", NULL, SAMPLING, read_flag, FIELD(options.features.tasks), "follow the RTOS's tasks"},
    {"--watch", "", "VAR[:r]", SAMPLING, read_watch, FIELD(watches),
     "follow its writes or reads (repeatable)"},
    {"--itm-port", "", "N", SAMPLING | PP_FOR_ENABLE, read_port, FIELD(options.features.itm_ports),
     "let the firmware print to it (repeatable)"},
    {"--stacks", "", NULL, TIMED & ~PP_FOR_STAT, read_flag, FIELD(options.features.stacks),
     "sample call stacks; needs --allow-halt"},
    {"--halt-budget", "", "PERCENT", SAMPLING & ~PP_FOR_STAT, read_budget,
     FIELD(options.features.halt_budget), "of the time, for stops; 1% if left out"},
    {"--branches", "", NULL, TIMED & ~PP_FOR_STAT, read_flag, FIELD(options.features.branches),
     "record branches with the MTB"},
    {"--mtb-buffer", "", "SYMBOL", TIMED & ~PP_FOR_STAT, read_text, FIELD(options.features.mtb_buffer),
     "the array that the MTB may overwrite"},
    {"--branch-kind", "", "LIST", SHOWING, read_branch_kinds, FIELD(summary.branch_kinds),
     "list only these: call,return,conditional"},
    {"--allow-halt", "", NULL, SAMPLING | SWITCHING, read_flag, FIELD(options.allow_halt),
     "permit short stops of the core"},
    {"--max-halt", "", "TIME", SAMPLING | SWITCHING, read_duration, FIELD(options.max_halt_ns),
     "refuse if a stop would be longer"},
    {"--events", "-e", "LIST", TIMED, read_item, FIELD(events), "count these: a,b:FILTER,{c,d} (repeatable)"},
    {"--event-file", "", "FILE", TIMED | PP_FOR_LIST, read_item, FIELD(event_files),
     "more names and metrics (repeatable)"},
    {"--interval", "", "TIME", TIMED, read_interval, FIELD(options.counting.interval_ns),
     "also count each interval of this length"},
    {"--between", "", "START,END", TIMED, read_text, FIELD(options.counting.between),
     "count only between two places in the code"},
    {"--while", "", "VAR=VALUE", TIMED, read_text, FIELD(options.counting.condition),
     "count only while a variable has a value"},
    {"--period", "", "N", TIMED & ~PP_FOR_STAT, read_period, FIELD(options.counting.sample_period),
     "take a PC after every N of the event"},
    {"--allow-interrupt", "", NULL, TIMED & ~PP_FOR_STAT, read_flag, FIELD(options.allow_interrupt),
     "permit the interrupt that --period arms"},
    {"--alarm", "", "'NAME>N'", JUDGING, read_alarm, FIELD(alarms),
     "exit with 3 if a count or metric is over"},
    {"--power", "", "active=MW,...", JUDGING, read_power, FIELD(summary.counts.power),
     "estimate energy; also stall= and sleep="},
    {"--duration", "", "TIME", TIMED, read_duration, FIELD(options.duration_ns), "stop after this long"},
    {"--wait-reset", "", NULL, PP_FOR_RECORD, read_flag, FIELD(wait_reset), "start at the next reset"},
    {"--until-text", "", "STRING", PP_FOR_RECORD, read_text, FIELD(until_text),
     "stop when the firmware prints this"},
    {"--until", "", "VAR=VALUE", PP_FOR_RECORD, read_text, FIELD(until), "stop when a variable has a value"},
    {"--timeout", "", "TIME", PP_FOR_RECORD, read_duration, FIELD(timeout_ns), "fail if not done by then"},
    {"--output", "-o", "FILE", TIMED, read_text, FIELD(options.record_path), "record the run to this file"},
    {"--output", "-o", "FILE", PP_FOR_REPORT | PP_FOR_DIFF, read_text, FIELD(output),
     "write here, not to standard output"},
    {"--report", "", "FILE", PP_FOR_DOCTOR, read_text, FIELD(report_path),
     "save results and traffic for a bug report"},
    {"--elf", "", "FILE", PP_FOR_CHECK | ATTACHING | PP_FOR_REPORT | PP_FOR_ENABLE, read_item, FIELD(elfs),
     "the firmware (repeatable)"},
    {"--format", "", "FORMAT", SHOWING | PP_FOR_STAT, read_format, FIELD(format),
     "text, json, csv; see `list formats`"},
    {"--table", "", "NAME", SHOWING, read_text, FIELD(export.table), "the one for CSV or Markdown"},
    {"--ram-budget", "", "BYTES", SHOWING, read_bytes, FIELD(export.ram_budget),
     "for --format ld: what fits in RAM"},
    {"--by", "", "function|file|line", SHOWING, read_choice, FIELD(summary.grouping),
     "what a row stands for"},
    {"--awake", "", NULL, SHOWING, read_flag, FIELD(summary.awake), "shares of the time awake"},
    {"--in", "", "thread|handlers|NAME", SHOWING, read_context, FIELD(options.context),
     "hotspots of that mode or handler alone"},
    {"--task", "", "NAME", SHOWING, read_task, FIELD(options.context), "hotspots of that RTOS task alone"},
    {"--from", "", "TIME", READING | COMPARING, read_moment, FIELD(options.range.from_ns),
     "leave out a recording's start"},
    {"--to", "", "TIME", READING | COMPARING, read_duration, FIELD(options.range.to_ns), "leave out its end"},
    {"--region", "", "NAME=START-END", SHOWING | PP_FOR_RECORD, read_item, FIELD(regions),
     "name code that no ELF has (repeatable)"},
    {"--source-map", "", "OLD=NEW", SHOWING, read_item, FIELD(source_maps),
     "sources under OLD are under NEW here"},
    {"--no-source", "", NULL, SHOWING, read_flag, FIELD(export.no_source), "leave source text out of HTML"},
    {"--framing", "", "auto|plain|tpiu", READING, read_choice, FIELD(options.input.framing),
     "of a capture's SWO bytes"},
    {"--input-format", "", "FORMAT", READING, read_text, FIELD(options.input.format),
     "if the content does not show it"},
    {"--channel", "", "NAME", READING, read_text, FIELD(options.input.channel),
     "of a waveform; found if left out"},
    {"--sample-rate", "", "HZ", READING, read_hz, FIELD(options.input.sample_hz),
     "the analyser's, if the file lacks it"},
    {"--trace-id", "", "N", READING, read_trace_id, FIELD(options.input.trace_id),
     "read only this source of a capture"},
    {"--no-ini", "", NULL, ~(unsigned)(PP_FOR_DEMO | PP_FOR_LIST), read_flag, FIELD(no_project_file),
     "ignore probeprof.ini"},
    {"--help", "-h", NULL, EVERY | SWITCHING, read_flag, FIELD(help), "show this help"},
    {0},
};

_Static_assert(PP_COUNT(pp_option_table) <= sizeof(struct pp_option_set), "each needs a place in a set");
