#include "targets/cortex_m/loss_ledger.h"

#include <math.h>

#include "base/array.h"

static size_t count_down(size_t steps_left, bool happened, size_t steps)
{
    return happened ? steps : steps_left - (steps_left != 0);
}

static double write_off(struct pp_loss_ledger *ledger, bool last)
{
    ledger->recent_missing[ledger->steps++ % PP_COUNT(ledger->recent_missing)] = ledger->missing;
    double lasting = ledger->missing;
    for (size_t i = 0; i < PP_COUNT(ledger->recent_missing) && !last; i++)
        lasting = fmin(lasting, ledger->recent_missing[i]);
    double lost = floor(fmin(fmax(lasting - ledger->in_flight, 0), UINT32_MAX));
    ledger->missing -= lost;
    for (size_t i = 0; i < PP_COUNT(ledger->recent_missing); i++)
        ledger->recent_missing[i] -= lost;
    return lost;
}

struct pp_loss_count pp_loss_ledger_add(struct pp_loss_ledger *ledger, struct pp_loss_step step, bool last)
{
    const size_t lag_steps = PP_COUNT(ledger->recent_missing) + 1;
    ledger->overflow_steps_left = count_down(ledger->overflow_steps_left, step.overflowed, lag_steps);
    ledger->overrun_steps_left = count_down(ledger->overrun_steps_left, step.overran, lag_steps);
    ledger->missing += step.due - (double)step.arrived;
    const size_t ring_size = PP_COUNT(ledger->recent_due);
    ledger->recent_due[ledger->steps % ring_size] = step.due;
    double lost = write_off(ledger, last);

    double in_chip = ledger->overflow_steps_left ? lost : 0;
    if (!ledger->overrun_steps_left) {
        ledger->calm_due += step.due;
        ledger->calm_lost_in_chip += in_chip;
    } else if (ledger->calm_due > 0 && ledger->calm_lost_in_chip > 0) {
        /* Both dropped some. The chip is taken to have dropped its usual share. */
        double due = 0; /* In the steps now settled: the oldest, or at the end all. */
        for (size_t i = 0; i < (last ? ring_size : 1); i++)
            due += ledger->recent_due[(ledger->steps + i) % ring_size];
        in_chip = fmin(in_chip, floor(due * ledger->calm_lost_in_chip / ledger->calm_due));
    }
    return (struct pp_loss_count){(uint32_t)in_chip, (uint32_t)(lost - in_chip)};
}
