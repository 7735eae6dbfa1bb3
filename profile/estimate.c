#include "profile/estimate.h"

#include <math.h>
#include <stdlib.h>

#include "profile/aliasing.h"

/* Samples are not lost at random: a busy link drops more. The odds of a function among the lost ones are
 * taken to be within this factor of its odds among those that arrived. */
static const double LOST_ODDS_FACTOR = 2;

/* A core that stops its clock in sleep can still be sampled asleep just before it does. */
static const double STRAY_SLEEP_FRACTION = 0.01;

static enum pp_sampler choose_method(const struct pp_ledger_view *view)
{
    const struct pp_tally *tallies = view->ledger->tallies;
    if (!tallies[PP_SAMPLER_SWO].total)
        return PP_SAMPLER_POLLING;
    bool swo_covers_half = view->ledger->timed
                               ? view->times.swo_ns >= view->times.sampled_ns - view->times.swo_ns
                               : tallies[PP_SAMPLER_SWO].total >= tallies[PP_SAMPLER_POLLING].total;
    return swo_covers_half || !tallies[PP_SAMPLER_POLLING].total ? PP_SAMPLER_SWO : PP_SAMPLER_POLLING;
}

static double lost_fraction(const struct pp_ledger *ledger, enum pp_sampler method)
{
    if (method != PP_SAMPLER_SWO)
        return 0;
    double lost =
        (double)(ledger->lost_in_chip + ledger->lost_in_probe + ledger->lost_in_host + ledger->damaged);
    return lost / (lost + (double)ledger->tallies[method].total);
}

static void add_wholes(const struct pp_estimates *estimates, enum pp_channel channel,
                       struct pp_series *series)
{
    series->count = estimates->view->stretch_count;
    for (size_t i = 0; i < series->count; i++) {
        const struct pp_stretch *stretch = estimates->view->stretches[i];
        double left_out = estimates->awake ? pp_stretch_weight(stretch, channel, PP_UNIT_SLEEP) : 0;
        double whole = fmax(stretch->channels[channel].total - left_out, 0);
        series->whole[i] += whole;
        series->samples += whole;
    }
}

static void add_parts(const struct pp_estimates *estimates, enum pp_channel channel, size_t unit,
                      struct pp_series *series)
{
    if (unit == PP_UNIT_SLEEP && estimates->awake)
        return;
    for (size_t i = 0; i < series->count; i++) {
        const struct pp_stretch *stretch = estimates->view->stretches[i];
        series->part[i] += pp_stretch_weight(stretch, channel, unit);
        if (unit == PP_UNIT_SLEEP && channel == PP_CHANNEL_SWO)
            series->part[i] += stretch->unclocked_s * estimates->unclocked_weight_per_s;
        if (unit == PP_UNIT_SLEEP && channel == PP_CHANNEL_BESIDE)
            series->part[i] += estimates->beside_sleep_added[i];
    }
}

static void add_method_parts(const struct pp_estimates *estimates, size_t unit, struct pp_series *series)
{
    if (estimates->method == PP_SAMPLER_SWO) {
        add_parts(estimates, PP_CHANNEL_SWO, unit, series);
    } else {
        add_parts(estimates, PP_CHANNEL_BESIDE, unit, series);
        add_parts(estimates, PP_CHANNEL_ALONE, unit, series);
    }
}

/* When all sleep is unclocked, the load comes from counting cycles and cannot alias, but polling can keep
 * step with the wakings. So the polled samples are given SWO's load, and only say how the time awake divides.
 */
static void give_polling_the_counted_load(struct pp_estimates *estimates)
{
    struct pp_series *beside = &estimates->beside;
    for (size_t i = 0; i < beside->count; i++) {
        const struct pp_stretch *stretch = estimates->view->stretches[i];
        double swo_awake = stretch->channels[PP_CHANNEL_SWO].total -
                           pp_stretch_weight(stretch, PP_CHANNEL_SWO, PP_UNIT_SLEEP);
        if (swo_awake <= 0)
            continue;
        double polled_awake = beside->whole[i] - pp_stretch_weight(stretch, PP_CHANNEL_BESIDE, PP_UNIT_SLEEP);
        double whole = polled_awake * estimates->samples.whole[i] / swo_awake;
        estimates->beside_sleep_added[i] = whole - beside->whole[i];
        beside->whole[i] = whole;
    }
    beside->samples = 0;
    for (size_t i = 0; i < beside->count; i++)
        beside->samples += beside->whole[i];
}

