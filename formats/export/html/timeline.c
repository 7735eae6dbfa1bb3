/* timeline.c: goes through the run again, and sorts what happened into tracks and lanes. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "formats/export/html/lanes.h"
#include "formats/export/html/track.h"
#include "formats/export/html/watched.h"
#include "profile/exceptions.h"
#include "profile/itm_text.h"
#include "profile/units.h"

enum axis {
    AXIS_NS,
    AXIS_CYCLES,
    AXIS_SAMPLES, /* Without times, only the order is known. */
    AXIS_PACKETS,
};

enum {
    LINE_SIZE = 200,
    ESCAPE = 0x1B,
};

struct line {
    char text[LINE_SIZE];
    size_t size;
    uint64_t begin;
    bool in_sequence; /* Such as a logger's change of colour. */
};

struct core {
    const struct pp_summary *summary;
    struct pp_track *track;
    struct pp_watched watched;
    uint64_t entries[PP_MOST_NESTING + 1]; /* By depth. */
    struct pp_event gap;                   /* The open one, if its kind is set. */
    struct line lines[PP_TEXT_PORTS];      /* In the order of the summary's ports. */
};

struct timeline {
    enum axis axis;
    uint64_t begin, end, latest;
    uint64_t steps; /* The samples or packets so far. */
    struct pp_page_lanes *lanes;
    bool out_of_memory;
    struct core cores[PP_PROFILE_CORES];
};

static uint64_t reach(struct timeline *t, uint64_t at)
{
    at = PP_MAX(at, t->begin);
    t->latest = PP_MAX(t->latest, at);
    return at;
}

static uint64_t place_of_time(struct timeline *t, uint64_t time_ns)
{
    return reach(t, t->axis == AXIS_NS ? time_ns : t->axis == AXIS_CYCLES ? t->latest : t->steps);
}

static uint64_t place_of(struct timeline *t, const struct pp_moment *moment)
{
    return t->axis == AXIS_CYCLES ? reach(t, moment->cycles) : place_of_time(t, moment->time_ns);
}

static void take_sample(void *context, const struct pp_sample *sample)
{
    struct timeline *t = context;
    if (t->cores[sample->core].track)
        pp_track_add(t->cores[sample->core].track, place_of_time(t, sample->time_ns), sample);
    t->steps += sample->count;
    place_of_time(t, sample->time_ns + 1); /* The axis must hold the last one too. */
}

static void end_gap(struct timeline *t, struct core *core, uint64_t end)
{
    static const char *const reasons[] = {"Gap",
                                          "The target was reset",
                                          "The target did not answer",
                                          "Halted by a debugger",
                                          "The clock changed",
                                          "Not recorded",
                                          "The trace settings were changed"};
    if (!core->gap.kind)
        return;
    const char *reason = reasons[core->gap.detail < PP_COUNT(reasons) ? core->gap.detail : 0];
    pp_page_lanes_add(t->lanes, &(struct pp_lane_key){PP_LANE_GAPS, core->gap.core, .name = "Gaps"},
                      &(struct pp_mark){core->gap.time_ns, end, .label = reason});
    core->gap.kind = 0;
}

static void add_loss(struct timeline *t, const struct pp_event *event, uint64_t at)
{
    static const char *const places[] = {"Lost", "Lost in the chip", "Lost in the probe", "Lost in the host"};
    const char *label = event->kind == PP_EVENT_OVERFLOW ? "Overflow"
                        : event->kind == PP_EVENT_DAMAGED
                            ? "Damaged"
                            : places[event->detail < PP_COUNT(places) ? event->detail : 0];
    char note[48] = "";
    if (event->kind != PP_EVENT_OVERFLOW && event->value)
        snprintf(note, sizeof note, "about %" PRIu32 " sample%s", event->value, event->value == 1 ? "" : "s");
    pp_page_lanes_add(t->lanes, &(struct pp_lane_key){PP_LANE_LOSSES, event->core, .name = "Losses"},
                      &(struct pp_mark){at, at, label, note, .flags = PP_MARK_IS_INSTANT});
}

