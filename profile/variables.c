#include "profile/variables.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/bytes.h"
#include "base/os/path.h"
#include "base/warning.h"
#include "profile/analysis.h"
#include "profile/summarise.h"

enum {
    NUMBERS = PP_FIRST_WATCH + PP_MOST_WATCHES
};

struct variable {
    struct pp_variable_row row; /* Its accesses are a ring. */
    uint32_t pc, upper_word;    /* For the value that follows. */
    bool is_named;
};

struct variables {
    struct pp_analysis_setup setup;
    struct variable *items[NUMBERS];
    uint64_t breaks, damaged_places;
    bool timed;
};

static bool wakes_on(const struct pp_event *event)
{
    return event->kind == PP_EVENT_WATCH || event->kind == PP_EVENT_DATA_VALUE;
}

static bool is_less(const struct pp_value_type *type, uint64_t a, uint64_t b)
{
    if (type->kind == PP_VALUE_FLOAT)
        return pp_value_number(type, a) < pp_value_number(type, b);
    return type->kind == PP_VALUE_SIGNED ? (int64_t)a < (int64_t)b : a < b;
}

static uint64_t take_value(struct pp_variable_row *row, uint32_t lower, uint32_t upper, uint64_t time)
{
    const struct pp_value_type *type = &row->watch.type;
    uint8_t bytes[8];
    pp_put_le64(bytes, (uint64_t)upper << 32 | lower);
    uint64_t value = row->latest = pp_value_from_bytes(type, bytes);
    double number = pp_value_number(type, value);
    row->has_value = true;
    pp_value_plot_add(&row->plot, time, number);
    if (isnan(number))
        return value;
    row->least = !row->has_range || is_less(type, value, row->least) ? value : row->least;
    row->most = !row->has_range || is_less(type, row->most, value) ? value : row->most;
    row->has_range = true;
    return value;
}

/* What another tool's comparator watches is not known, so it is shown as a plain number. */
static bool create(struct variables *all, unsigned number)
{
    struct variable *variable = all->items[number] = calloc(1, sizeof *variable);
    if (!variable)
        return false;
    pp_watch_assume(&variable->row.watch, number);
    return true;
}

static bool add(void *state, const struct pp_batch *batch)
{
    struct variables *all = state;
    all->timed |= batch->timing != PP_TIMES_ABSENT;
    for (const struct pp_event *event = batch->events; event < batch->events + batch->count; event++) {
        unsigned number = event->detail >> PP_DATA_COMPARATOR_SHIFT;
        if (number >= NUMBERS)
            continue;
        if (wakes_on(event) && !all->items[number] && !create(all, number))
            return false;
        struct variable *variable = all->items[number];
        if (event->kind == PP_EVENT_WATCH &&
            !pp_watch_take(&variable->row.watch, event->detail & 0xFF, pp_event_text(batch, event)))
            return false;
        if (event->kind == PP_EVENT_WATCH)
            variable->is_named = true;
        if (variable && event->kind == PP_EVENT_POLLED_UPPER)
            variable->upper_word = event->value;
        if (variable && event->kind == PP_EVENT_POLLED_VALUE) {
            variable->row.polls++;
            take_value(&variable->row, event->value, variable->upper_word, event->time_ns);
        }
    }
    return true;
}

/* Two packets that were cut and joined give a PC in a region where no core runs code. */
static bool could_be_code(struct pp_symbols *symbols, uint32_t pc)
{
    bool executable = pc < 0x40000000 || (pc >= 0x60000000 && pc < 0xA0000000);
    return executable || (symbols && pp_symbols_function_at(symbols, pc));
}

/* The last place is kept for the unknown. */
static struct pp_access_site *site_of(struct pp_variable_row *row, uint32_t pc)
{
    struct pp_access_site *unknown = NULL;
    for (struct pp_access_site *site = row->sites; site < row->sites + row->site_count; site++) {
        if (site->pc == pc)
            return site;
        unknown = site->pc ? unknown : site;
    }
    if (row->site_count == PP_MOST_ACCESS_SITES)
        return unknown;
    bool last = row->site_count == PP_MOST_ACCESS_SITES - 1;
    row->sites[row->site_count].pc = last && !unknown ? 0 : pc;
    return &row->sites[row->site_count++];
}

static void take_access(struct variables *all, struct variable *variable, const struct pp_event *event,
                        const struct pp_moment *moment)
{
    struct pp_variable_row *row = &variable->row;
    struct pp_access *access = &row->accesses[(row->writes + row->reads) % PP_KEPT_ACCESSES];
    *access = (struct pp_access){.time_ns = moment->time_ns,
                                 .cycles = moment->cycles,
                                 .pc = variable->pc,
                                 .written = event->detail & PP_DATA_WRITE,
                                 .partial = !(event->detail & PP_DATA_SIZE_BITS)};
    variable->pc = 0;
    if (!access->partial)
        access->value = take_value(row, event->value, 0, all->timed ? moment->time_ns : moment->cycles);
    struct pp_access_site *site = site_of(row, access->pc);
    row->partial += access->partial;
    row->writes += access->written;
    site->writes += access->written;
    row->reads += !access->written;
    site->reads += !access->written;
}

static void take_break(struct variables *all, const struct pp_event *event)
{
    all->breaks += event->kind != PP_EVENT_GAP_BEGIN && event->kind != PP_EVENT_SETTING;
    all->damaged_places += event->kind == PP_EVENT_DAMAGED || event->kind == PP_EVENT_LOST;
    for (size_t i = 0; i < NUMBERS; i++)
        if (all->items[i])
            all->items[i]->pc = 0;
}

