#include "targets/cortex_m/swo_budget.h"

#include <math.h>

#include "targets/cortex_m/swo_plan.h"

#define USUAL_SAMPLE_LOAD 0.25
#define MOST_SAMPLE_LOAD 0.5
#define STAMPED_SIZE 1.6 /* A sample's five bytes get a timestamp of three. */

enum {
    STEP_DOWN = 4
};

static double stamped_load(uint32_t core_hz, uint32_t baud, uint32_t period_cycles)
{
    return STAMPED_SIZE * pp_swo_link_load(core_hz, baud, period_cycles);
}

uint32_t pp_swo_budget_first_period(uint32_t core_hz, uint32_t baud)
{
    uint32_t period =
        pp_swo_period_at_least((uint64_t)ceil(stamped_load(core_hz, baud, 1) / USUAL_SAMPLE_LOAD));
    return stamped_load(core_hz, baud, period) <= MOST_SAMPLE_LOAD ? period : 0;
}

uint32_t pp_swo_budget_next_period(uint32_t period_cycles)
{
    uint32_t longer = pp_swo_period_at_least((uint64_t)period_cycles * STEP_DOWN);
    return longer >= 2 * period_cycles && period_cycles ? longer : 0;
}
