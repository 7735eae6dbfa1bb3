/* unwind.c: the walk over frames and exception frames (Armv7-M ARM, B1.5.6 to B1.5.8). */
#include <string.h>

#include "base/array.h"
#include "symbols/unwind_step.h"
#include "symbols/vectors.h"

#define LEAST_EXC_RETURN 0xFFFFFF80U
#define RETURN_TO_TASK 0xFFFFFFFDU /* Thread mode, the process stack, and no FPU frame. */
#define LR_AT_RESET 0xFFFFFFFFU
#define FNC_RETURN 0xFEFFFFFFU /* Bit 0 may be clear. */
#define END_OF_CODE_REGION 0x20000000U

enum {
    RETURN_HANDLER_SECURE = 1 << 0,
    RETURN_PROCESS_STACK = 1 << 2,
    RETURN_THREAD_MODE = 1 << 3,
    RETURN_NO_FPU_FRAME = 1 << 4,
    RETURN_NO_CALLEE_FRAME = 1 << 5,
    RETURN_STACK_SECURE = 1 << 6,

    STACKED_REGISTERS = 0xD00F, /* R0 to R3, R12, LR and the PC. */
    CALL_CLOBBERS = 0x500F,
    SWITCH_CLOBBERS = 0x0FF0,
    FPU_FRAME_BYTES = 18 * 4,
    CALLEE_FRAME_BYTES = 10 * 4,
    XPSR_PADDED = 1 << 9,
    XPSR_THUMB = 1 << 24,
    PENDSV = 14,
    LARGEST_FRAME_BYTES = 256 * 1024,
};

void pp_unwinder_init(struct pp_unwinder *unwinder, struct pp_symbols *symbols, bool may_have_fpu)
{
    uint32_t vectors[PENDSV + 1] = {0};
    pp_vector_table(symbols, vectors, PP_COUNT(vectors));
    *unwinder = (struct pp_unwinder){symbols, vectors[0], vectors[1], vectors[PENDSV], may_have_fpu};
    pp_cfi_prepare(symbols);
}

static bool stop(struct pp_unwinding *state, enum pp_stack_end end)
{
    state->end = end;
    return false;
}

bool pp_unwinding_get(struct pp_unwinding *state, unsigned number, uint32_t *value)
{
    if (number >= PP_COUNT(state->registers))
        return stop(state, PP_STACK_NO_TABLES);
    *value = state->registers[number];
    state->missed |= state->unread & 1U << number;
    return state->known >> number & 1 ||
           stop(state, state->unread >> number & 1 ? PP_STACK_CUT : PP_STACK_NO_TABLES);
}

bool pp_unwinding_load(struct pp_unwinding *state, uint32_t address, uint32_t *word)
{
    bool beyond = false;
    for (size_t i = 0; i < PP_STACK_WINDOWS && address % 4 == 0; i++) {
        const struct pp_stack_window *window = &state->core->windows[i];
        uint32_t offset = address - window->address, ceiling = state->unwinder->initial_sp;
        if (offset / 4 < window->word_count) {
            *word = window->words[offset / 4];
            return true;
        }
        bool past_top = window->address < ceiling && address >= ceiling;
        beyond |= window->word_count && offset < LARGEST_FRAME_BYTES && !past_top;
    }
    return stop(state, beyond ? PP_STACK_CUT : PP_STACK_CORRUPT);
}

void pp_unwinding_set(struct pp_unwinding *state, unsigned number, uint32_t value)
{
    state->registers[number] = value;
    state->known |= 1U << number;
    state->unread &= ~(1U << number);
}

void pp_unwinding_forget(struct pp_unwinding *state, uint32_t registers)
{
    state->known &= ~registers;
    state->unread &= ~registers;
}

bool pp_unwinding_pop(struct pp_unwinding *state, uint32_t registers)
{
    uint32_t address = state->registers[PP_REGISTER_SP], word;
    for (unsigned number = 0; number < PP_COUNT(state->registers); number++) {
        if (!(registers >> number & 1))
            continue;
        if (!pp_unwinding_load(state, address, &word))
            return false;
        pp_unwinding_set(state, number, word);
        address += 4;
    }
    if (!(registers >> PP_REGISTER_SP & 1))
        state->registers[PP_REGISTER_SP] = address;
    return true;
}

