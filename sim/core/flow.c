#include "sim/core/flow.h"

#include "sim/core/instruction.h"

static void push(struct call_stack *stack, uint32_t resumes_at, bool interrupted)
{
    if (stack->depth < FLOW_MOST_CALLS)
        stack->calls[stack->depth++] = (struct call){resumes_at, interrupted};
}

static bool awaits(const struct call_stack *stack, uint32_t address, bool interrupted)
{
    return stack->depth && stack->calls[stack->depth - 1].resumes_at == address &&
           stack->calls[stack->depth - 1].interrupted == interrupted;
}

void flow_arrive(struct flow *flow, struct chip *chip, uint32_t address)
{
    const struct timed_stride *from = flow->departing;
    const char *kind = from->last_traits & CONDITIONAL ? "conditional" : "jump";
    flow->departing = NULL;
    if (from->last_traits & INDIRECT && awaits(&flow->stack, address, false)) {
        flow->stack.depth--;
        kind = "return";
    } else if (address == from->end_address) {
        return;
    } else if (from->last_traits & CALLS) {
        push(&flow->stack, from->end_address, false);
        kind = "call";
    }
    mtb_record(chip, from->last_address, address, kind);
}

void flow_interrupt(struct flow *flow, const struct cpu *cpu)
{
    if (cpu->chip->system.nvic.current == 0)
        flow->stack.frame_address = cpu->frame_address;
    push(&flow->stack, cpu->pc, true);
}

void flow_leave_handler(struct flow *flow)
{
    while (flow->stack.depth && !flow->stack.calls[flow->stack.depth - 1].interrupted)
        flow->stack.depth--;
}

/* A thread is known by its exception frame. One that has never run has no callers. */
static void switch_threads(struct flow *flow, const struct cpu *cpu)
{
    struct call_stack *slot = NULL, incoming = {0};
    for (struct call_stack *other = flow->switched_out; other < flow->switched_out + FLOW_MOST_THREADS;
         other++) {
        if (other->frame_address == cpu->frame_address) {
            if (awaits(other, cpu->pc, true))
                incoming = *other;
            other->frame_address = 0;
        }
        if (!other->frame_address)
            slot = other;
    }
    if (!slot)
        slot = &flow->switched_out[flow->next_evicted++ % FLOW_MOST_THREADS];
    *slot = flow->stack;
    flow->stack = incoming;
}

void flow_resume(struct flow *flow, const struct cpu *cpu)
{
    if (cpu->chip->system.nvic.current == 0 && cpu->frame_address != flow->stack.frame_address)
        switch_threads(flow, cpu);
    if (flow->stack.depth)
        flow->stack.depth--;
}

static struct sim_frame frame_of(const struct image *image, uint32_t address, bool is_return_address)
{
    uint32_t slot = image_slot(image, address - is_return_address);
    return (struct sim_frame){slot == SLOT_UNKNOWN ? "" : image->functions[slot].name, address};
}

void flow_note_halt(const struct flow *flow, const struct cpu *cpu)
{
    struct sim_stack *stack = audit_new_stack(cpu->chip);
    if (!stack)
        return;
    *stack = (struct sim_stack){.exception = cpu->chip->system.nvic.current, .depth = 1};
    stack->frames[0] = frame_of(cpu->chip->image, cpu->pc, false);
    for (unsigned i = flow->stack.depth; i-- && stack->depth < SIM_MAX_FRAMES;) {
        const struct call *call = &flow->stack.calls[i];
        stack->frames[stack->depth++] = frame_of(cpu->chip->image, call->resumes_at, !call->interrupted);
    }
}
