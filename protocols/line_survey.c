#include "protocols/line_survey.h"

#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "protocols/trace_decoder.h"

enum {
    LEAST_EDGES = 8,
    SCAN_EDGES = 768,
    GLITCH_SHARE = 20, /* One pulse in so many may be shorter than any real one. */
    MOST_STEPS = 96,
    REFINEMENTS = 3,
    TRIED_PER_CODE = 3,
};

/* The shortest pulse is one step or two, and the analyser may have seen it a whole sample off. */
static const double least_step_of_pulse = 1 / 2.3, most_step_of_pulse = 2.1;
static const double scan_ratio = 1.02;
static const double stated_baud_tolerance = 0.045;
static const double most_error_share = 0.1;

struct workspace {
    uint64_t widths[PP_SURVEY_EDGES];
    uint8_t bytes[PP_SURVEY_EDGES + 1];
    uint64_t times_ns[PP_SURVEY_EDGES + 1];
};

/* The width that would be at `rank` if they were sorted, found a bit at a time. Uses them up. */
static uint64_t width_of_rank(uint64_t *widths, size_t count, size_t rank)
{
    uint64_t differing = 0;
    for (size_t i = 0; i < count; i++)
        differing |= widths[i] ^ widths[0];
    for (uint64_t bit = UINT64_C(1) << 63; bit; bit >>= 1) {
        if (!(differing & bit))
            continue;
        size_t clear = 0, kept = 0;
        for (size_t i = 0; i < count; i++)
            clear += !(widths[i] & bit);
        uint64_t wanted = rank < clear ? 0 : bit;
        rank -= wanted ? clear : 0;
        for (size_t i = 0; i < count; i++) {
            widths[kept] = widths[i];
            kept += (widths[i] & bit) == wanted;
        }
        count = kept;
    }
    return widths[0];
}

static double short_pulse(struct pp_edges edges, struct workspace *space)
{
    size_t count = edges.count - 1;
    for (size_t i = 0; i < count; i++)
        space->widths[i] = (uint64_t)(edges.times_ps[i + 1] - edges.times_ps[i]);
    return (double)width_of_rank(space->widths, count, count / GLITCH_SHARE);
}

/* A clock or a PWM output frames well at many rates, and it is slow to show that none of them gives trace. */
static bool is_periodic(struct pp_edges edges)
{
    int64_t period_ps = edges.times_ps[2] - edges.times_ps[0];
    for (size_t i = 4; i < edges.count; i += 2) {
        if (llabs(edges.times_ps[i] - edges.times_ps[i - 2] - period_ps) > period_ps / 3)
            return false;
    }
    return true;
}

static struct pp_line_decoder try_timing(struct pp_edges edges, struct pp_line_timing timing,
                                         struct workspace *space)
{
    struct pp_line_decoder decoder;
    struct pp_line_bytes out = {space->bytes, space->times_ns, 0};
    pp_line_decoder_init(&decoder, timing);
    pp_line_decode(&decoder, edges, &out);
    pp_line_finish(&decoder, INT64_MAX, &out);
    return decoder;
}

static double error_share(const struct pp_line_totals *totals)
{
    return totals->bytes ? (double)totals->errors / (double)(totals->bytes + totals->errors) : 1;
}

static double cost(const struct pp_line_totals *totals)
{
    return error_share(totals) + totals->squared_misses / (double)PP_MAX(totals->edges, 1);
}

static struct pp_line_timing refine(struct pp_edges edges, struct pp_line_timing timing,
                                    struct workspace *space)
{
    for (int i = 0; i < REFINEMENTS; i++) {
        struct pp_line_decoder decoder = try_timing(edges, timing, space);
        timing = decoder.timing;
        timing.skew_ps += 1.5 * (decoder.totals.rising_misses - decoder.totals.falling_misses) /
                          (double)PP_MAX(decoder.totals.edges, 1);
        timing.skew_ps = PP_MIN(PP_MAX(timing.skew_ps, -timing.step_ps / 2), timing.step_ps / 2);
    }
    return timing;
}

