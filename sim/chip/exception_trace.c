#include "sim/chip/exception_trace.h"

#include "sim/chip/chip.h"
#include "sim/chip/itm.h"

enum {
    HEADER_EXCEPTION = 0x0E,
    ENTERED = 1 << 12,
    EXITED = 2 << 12,
    RETURNED_TO = 3 << 12
};

static bool is_tracing(const struct chip *chip)
{
    return chip->regs[REG_DWT_CTRL] & DWT_EXCTRCENA && itm_forwards(chip);
}

static void send(struct chip *chip, uint32_t action, unsigned exception)
{
    if (!is_tracing(chip))
        return;
    struct sim_trace_truth *truth = &chip->audit.truth.trace;
    uint32_t every = chip->faults[FAULT_LOST_EXITS];
    bool vanishes = action == EXITED && every && ++chip->exception_trace.exits % every == 0;
    truth->exception_packets++;
    truth->exception_packets_lost += vanishes || !itm_forward_now(chip, HEADER_EXCEPTION, action | exception);
}

static void add_to_spread(struct sim_spread *spread, uint64_t cycles)
{
    spread->least = spread->count++ ? smaller(spread->least, cycles) : cycles;
    spread->most = cycles > spread->most ? cycles : spread->most;
    spread->sum += cycles;
}

static void count_entry(const struct chip *chip, struct sim_handler *handler, uint32_t address, bool chained)
{
    uint32_t slot = image_slot(chip->image, address);
    handler->name = slot == SLOT_UNKNOWN ? "" : chip->image->functions[slot].name;
    if (handler->last_entry_cycle)
        add_to_spread(&handler->period, chip->core->cycle - handler->last_entry_cycle);
    handler->last_entry_cycle = chip->core->cycle;
    handler->count++;
    handler->tail_chained += chained;
    if (chip->exception_trace.depth > handler->deepest)
        handler->deepest = chip->exception_trace.depth;
}

void exception_trace_enter(struct chip *chip, uint32_t handler_address, bool tail_chained)
{
    struct exception_trace *trace = &chip->exception_trace;
    struct sim_trace_truth *truth = &chip->audit.truth.trace;
    unsigned exception = chip->system.nvic.current;
    if (trace->depth < EXCEPTION_COUNT)
        trace->runs[trace->depth++] = (struct handler_run){exception, chip->core->cycle, 0, is_tracing(chip)};
    count_entry(chip, &truth->handlers[exception], handler_address, tail_chained);
    if (is_tracing(chip))
        count_entry(chip, &truth->traced_handlers[exception], handler_address, tail_chained);
    else
        truth->traced_handlers[exception].last_entry_cycle = 0;
    send(chip, ENTERED, exception);
}

static void count_run(struct sim_handler *handler, uint64_t total, uint64_t nested)
{
    if (!handler->count) /* It began before the mark. */
        return;
    add_to_spread(&handler->total, total);
    add_to_spread(&handler->own, total - nested);
}

void exception_trace_exit(struct chip *chip)
{
    struct exception_trace *trace = &chip->exception_trace;
    struct sim_trace_truth *truth = &chip->audit.truth.trace;
    send(chip, EXITED, chip->system.nvic.current);
    if (!trace->depth)
        return;
    const struct handler_run *run = &trace->runs[--trace->depth];
    uint64_t total = chip->core->cycle - run->entry_cycle;
    if (trace->depth)
        trace->runs[trace->depth - 1].nested_cycles += total;
    count_run(&truth->handlers[run->exception], total, run->nested_cycles);
    if (run->traced && is_tracing(chip))
        count_run(&truth->traced_handlers[run->exception], total, run->nested_cycles);
}

void exception_trace_return(struct chip *chip)
{
    send(chip, RETURNED_TO, chip->system.nvic.current);
}