static void take_packet(void *state, const struct pp_event *event, const struct pp_moment *moment)
{
    struct variables *all = state;
    unsigned number = event->detail >> PP_DATA_COMPARATOR_SHIFT;
    struct variable *variable = number < NUMBERS ? all->items[number] : NULL;
    if (pp_event_breaks_trace(event))
        take_break(all, event);
    else if (variable && event->kind == PP_EVENT_DATA_VALUE)
        take_access(all, variable, event, moment);
    else if (variable && event->kind == PP_EVENT_DATA_PC)
        variable->pc =
            (event->detail & PP_DATA_SIZE_BITS) == 4 && could_be_code(all->setup.symbols, event->value)
                ? event->value & ~1U
                : 0;
}

static void clear(void *state)
{
    struct variables *all = state;
    for (size_t i = 0; i < NUMBERS; i++) {
        if (!all->items[i])
            continue;
        struct pp_variable_row *row = &all->items[i]->row;
        /* One that is seldom written still holds what it held. */
        *row = (struct pp_variable_row){.watch = row->watch,
                                        .has_value = row->has_value,
                                        .has_range = row->has_value &&
                                                     !isnan(pp_value_number(&row->watch.type, row->latest)),
                                        .latest = row->latest,
                                        .least = row->latest,
                                        .most = row->latest};
    }
    all->breaks = all->damaged_places = 0;
}

static void release(void *state)
{
    struct variables *all = state;
    for (size_t i = 0; i < NUMBERS; i++) {
        if (all->items[i])
            pp_watch_free(&all->items[i]->row.watch);
        free(all->items[i]);
    }
}

static int by_accesses(const void *left, const void *right)
{
    const struct pp_access_site *a = left, *b = right;
    if (a->writes + a->reads != b->writes + b->reads)
        return a->writes + a->reads < b->writes + b->reads ? 1 : -1;
    return a->pc < b->pc ? -1 : a->pc > b->pc;
}

static struct pp_location location_of(struct pp_symbols *symbols, uint32_t pc)
{
    struct pp_location locations[PP_MAX_INLINE_DEPTH];
    if (pc && symbols && pp_symbols_locate(symbols, pc, locations) && *locations[0].function)
        return locations[0];
    const struct pp_function *function = pc && symbols ? pp_symbols_function_at(symbols, pc) : NULL;
    return (struct pp_location){function ? function->name : "", "", 0};
}

static bool fill(struct pp_variable_row *out, const struct pp_variable_row *row, const struct variables *all,
                 struct pp_summary *summary)
{
    *out = *row;
    out->timed = all->timed;
    uint64_t accesses = row->writes + row->reads;
    out->access_count = (size_t)PP_MIN(accesses, PP_KEPT_ACCESSES);
    for (size_t i = 0; i < out->access_count; i++)
        out->accesses[i] = row->accesses[(accesses - out->access_count + i) % PP_KEPT_ACCESSES];
    for (size_t i = 0; i < out->site_count; i++)
        out->sites[i].location = location_of(all->setup.symbols, out->sites[i].pc);
    qsort(out->sites, out->site_count, sizeof *out->sites, by_accesses);

    size_t size = row->watch.type.enumerator_count * sizeof(struct pp_enumerator);
    out->watch.type.enumerators = size ? pp_summary_allocate(summary, size) : NULL;
    if (out->watch.type.enumerators)
        memcpy(out->watch.type.enumerators, row->watch.type.enumerators, size);
    return !size || out->watch.type.enumerators;
}

/* The remains of a damaged packet can read as an access, so one that nobody asked for needs several. */
static bool is_real(const struct variables *all, size_t number)
{
    enum {
        MOST_FALSE_ACCESSES = 2 /* In one damaged place, which may have been before the first of them. */
    };
    const struct variable *variable = all->items[number];
    return variable && (variable->is_named || variable->row.writes + variable->row.reads >
                                                  MOST_FALSE_ACCESSES * (all->damaged_places + 1));
}

static bool summarise(void *state, struct pp_summary *summary)
{
    const struct variables *all = state;
    size_t count = 0;
    for (size_t i = 0; i < NUMBERS; i++)
        count += is_real(all, i);
    if (!count)
        return true;
    struct pp_variable_summary *table = pp_summary_allocate(summary, sizeof *table);
    struct pp_variable_row *rows = pp_summary_allocate(summary, count * sizeof *rows);
    if (!table || !rows)
        return false;
    table->variables = rows;
    bool traced = false;
    for (size_t i = 0; i < NUMBERS; i++) {
        if (is_real(all, i) && !fill(&rows[table->count++], &all->items[i]->row, all, summary))
            return false;
        traced |= is_real(all, i) && all->items[i]->row.site_count;
    }
    summary->variables = table;
    return !traced || !all->breaks ||
           pp_summary_warn(summary, PP_WARN_ACCESSES_LOST,
                           "Trace packets were lost in %" PRIu64
                           " place%s, so accesses to the variables may be missing. A higher --baud, or fewer "
                           "variables, makes room on the link.",
                           all->breaks, all->breaks == 1 ? "" : "s");
}

void pp_access_site_title(const struct pp_access_site *site, char *out, size_t size)
{
    const struct pp_location *at = &site->location;
    if (at->line)
        snprintf(out, size, "%s (%s:%" PRIu32 ")", at->function, pp_path_name(at->file), at->line);
    else if (site->pc)
        snprintf(out, size, "%s%s0x%08" PRIx32, at->function, *at->function ? " at " : "", site->pc);
    else
        snprintf(out, size, "[unknown]");
}

const struct pp_analysis pp_variable_analysis = {
    .wakes_on = wakes_on,
    .size = sizeof(struct variables),
    .release = release,
    .add = add,
    .dated = {.packet = take_packet},
    .clear = clear,
    .summarise = summarise,
};
