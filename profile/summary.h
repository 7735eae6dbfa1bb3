/* summary.h: the answers that a profile gives at one moment. Plain data, which owns its arrays and texts;
 * the names of functions and files belong to the pp_symbols. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "profile/counts/summary.h"
#include "symbols/symbols.h"

enum pp_grouping {
    PP_BY_FUNCTION,
    PP_BY_FILE,
    PP_BY_LINE,
};

enum pp_context_kind {
    PP_ANYWHERE,
    PP_IN_THREAD_MODE,
    PP_IN_HANDLER_MODE,
    PP_IN_HANDLER,
    PP_IN_TASK,
};

/* Where samples must have been taken to count among the hotspots. */
struct pp_context {
    enum pp_context_kind kind;
    char name[128]; /* Of a task, or a handler: its function, its exception ("SysTick", "IRQ 28") or its
                       number. */
};

/* "thread", "handlers", or a handler's name. False if the text is blank or too long. */
bool pp_context_parse(const char *text, struct pp_context *context);

/* As it reads after "in". */
const char *pp_context_title(const struct pp_context *context);

struct pp_summary_options {
    enum pp_grouping grouping;
    bool recent;      /* Only the last few seconds, not the whole run. */
    bool awake;       /* Rows and PCs get shares of the time awake, and sleep gets no row. */
    bool without_pcs; /* `pcs` may leave out those in functions, of which a large firmware has a million. */
    unsigned branch_kinds; /* A bit for each enum pp_branch_kind to list; 0 for all. */
    struct pp_count_options counts;
    size_t intervals_written; /* As they ended, so that a report need not repeat them. */
};

/* A fraction of the time, with its 95% interval. */
struct pp_share {
    double value, low, high;
};

enum pp_row_kind {
    PP_ROW_CODE,
    PP_ROW_SLEEP,
    PP_ROW_UNKNOWN, /* PCs in no function; a row for each memory region. */
};

struct pp_row {
    enum pp_row_kind kind;
    /* The function (by line: the innermost inlined one; by file: ""), "[sleep]" or "[unknown: RAM]". */
    const char *name;
    const char *file;
    uint32_t line;
    const struct pp_function *function; /* NULL by file, and for sleep and unknown rows. */
    uint64_t samples;
    struct pp_share share;
    bool from_polling; /* SWO samples alias here, so the share is that of the polled ones. */

    /* What pp_summary_part works from. */
    double drawn_samples;     /* The share is a fraction of so many. */
    double effective_samples; /* So many independent samples would give the interval, allowances apart. */
    double allowance;         /* For bias that sampling error leaves out, as a fraction of the share. */
    double pc_doubt;          /* This much of the share may belong to other PCs of the row. */
};

struct pp_pc_count {
    uint32_t address;
    uint64_t samples;
    double share;
};

struct pp_summary_warning {
    unsigned code; /* An enum pp_warning. */
    const char *message;
};

struct pp_sample_counts {
    uint64_t total, sleep, unknown; /* Those that `method` gave. */
    uint64_t polled;                /* Taken beside SWO, as a check. */
    uint64_t damaged, lost, lost_in_chip, lost_in_probe;
};

enum {
    PP_LOAD_HISTORY = 120,
    PP_PROFILE_CORES = 16, /* Events of later ones are skipped. */
};

struct pp_summary {
    struct pp_summary_options options;
    const char *target, *core, *probe, *framing, *line, *input; /* Settings; "" if not given. */
    const char *method;        /* "swo", "pcsr" or the setting; "" before any sample. */
    const char *sampled_event; /* If not "", shares are of this event and not of the time. */
    uint32_t event_period;
    bool by_blocks;    /* A PC stands for the straight run of instructions that begins there. */
    bool load_unknown; /* The samples cannot show sleep. */
    uint32_t clock_hz, baud, period_cycles; /* 0 if unknown. */
    bool timed;                             /* False if the input has no times. */
    double duration_s;                      /* Of the part summarised, gaps included. */
    double start_s;                         /* Where that part begins in the run. */
    double gap_s;
    unsigned open_gap; /* The enum pp_gap that the run is in now, or 0. */
    double samples_per_s;
    size_t stretch_count; /* The intervals come from the spread of so many. */
    struct pp_sample_counts samples;
    uint64_t overflows;
    uint64_t halts;
    double halted_s, longest_halt_s;
    struct pp_share sleep; /* Of all the time. */
    struct pp_share idle;  /* An RTOS's idle task's share, if that is more than the sleep; else 0. */

    /* The load in each of the latest half seconds, oldest first; negative where nothing was sampled. */
    float load_history[PP_LOAD_HISTORY];
    size_t load_history_count;

    struct pp_row *rows; /* Largest share first. */
    size_t row_count;
    struct pp_pc_count *pcs; /* In address order. */
    size_t pc_count;
    struct pp_summary_warning *warnings; /* Gravest first. */
    size_t warning_count;

    /* With a context, the rows, the PCs and the samples' total, sleep and unknown are of that alone. */
    struct pp_context context;
    uint64_t placed_samples; /* Those whose context was known, whichever it was. */
    bool placed_by_polling;  /* No SWO sample was, so the samples are polled ones. */

    /* From the analyses; NULL for what was not captured. */
    const struct pp_unit_summary *units;
    const struct pp_exception_summary *exceptions;
    const struct pp_text_summary *text;
    const struct pp_stack_summary *stacks;
    const struct pp_branch_summary *branches;
    struct pp_count_summary counts; /* Of every unit, in the first core's summary. */
    const struct pp_task_summary *tasks;
    const struct pp_variable_summary *variables;

    struct pp_row *functions; /* The rows by function, whatever the grouping. */
    size_t function_count;
    struct pp_summary *next_core; /* The same of the next core, or NULL. Freed with this one. */
    unsigned core_index;          /* Of the core that was sampled. */
    char **texts;                 /* The storage behind settings, messages, names and the analyses. */
    size_t text_count, text_capacity;
};

static inline bool pp_summary_is_counts_only(const struct pp_summary *summary)
{
    for (const struct pp_summary *core = summary; core; core = core->next_core)
        if (core->samples.total)
            return false;
    return summary->counts.counter_count;
}

/* NULL is harmless. */
void pp_summary_free(struct pp_summary *summary);

/* The CPU load: the time that is neither sleep nor an RTOS's idle task's. */
static inline struct pp_share pp_summary_load(const struct pp_summary *summary)
{
    struct pp_share idle = summary->idle.value > 0 ? summary->idle : summary->sleep;
    return (struct pp_share){1 - idle.value, 1 - idle.high, 1 - idle.low};
}

/* The summary of that core, or else the first. */
const struct pp_summary *pp_summary_of_core(const struct pp_summary *summaries, unsigned core);

/* The message of one core's warning; NULL if it was not given. */
const char *pp_summary_find_warning(const struct pp_summary *core, unsigned code);

/* Calls `take` with each core's warnings. One that all the cores have comes once, with `core` NULL. */
void pp_summary_each_warning(const struct pp_summary *summaries,
                             void (*take)(void *context, const struct pp_summary *core,
                                          const struct pp_summary_warning *warning),
                             void *context);

/* The share and interval of some of the PCs in `row`, such as one instruction or source line, given the sums
 * of their samples and shares. */
struct pp_share pp_summary_part(const struct pp_summary *summary, const struct pp_row *row, uint64_t samples,
                                double share);
