#include "profile/value_plot.h"

#include <math.h>

#include "base/array.h"

static struct pp_plot_bin joined(struct pp_plot_bin earlier, struct pp_plot_bin later)
{
    if (!earlier.filled || !later.filled)
        return earlier.filled ? earlier : later;
    return (struct pp_plot_bin){true, fmin(earlier.least, later.least), fmax(earlier.most, later.most),
                                later.last};
}

static void halve(struct pp_value_plot *plot)
{
    for (size_t i = 0; i < PP_PLOT_BINS; i++)
        plot->bins[i] =
            i < PP_PLOT_BINS / 2 ? joined(plot->bins[2 * i], plot->bins[2 * i + 1]) : (struct pp_plot_bin){0};
    plot->count = (plot->count + 1) / 2;
    plot->width *= 2;
}

void pp_value_plot_add(struct pp_value_plot *plot, uint64_t time, double value)
{
    if (!isfinite(value))
        return;
    if (!plot->count) {
        plot->start = time;
        plot->width = 1;
    }
    uint64_t elapsed = time - PP_MIN(plot->start, time);
    while (elapsed / plot->width >= PP_PLOT_BINS)
        halve(plot);
    size_t index = (size_t)(elapsed / plot->width);
    plot->bins[index] = joined(plot->bins[index], (struct pp_plot_bin){true, value, value, value});
    plot->count = PP_MAX(plot->count, index + 1);
    plot->least = plot->count == 1 ? plot->bins[0].least : fmin(plot->least, value);
    plot->most = plot->count == 1 ? plot->bins[0].most : fmax(plot->most, value);
}

struct pp_plot_bin pp_value_plot_column(const struct pp_value_plot *plot, size_t column, size_t columns)
{
    size_t first = column * plot->count / columns;
    size_t end = PP_MAX((column + 1) * plot->count / columns, first + 1);
    struct pp_plot_bin bin = {0};
    for (size_t i = first; i < end; i++)
        bin = joined(bin, plot->bins[i]);
    while (!bin.filled && first-- > 0) {
        double held = plot->bins[first].last;
        bin = (struct pp_plot_bin){plot->bins[first].filled, held, held, held};
    }
    return bin;
}

/* Halved, so that the widest range of doubles does not overflow. */
size_t pp_value_plot_level(const struct pp_value_plot *plot, double value, size_t levels)
{
    double range = plot->most / 2 - plot->least / 2;
    double fraction = range > 0 ? (value / 2 - plot->least / 2) / range : 0;
    return (size_t)fmin(fraction * (double)levels, (double)(levels - 1));
}
