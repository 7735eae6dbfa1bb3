/* task_trace.c: --tasks. A comparator reports each write to the kernel's pointer to the current task.
 *
 * The pointer is polled too, with or without SWO, and so is the active exception. Exception trace would say
 * more, but at a usual baud rate its packets around a switch overflow the chip's queue, switch and all. */
#include <math.h>

#include "base/array.h"
#include "base/os/clock.h"
#include "base/random.h"
#include "targets/cortex_m/comparators.h"
#include "targets/cortex_m/data_memory.h"
#include "targets/cortex_m/feature.h"
#include "targets/cortex_m/registers.h"
#include "targets/cortex_m/task_roster.h"

#define ICSR 0xE000ED04U
#define ICSR_VECTACTIVE 0x1FFU

#define LONGEST_BURST (8 * PP_MS)

enum {
    PENDSV = 14,
    READS_IN_SAMPLE = 3, /* The PC, the exception, and the task, which also begins the next sample. */
    MOST_SAMPLES = 100,
    TURNS = 6,
    LEAST_SWITCHES_PER_OVERFLOW = 50,
};

struct task_trace {
    struct pp_feature_setup setup;
    struct pp_task_roster roster;
    bool traced, told_of_comparator;
    unsigned comparator;
    unsigned turn;
    uint64_t switches, overflows;
    double repeated_read_ns, listed_read_ns;
};

static bool wanted(const struct pp_feature_request *request)
{
    return request->tasks;
}

static bool start(void *state, pp_error *err)
{
    struct task_trace *trace = state;
    struct pp_run_context *run = trace->setup.run;
    struct pp_rtos *rtos = &trace->roster.rtos;
    trace->roster.run = run;
    trace->roster.symbols = trace->setup.symbols;
    trace->repeated_read_ns = trace->listed_read_ns = (double)PP_MS / 2;
    if (!pp_rtos_find(trace->setup.symbols, run->core->index, rtos, err))
        return false;
    if (trace->setup.request->beside_first_core && !rtos->per_core) {
        pp_fail(err, PP_E_UNSUPPORTED, "this %s runs on one core, which is taken to be the first",
                rtos->name);
        return pp_hint(err, "if it is this one, choose it alone with --core");
    }
    pp_event_list_add_text(&run->events, PP_EVENT_TASK_NAME, 0, PP_NO_TASK, "rtos %s", rtos->name);
    if (rtos->naming == PP_TASKS_UNNAMED)
        PP_RUN_WARN(run, PP_WARN_TASKS_UNNAMED,
                    "The ELF does not say where %s keeps a task's name, so tasks go by their control blocks. "
                    "Build the kernel with -g, and with names turned on if it has such an option.",
                    rtos->name);
    return true;
}

static bool set_up(void *state, pp_error *err)
{
    struct task_trace *trace = state;
    pp_task_roster_forget_blocks(&trace->roster);
    return pp_data_use_cache(trace->setup.run, err);
}

static bool arm(void *state, pp_error *err)
{
    struct task_trace *trace = state;
    const struct pp_data_trace writes = {trace->roster.rtos.current_address, 4, .writes = true};
    pp_error cause;
    trace->traced = pp_comparator_take(trace->setup.run->core, &writes, &trace->comparator, &cause);
    if (!trace->traced && cause.code != PP_E_UNSUPPORTED)
        return pp_pass_on(err, &cause);
    if (!trace->traced)
        PP_RUN_WARN(trace->setup.run, PP_WARN_TASKS_POLLED,
                    "Tasks are polled, so their switches are not seen: %s. Removing a debugger's watchpoint "
                    "frees one.",
                    cause.message);
    else if (trace->told_of_comparator)
        PP_RUN_WITHDRAW(trace->setup.run, PP_WARN_TASKS_POLLED);
    trace->told_of_comparator = !trace->traced;
    return true;
}

static bool translate(void *state, struct pp_event *events, size_t count, pp_error *err)
{
    struct task_trace *trace = state;
    for (struct pp_event *event = events; event < events + count && trace->traced; event++) {
        trace->overflows += event->kind == PP_EVENT_OVERFLOW;
        if (event->kind != PP_EVENT_DATA_VALUE || event->detail != pp_data_detail(trace->comparator, 4, true))
            continue;
        event->kind = PP_EVENT_TASK_SWITCH;
        trace->switches++;
        if (!pp_task_roster_look_up(&trace->roster, event->value, &event->detail, err))
            return false;
    }
    return true;
}

static bool in_handler(const struct task_trace *trace, uint32_t status)
{
    uint32_t exception = status & ICSR_VECTACTIVE;
    return exception && !(exception == PENDSV && trace->roster.rtos.idles_in_pendsv);
}

/* Bursts vary in length, so that they cannot keep step with the kernel's tick. */
static size_t reads_for(struct pp_run_context *run, uint64_t longest_ns, double read_ns)
{
    double reads = (double)pp_random_between(&run->random, longest_ns / 2, longest_ns) / read_ns;
    return (size_t)fmin(fmax(reads, 1), PP_PROBE_MOST_WORDS);
}

/* A stalled host says nothing about the probe, so one slow burst moves the estimate only a little. */
static void learn_pace(double *read_ns, uint64_t elapsed_ns, size_t reads)
{
    *read_ns = fmax(*read_ns + (fmin((double)elapsed_ns / (double)reads, 2 * *read_ns) - *read_ns) / 2, 1);
}

