#include "profile/aliasing.h"

#include <math.h>
#include <stdlib.h>

/* The chance of a false finding in a whole profile, however many functions it has. */
static const double BEYOND_DOUBT = 0.001;
/* The chance that is enough for one function, once other evidence shows that it is locked. */
static const double CONFIRMING = 0.005;
static const double SUSPICIOUS = 0.01;

/* In a long run any difference is significant. One below this fraction of the share only widens its interval.
 */
static const double MATERIAL_FRACTION = 0.02;
/* If this much of all the time is misplaced, the sampler is locked to the main activity. */
static const double PERVASIVE_SHARE = 0.05;

/* A locked sampler gives nearly the same count in every stretch. Unlocked ones fall below 1 too, on code
 * whose rounds are longer than the period, but only code that keeps strict time comes near 0. */
static const double EVEN_DISPERSION = 0.4;
static const double CLOCKWORK_DISPERSION = 0.1;
static const double LEAST_DISPERSION_FREEDOM = 5;

/* On PCs with very few hits, the deviance averages up to this much more than chi-squared. */
static const double SPARSE_DEVIANCE = 1.4;

/* Reads that each take a round trip can all wait for the host's millisecond, and so keep step with a tick.
 * Those of a block cover that millisecond wherever it starts. */
static const double SPARSE_READS_PER_S = 5000;
static const double FINEST_SAMPLES = 0.1; /* The fraction on the rarest PCs, which outweighs strays. */
static const double RUNS_PER_ROUND = 2;

static double sum(const double *values, size_t count)
{
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += values[i];
    return total;
}

/* The two samplers over the stretches that have both. */
struct pairing {
    double swo_share, swo_samples;
    double polled_share, polled_samples;
    double variance, freedom; /* Of the difference, from its spread. */
};

static struct pairing pair_by_stretch(const struct pp_series *swo, const struct pp_series *polled)
{
    struct pairing pairing = {0};
    double excess[PP_MAX_STRETCHES + 1] = {0}, reads[PP_MAX_STRETCHES + 1] = {0};
    double hits = 0, expected_hits = 0, swo_weight = 0;
    for (size_t i = 0; i < swo->count; i++) {
        if (swo->whole[i] <= 0 || polled->whole[i] <= 0)
            continue;
        double expected = polled->whole[i] * swo->part[i] / swo->whole[i];
        reads[i] = polled->whole[i];
        excess[i] = polled->part[i] - expected;
        hits += polled->part[i];
        expected_hits += expected;
        swo_weight += swo->whole[i];
    }
    if (swo_weight <= 0)
        return pairing;
    pairing.polled_samples = sum(reads, swo->count);
    pairing.polled_share = fmin(hits / pairing.polled_samples, 1);
    pairing.swo_samples = swo->samples * swo_weight / sum(swo->whole, swo->count);
    pairing.swo_share = fmin(expected_hits / pairing.polled_samples, 1);
    for (size_t i = 0; i < swo->count; i++)
        excess[i] -= reads[i] * (pairing.polled_share - pairing.swo_share);
    pairing.variance = pp_ratio_variance(excess, reads, swo->count, &pairing.freedom);
    return pairing;
}

/* The likelihood ratio holds for a handful of hits, and for none, where a normal approximation fails. */
static double binomial_deviance(const struct pairing *p)
{
    double polled_fraction = p->polled_samples / (p->polled_samples + p->swo_samples);
    return pp_split_deviance(p->polled_share * p->polled_samples, p->swo_share * p->swo_samples,
                             polled_fraction) +
           pp_split_deviance((1 - p->polled_share) * p->polled_samples, (1 - p->swo_share) * p->swo_samples,
                             polled_fraction);
}

struct pp_evidence pp_aliasing_compare(const struct pp_series *swo, const struct pp_series *polled,
                                       double swo_error)
{
    struct pp_evidence evidence = {.chance = 1, .clustering = 1, .pc_chance = 1};
    struct pairing p = pair_by_stretch(swo, polled);
    if (p.polled_samples <= 0 || p.swo_samples <= 0)
        return evidence;
    struct pp_spread spread = pp_spread_of(swo);
    evidence.swo_dispersion = spread.dispersion;
    evidence.swo_freedom = spread.freedom;
    evidence.difference = p.polled_share - p.swo_share;
    evidence.material =
        fabs(evidence.difference) > MATERIAL_FRACTION * fmin(p.swo_share, 1 - p.swo_share) + swo_error;

    double binomial_variance = p.polled_share * (1 - p.polled_share) / p.polled_samples +
                               p.swo_share * (1 - p.swo_share) / p.swo_samples;
    if (binomial_variance > 0)
        evidence.clustering = fmax(p.variance / binomial_variance, 1);
    double t = sqrt(binomial_deviance(&p) / evidence.clustering);
    evidence.chance = pp_two_sided_chance(pp_normal_from_student(t, p.freedom));
    return evidence;
}

struct pc_comparison {
    double hits[PP_SAMPLERS];
    double deviance, distance, pcs;
};

static void compare_pc(struct pc_comparison *unit, double swo_hits, double polled_hits)
{
    double swo_total = unit->hits[PP_SAMPLER_SWO], polled_total = unit->hits[PP_SAMPLER_POLLING];
    if (swo_total <= 0 || polled_total <= 0)
        return;
    unit->deviance += pp_split_deviance(swo_hits, polled_hits, swo_total / (swo_total + polled_total));
    unit->distance += fabs(swo_hits / swo_total - polled_hits / polled_total) / 2;
    unit->pcs++;
}

