/* unwind_cfi.c: a step by DWARF's call frame information. */
#include <dwarf.h>
#include <stdlib.h>

#include "base/bytes.h"
#include "symbols/unwind_step.h"

/* Linkers move the records of discarded code to address 0, where they would hide those of a flash that starts
 * there. libdw skips a record of no length, so that is what they get, in our copy of the file. */
static void empty_discarded_records(void *context, const struct pp_elf_parts *parts)
{
    const uint32_t *size_at_zero = context;
    Elf_Data *data = parts->dwarf ? elf_getdata(pp_elf_file_debug_section(parts->file, "frame"), NULL) : NULL;
    Dwarf_CFI_Entry entry;
    for (Dwarf_Off at = 0, next;
         data && data->d_buf &&
         dwarf_next_cfi(parts->file->header->e_ident, data, false, at, &next, &entry) == 0;
         at = next) {
        if (dwarf_cfi_cie_p(&entry) || entry.fde.end - entry.fde.start < 8)
            continue;
        uint8_t *range = (uint8_t *)data->d_buf + (entry.fde.start - (const uint8_t *)data->d_buf);
        if (pp_get_le32(range) <= 1 && pp_get_le32(range + 4) != *size_at_zero)
            pp_put_le32(range + 4, 0);
    }
}

void pp_cfi_prepare(struct pp_symbols *symbols)
{
    const struct pp_function *first = pp_symbols_function_at(symbols, 0);
    uint32_t size_at_zero = first ? first->end : 0;
    pp_symbols_each_elf(symbols, empty_discarded_records, &size_at_zero);
}

/* False if the rule says that there is no such value. */
static bool restore(struct pp_unwinding *caller, struct pp_unwinding *callee, Dwarf_Frame *frame,
                    unsigned number)
{
    Dwarf_Op room[3], *ops;
    size_t count;
    uint32_t value = caller->registers[PP_REGISTER_SP];
    bool known = dwarf_frame_register(frame, (int)number, room, &ops, &count) == 0;
    if (known && !count)
        return !ops;
    if (known && count == 1 && ops[0].atom == DW_OP_regx) {
        known = pp_unwinding_get(callee, (unsigned)ops[0].number, &value);
    } else if (known && ops == room && ops[0].atom == DW_OP_call_frame_cfa) {
        value += count > 1 && ops[1].atom == DW_OP_plus_uconst ? (uint32_t)ops[1].number : 0;
        known = ops[count - 1].atom == DW_OP_stack_value || pp_unwinding_load(callee, value, &value);
    } else {
        known = false;
        callee->end = PP_STACK_NO_TABLES;
    }
    if (known)
        pp_unwinding_set(caller, number, value);
    else
        pp_unwinding_forget(caller, 1U << number);
    return true;
}

static enum pp_step_result apply(struct pp_unwinding *state, Dwarf_Frame *frame)
{
    Dwarf_Op *ops;
    size_t count;
    uint32_t base;
    if (dwarf_frame_info(frame, NULL, NULL, NULL) != PP_REGISTER_LR ||
        dwarf_frame_cfa(frame, &ops, &count) != 0 || count != 1 || ops[0].atom != DW_OP_bregx)
        return PP_STEP_NOT_COVERED;
    if (!pp_unwinding_get(state, (unsigned)ops[0].number, &base))
        return PP_STEP_FAILED;
    struct pp_unwinding callee = *state;
    state->registers[PP_REGISTER_SP] = base + (uint32_t)ops[0].number2;
    for (unsigned number = 4; number < 12; number++)
        restore(state, &callee, frame, number);
    callee.end = PP_STACK_NO_TABLES;
    /* An undefined return address marks the outermost frame. */
    if (!restore(state, &callee, frame, PP_REGISTER_LR))
        callee.end = PP_STACK_COMPLETE;
    else if (pp_unwinding_return(state) == PP_STEP_MADE)
        return PP_STEP_MADE;
    state->end = callee.end;
    return PP_STEP_FAILED;
}

struct search {
    struct pp_unwinding *state;
    const struct pp_elf_file *file;
    uint32_t site;
    enum pp_step_result result;
};

static void step_in_file(void *context, const struct pp_elf_parts *parts)
{
    struct search *search = context;
    Dwarf_CFI *cfi = parts->file == search->file && parts->dwarf ? dwarf_getcfi(parts->dwarf) : NULL;
    Dwarf_Frame *frame;
    if (!cfi || dwarf_cfi_addrframe(cfi, search->site, &frame) != 0)
        return;
    search->result = apply(search->state, frame);
    free(frame);
}

enum pp_step_result pp_cfi_step(struct pp_unwinding *state, uint32_t site)
{
    struct pp_symbols *symbols = state->unwinder->symbols;
    struct search search = {state, pp_symbols_code_at(symbols, site).file, site, PP_STEP_NOT_COVERED};
    pp_symbols_each_elf(symbols, step_in_file, &search);
    return search.result;
}