static bool read_burst(struct task_trace *trace, uint32_t address, uint64_t longest_ns, uint32_t *words,
                       size_t *count, pp_error *err)
{
    struct pp_run_context *run = trace->setup.run;
    *count = reads_for(run, longest_ns, trace->repeated_read_ns);
    uint64_t begin_ns = pp_run_time(run);
    if (!run->probe->ops->read_repeated(run->probe, address, words, *count, err))
        return false;
    learn_pace(&trace->repeated_read_ns, pp_run_time(run) - begin_ns, *count);
    return true;
}

/* Shares come from these reads. Dropping samples would bias them against tasks that run briefly. */
static bool poll_task(struct task_trace *trace, uint64_t longest_ns, pp_error *err)
{
    struct pp_run_context *run = trace->setup.run;
    uint32_t pointers[PP_PROBE_MOST_WORDS];
    uint16_t polls[PP_MOST_TASKS] = {0}, task = PP_NO_TASK;
    size_t count;
    if (!read_burst(trace, trace->roster.rtos.current_address, longest_ns, pointers, &count, err))
        return false;
    for (size_t i = 0; i < count; i++) {
        if ((!i || pointers[i] != pointers[i - 1]) &&
            !pp_task_roster_look_up(&trace->roster, pointers[i], &task, err))
            return false;
        polls[task]++;
    }
    for (unsigned i = 0; i < PP_MOST_TASKS; i++)
        if (polls[i])
            pp_event_list_add(&run->events, PP_EVENT_TASK_POLLS, pp_run_time(run), polls[i], (uint16_t)i);
    return true;
}

static bool poll_mode(struct task_trace *trace, uint64_t longest_ns, pp_error *err)
{
    struct pp_run_context *run = trace->setup.run;
    uint32_t statuses[PP_PROBE_MOST_WORDS], in_handlers = 0;
    size_t count;
    if (!read_burst(trace, ICSR, longest_ns, statuses, &count, err))
        return false;
    for (size_t i = 0; i < count; i++)
        in_handlers += in_handler(trace, statuses[i]);
    pp_event_list_add(&run->events, PP_EVENT_MODE_POLLS, pp_run_time(run), in_handlers, (uint16_t)count);
    return true;
}

static bool add_sample(struct task_trace *trace, const uint32_t words[READS_IN_SAMPLE + 1], pp_error *err)
{
    struct pp_run_context *run = trace->setup.run;
    uint16_t before, after;
    if (!pp_task_roster_look_up(&trace->roster, words[0], &before, err) ||
        !pp_task_roster_look_up(&trace->roster, words[READS_IN_SAMPLE], &after, err))
        return false;
    bool changed = words[0] != words[READS_IN_SAMPLE];
    unsigned flags =
        (changed ? PP_TASK_CHANGED : 0U) | (in_handler(trace, words[2]) ? PP_TASK_IN_HANDLER : 0U);
    uint32_t pc = words[1] == PP_PC_HIDDEN ? words[1] : words[1] & ~1U;
    pp_event_list_add(&run->events, PP_EVENT_TASK_SAMPLE, pp_run_time(run), changed ? after : pc,
                      (uint16_t)(before | flags));
    return true;
}

static bool poll_samples(struct task_trace *trace, uint64_t longest_ns, pp_error *err)
{
    struct pp_run_context *run = trace->setup.run;
    const uint32_t round[READS_IN_SAMPLE] = {trace->roster.rtos.current_address, DWT_PCSR, ICSR};
    uint32_t addresses[MOST_SAMPLES * READS_IN_SAMPLE + 1], words[PP_COUNT(addresses)];
    size_t samples = (reads_for(run, longest_ns, trace->listed_read_ns) - 1) / READS_IN_SAMPLE;
    size_t count = PP_MIN(PP_MAX(samples, 1), MOST_SAMPLES) * READS_IN_SAMPLE + 1;
    for (size_t i = 0; i < count; i++)
        addresses[i] = round[i % READS_IN_SAMPLE];
    uint64_t begin_ns = pp_run_time(run);
    if (!run->probe->ops->read_list(run->probe, addresses, words, count, err))
        return false;
    learn_pace(&trace->listed_read_ns, pp_run_time(run) - begin_ns, count);
    for (size_t first = 0; first + READS_IN_SAMPLE < count; first += READS_IN_SAMPLE)
        if (!add_sample(trace, words + first, err))
            return false;
    return true;
}

/* Beside SWO there is time for one kind of polling in a step. While the trace gives the tasks' time, most of
 * it goes to the interrupts. */
static bool step(void *state, enum pp_trace_state swo, uint64_t leeway_ns, pp_error *err)
{
    static bool (*const turns[2][TURNS])(struct task_trace *, uint64_t, pp_error *) = {
        {poll_task, poll_samples, poll_task, poll_mode, poll_task, poll_samples},
        {poll_task, poll_samples, poll_mode, poll_samples, poll_mode, poll_samples},
    };
    struct task_trace *trace = state;
    bool traced = swo == PP_TRACE_FLOWING && trace->traced &&
                  trace->overflows * LEAST_SWITCHES_PER_OVERFLOW <= trace->switches;
    for (size_t left = swo == PP_TRACE_ABSENT ? TURNS : 1; left > 0; left--)
        if (!turns[traced][trace->turn++ % TURNS](trace, PP_MIN(leeway_ns, LONGEST_BURST), err))
            return false;
    return true;
}

const struct pp_feature pp_task_feature = {
    .option = "--tasks",
    .warning = PP_WARN_NO_TASKS,
    .wanted = wanted,
    .size = sizeof(struct task_trace),
    .sends_events = true,
    .start = start,
    .set_up = set_up,
    .arm = arm,
    .translate = translate,
    .step = step,
};
