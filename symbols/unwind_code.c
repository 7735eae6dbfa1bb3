/* unwind_code.c: a step by reading a prologue or an epilogue. */
#include "base/thumb.h"
#include "symbols/unwind_step.h"

enum {
    MOST_INSTRUCTIONS = 16,
    LONGEST_PROLOGUE_BYTES = 128,
    LONGEST_FRAMELESS_BYTES = 4096,
    BX_LR = 0x4770,
};

bool pp_follows_call(const struct pp_image *code, uint32_t address)
{
    struct pp_thumb call;
    for (uint32_t size = 2; size <= 4; size += 2)
        if (pp_thumb_fetch(code, address - size, &call) && call.size == size &&
            pp_thumb_branch_kind(call) == PP_BRANCH_CALL)
            return true;
    return false;
}

/* Passes an instruction that neither branches nor moves SP by a constant. False if its effect is in doubt. */
static bool pass(struct pp_unwinding *state, struct pp_thumb instruction)
{
    uint32_t code = instruction.first;
    if ((code & 0xFF00) == 0x4600) { /* MOV */
        unsigned to = (code & 7) | (code >> 4 & 8), from = code >> 3 & 0xF;
        if (state->known >> from & 1)
            pp_unwinding_set(state, to, state->registers[from]);
        else
            pp_unwinding_forget(state, 1U << to);
        return state->known >> PP_REGISTER_SP & 1;
    }
    if ((code & 0xF800) == 0x3000 && state->known >> (code >> 8 & 7) & 1) { /* ADDS, as to a frame pointer */
        state->registers[code >> 8 & 7] += code & 0xFF;
        return true;
    }
    bool high_field =
        (code >= 0x2000 && code < 0x4000) || (code & 0xF800) == 0x4800 || (code >= 0x9000 && code < 0xB000);
    bool low_field = code < 0x2000 || (code & 0xFC00) == 0x4000 || (code >= 0x5000 && code < 0x9000) ||
                     (code & 0xF700) == 0xB200;
    if (high_field || low_field)
        pp_unwinding_forget(state, 1U << ((high_field ? code >> 8 : code) & 7));
    return high_field || low_field || code == 0xBF00 || code == 0x46C0;
}

static bool is_tail_call(struct pp_symbols *symbols, struct pp_thumb instruction, uint32_t address)
{
    uint32_t target;
    if (!pp_thumb_jump_target(instruction, address, &target))
        return false;
    const struct pp_function *function = pp_symbols_function_at(symbols, target);
    return function && function->start == target && function != pp_symbols_function_at(symbols, address);
}

enum pp_step_result pp_epilogue_step(struct pp_unwinding *state, bool tail_calls)
{
    struct pp_symbols *symbols = state->unwinder->symbols;
    struct pp_image code = pp_symbols_image(symbols);
    struct pp_unwinding trial = *state;
    uint32_t address = state->registers[PP_REGISTER_PC] & ~1U, popped = 0;
    struct pp_thumb instruction;
    for (unsigned i = 0; i < MOST_INSTRUCTIONS && pp_thumb_fetch(&code, address, &instruction); i++) {
        struct pp_stack_move move;
        unsigned through = instruction.first >> 3 & 0xF;
        bool returns = false;
        if (pp_thumb_shrinks_stack(instruction, &move)) {
            trial.registers[PP_REGISTER_SP] += move.bytes;
            popped |= move.registers;
            if (!pp_unwinding_pop(&trial, move.registers))
                break;
            returns = move.registers >> PP_REGISTER_PC;
        } else if (instruction.first == BX_LR ||
                   (tail_calls && is_tail_call(symbols, instruction, address))) {
            if (pp_unwinding_return(&trial) != PP_STEP_MADE)
                break;
            returns = true;
        } else if ((instruction.first & 0xFF87) == 0x4700 && (popped & trial.known) >> through & 1) {
            trial.registers[PP_REGISTER_PC] = trial.registers[through];
            returns = true;
        } else if (pp_thumb_branch_kind(instruction) || !pass(&trial, instruction)) {
            break;
        }
        if (returns) {
            *state = trial;
            return PP_STEP_MADE;
        }
        address += instruction.size;
    }
    return PP_STEP_NOT_COVERED;
}

/* Whether the frame is still to be built, or its frame pointer to be set, before any call. */
static bool prologue_goes_on(const struct pp_image *code, uint32_t address, uint32_t end)
{
    struct pp_thumb instruction;
    struct pp_stack_move move;
    for (unsigned i = 0;
         i < MOST_INSTRUCTIONS && address < end && pp_thumb_fetch(code, address, &instruction); i++) {
        enum pp_branch_kind kind = pp_thumb_branch_kind(instruction);
        bool sets_r7 = (instruction.first & 0xFF00) == 0xAF00 || instruction.first == 0x466F;
        if (sets_r7 || pp_thumb_grows_stack(instruction, &move))
            return true;
        if ((kind && kind != PP_BRANCH_CONDITIONAL) || pp_thumb_shrinks_stack(instruction, &move))
            return false;
        address += instruction.size;
    }
    return false;
}

enum pp_step_result pp_prologue_step(struct pp_unwinding *state, const struct pp_function *function)
{
    struct pp_image code = pp_symbols_image(state->unwinder->symbols);
    uint32_t pc = state->registers[PP_REGISTER_PC] & ~1U;
    if (!function || pc - function->start > LONGEST_PROLOGUE_BYTES ||
        !prologue_goes_on(&code, pc, function->end))
        return PP_STEP_NOT_COVERED;
    struct pp_stack_move moves[LONGEST_PROLOGUE_BYTES / 2];
    size_t count = 0;
    struct pp_thumb instruction;
    for (uint32_t address = function->start; address < pc; address += instruction.size) {
        if (!pp_thumb_fetch(&code, address, &instruction) ||
            pp_thumb_shrinks_stack(instruction, &moves[count]))
            return PP_STEP_NOT_COVERED;
        count += pp_thumb_grows_stack(instruction, &moves[count]);
    }
    while (count-- > 0) {
        state->registers[PP_REGISTER_SP] += moves[count].bytes;
        if (!pp_unwinding_pop(state, moves[count].registers))
            return PP_STEP_FAILED;
    }
    return pp_unwinding_return(state);
}

enum pp_step_result pp_frameless_step(struct pp_unwinding *state, const struct pp_function *function)
{
    struct pp_image code = pp_symbols_image(state->unwinder->symbols);
    if (!function || function->end - function->start > LONGEST_FRAMELESS_BYTES)
        return PP_STEP_NOT_COVERED;
    struct pp_thumb instruction;
    struct pp_stack_move move;
    for (uint32_t address = function->start; address < function->end; address += instruction.size)
        if (!pp_thumb_fetch(&code, address, &instruction) || pp_thumb_grows_stack(instruction, &move) ||
            pp_thumb_branch_kind(instruction) == PP_BRANCH_CALL)
            return PP_STEP_NOT_COVERED;
    return pp_unwinding_return(state);
}
