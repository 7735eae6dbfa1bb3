/* The plain instructions of VLE firmware, in their Book E form. */
#include "sim/e200/z7.h"

static bool condition_holds(struct z7 *core, uint32_t opcode)
{
    unsigned options = field_d(opcode);
    if (options == BRANCH_IF_CLEAR || options == BRANCH_IF_SET)
        return (core->registers[Z7_CR] >> (31 - field_a(opcode)) & 1) == (options == BRANCH_IF_SET);
    return (--core->registers[Z7_CTR] == 0) == (options == BRANCH_IF_COUNT_OUT);
}

static uint32_t branch(struct z7 *core, const struct vle_instruction *instruction, uint32_t next)
{
    uint32_t opcode = instruction->book_e;
    if (field_primary(opcode) == PRIMARY_CONTROL)
        return core->registers[Z7_LR] & ~1U;
    if (opcode & 1)
        core->registers[Z7_LR] = next;
    bool taken = field_primary(opcode) == PRIMARY_B || condition_holds(core, opcode);
    return taken ? core->pc + (uint32_t)instruction->displacement : next;
}

static uint32_t rotate_and_mask(uint32_t opcode, uint32_t value)
{
    unsigned count = field_b(opcode), first = opcode >> 6 & 31, last = opcode >> 1 & 31;
    uint32_t from_first = UINT32_MAX >> first, to_last = UINT32_MAX << (31 - last);
    return (value << count | value >> (32 - count) % 32) &
           (first <= last ? from_first & to_last : from_first | to_last);
}

static bool move_word(struct z7 *core, uint32_t opcode, uint32_t address, bool stores)
{
    if (address - MPC_RAM_BASE > MPC_RAM_BYTES - 4)
        return false;
    uint8_t *bytes = core->ram + (address - MPC_RAM_BASE);
    if (stores)
        store_le(bytes, 4, __builtin_bswap32(core->registers[field_d(opcode)]));
    else
        core->registers[field_d(opcode)] = load_be(bytes);
    return true;
}

static bool run_extended(struct z7 *core, uint32_t opcode, uint32_t address)
{
    uint32_t *d = &core->registers[field_d(opcode)], *a = &core->registers[field_a(opcode)];
    uint32_t b = core->registers[field_b(opcode)], *cr = &core->registers[Z7_CR];
    unsigned cr_shift = 28 - (field_d(opcode) & 28);
    if (opcode & 1) /* The forms that set CR0 are not modelled. */
        return false;
    switch (field_extended(opcode)) {
    case EXTENDED_CMP:
        *cr = (*cr & ~(15U << cr_shift)) | (*a == b ? 2U : (int32_t)*a < (int32_t)b ? 8U : 4U) << cr_shift;
        return true;
    case EXTENDED_LWZX:
    case EXTENDED_STWX:
        return move_word(core, opcode, address, field_extended(opcode) == EXTENDED_STWX);
    case EXTENDED_ADD:
        *d = *a + b;
        return true;
    case EXTENDED_MULLW:
        *d = *a * b;
        return true;
    case EXTENDED_DIVWU:
        *d = b ? *a / b : 0;
        return true;
    case EXTENDED_XOR:
        *a = *d ^ b;
        return true;
    default:
        return false;
    }
}

/* False, with nothing changed, for one that is left to system_interpret(). */
static bool run_plain(struct z7 *core, uint32_t opcode, uint32_t address)
{
    uint32_t *d = &core->registers[field_d(opcode)], *a = &core->registers[field_a(opcode)];
    switch (field_primary(opcode)) {
    case PRIMARY_ADDI:
        *d = (field_a(opcode) ? *a : 0) + (opcode & 0x7FFF) - (opcode & 0x8000);
        return true;
    case PRIMARY_ADDIS:
        *d = (field_a(opcode) ? *a : 0) + (opcode << 16);
        return true;
    case PRIMARY_RLWINM:
        *a = rotate_and_mask(opcode, *d);
        return true;
    case PRIMARY_LWZ:
    case PRIMARY_STW:
        return move_word(core, opcode, address, field_primary(opcode) == PRIMARY_STW);
    default:
        return field_primary(opcode) == PRIMARY_EXTENDED && run_extended(core, opcode, address);
    }
}

bool vle_execute(struct z7 *core, const struct vle_instruction *instruction, uint32_t address)
{
    const struct op *op = program_op(core->program, core->pc);
    if (op->kind == OP_BRANCH)
        core->pc = branch(core, instruction, core->pc + op->length);
    else if (run_plain(core, instruction->book_e, address))
        core->pc += op->length;
    else
        return system_interpret(
            core, &(struct step){.opcode = instruction->book_e, .is_short = instruction->is_short});
    return true;
}