/* Unclocked sleep counts as the samples that it would have given, had as many of them been lost. */
static void prepare_swo(struct pp_estimates *estimates)
{
    const struct pp_ledger *ledger = estimates->view->ledger;
    const struct pp_tally *tally = &ledger->tallies[PP_SAMPLER_SWO];
    struct pp_series *series = &estimates->samples;
    add_wholes(estimates, PP_CHANNEL_BESIDE, &estimates->beside);
    estimates->polled_beside = estimates->beside.samples > 0;
    add_wholes(estimates, PP_CHANNEL_SWO, series);
    double clocked_weight = series->samples;
    series->samples = (double)(tally->total - (estimates->awake ? tally->sleep : 0));
    if (estimates->awake || clocked_weight <= 0)
        return;

    estimates->unclocked_weight_per_s = pp_pace_weight_per_s(&ledger->pace) * (1 - estimates->lost_fraction);
    double unclocked_weight = 0;
    for (size_t i = 0; i < series->count; i++) {
        double weight = estimates->view->stretches[i]->unclocked_s * estimates->unclocked_weight_per_s;
        series->whole[i] += weight;
        unclocked_weight += weight;
    }
    estimates->unclocked_share = unclocked_weight / (clocked_weight + unclocked_weight);
    series->samples *= 1 + unclocked_weight / clocked_weight;
    if (unclocked_weight > 0 && (double)tally->sleep <= STRAY_SLEEP_FRACTION * (double)tally->total)
        give_polling_the_counted_load(estimates);
}

static struct pp_estimate estimate_from(const struct pp_series *series)
{
    struct pp_spread spread = pp_spread_of(series);
    double effective_samples = pp_effective_samples(&spread);
    return (struct pp_estimate){.share = pp_binomial_interval(spread.share, effective_samples),
                                .drawn_samples = spread.samples,
                                .effective_samples = effective_samples};
}

static struct pp_series beside_series(const struct pp_estimates *estimates, size_t unit)
{
    struct pp_series series = estimates->beside;
    add_parts(estimates, PP_CHANNEL_BESIDE, unit, &series);
    return series;
}

/* The time awake is its cycles over the clock, so the clock's error carries over to every share. */
static double clock_allowance(const struct pp_estimates *estimates, size_t unit, double share)
{
    double awake_share = unit == PP_UNIT_SLEEP ? 1 - share : share;
    return awake_share * estimates->unclocked_share * estimates->view->ledger->pace.clock_error;
}

static double loss_allowance(const struct pp_estimates *estimates, double share, double odds_factor)
{
    double share_of_lost = share * odds_factor / (1 - share + share * odds_factor);
    return estimates->lost_fraction * fabs(share_of_lost - share);
}

/* The aliased units take their polled shares, and the others divide the rest as their SWO samples do. */
static void take_polled_shares(struct pp_estimates *estimates, enum pp_verdict *verdicts)
{
    size_t count = estimates->view->ledger->unit_count;
    double swo_rest = 0, polled_rest = 0;
    for (size_t unit = 0; unit < count; unit++) {
        if (verdicts[unit] == PP_VERDICT_ALIASED)
            continue;
        struct pp_series series = beside_series(estimates, unit);
        polled_rest += pp_spread_of(&series).share;
        swo_rest += estimates->units[unit].swo_share;
    }
    for (size_t unit = 0; unit < count; unit++) {
        struct pp_estimate *estimate = &estimates->units[unit];
        double swo_share = estimate->swo_share;
        if (verdicts[unit] != PP_VERDICT_ALIASED && swo_rest > 0) {
            estimate->share =
                pp_binomial_interval(swo_share * polled_rest / swo_rest, estimate->effective_samples);
            continue;
        }
        struct pp_series series = beside_series(estimates, unit);
        *estimate = estimate_from(&series);
        estimate->swo_share = swo_share;
        estimate->from_polling = true;
        verdicts[unit] = PP_VERDICT_ALIASED;
    }
}

/* With no sign of locking, an interval reaches towards the polled share by up to its own half width. With
 * any sign, it takes in the whole of the polled interval. */
static void allow_for_aliasing(struct pp_estimates *estimates, size_t unit,
                               const struct pp_evidence *evidence, enum pp_verdict verdict)
{
    struct pp_estimate *estimate = &estimates->units[unit];
    struct pp_share share = estimate->share;
    if (verdict == PP_VERDICT_CLEAR) {
        estimate->below = fmin(fmax(-evidence->difference, 0), share.value - share.low);
        estimate->above = fmin(fmax(evidence->difference, 0), share.high - share.value);
    } else if (verdict == PP_VERDICT_SUSPECT) {
        struct pp_series series = beside_series(estimates, unit);
        struct pp_share polled = estimate_from(&series).share;
        estimate->below = fmax(share.low - polled.low, 0);
        estimate->above = fmax(polled.high - share.high, 0);
        estimate->pc_doubt = evidence->pc_doubt;
    }
}

