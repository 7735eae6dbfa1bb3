#include "profile/counts/figures.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static const char *const marks[] = {
    [PP_EXACT] = "", [PP_AT_LEAST] = ">=", [PP_AT_MOST] = "<=", [PP_ROUGHLY] = "~"};

static struct pp_count_figure grouped(uint64_t count, enum pp_bound bound)
{
    char digits[24];
    struct pp_count_figure figure = {0};
    int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    int used = snprintf(figure.text, sizeof figure.text, "%s", marks[bound]);
    for (int i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0)
            figure.text[used++] = ',';
        figure.text[used++] = digits[i];
    }
    return figure;
}

struct pp_count_figure pp_count_figure(const struct pp_count *count)
{
    return count->counted ? grouped(count->count, count->bound) : (struct pp_count_figure){"not counted"};
}

struct pp_count_figure pp_quantity_figure(struct pp_quantity quantity)
{
    if (quantity.value >= 999.95 && quantity.value < 0x1p63)
        return grouped((uint64_t)llround(quantity.value), quantity.bound);
    struct pp_count_figure figure;
    snprintf(figure.text, sizeof figure.text, "%s%.4g", marks[quantity.bound], quantity.value);
    return figure;
}

struct pp_count_figure pp_metric_figure(const struct pp_metric *metric, const struct pp_metric_value *value)
{
    struct pp_count_figure figure = {"unknown"};
    if (value->known && strcmp(metric->unit, "%") != 0)
        return pp_quantity_figure(value->quantity);
    if (value->known)
        snprintf(figure.text, sizeof figure.text, "%s%.2f%%", marks[value->quantity.bound],
                 100 * value->quantity.value);
    return figure;
}

const char *pp_metric_unit(const struct pp_metric *metric)
{
    return strcmp(metric->unit, "%") == 0 ? "" : metric->unit;
}

const char *pp_bound_name(enum pp_bound bound)
{
    static const char *const names[] = {
        [PP_EXACT] = "", [PP_AT_LEAST] = "at_least", [PP_AT_MOST] = "at_most", [PP_ROUGHLY] = "roughly"};
    return names[bound];
}
