#include "formats/import/dsview_rows.h"

#include "base/array.h"
#include "formats/import/text_lines.h"

static const double latest_ns = 1e18;

struct pp_dsview_clock pp_dsview_clock(struct pp_slice head)
{
    static const struct {
        const char *mark;
        double ns;
    } units[] = {{"[ns]", 1}, {"[us]", 1e3}, {"[ms]", 1e6}, {"[s]", 1e9}};
    struct pp_slice line;
    for (int i = 0; i < PP_TITLE_LINES && pp_text_head_next(&head, &line); i++) {
        for (size_t unit = 0; unit < PP_COUNT(units); unit++) {
            if (pp_slice_after(line, units[unit].mark).at)
                return (struct pp_dsview_clock){.unit_ns = units[unit].ns};
        }
    }
    return (struct pp_dsview_clock){.unit_ns = 1};
}

uint64_t pp_dsview_time_ns(struct pp_dsview_clock *clock, double time)
{
    double ns = PP_MAX(PP_MIN(time * clock->unit_ns, latest_ns), -latest_ns);
    if (!clock->has_begun)
        clock->origin_ns = PP_MIN(ns, 0);
    clock->has_begun = true;
    return (uint64_t)(PP_MIN(PP_MAX(ns - clock->origin_ns, 0), latest_ns) + 0.5);
}

bool pp_dsview_row_begin(struct pp_slice *line, char separator, double *time)
{
    uint64_t id = 0;
    struct pp_slice cell = pp_cell_next(line, separator);
    return pp_slice_take_decimal(&cell, &id) && cell.size == 0 && line->at &&
           pp_slice_number(pp_cell_next(line, separator), time) && line->at;
}
