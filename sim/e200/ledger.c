#include "sim/e200/ledger.h"

#include <string.h>

#include "sim/e200/z7.h"

void ledger_mark(struct z7 *core)
{
    pmu_sync(core);
    memset(&core->ledger, 0, sizeof core->ledger);
    memcpy(core->ledger.booked, core->pmu.totals, sizeof core->ledger.booked);
}

void ledger_book_mode(struct z7 *core)
{
    struct ledger *ledger = &core->ledger;
    uint64_t *counts = ledger->by_mode[!!(core->msr & MSR_PR) + 2 * !!(core->msr & MSR_PMM)];
    for (unsigned event = 0; event < EVENT_COUNT; event++)
        counts[event] += core->pmu.totals[event] - ledger->booked[event];
    memcpy(ledger->booked, core->pmu.totals, sizeof ledger->booked);
}

static bool is_span(const struct ledger *ledger, size_t at, uint32_t pmlca, uint32_t pmlcb)
{
    return at < ledger->span_count && ledger->spans[at].pmlca == pmlca && ledger->spans[at].pmlcb == pmlcb;
}

void ledger_add_counted(struct ledger *ledger, unsigned counter, uint32_t pmlca, uint32_t pmlcb,
                        uint64_t count, uint64_t cycles)
{
    size_t at = ledger->last_spans[counter];
    if (!is_span(ledger, at, pmlca, pmlcb))
        for (at = 0; at < ledger->span_count && !is_span(ledger, at, pmlca, pmlcb);)
            at++;
    if (at == MAX_SPANS)
        return;
    if (at == ledger->span_count)
        ledger->spans[ledger->span_count++] = (struct span){.pmlca = pmlca, .pmlcb = pmlcb};
    ledger->last_spans[counter] = at;
    struct span *span = &ledger->spans[at];
    if (span->round != ledger->round) {
        span->count += count;
        span->cycles += cycles;
    }
    span->round = ledger->round;
}

void ledger_note_write(struct setting_history *history, uint32_t old, uint32_t value, bool by_debugger)
{
    *history = (struct setting_history){by_debugger, history->by_debugger ? history->was : old, value};
}