static void take_event(void *context, const struct pp_batch *batch, const struct pp_event *event)
{
    struct timeline *t = context;
    if (event->core >= PP_PROFILE_CORES)
        return;
    struct core *core = &t->cores[event->core];
    uint64_t at = place_of_time(t, event->time_ns);
    t->out_of_memory |= core->summary && !pp_watched_take_event(&core->watched, batch, event, at);
    if (event->kind == PP_EVENT_GAP_BEGIN || event->kind == PP_EVENT_GAP_END) {
        end_gap(t, core, at);
        core->gap = event->kind == PP_EVENT_GAP_BEGIN ? *event : (struct pp_event){0};
        core->gap.time_ns = at;
    } else if (event->kind >= PP_EVENT_OVERFLOW && event->kind <= PP_EVENT_DAMAGED) {
        add_loss(t, event, at);
    } else if (event->kind == PP_EVENT_HALT) {
        uint64_t length = t->axis == AXIS_NS ? event->value * UINT64_C(1000) : 0;
        pp_page_lanes_add(
            t->lanes, &(struct pp_lane_key){PP_LANE_HALTS, event->core, .name = "Halts"},
            &(struct pp_mark){at - PP_MIN(length, at - t->begin), at, .label = "Stopped by probeprof"});
    }
}

static void end_line(struct timeline *t, struct core *core, size_t index)
{
    struct line *line = &core->lines[index];
    if (!line->size)
        return;
    unsigned port = core->summary->text->ports[index].port;
    char name[16];
    snprintf(name, sizeof name, "Port %u", port);
    line->text[line->size] = '\0';
    line->size = 0;
    pp_text_printable(line->text, sizeof line->text, line->text);
    pp_page_lanes_add(t->lanes,
                      &(struct pp_lane_key){PP_LANE_TEXT, core->summary->core_index, port, .name = name},
                      &(struct pp_mark){line->begin, .note = line->text, .flags = PP_MARK_IS_INSTANT});
}

static void take_character(struct timeline *t, struct core *core, size_t index, char character, uint64_t at)
{
    struct line *line = &core->lines[index];
    bool ends_line = character == '\n' || character == '\r';
    if (ends_line || line->size + 1 == sizeof line->text)
        end_line(t, core, index);
    bool hidden = line->in_sequence || character == ESCAPE;
    line->in_sequence = hidden && !ends_line && (character < '@' || character == '[');
    if (hidden || ends_line || !character)
        return;
    if (!line->size)
        line->begin = at;
    line->text[line->size++] = character;
}

/* A port that does not carry text is plotted as numbers. */
static void take_write(struct timeline *t, struct core *core, const struct pp_event *event, uint64_t at)
{
    const struct pp_text_summary *text = core->summary->text;
    unsigned port = event->detail >> 8;
    for (size_t i = 0; text && i < text->count; i++) {
        if (text->ports[i].port != port)
            continue;
        if (text->ports[i].binary) {
            char name[16];
            snprintf(name, sizeof name, "Port %u", port);
            pp_page_lanes_add(t->lanes,
                              &(struct pp_lane_key){PP_LANE_TEXT, event->core, port, NULL, name, true},
                              &(struct pp_mark){at, .value = event->value});
            return;
        }
        for (unsigned byte = 0; byte < PP_MIN(event->detail & 0xFFU, sizeof event->value); byte++)
            take_character(t, core, i, (char)(event->value >> 8 * byte), at);
    }
}

static void take_packet(void *context, const struct pp_event *event, const struct pp_moment *moment)
{
    struct timeline *t = context;
    uint64_t at = place_of(t, moment);
    if (event->kind == PP_EVENT_ITM_WRITE)
        take_write(t, &t->cores[event->core], event, at);
    pp_watched_take_packet(&t->cores[event->core].watched, event, moment, at);
    t->steps += t->axis == AXIS_PACKETS;
}

static void take_entry(void *context, unsigned core, unsigned exception, unsigned depth,
                       const struct pp_moment *moment)
{
    (void)exception;
    struct timeline *t = context;
    t->cores[core].entries[PP_MIN(depth, PP_MOST_NESTING)] = place_of(t, moment);
}

