/* A task's share is the time for which it was the current one, less its part of the time in handlers. Each of
 * those comes from the trace where that is whole, and from polling where it is not. */
#include "profile/task_counts.h"

#include <math.h>

#include "profile/interval.h"

/* The trace is used if it covers this much of the run, and has no more than this in doubt. */
static const double LEAST_TRACED = 0.5, MOST_UNKNOWN = 0.02;

/* A timestamp that waited for the link moves some cycles from one task to the next. */
static const double STAMP_ALLOWANCE = 0.01;

/* So many samples in handlers weigh as much as dividing the interrupts by time. */
static const double SAMPLES_LIKE_TIME = 100;

enum {
    LEAST_SIGHTINGS = 20 /* With fewer, polling says less than any trace. */
};

struct totals {
    double cycles, handler_cycles, unclocked_cycles;
    double interrupted; /* Polled samples. */
    double likely_interrupted;
    double steady;    /* The fraction of the polled samples around which the task stayed the same. */
    unsigned sleeper; /* Whose the unclocked sleep is. */
};

/* A brief task can fall between the bursts, and then their spread shows nothing. So the polls count for no
 * more than `most_samples` independent ones. */
static struct pp_share polled_share(const struct pp_stretches *stretches, enum pp_channel channel,
                                    size_t unit, double most_samples)
{
    struct pp_series series = {.count = stretches->open + 1};
    for (size_t i = 0; i < series.count; i++) {
        series.part[i] = pp_stretch_weight(&stretches->items[i], channel, unit);
        series.whole[i] = stretches->items[i].channels[channel].total;
        series.samples += series.whole[i];
    }
    if (series.samples <= 0)
        return (struct pp_share){0, 0, 1};
    struct pp_spread spread = pp_spread_of(&series);
    return pp_binomial_interval(spread.share, fmin(pp_effective_samples(&spread), most_samples));
}

static struct totals add_up(const struct pp_task_counts *counts, const struct pp_task_names *names,
                            uint32_t clock_hz)
{
    struct totals totals = {.unclocked_cycles = (double)counts->unclocked_us * clock_hz / 1e6};
    totals.cycles = totals.unclocked_cycles;
    totals.steady = 1 - (double)counts->dropped / fmax((double)counts->polled, 1);
    for (unsigned task = 0; task < PP_MOST_TASKS; task++) {
        const struct pp_task_count *count = &counts->tasks[task];
        totals.cycles += (double)count->cycles;
        totals.handler_cycles += (double)count->handler_cycles;
        totals.interrupted += (double)count->interrupted + (double)count->maybe_interrupted / 2;
        totals.likely_interrupted += count->likely_interrupted;
        totals.sleeper = names->idle[task] ? task : totals.sleeper;
    }
    return totals;
}

static bool trace_serves(const struct pp_task_counts *counts, const struct totals *totals,
                         const struct pp_summary *summary)
{
    double run_cycles = (summary->duration_s - summary->gap_s) * summary->clock_hz;
    bool whole = totals->cycles >= LEAST_TRACED * run_cycles &&
                 (double)counts->unknown_cycles <= MOST_UNKNOWN * totals->cycles;
    return counts->switches && totals->cycles > 0 && (whole || counts->sightings < LEAST_SIGHTINGS);
}

static struct pp_share traced_share(const struct pp_task_counts *counts, const struct totals *totals,
                                    unsigned task)
{
    double cycles =
        (double)counts->tasks[task].cycles + (task == totals->sleeper ? totals->unclocked_cycles : 0);
    double unknown = (double)counts->unknown_cycles, all = totals->cycles + unknown;
    struct pp_share share = {cycles / totals->cycles, cycles / all, (cycles + unknown) / all};
    double allowance = STAMP_ALLOWANCE * share.value * (1 - share.value);
    if (totals->unclocked_cycles > 0)
        allowance += counts->clock_error * (task == totals->sleeper ? 1 - share.value : share.value);
    return pp_widened(share, allowance, allowance);
}

/* Which part of the time in handlers fell in a task. Samples are few, and on a slow probe their reads are far
 * apart. So it goes by the task's time in each step, until enough steady samples say otherwise. The interval
 * is that of the samples alone. */