enum pp_step_result pp_unwinding_return(struct pp_unwinding *state)
{
    return pp_unwinding_get(state, PP_REGISTER_LR, &state->registers[PP_REGISTER_PC]) ? PP_STEP_MADE
                                                                                      : PP_STEP_FAILED;
}

/* GCC describes no epilogue on Armv6-M, so instructions are believed before tables. */
static enum pp_step_result step(struct pp_unwinding *state, struct pp_frame frame,
                                const struct pp_function *function)
{
    bool anywhere = !frame.calling;
    enum pp_step_result result = anywhere ? pp_epilogue_step(state, false) : PP_STEP_NOT_COVERED;
    if (!result)
        result = pp_cfi_step(state, pp_frame_site(frame));
    if (!result && anywhere)
        result = pp_epilogue_step(state, true);
    if (!result && anywhere)
        result = pp_prologue_step(state, function);
    if (!result)
        result = pp_exidx_step(state, pp_frame_site(frame));
    if (!result && anywhere)
        result = pp_frameless_step(state, function);
    if (!result)
        state->end = PP_STACK_NO_TABLES;
    return result;
}

struct walk {
    struct pp_unwinding state;
    struct pp_unwind_advice *advice;
    size_t window;
    unsigned exception; /* That the frame belongs to; 0 in a thread. */
};

static bool leave_exception(struct walk *walk, uint32_t code)
{
    struct pp_unwinding *state = &walk->state;
    uint32_t *sp = &state->registers[PP_REGISTER_SP], status;
    bool to_thread = code & RETURN_THREAD_MODE;
    if (!walk->exception || code & 2 || (code & RETURN_PROCESS_STACK && !to_thread))
        return stop(state, PP_STACK_CORRUPT);
    if (!(code & RETURN_HANDLER_SECURE) != !(code & RETURN_STACK_SECURE))
        return stop(state, PP_STACK_SECURE);
    if (code & RETURN_PROCESS_STACK) {
        walk->advice->tops[walk->window] = *sp;
        walk->window = 1;
        *sp = state->core->registers[PP_REGISTER_PSP];
    }
    *sp += code & RETURN_NO_CALLEE_FRAME ? 0 : CALLEE_FRAME_BYTES;
    if (!pp_unwinding_pop(state, STACKED_REGISTERS) || !pp_unwinding_load(state, *sp, &status))
        return false;
    *sp += 4 + (code & RETURN_NO_FPU_FRAME ? 0U : FPU_FRAME_BYTES) + (status & XPSR_PADDED ? 4U : 0);
    walk->exception = status & PP_XPSR_EXCEPTION;
    return (status & XPSR_THUMB && !walk->exception == to_thread) || stop(state, PP_STACK_CORRUPT);
}

/* Kernels start a task with its return address at a function that ends it, or with none. */
static bool ends_thread(struct pp_symbols *symbols, uint32_t address)
{
    const struct pp_function *function = pp_symbols_function_at(symbols, address & ~1U);
    return !address || address == LR_AT_RESET || (function && function->start == (address & ~1U));
}

static bool check_return_address(struct walk *walk, uint32_t address)
{
    struct pp_symbols *symbols = walk->state.unwinder->symbols;
    struct pp_image code = pp_symbols_image(symbols);
    bool thumb = address & 1, has_bytes = pp_image_bytes(&code, (address & ~1U) - 2, 2);
    if (thumb &&
        (has_bytes ? pp_follows_call(&code, address - 1) : !!pp_symbols_function_at(symbols, address - 3)))
        return true;
    if (!walk->exception && ends_thread(symbols, address))
        return stop(&walk->state, PP_STACK_COMPLETE);
    if ((address | 1) == FNC_RETURN)
        return stop(&walk->state, PP_STACK_SECURE);
    bool other_code = thumb && !has_bytes && address < END_OF_CODE_REGION;
    return stop(&walk->state, other_code ? PP_STACK_NO_TABLES : PP_STACK_CORRUPT);
}

static bool check_stacked_pc(struct pp_unwinding *state, uint32_t address)
{
    enum pp_code_fit fit = pp_symbols_fit(state->unwinder->symbols, address);
    bool other_code = fit == PP_FIT_OUTSIDE && address % 2 == 0 && address < END_OF_CODE_REGION;
    return fit == PP_FIT_INSTRUCTION || stop(state, other_code ? PP_STACK_NO_TABLES : PP_STACK_CORRUPT);
}

