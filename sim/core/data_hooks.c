#include "sim/core/data_hooks.h"

/* Unicorn's own PC is stale inside a block. */
static void note_pc(uc_engine *uc, uint64_t address, uint32_t size, void *context)
{
    (void)uc, (void)size;
    ((struct data_hooks *)context)->pc = (uint32_t)address;
}

static void note_access(uc_engine *uc, uc_mem_type type, uint64_t address, int size, int64_t value,
                        void *context)
{
    (void)uc;
    const struct data_hooks *hooks = context;
    unsigned part = size > 4 ? 4 : (unsigned)size; /* The bus is a word wide. */
    for (unsigned done = 0; done < (unsigned)size; done += part)
        comparators_see(hooks->chip,
                        &(struct data_access){hooks->pc, (uint32_t)address + done, part,
                                              (uint32_t)((uint64_t)value >> 8 * done) & size_mask(part),
                                              type == UC_MEM_WRITE});
    if (hooks->chip->requests)
        *hooks->attention_cycle = 0;
}

bool data_hooks_update(struct data_hooks *hooks, uc_engine *uc)
{
    struct data_interest wanted = hooks->chip->comparators.interest, served = hooks->served;
    if (wanted.any == served.any && wanted.needs_pc == served.needs_pc &&
        (!wanted.any || (wanted.first == served.first && wanted.last == served.last)))
        return false;
    if (served.any)
        uc_hook_del(uc, hooks->on_access);
    if (served.needs_pc)
        uc_hook_del(uc, hooks->on_instruction);
    if (wanted.any)
        uc_hook_add(uc, &hooks->on_access, UC_HOOK_MEM_WRITE | UC_HOOK_MEM_READ_AFTER, note_access, hooks,
                    wanted.first, wanted.last);
    if (wanted.needs_pc)
        uc_hook_add(uc, &hooks->on_instruction, UC_HOOK_CODE, note_pc, hooks, 1, 0);
    hooks->served = wanted;
    return true;
}
