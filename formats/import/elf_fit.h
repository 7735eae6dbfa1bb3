/* elf_fit.h: whether a capture's PCs could have come from the given ELF, when there is no flash to compare.
 */
#pragma once
#include "base/event_list.h"
#include "symbols/symbols.h"

/* Start with one that is all zeros. */
struct pp_elf_fit {
    uint64_t events, next_event; /* Not every sample of a long capture is looked at. */
    uint64_t looked_at;
    uint64_t outside, on_instruction, misplaced;
};

void pp_elf_fit_add(struct pp_elf_fit *fit, struct pp_symbols *symbols, const struct pp_event_list *list);

/* Adds an elf_mismatch warning if the PCs do not fit. */
void pp_elf_fit_warn(const struct pp_elf_fit *fit, const struct pp_symbols *symbols,
                     struct pp_event_list *out);
