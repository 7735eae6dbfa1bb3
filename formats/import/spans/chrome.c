/* chrome.c: Chrome's Trace Event Format, as a bare array of events or an object that holds one. */
#include <inttypes.h>
#include <stdio.h>

#include "base/array.h"
#include "base/warning.h"
#include "formats/import/spans/chrome_event.h"
#include "formats/import/spans/json_text.h"
#include "formats/import/text_lines.h"

enum {
    LONGEST_EVENT = 16 * 1024 * 1024,
    READ_AHEAD = 64 * 1024,
    END = -1,
};

struct trace {
    struct pp_span_import import;
    struct pp_input_stream *stream;
    uint64_t line;
    bool is_cut;
    uint64_t malformed, first_malformed_line, ignored;
    char first_malformed[64];
    char ignored_phases[16];
};

static struct pp_slice window(const struct trace *trace)
{
    return pp_text_head(trace->stream->bytes, trace->stream->size);
}

static void skip(struct trace *trace, size_t size)
{
    const char *at = window(trace).at, *end = at + size;
    for (; (at = memchr(at, '\n', (size_t)(end - at))); at++)
        trace->line++;
    pp_input_stream_skip(trace->stream, size);
}

/* Goes past blanks, commas and colons. `*next` gets the byte after them, or END. */
static bool peek(struct trace *trace, int *next, pp_error *err)
{
    for (;; skip(trace, 1)) {
        if (!trace->stream->size && !pp_input_stream_fill(trace->stream, READ_AHEAD, err))
            return false;
        *next = trace->stream->size ? trace->stream->bytes[0] : END;
        if (*next == END || (*next > ' ' && *next != ',' && *next != ':'))
            return true;
    }
}

static bool refuse(const struct trace *trace, const char *what, pp_error *err)
{
    return pp_fail(err, PP_E_FORMAT, "%s, line %" PRIu64 ": %s", trace->stream->path, trace->line, what);
}

/* Leaves the next value at the front of the window. With `value` NULL it is dropped, and may be of any size.
 */
static bool scan_value(struct trace *trace, struct pp_slice *value, pp_error *err)
{
    struct pp_json_scan scan = {0};
    size_t size = 0;
    for (;;) {
        size += pp_json_scan(&scan, pp_slice_from(window(trace), size));
        if (!value) {
            skip(trace, size);
            size = 0;
        }
        if (scan.result == PP_JSON_TOO_DEEP)
            return refuse(trace, "nested deeper than the limit of 256", err);
        if (size > LONGEST_EVENT)
            return refuse(trace, "an event or a key is longer than the limit of 16 MiB", err);
        if (scan.result != PP_JSON_UNFINISHED || trace->stream->ended)
            break;
        if (!pp_input_stream_fill(trace->stream, 2 * size + READ_AHEAD, err))
            return false;
    }
    trace->is_cut |= scan.result == PP_JSON_UNFINISHED;
    if (value)
        *value = (struct pp_slice){window(trace).at, size};
    return true;
}

static bool take_event(struct trace *trace, struct pp_slice text, pp_error *err)
{
    /* Some writers end the array with an empty object, to follow their last comma. */
    struct pp_slice key, value, rest = text;
    if (text.size && text.at[0] == '{' && !pp_json_next_member(&rest, &key, &value) && !rest.size)
        return true;
    char phase = '\0';
    enum pp_chrome_outcome outcome = pp_chrome_event_add(&trace->import, text, &phase, err);
    if (outcome == PP_CHROME_MALFORMED && trace->malformed++ == 0) {
        trace->first_malformed_line = trace->line;
        snprintf(trace->first_malformed, sizeof trace->first_malformed, "%.*s", (int)text.size, text.at);
    }
    trace->ignored += outcome == PP_CHROME_IGNORED;
    size_t count = strlen(trace->ignored_phases);
    if (outcome == PP_CHROME_IGNORED && !strchr(trace->ignored_phases, phase) &&
        count + 1 < sizeof trace->ignored_phases)
        trace->ignored_phases[count] = phase;
    return outcome != PP_CHROME_FAILED;
}

static bool read_array(struct trace *trace, pp_error *err)
{
    skip(trace, 1);
    for (int next; !trace->is_cut;) {
        struct pp_slice text = {0};
        if (!peek(trace, &next, err))
            return false;
        if (next == ']') {
            skip(trace, 1);
            return true;
        }
        if (!scan_value(trace, &text, err) || (!trace->is_cut && !take_event(trace, text, err)))
            return false;
        skip(trace, text.size);
    }
    return true;
}

