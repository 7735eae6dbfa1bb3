/* sleep_sites.h: telling from DWT_PCSR that the core is asleep.
 *
 * No manual says what a sleeping core gives. It is taken to be the address of its WFI or WFE, the one after
 * that, or all ones. DHCSR.S_SLEEP keeps that honest: it shows a WFE that only spins, and a place to sleep
 * that the ELF does not have, such as a radio stack or a return with SLEEPONEXIT. It also shows which of
 * the two addresses this core gives, since the other is ordinary code. */
#pragma once
#include "symbols/symbols.h"

struct pp_sleep_site {
    uint32_t address;
    unsigned roles; /* Bits: at a WFI, after one, or found by watching. */
};

struct pp_sleep_sites {
    struct pp_sleep_site *items; /* By address. */
    size_t count, capacity;
    bool hides_secure_code; /* All ones can also mean Secure code. */
    bool seen_at_address;   /* This core shows an address when it sleeps. */
    bool flag_seen;         /* S_SLEEP has been set. */
    unsigned roles_seen, sleeps_at_sites;
    double flags_expected;
    uint32_t candidate;
    unsigned candidate_votes, explained_votes;
};

/* `symbols` may be NULL. False if memory ran out. */
bool pp_sleep_sites_find(struct pp_sleep_sites *sites, struct pp_symbols *symbols, bool hides_secure_code);
void pp_sleep_sites_free(struct pp_sleep_sites *sites);

bool pp_sleep_sites_asleep(const struct pp_sleep_sites *sites, uint32_t pc);

/* Compares successive reads of DWT_PCSR with reads of DHCSR from about the same time. Returns true if the
 * core slept where no site explains it, so that another comparison soon would help. */
bool pp_sleep_sites_compare(struct pp_sleep_sites *sites, const uint32_t *pcs, size_t pc_count,
                            const uint32_t *statuses, size_t status_count);