static void compare_all_pcs(const struct pp_ledger *ledger, struct pc_comparison *units)
{
    for (size_t sampler = 0; sampler < PP_SAMPLERS; sampler++)
        for (size_t unit = PP_UNIT_FIRST_AREA; unit < ledger->unit_count; unit++)
            units[unit].hits[sampler] = (double)pp_tally_of_unit(&ledger->tallies[sampler], unit);
    const struct pp_pc_counts *swo = &ledger->tallies[PP_SAMPLER_SWO].pcs;
    const struct pp_pc_counts *polled = &ledger->tallies[PP_SAMPLER_POLLING].pcs;
    struct pp_site site;
    for (size_t cursor = 0; pp_pc_counts_next(swo, &cursor, &site);)
        if (units[site.unit].hits[PP_SAMPLER_POLLING] > 0)
            compare_pc(&units[site.unit], (double)site.samples,
                       (double)pp_pc_counts_get(polled, site.address).samples);
    for (size_t cursor = 0; pp_pc_counts_next(polled, &cursor, &site);)
        if (!pp_pc_counts_get(swo, site.address).unit)
            compare_pc(&units[site.unit], 0, (double)site.samples);
}

bool pp_aliasing_compare_pcs(const struct pp_ledger *ledger, struct pp_evidence *evidence)
{
    struct pc_comparison *units = calloc(ledger->unit_count, sizeof *units);
    if (!units)
        return false;
    compare_all_pcs(ledger, units);
    for (size_t i = 0; i < ledger->unit_count; i++) {
        if (units[i].pcs < 2)
            continue;
        double chi_squared = units[i].deviance / (SPARSE_DEVIANCE * evidence[i].clustering);
        evidence[i].pc_chance =
            pp_two_sided_chance(pp_normal_from_chi_squared(chi_squared, units[i].pcs - 1));
        if (evidence[i].pc_chance < SUSPICIOUS)
            evidence[i].pc_doubt = units[i].distance;
    }
    free(units);
    return true;
}

/* A locked sampler visits a few places in the code's round, and is off by less than one of them for each run
 * of a function. No PC gets less than one place's share, so the rare PCs show how fine the places are. */
double pp_aliasing_reach(const struct pp_ledger_view *view)
{
    double polled_samples = 0;
    for (size_t i = 0; i < view->stretch_count; i++)
        polled_samples += view->stretches[i]->channels[PP_CHANNEL_BESIDE].total;
    const struct pp_tally *swo = &view->ledger->tallies[PP_SAMPLER_SWO];
    if (polled_samples >= SPARSE_READS_PER_S * (double)view->times.swo_ns / 1e9 || swo->total == swo->sleep)
        return 1;
    double by_magnitude[64] = {0};
    struct pp_site site;
    for (size_t cursor = 0; pp_pc_counts_next(&swo->pcs, &cursor, &site);)
        by_magnitude[63 - __builtin_clzll(site.samples)] += (double)site.samples;
    int magnitude = 0;
    for (double finer = 0; finer < FINEST_SAMPLES * (double)(swo->total - swo->sleep) && magnitude < 64;)
        finer += by_magnitude[magnitude++];
    return fmin(RUNS_PER_ROUND * ldexp(1, magnitude) / (double)swo->total, 1);
}

static bool disperses_below(const struct pp_evidence *evidence, double dispersion)
{
    return evidence->swo_freedom >= LEAST_DISPERSION_FREEDOM && evidence->swo_dispersion < dispersion;
}

static enum pp_verdict judge_alone(const struct pp_evidence *evidence, double beyond_doubt)
{
    bool pcs_differ = evidence->pc_chance < beyond_doubt;
    bool locked = pcs_differ && disperses_below(evidence, EVEN_DISPERSION);
    if (evidence->material && !evidence->beyond_swo &&
        evidence->chance < (locked ? CONFIRMING : beyond_doubt))
        return PP_VERDICT_ALIASED;
    if (pcs_differ || evidence->chance < SUSPICIOUS || disperses_below(evidence, CLOCKWORK_DISPERSION))
        return PP_VERDICT_SUSPECT;
    return PP_VERDICT_CLEAR;
}

bool pp_aliasing_judge(const struct pp_evidence *evidence, size_t count, size_t tested,
                       enum pp_verdict *verdicts)
{
    double beyond_doubt = BEYOND_DOUBT / fmax((double)tested, 1);
    bool polling_is_locked = false;
    for (size_t i = 0; i < count; i++)
        polling_is_locked |= evidence[i].beyond_swo && evidence[i].chance < beyond_doubt;
    double misplaced_share = 0;
    for (size_t i = 0; i < count; i++) {
        verdicts[i] = polling_is_locked ? PP_VERDICT_SUSPECT : judge_alone(&evidence[i], beyond_doubt);
        if (verdicts[i] == PP_VERDICT_ALIASED)
            misplaced_share += fabs(evidence[i].difference) / 2;
    }
    if (misplaced_share <= 0)
        return false;
    for (size_t i = 0; i < count; i++) {
        if (misplaced_share > PERVASIVE_SHARE)
            verdicts[i] = PP_VERDICT_ALIASED;
        else if (verdicts[i] == PP_VERDICT_CLEAR)
            verdicts[i] = PP_VERDICT_SUSPECT;
    }
    return true;
}
