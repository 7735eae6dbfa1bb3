#include "targets/cortex_m/pmu.h"

#include "base/array.h"
#include "targets/cortex_m/registers.h"

#define PMU 0xE0003000U
#define PMU_EVCNTR(n) (PMU + 4U * (n))
#define PMU_EVTYPER(n) (PMU + 0x400U + 4U * (n))
#define PMU_CNTENSET (PMU + 0xC00U)
#define PMU_CNTENCLR (PMU + 0xC20U)
#define PMU_INTENSET (PMU + 0xC40U)
#define PMU_OVSCLR (PMU + 0xC80U)
#define PMU_TYPE (PMU + 0xE00U)
#define PMU_TYPE_COUNTERS(word) ((word)&0xFFU)
#define PMU_CTRL (PMU + 0xE04U)
#define PMU_CTRL_ENABLE 1U
#define PMU_CTRL_FREEZE_ON_OVERFLOW (1U << 9)
#define EVENT_BITS 0xFFFFU
#define EVENT_CHAIN 0x1EU /* On an even counter it counts nothing. */

bool pp_pmu_look(struct pp_pmu *pmu, pp_error *err)
{
    struct pp_probe *probe = pmu->core->probe;
    const uint32_t addresses[] = {PMU_TYPE, PMU_CNTENSET, PMU_INTENSET, PMU_CTRL, DWT_CTRL};
    uint32_t words[PP_COUNT(addresses)];
    if (!pmu->core->identity.kind.pmu)
        return true;
    if (!probe->ops->read_list(probe, addresses, words, PP_COUNT(addresses), err))
        return false;
    pmu->counters = PP_MIN(PMU_TYPE_COUNTERS(words[0]), PP_PMU_MOST_COUNTERS);
    uint32_t held = (words[1] | words[2]) & ((1U << pmu->counters) - 1);
    /* Starting the PMU would start the firmware's counters, and an overflow of ours would freeze them. The
     * DWT's event counters may be the same hardware. */
    bool untouchable = (held && !(words[3] & PMU_CTRL_ENABLE)) || words[3] & PMU_CTRL_FREEZE_ON_OVERFLOW ||
                       words[4] & DWT_CTRL_EVENT_COUNTERS;
    for (unsigned pair = 0; !untouchable && pair + 1 < pmu->counters; pair += 2)
        pmu->free |= held >> pair & 3 ? 0 : 3U << pair;
    return true;
}

bool pp_pmu_claim(struct pp_pmu *pmu, unsigned pair, pp_error *err)
{
    struct pp_journal *journal = pmu->core->journal;
    unsigned group = PP_CHANGE_PMU_PAIRS + pair / 2;
    pmu->events[pair] = pmu->events[pair + 1] = EVENT_CHAIN;
    /* An overflow flag left behind would interrupt or freeze firmware that takes the counter later. */
    bool ok = pp_journal_command(journal, group, PMU_OVSCLR, 3U << pair, PMU_OVSCLR, 3U << pair, err) &&
              pp_journal_change(journal, group, PMU_EVTYPER(pair), EVENT_BITS, EVENT_CHAIN, NULL, err) &&
              pp_journal_change(journal, group, PMU_EVTYPER(pair + 1), EVENT_BITS, EVENT_CHAIN, NULL, err) &&
              pp_journal_command(journal, group, PMU_CNTENSET, 3U << pair, PMU_CNTENCLR, 3U << pair, err) &&
              (pmu->claimed || pp_journal_change(journal, PP_CHANGE_PMU, PMU_CTRL, PMU_CTRL_ENABLE,
                                                 PMU_CTRL_ENABLE, NULL, err));
    pmu->claimed |= ok ? 3U << pair : 0;
    return ok;
}

bool pp_pmu_program(struct pp_pmu *pmu, unsigned pair, uint32_t event, pp_error *err)
{
    if (!(pmu->claimed >> pair & 1) && !pp_pmu_claim(pmu, pair, err))
        return false;
    if (pmu->events[pair] == event)
        return true;
    pmu->events[pair] = event;
    return pp_probe_write_word(pmu->core->probe, PMU_EVTYPER(pair), event, err) &&
           pp_journal_accept(pmu->core->journal, PMU_EVTYPER(pair), err);
}

/* The low half can wrap many times between two reads, so the halves never belong to one moment. A low half on
 * its own is worth little then, and is kept only if the high half stood still around it. Otherwise the
 * counter passed the start of the later high half during the reads, so that is a true value. */
bool pp_pmu_read(const struct pp_pmu *pmu, uint32_t *cycles, uint32_t counts[PP_PMU_MOST_COUNTERS],
                 pp_error *err)
{
    struct pp_probe *probe = pmu->core->probe;
    uint32_t first[PP_PMU_MOST_COUNTERS], second[PP_PMU_MOST_COUNTERS];
    if (!probe->ops->read(probe, PMU_EVCNTR(0), first, pmu->counters, err) ||
        !pp_probe_read_word(probe, DWT_CYCCNT, cycles, err) ||
        !probe->ops->read(probe, PMU_EVCNTR(0), second, pmu->counters, err))
        return false;
    for (unsigned pair = 0; pair + 1 < pmu->counters; pair += 2)
        counts[pair] =
            second[pair + 1] << 16 | (first[pair + 1] == second[pair + 1] ? second[pair] & 0xFFFFU : 0);
    return true;
}

bool pp_pmu_check(struct pp_pmu *pmu, uint32_t *lost, pp_error *err)
{
    struct pp_probe *probe = pmu->core->probe;
    uint32_t events[PP_PMU_MOST_COUNTERS], enabled, control;
    *lost = 0;
    if (!pmu->claimed)
        return true;
    if (!probe->ops->read(probe, PMU_EVTYPER(0), events, pmu->counters, err) ||
        !pp_probe_read_word(probe, PMU_CNTENSET, &enabled, err) ||
        !pp_probe_read_word(probe, PMU_CTRL, &control, err))
        return false;
    /* With freezing on, the first wrap of a low half stops every counter. */
    bool counting = (control & (PMU_CTRL_ENABLE | PMU_CTRL_FREEZE_ON_OVERFLOW)) == PMU_CTRL_ENABLE;
    if (control & PMU_CTRL_FREEZE_ON_OVERFLOW)
        pmu->free = 0;
    for (unsigned pair = 0; pair + 1 < pmu->counters; pair += 2) {
        bool ours = (events[pair] & EVENT_BITS) == pmu->events[pair] &&
                    (events[pair + 1] & EVENT_BITS) == EVENT_CHAIN;
        uint32_t running = enabled >> pair & 3;
        if (!(pmu->claimed >> pair & 1) || (ours && running == 3 && counting))
            continue;
        *lost |= 3U << pair;
        if (ours || !running)
            continue;
        pmu->free &= ~(3U << pair);
        if (!pp_journal_forget(pmu->core->journal, PP_CHANGE_PMU_PAIRS + pair / 2, err) ||
            !pp_journal_forget(pmu->core->journal, PP_CHANGE_PMU, err))
            return false;
    }
    pmu->claimed &= ~*lost;
    return true;
}