/* Bytes that frame well may still be read at a wrong rate, or be another bus: the trace decoder judges. */
static bool judge(struct pp_edges edges, struct pp_line_timing timing, struct workspace *space,
                  struct pp_line_survey *best)
{
    struct pp_line_totals totals = try_timing(edges, timing, space).totals;
    if (error_share(&totals) > most_error_share || totals.bytes < 2)
        return true;
    struct pp_trace_decoder *decoder = pp_trace_decoder_new(&(struct pp_trace_options){0});
    if (!decoder)
        return false;
    struct pp_event_list events = {0};
    pp_trace_decode(decoder, space->bytes, totals.bytes, 0, 0, &events);
    pp_trace_finish(decoder, 0, &events);
    struct pp_trace_status status = pp_trace_status(decoder);
    pp_trace_decoder_free(decoder);
    pp_event_list_free(&events);

    uint64_t packets = status.damaged_bytes * 2 < status.bytes ? status.packets : 0;
    if (packets > best->packets || best->finding == PP_LINE_NOTHING) {
        best->finding = packets ? PP_LINE_TRACE : PP_LINE_BYTES;
        best->timing = timing;
        best->packets = packets;
    }
    return true;
}

static bool survey_code(struct pp_edges edges, enum pp_line_code code, uint32_t baud, struct workspace *space,
                        struct pp_line_survey *best)
{
    double least_ps = best->short_pulse_ps * least_step_of_pulse;
    double most_ps = best->short_pulse_ps * most_step_of_pulse;
    if (baud) {
        double step_ps = pp_line_baud((struct pp_line_timing){.code = code, .step_ps = 1}) / baud;
        least_ps = step_ps * (1 - stated_baud_tolerance);
        most_ps = step_ps * (1 + stated_baud_tolerance);
    }
    struct pp_edges few = {edges.times_ps, PP_MIN(edges.count, SCAN_EDGES), edges.first_rises};
    double costs[MOST_STEPS] = {0};
    size_t count = (size_t)(log(most_ps / least_ps) / log(scan_ratio)) + 1;
    for (size_t i = 0; i < count; i++) {
        struct pp_line_timing timing = {code, least_ps * pow(scan_ratio, (double)i), 0};
        struct pp_line_decoder decoder = try_timing(few, timing, space);
        costs[i] = cost(&decoder.totals);
    }
    for (int tried = 0; tried < TRIED_PER_CODE; tried++) {
        size_t at = 0;
        for (size_t i = 1; i < count; i++)
            at = costs[i] < costs[at] ? i : at;
        if (costs[at] > 0.5)
            break;
        struct pp_line_timing timing = {code, least_ps * pow(scan_ratio, (double)at), 0};
        /* With few samples a step, their rounding can pass for skew. */
        timing = refine(few, timing, space);
        if (!judge(edges, timing, space, best) ||
            (fabs(timing.skew_ps) > timing.step_ps / 50 &&
             !judge(edges, (struct pp_line_timing){code, timing.step_ps, 0}, space, best)))
            return false;
        for (size_t i = at - PP_MIN(at, 4); i < count && i <= at + 4; i++)
            costs[i] = INFINITY;
    }
    return true;
}

bool pp_line_survey(struct pp_edges edges, uint32_t baud, struct pp_line_survey *survey)
{
    *survey = (struct pp_line_survey){0};
    edges.count = PP_MIN(edges.count, PP_SURVEY_EDGES);
    if (edges.count < LEAST_EDGES)
        return true;
    struct workspace *space = malloc(sizeof *space);
    if (!space)
        return false;
    survey->short_pulse_ps = short_pulse(edges, space);
    bool ok = survey->short_pulse_ps == 0 || is_periodic(edges) ||
              (survey_code(edges, PP_LINE_NRZ, baud, space, survey) &&
               survey_code(edges, PP_LINE_MANCHESTER, baud, space, survey));
    free(space);
    return ok;
}
