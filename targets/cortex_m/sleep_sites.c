#include "targets/cortex_m/sleep_sites.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/bytes.h"
#include "base/event.h"
#include "targets/cortex_m/registers.h"

enum {
    WFE = 0xBF20,
    WFI = 0xBF30,
    WIDE_HINT = 0xF3AF,
    WIDE_WFE = 0x8002,
    WIDE_WFI = 0x8003,
    VOTES_FOR_A_SITE = 3,
    SLEEPS_THAT_SHOW_THE_ROLE = 2,
    COMPARISONS_TO_DISBELIEVE = 2, /* Counted in whole comparisons spent asleep. */
};

enum role {
    AT_INSTRUCTION = 1,
    AFTER_INSTRUCTION = 2,
    WATCHED = 4,
};

static int compare_with_site(const void *key, const void *site)
{
    uint32_t first = *(const uint32_t *)key;
    uint32_t second = ((const struct pp_sleep_site *)site)->address;
    return (first > second) - (first < second);
}

static struct pp_sleep_site *find_site(const struct pp_sleep_sites *sites, uint32_t pc)
{
    return sites->count ? bsearch(&pc, sites->items, sites->count, sizeof *sites->items, compare_with_site)
                        : NULL;
}

static bool add_site(struct pp_sleep_sites *sites, uint32_t address, enum role role)
{
    struct pp_sleep_site *known = find_site(sites, address);
    if (known) {
        known->roles |= role;
        return true;
    }
    if (!PP_RESERVE(sites->items, sites->capacity, sites->count + 1))
        return false;
    size_t at = sites->count++;
    for (; at > 0 && sites->items[at - 1].address > address; at--)
        sites->items[at] = sites->items[at - 1];
    sites->items[at] = (struct pp_sleep_site){address, role};
    return true;
}

/* The size of the instruction at `offset` if it sleeps, else 0. */
static uint32_t sleep_instruction_size(const struct pp_segment *segment, uint32_t offset)
{
    uint16_t first = pp_get_le16(segment->bytes + offset);
    if (first == WFI || first == WFE)
        return 2;
    if (first != WIDE_HINT || offset + 4 > segment->size)
        return 0;
    uint16_t second = pp_get_le16(segment->bytes + offset + 2);
    return second == WIDE_WFI || second == WIDE_WFE ? 4 : 0;
}

bool pp_sleep_sites_find(struct pp_sleep_sites *sites, struct pp_symbols *symbols, bool hides_secure_code)
{
    *sites = (struct pp_sleep_sites){.hides_secure_code = hides_secure_code};
    struct pp_image code = symbols ? pp_symbols_image(symbols) : (struct pp_image){0};
    for (size_t i = 0; i < code.count; i++) {
        const struct pp_segment *segment = &code.segments[i];
        for (uint32_t offset = segment->run_address % 2; offset + 2 <= segment->size; offset += 2) {
            uint32_t size = sleep_instruction_size(segment, offset);
            uint32_t address = segment->run_address + offset;
            if (size && pp_symbols_fit(symbols, address) == PP_FIT_INSTRUCTION &&
                !(add_site(sites, address, AT_INSTRUCTION) &&
                  add_site(sites, address + size, AFTER_INSTRUCTION)))
                return false;
        }
    }
    return true;
}

void pp_sleep_sites_free(struct pp_sleep_sites *sites)
{
    free(sites->items);
}

static bool is_site(const struct pp_sleep_sites *sites, uint32_t pc)
{
    if (pc == PP_PC_HIDDEN)
        return !(sites->hides_secure_code && sites->seen_at_address);
    const struct pp_sleep_site *site = find_site(sites, pc);
    return site && (sites->sleeps_at_sites < SLEEPS_THAT_SHOW_THE_ROLE ||
                    site->roles & (sites->roles_seen | WATCHED));
}

bool pp_sleep_sites_asleep(const struct pp_sleep_sites *sites, uint32_t pc)
{
    return (sites->flag_seen || sites->flags_expected < COMPARISONS_TO_DISBELIEVE) && is_site(sites, pc);
}

/* The PC that repeats longest without a break, which a running core rarely does. */
static size_t longest_run(const uint32_t *pcs, size_t count, uint32_t *pc)
{
    size_t longest = 0;
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && pcs[end] == pcs[start])
            end++;
        if (end - start > longest) {
            longest = end - start;
            *pc = pcs[start];
        }
    }
    return longest;
}

bool pp_sleep_sites_compare(struct pp_sleep_sites *sites, const uint32_t *pcs, size_t pc_count,
                            const uint32_t *statuses, size_t status_count)
{
    size_t flags = 0;
    for (size_t i = 0; i < status_count; i++)
        flags += (statuses[i] & PP_DHCSR_ASLEEP) != 0;
    size_t at_sites = 0;
    for (size_t i = 0; i < pc_count; i++)
        at_sites += is_site(sites, pcs[i]);
    if (!pc_count || !status_count)
        return false;
    sites->flag_seen |= flags != 0;
    sites->flags_expected += (double)at_sites / (double)pc_count;

    uint32_t pc = 0;
    bool lingers = longest_run(pcs, pc_count, &pc) >= 3;
    const struct pp_sleep_site *site = lingers && flags ? find_site(sites, pc) : NULL;
    if (site && !(site->roles & WATCHED)) {
        sites->roles_seen |= site->roles;
        sites->sleeps_at_sites++;
    }
    if (lingers && flags && is_site(sites, pc)) {
        sites->seen_at_address |= pc != PP_PC_HIDDEN;
        sites->explained_votes++;
    }
    if (!lingers || at_sites || flags * 10 < status_count)
        return false;
    sites->candidate_votes = pc == sites->candidate ? sites->candidate_votes + 1 : 1;
    sites->candidate = pc;
    if (sites->candidate_votes < VOTES_FOR_A_SITE + sites->explained_votes)
        return true;
    sites->candidate_votes = 0;
    add_site(sites, pc, WATCHED);
    return false;
}
