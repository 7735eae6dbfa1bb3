/* value_plot.h: the least and most of a value in each part of the run. Parts merge as the run grows.
 * Start with one that is all zeros. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    PP_PLOT_BINS = 240
};

struct pp_plot_bin {
    bool filled;
    double least, most, last;
};

struct pp_value_plot {
    struct pp_plot_bin bins[PP_PLOT_BINS];
    size_t count;
    double least, most;
    uint64_t start, width; /* In the unit of the times that it is given. */
};

/* Leaves out a value that is not finite. */
void pp_value_plot_add(struct pp_value_plot *plot, uint64_t time, double value);

/* One of `columns` equal parts of the plot. Where nothing came, the value before holds. */
struct pp_plot_bin pp_value_plot_column(const struct pp_value_plot *plot, size_t column, size_t columns);

/* Which of `levels` equal steps between the plot's least and most a value is on. */
size_t pp_value_plot_level(const struct pp_value_plot *plot, double value, size_t levels);