static bool is_root(const struct pp_unwinder *unwinder, const struct pp_function *function)
{
    static const char *const names[] = {"Reset_Handler", "_start", "_mainCRTStartup", "z_thread_entry"};
    for (size_t i = 0; function && i < PP_COUNT(names); i++)
        if (strcmp(function->linker_name, names[i]) == 0)
            return true;
    return function && (function->start | 1) == unwinder->reset_vector;
}

static bool is_exception_return(uint32_t address)
{
    return address >= LEAST_EXC_RETURN && address != LR_AT_RESET;
}

static bool find_interrupted(struct walk *walk, uint32_t code, struct pp_frame *frame)
{
    if (!leave_exception(walk, code))
        return false;
    *frame = (struct pp_frame){walk->state.registers[PP_REGISTER_PC], false};
    return check_stacked_pc(&walk->state, frame->address);
}

/* A kernel's PendSV handler is assembly, whose tables do not say where it has put EXC_RETURN. It has the
 * lowest priority, so a task lies under it; but only EXC_RETURN tells whether with an FPU frame. */
static bool find_switched_task(struct walk *walk, struct pp_frame *frame)
{
    struct pp_unwinding *state = &walk->state;
    pp_unwinding_forget(state, SWITCH_CLOBBERS);
    bool found = !state->unwinder->may_have_fpu && find_interrupted(walk, RETURN_TO_TASK, frame);
    walk->advice->tops[0] = 0; /* What the handler has pushed is not known. */
    return found || stop(state, state->end == PP_STACK_CUT ? PP_STACK_CUT : PP_STACK_NO_TABLES);
}

/* Turns `frame` into its caller's. */
static bool find_caller(struct walk *walk, struct pp_frame *frame)
{
    struct pp_unwinding *state = &walk->state;
    const struct pp_function *function =
        pp_symbols_function_at(state->unwinder->symbols, pp_frame_site(*frame));
    uint32_t sp = state->registers[PP_REGISTER_SP];
    if (!walk->exception && is_root(state->unwinder, function))
        return stop(state, PP_STACK_COMPLETE);
    bool stepped = step(state, *frame, function) == PP_STEP_MADE;
    uint32_t address = state->registers[PP_REGISTER_PC];
    bool switches_tasks =
        walk->exception == PENDSV && function && (function->start | 1) == state->unwinder->pendsv_vector;
    if (switches_tasks && !(stepped && is_exception_return(address)))
        return find_switched_task(walk, frame);
    if (!stepped)
        return false;
    if (state->registers[PP_REGISTER_SP] - sp > LARGEST_FRAME_BYTES)
        return stop(state, PP_STACK_CORRUPT);
    if (is_exception_return(address))
        return find_interrupted(walk, address, frame);
    pp_unwinding_forget(state, CALL_CLOBBERS);
    *frame = (struct pp_frame){address & ~1U, true};
    return check_return_address(walk, address);
}

void pp_unwind(const struct pp_unwinder *unwinder, const struct pp_stopped_core *core, struct pp_stack *stack,
               struct pp_unwind_advice *advice)
{
    *advice = (struct pp_unwind_advice){0};
    *stack = (struct pp_stack){.exception = core->registers[PP_REGISTER_XPSR] & PP_XPSR_EXCEPTION};
    struct walk walk = {.state = {unwinder, core, .known = core->known, .unread = ~core->known},
                        .advice = advice,
                        .exception = stack->exception};
    memcpy(walk.state.registers, core->registers, sizeof walk.state.registers);
    struct pp_frame frame = {core->registers[PP_REGISTER_PC] & ~1U, false};
    do
        stack->frames[stack->depth++] = frame;
    while (find_caller(&walk, &frame) && (stack->depth < PP_MOST_FRAMES || stop(&walk.state, PP_STACK_CUT)));
    stack->end = walk.state.end;
    advice->missed_registers = walk.state.missed;
    if (stack->end == PP_STACK_COMPLETE)
        advice->tops[walk.window] = walk.state.registers[PP_REGISTER_SP];
}