static bool read_object(struct trace *trace, pp_error *err)
{
    skip(trace, 1);
    for (int next; !trace->is_cut;) {
        struct pp_slice key = {0};
        if (!peek(trace, &next, err))
            return false;
        if (next == '}') {
            skip(trace, 1);
            return true;
        }
        if (!scan_value(trace, &key, err))
            return false;
        bool has_events = pp_slice_is(key, "\"traceEvents\"");
        skip(trace, key.size);
        if (!peek(trace, &next, err) ||
            !(has_events && next == '[' ? read_array(trace, err) : scan_value(trace, NULL, err)))
            return false;
    }
    return true;
}

/* From the first line that begins like JSON, which may follow a title. Empty if there is none. */
static struct pp_slice after_title(struct pp_slice head)
{
    struct pp_slice rest = head, line;
    for (size_t i = 0; i <= PP_TITLE_LINES && pp_text_head_next(&rest, &line); i++) {
        struct pp_slice json = pp_slice_from(head, (size_t)(pp_slice_trim(line).at - head.at)), inside = json;
        if ((pp_slice_take(&inside, "[") || pp_slice_take(&inside, "{")) &&
            (!pp_slice_trim(inside).size || strchr("{[\"]}", pp_slice_trim(inside).at[0])))
            return json;
    }
    return pp_slice_from(head, head.size);
}

static void warn(struct trace *trace, bool has_more)
{
    struct pp_event_list *notes = &trace->import.notes;
    if (trace->malformed)
        pp_event_list_add_text(notes, PP_EVENT_WARNING, 0, PP_WARN_LINES_SKIPPED,
                               "%" PRIu64 " %s could not be read; the first is on line %" PRIu64 ": '%s'",
                               trace->malformed, trace->malformed == 1 ? "event" : "events",
                               trace->first_malformed_line, trace->first_malformed);
    if (trace->ignored)
        pp_event_list_add_text(notes, PP_EVENT_WARNING, 0, PP_WARN_EVENTS_IGNORED,
                               "%" PRIu64 " %s left out, being no span, instant or counter (phases: %s)",
                               trace->ignored, trace->ignored == 1 ? "event is" : "events are",
                               trace->ignored_phases);
    if (trace->is_cut || has_more)
        pp_event_list_add_text(notes, PP_EVENT_WARNING, 0, PP_WARN_TRUNCATED,
                               has_more ? "the JSON ends on line %" PRIu64 ", and what follows was not read"
                                        : "the file ends on line %" PRIu64 ", before its JSON does",
                               trace->line);
}

static bool read_events(struct trace *trace, pp_error *err)
{
    struct pp_slice json = after_title(window(trace));
    if (!json.size)
        return pp_fail(err, PP_E_FORMAT, "%s does not begin with a JSON array or object",
                       trace->stream->path);
    bool is_array = json.at[0] == '[';
    skip(trace, window(trace).size - json.size);
    int next = END;
    if (!(is_array ? read_array(trace, err) : read_object(trace, err)) || !peek(trace, &next, err))
        return false;
    if (trace->import.count) {
        warn(trace, next != END);
        return pp_span_import_finish(&trace->import, err);
    }
    pp_fail(err, PP_E_FORMAT, "%s has no duration, complete, instant, counter or async event%s",
            trace->stream->path, trace->is_cut ? " before it is cut off" : "");
    if (trace->malformed)
        return pp_hint(err, "line %" PRIu64 " reads '%s'", trace->first_malformed_line,
                       trace->first_malformed);
    return pp_hint(err, "a trace is an array of events, alone or as \"traceEvents\" in an object");
}

static bool read_trace(struct pp_input *input, pp_error *err)
{
    struct trace trace = {.import = {.input = input, .ticks_per_ns = 1, .starts_at_first = true},
                          .stream = &input->stream,
                          .line = 1};
    bool ok = read_events(&trace, err);
    pp_span_import_free(&trace.import);
    return ok;
}

static bool is_trace(const uint8_t *head, size_t size)
{
    struct pp_slice json = after_title(pp_text_head(head, size));
    return json.size && (pp_slice_after(json, "\"ph\"").at || pp_slice_after(json, "traceEvents\"").at ||
                         pp_slice_after(json, "\"displayTimeUnit\"").at);
}

const struct pp_input_reader pp_chrome_reader = {
    .format = {"chrome", "Chrome trace", "Chrome trace JSON, as an array or an object"},
    .is_text = true,
    .recognises = is_trace,
    .read = read_trace,
};