static void add_handler(struct timeline *t, const struct core *core, const struct pp_span *span)
{
    const struct pp_exception_summary *table = core->summary->exceptions;
    struct pp_lane_key key = {PP_LANE_HANDLER, core->summary->core_index, span->id, .name = NULL};
    for (size_t i = 0; table && !key.name && i < table->count; i++)
        key.name = table->handlers[i].number == span->id ? table->handlers[i].name : NULL;
    struct pp_mark mark = {core->entries[PP_MIN(span->depth, PP_MOST_NESTING)], place_of(t, &span->end),
                           .flags = span->exact ? 0 : PP_MARK_IS_INEXACT,
                           .exact_cycles = span->exact ? span->end.cycles - span->begin.cycles : 0};
    /* The axis jumps where the trace's clock is set right again, and that is no part of the run's length. */
    if (t->axis == AXIS_NS && core->summary->clock_hz && span->begin.dating && span->end.dating) {
        double length_ns = (double)(span->end.cycles - span->begin.cycles) * 1e9 / core->summary->clock_hz;
        if ((double)(mark.end - mark.begin) > 2 * length_ns)
            mark.end = mark.begin + (uint64_t)length_ns;
    }
    char note[80];
    if (span->exact) {
        int length = snprintf(note, sizeof note, "%" PRIu64 " cycles", mark.exact_cycles);
        if (span->own_exact && span->own_cycles != mark.exact_cycles)
            snprintf(note + length, sizeof note - (size_t)length, ", %" PRIu64 " its own", span->own_cycles);
        mark.note = note;
    }
    if (key.name)
        pp_page_lanes_add(t->lanes, &key, &mark);
}

/* A unit's later lanes are "vme #2" and so on. */
static void add_imported(struct timeline *t, unsigned core, const struct pp_span *span)
{
    char name[PP_SPAN_TEXT_SIZE + 16];
    snprintf(name, sizeof name, "%s", span->lane->name ? span->lane->name : "");
    if (span->lane->slot)
        snprintf(name + strlen(name), sizeof name - strlen(name), " #%u", span->lane->slot + 1U);
    bool is_value = span->kind == PP_SPAN_VALUE;
    struct pp_mark mark = {place_of(t, &span->begin), place_of(t, &span->end), .value = span->value};
    if (!is_value) {
        mark.label = span->name;
        mark.note = span->note;
        mark.depth = span->depth ? span->depth - 1 : 0;
        mark.flags =
            (span->unpaired ? PP_MARK_IS_UNPAIRED : 0) | (span->kind == PP_SPAN_INSTANT ? PP_MARK_IS_INSTANT
                                                          : span->exact                 ? 0
                                                                                        : PP_MARK_IS_INEXACT);
    }
    pp_page_lanes_add(
        t->lanes,
        &(struct pp_lane_key){PP_LANE_IMPORTED, core, span->lane_number, span->lane->group, name, is_value},
        &mark);
}

static void take_span(void *context, unsigned core, const struct pp_span *span)
{
    struct timeline *t = context;
    if (span->lane)
        add_imported(t, core, span);
    else if (span->kind == PP_SPAN_HANDLER)
        add_handler(t, &t->cores[core], span);
}

static uint64_t ns_of(double seconds)
{
    return (uint64_t)llround(seconds * 1e9);
}

static void add_counters(struct timeline *t, const struct pp_count_summary *counts)
{
    bool several = pp_count_summary_units_in_use(counts) > 1;
    for (unsigned i = 0; t->axis == AXIS_NS && i < counts->counter_count; i++) {
        const struct pp_counter *counter = &counts->counters[i];
        char name[PP_COUNT_TEXT_SIZE];
        snprintf(name, sizeof name, "%s%s%s / s", several ? counts->units[counter->core].name : "",
                 several ? " " : "", counter->event);
        struct pp_lane_key key = {PP_LANE_COUNTER, 0, i, NULL, name, true};
        for (size_t n = 0; counter->role != PP_COUNTER_HIDDEN && n < counts->interval_count; n++) {
            const struct pp_count_period *period = &counts->intervals[n];
            double seconds = period->counting_s[counter->core];
            if (period->counts[i].counted && seconds > 0)
                pp_page_lanes_add(t->lanes, &key,
                                  &(struct pp_mark){reach(t, ns_of(period->start_s)),
                                                    reach(t, ns_of(period->end_s)),
                                                    .value = (double)period->counts[i].count / seconds});
        }
    }
}

