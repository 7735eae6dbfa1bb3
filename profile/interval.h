/* interval.h: the arithmetic of shares and their 95% intervals. */
#pragma once
#include "profile/stretches.h"
#include "profile/summary.h"

#define PP_Z_95 1.959964
/* With fewer stretches than this, Student's t would make an interval say nothing. */
#define PP_LEAST_FREEDOM 3

/* The weight of something, and of everything, in each stretch. */
struct pp_series {
    double part[PP_MAX_STRETCHES + 1], whole[PP_MAX_STRETCHES + 1];
    size_t count;
    double samples; /* In all the wholes together. */
};

struct pp_spread {
    double share;
    /* The variance between stretches, over what independent samples would give. 1 if there is no telling. */
    double dispersion;
    double freedom; /* The degrees of freedom behind `dispersion`. */
    double samples;
};

struct pp_spread pp_spread_of(const struct pp_series *series);

/* The variance of the sum of `residuals` over the sum of `wholes`, and its degrees of freedom. */
double pp_ratio_variance(const double *residuals, const double *wholes, size_t count, double *freedom);

/* How many independent samples would be as certain; never more than were taken. */
double pp_effective_samples(const struct pp_spread *spread);

/* Wilson's score interval. */
struct pp_share pp_binomial_interval(double share, double samples);

/* Moves the ends out, no further than 0 and 1. */
struct pp_share pp_widened(struct pp_share share, double below, double above);

/* The normal deviate that is as unlikely as this value of Student's t. */
double pp_normal_from_student(double t, double freedom);
double pp_student_from_normal(double deviate, double freedom);

/* The normal deviate for a value of chi-squared. */
double pp_normal_from_chi_squared(double chi_squared, double freedom);

/* The chance of a normal deviate at least this far from 0. */
double pp_two_sided_chance(double deviate);

/* The likelihood-ratio statistic for `a` and `b` hits, when `a` should have had `a_fraction` of them all. */
double pp_split_deviance(double a, double b, double a_fraction);
