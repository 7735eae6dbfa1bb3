/* measure.h: a figure with its error, and what can be said of it at a higher confidence than 95%.
 * docs/ci.md has the method. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

struct pp_measure {
    double value;
    double below, above; /* How far its 95% interval reaches. INFINITY where nothing bounds it. */
    double freedom;      /* The degrees of freedom behind them; 0 if they are not estimated from a spread. */
    bool is_share;
};

/* An end may be infinite. */
struct pp_range {
    double value, low, high;
};

/* The normal deviate which any of so many figures passes, on one side, once in a thousand times. */
double pp_deviate_for(size_t figures);

struct pp_range pp_measure_range(const struct pp_measure *measure, double deviate);

/* Of `after` less `before`. */
struct pp_range pp_measure_change(const struct pp_measure *before, const struct pp_measure *after,
                                  double deviate);