struct extent {
    uint64_t packets, cycles;
};

static void measure(void *context, const struct pp_event *event, const struct pp_moment *moment)
{
    (void)event;
    struct extent *extent = context;
    extent->packets++;
    extent->cycles = PP_MAX(extent->cycles, moment->cycles);
}

static bool choose_axis(struct timeline *t, struct pp_export *export, uint64_t samples, pp_error *err)
{
    const struct pp_summary *summary = export->summary;
    if (summary->units) {
        t->axis = summary->units->in_cycles ? AXIS_CYCLES : AXIS_NS;
        t->begin = summary->units->first;
        t->end = t->begin + summary->units->length;
    } else if (summary->timed) {
        t->begin = ns_of(summary->start_s);
        t->end = ns_of(summary->start_s + summary->duration_s);
    } else if (samples) {
        t->axis = AXIS_SAMPLES;
        t->end = samples;
    } else {
        struct extent extent = {0};
        if (!pp_export_replay(export, (struct pp_replay_sink){.packet = measure, .context = &extent}, err))
            return false;
        t->axis = extent.cycles ? AXIS_CYCLES : AXIS_PACKETS;
        t->end = extent.cycles ? extent.cycles : extent.packets;
    }
    t->latest = t->begin;
    return true;
}

static bool start(struct timeline *t, struct pp_page *page, pp_error *err)
{
    uint64_t samples = 0;
    for (const struct pp_summary *core = page->w.summary; core; core = core->next_core)
        samples += core->samples.total;
    if (!choose_axis(t, page->export, samples, err))
        return false;
    t->lanes = pp_page_lanes_new(page, t->begin, t->end);
    if (!t->lanes)
        return pp_fail_memory(err);
    for (const struct pp_summary *summary = page->w.summary; summary; summary = summary->next_core) {
        struct core *core = &t->cores[summary->core_index];
        core->summary = summary;
        core->watched = (struct pp_watched){summary, t->lanes, t->begin, .polls_to = t->begin};
        if (summary->samples.total &&
            !(core->track = pp_track_new(page->export->symbols, summary, samples, t->end - t->begin)))
            return pp_fail_memory(err);
    }
    return true;
}

static void finish(struct timeline *t, struct writer *w)
{
    static const char *const axes[] = {"ns", "cycles", "samples", "packets"};
    w->failed |= t->out_of_memory;
    add_counters(t, &w->summary->counts);
    uint64_t end = PP_MAX(t->end, t->latest);
    json_t *object = put(w, w->root, "timeline", json_object());
    put(w, object, "axis", json_string(axes[t->axis]));
    put_count(w, object, "begin", t->begin);
    put_count(w, object, "end", end);
    json_t *tracks = put(w, object, "tracks", json_array());
    for (struct core *core = t->cores; core < t->cores + PP_PROFILE_CORES; core++) {
        end_gap(t, core, end);
        pp_watched_finish(&core->watched, end);
        for (size_t i = 0; i < PP_TEXT_PORTS; i++)
            end_line(t, core, i);
        if (core->track)
            pp_track_put(core->track, w, push(w, tracks, json_object()));
    }
    pp_page_lanes_put(t->lanes, object);
}

bool pp_page_add_timeline(struct pp_page *page, pp_error *err)
{
    struct timeline *t = calloc(1, sizeof *t);
    if (!t)
        return pp_fail_memory(err);
    struct pp_replay_sink sink = {.sample = take_sample,
                                  .event = take_event,
                                  .packet = take_packet,
                                  .entry = take_entry,
                                  .span = take_span,
                                  .context = t};
    bool ok = start(t, page, err) && pp_export_replay(page->export, sink, err);
    if (ok)
        finish(t, &page->w);
    for (size_t i = 0; i < PP_PROFILE_CORES; i++) {
        pp_track_free(t->cores[i].track);
        pp_watched_free(&t->cores[i].watched);
    }
    pp_page_lanes_free(t->lanes);
    free(t);
    return ok;
}
