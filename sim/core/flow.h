/* flow.h: follows branches and exceptions, for the MTB and for the true call stack. */
#pragma once
#include "sim/core/cpu.h"
#include "sim/core/timing.h"

enum {
    FLOW_MOST_CALLS = 256,
    FLOW_MOST_THREADS = 32
};

struct call_stack {
    uint32_t frame_address; /* of the exception frame that its thread waits on */
    unsigned depth;
    struct call {
        uint32_t resumes_at;
        bool interrupted;
    } calls[FLOW_MOST_CALLS];
};

struct flow {
    const struct timed_stride *departing; /* It ends in a branch whose outcome is not known yet. */
    struct call_stack stack, switched_out[FLOW_MOST_THREADS];
    unsigned next_evicted;
};

void flow_arrive(struct flow *flow, struct chip *chip, uint32_t address);
/* After the frame has been pushed, before the handler is entered. */
void flow_interrupt(struct flow *flow, const struct cpu *cpu);
void flow_leave_handler(struct flow *flow);
/* After the frame has been popped. It may be another thread's. */
void flow_resume(struct flow *flow, const struct cpu *cpu);
void flow_note_halt(const struct flow *flow, const struct cpu *cpu);
