#include "formats/import/elf_fit.h"

#include "base/warning.h"

enum {
    LOOKS_PER_STRIDE = 512, /* After each so many, the stride between the samples looked at grows. */
    /* Another build puts about a quarter of the PCs inside instructions; damage, far less than this. */
    MISPLACED_PERCENT = 3,
    /* A boot ROM or a radio stack may take most of the time, but hardly all. */
    OUTSIDE_PERCENT = 95,
    FEWEST_MISFITS = 2,
};

void pp_elf_fit_add(struct pp_elf_fit *fit, struct pp_symbols *symbols, const struct pp_event_list *list)
{
    if (pp_symbols_elf_count(symbols) == 0)
        return;
    while (fit->next_event < fit->events + list->count) {
        const struct pp_event *event = &list->events[fit->next_event - fit->events];
        if (event->kind != PP_EVENT_SWO_PC || event->value == PP_PC_HIDDEN) {
            fit->next_event++;
            continue;
        }
        uint64_t round = fit->looked_at++ / LOOKS_PER_STRIDE;
        uint64_t stride = round * round * round * round + round + 1;
        enum pp_code_fit verdict = pp_symbols_fit(symbols, event->value);
        fit->outside += verdict == PP_FIT_OUTSIDE ? stride : 0;
        fit->on_instruction += verdict == PP_FIT_INSTRUCTION ? stride : 0;
        fit->misplaced += verdict == PP_FIT_MISPLACED ? stride : 0;
        fit->next_event += stride;
    }
    fit->events += list->count;
}

static bool exceeds(uint64_t misfits, uint64_t all, unsigned percent)
{
    return misfits >= FEWEST_MISFITS && misfits * 100 > all * percent;
}

static void warn(const struct pp_symbols *symbols, uint64_t misfits, uint64_t all, const char *how,
                 struct pp_event_list *out)
{
    pp_event_list_add_text(
        out, PP_EVENT_WARNING, 0, PP_WARN_ELF_MISMATCH,
        "%s%s does not seem to be the firmware that ran: %.0f%% of the PCs %s; the names are "
        "probably wrong, so give the ELF of the build that was in flash",
        pp_symbols_elf(symbols, 0)->path, pp_symbols_elf_count(symbols) > 1 ? " or another ELF" : "",
        100.0 * (double)misfits / (double)all, how);
}

void pp_elf_fit_warn(const struct pp_elf_fit *fit, const struct pp_symbols *symbols,
                     struct pp_event_list *out)
{
    uint64_t inside = fit->on_instruction + fit->misplaced;
    if (exceeds(fit->outside, inside + fit->outside, OUTSIDE_PERCENT))
        warn(symbols, fit->outside, inside + fit->outside, "lie outside its code", out);
    else if (exceeds(fit->misplaced, inside, MISPLACED_PERCENT))
        warn(symbols, fit->misplaced, inside, "in its code are not at the start of an instruction", out);
}