static size_t gather_evidence(const struct pp_estimates *estimates, struct pp_evidence *evidence)
{
    size_t tested = 0;
    double reach = pp_aliasing_reach(estimates->view);
    for (size_t unit = 0; unit < estimates->view->ledger->unit_count; unit++) {
        struct pp_series swo = estimates->samples, polled = beside_series(estimates, unit);
        add_parts(estimates, PP_CHANNEL_SWO, unit, &swo);
        double swo_share = estimates->units[unit].swo_share;
        evidence[unit] = pp_aliasing_compare(&swo, &polled, clock_allowance(estimates, unit, swo_share));
        evidence[unit].beyond_swo = fabs(evidence[unit].difference) > reach;
        tested += swo_share > 0 || evidence[unit].difference > 0;
    }
    return tested;
}

static bool check_against_polling(struct pp_estimates *estimates)
{
    const struct pp_ledger *ledger = estimates->view->ledger;
    struct pp_evidence *evidence = calloc(ledger->unit_count, sizeof *evidence);
    enum pp_verdict *verdicts = calloc(ledger->unit_count, sizeof *verdicts);
    bool ok = evidence && verdicts;
    size_t tested = ok ? gather_evidence(estimates, evidence) : 0;
    ok = ok && pp_aliasing_compare_pcs(ledger, evidence);
    if (ok) {
        estimates->aliased = pp_aliasing_judge(evidence, ledger->unit_count, tested, verdicts);
        if (estimates->aliased)
            take_polled_shares(estimates, verdicts);
        for (size_t unit = 0; unit < ledger->unit_count; unit++)
            allow_for_aliasing(estimates, unit, &evidence[unit], verdicts[unit]);
    }
    free(evidence);
    free(verdicts);
    return ok;
}

static void finish_interval(struct pp_estimates *estimates, size_t unit)
{
    struct pp_estimate *estimate = &estimates->units[unit];
    if (estimate->from_polling)
        return;
    /* Unclocked sleep loses nothing, so loss can only move time among the clocked rest. */
    double clocked = 1 - estimates->unclocked_share;
    double value = estimate->share.value;
    double clocked_value = unit == PP_UNIT_SLEEP ? value - estimates->unclocked_share : value;
    double of_clocked = fmin(fmax(clocked_value / clocked, 0), 1);
    double for_clock = clock_allowance(estimates, unit, value);
    estimate->below += for_clock + clocked * loss_allowance(estimates, of_clocked, 1 / LOST_ODDS_FACTOR);
    estimate->above += for_clock + clocked * loss_allowance(estimates, of_clocked, LOST_ODDS_FACTOR);
    estimate->share = pp_widened(estimate->share, estimate->below, estimate->above);
}

bool pp_estimates_make(struct pp_estimates *estimates, const struct pp_ledger_view *view, bool awake)
{
    size_t count = view->ledger->unit_count;
    *estimates = (struct pp_estimates){.view = view, .method = choose_method(view), .awake = awake};
    estimates->units = calloc(count, sizeof *estimates->units);
    if (!estimates->units)
        return false;
    estimates->lost_fraction = lost_fraction(view->ledger, estimates->method);
    if (estimates->method == PP_SAMPLER_SWO) {
        prepare_swo(estimates);
    } else {
        add_wholes(estimates, PP_CHANNEL_BESIDE, &estimates->samples);
        add_wholes(estimates, PP_CHANNEL_ALONE, &estimates->samples);
    }
    for (size_t unit = 0; unit < count; unit++) {
        struct pp_series series = estimates->samples;
        add_method_parts(estimates, unit, &series);
        estimates->units[unit] = estimate_from(&series);
        estimates->units[unit].swo_share = estimates->units[unit].share.value;
    }
    if (estimates->beside.samples > 0 && !check_against_polling(estimates))
        return false;
    for (size_t unit = 0; unit < count; unit++)
        finish_interval(estimates, unit);
    return true;
}

void pp_estimates_free(struct pp_estimates *estimates)
{
    free(estimates->units);
    estimates->units = NULL;
}

struct pp_estimate pp_estimates_join(const struct pp_estimates *estimates, const uint32_t *units,
                                     size_t count)
{
    if (count == 1)
        return estimates->units[units[0]];
    struct pp_series series = estimates->samples;
    struct pp_estimate sum = {0};
    for (size_t i = 0; i < count; i++) {
        const struct pp_estimate *part = &estimates->units[units[i]];
        const struct pp_share *share = &part->share;
        add_method_parts(estimates, units[i], &series);
        sum.share.value += share->value;
        sum.below = hypot(sum.below, part->from_polling ? share->value - share->low : part->below);
        sum.above = hypot(sum.above, part->from_polling ? share->high - share->value : part->above);
        sum.from_polling |= part->from_polling;
    }
    sum.drawn_samples = series.samples;
    sum.effective_samples = estimate_from(&series).effective_samples;
    sum.share =
        pp_widened(pp_binomial_interval(sum.share.value, sum.effective_samples), sum.below, sum.above);
    return sum;
}