static struct pp_share part_of_interrupts(const struct pp_task_count *count, const struct totals *totals,
                                          double time_share)
{
    double likely =
        totals->likely_interrupted > 0 ? count->likely_interrupted / totals->likely_interrupted : time_share;
    if (totals->interrupted <= 0)
        return (struct pp_share){likely, 0, 1};
    double doubtful = (double)count->maybe_interrupted / 2 / totals->interrupted;
    double sampled = fmin((double)count->interrupted / totals->interrupted + doubtful, 1);
    struct pp_share part = pp_widened(pp_binomial_interval(sampled, totals->interrupted), doubtful, doubtful);
    double weight = totals->interrupted * totals->steady * totals->steady;
    part.value = (sampled * weight + likely * SAMPLES_LIKE_TIME) / (weight + SAMPLES_LIKE_TIME);
    return (struct pp_share){part.value, fmin(part.low, part.value), fmax(part.high, part.value)};
}

static struct pp_share less_interrupts(struct pp_share time, struct pp_share all, struct pp_share part)
{
    double taken = fmin(all.value * part.value, time.value), value = time.value - taken;
    double below = hypot(time.value - time.low, all.high * part.high - taken);
    double above = hypot(time.high - time.value, taken - all.low * part.low);
    return (struct pp_share){value, fmax(value - below, 0), fmin(value + above, time.high)};
}

/* Late timestamps lengthen handlers, so their traced time must agree with the polled one. */
static void estimate_interrupts(const struct pp_task_counts *counts, const struct totals *totals,
                                struct pp_task_summary *table)
{
    table->interrupts = polled_share(&counts->stretches, PP_POLLS_BY_MODE, 1, INFINITY);
    if (!table->traced || totals->handler_cycles <= 0)
        return;
    double traced = totals->handler_cycles / totals->cycles;
    double width = table->interrupts.high - table->interrupts.low;
    table->interrupts_traced = fabs(traced - table->interrupts.value) <= width;
    if (table->interrupts_traced)
        table->interrupts = (struct pp_share){traced, traced, traced};
}

static struct pp_share share_of(const struct pp_task_counts *counts, const struct totals *totals,
                                const struct pp_task_summary *table, unsigned task)
{
    const struct pp_task_count *count = &counts->tasks[task];
    struct pp_share time =
        table->traced ? traced_share(counts, totals, task)
                      : polled_share(&counts->stretches, PP_POLLS_BY_TASK, task, (double)counts->sightings);
    if (!table->interrupts_traced)
        return less_interrupts(time, table->interrupts, part_of_interrupts(count, totals, time.value));
    double part = (double)count->handler_cycles / totals->handler_cycles;
    return less_interrupts(time, table->interrupts, (struct pp_share){part, part, part});
}

void pp_task_counts_estimate(const struct pp_task_counts *counts, const struct pp_task_names *names,
                             const struct pp_summary *summary, struct pp_task_summary *table,
                             uint16_t numbers[PP_MOST_TASKS])
{
    struct totals totals = add_up(counts, names, summary->clock_hz);
    table->traced = trace_serves(counts, &totals, summary);
    table->switches = counts->switches;
    table->breaks = counts->breaks;
    table->polled = counts->polled;
    table->dropped = counts->dropped;
    estimate_interrupts(counts, &totals, table);
    for (unsigned task = 0; task < PP_MOST_TASKS; task++) {
        const struct pp_task_count *count = &counts->tasks[task];
        if (!count->polls && !count->switches && !count->cycles)
            continue;
        numbers[table->count] = (uint16_t)task;
        struct pp_task_row *row = &table->tasks[table->count++];
        *row = (struct pp_task_row){
            /* Before its first task, a kernel has not started, and the firmware is anything but idle. */
            .idle = task == PP_NO_TASK ? *names->names[1] : names->idle[task],
            .samples = table->traced && count->swo_samples ? count->swo_samples : count->polls,
            .share = share_of(counts, &totals, table, task),
            .switches = count->switches,
            .longest_run_cycles = count->longest_run,
            .longest_out_cycles = count->longest_out,
            .out_cycles = count->out_cycles,
        };
        if (row->idle)
            table->idle =
                (struct pp_share){table->idle.value + row->share.value, table->idle.low + row->share.low,
                                  fmin(table->idle.high + row->share.high, 1)};
    }
}
