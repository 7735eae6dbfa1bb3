/* rtos.h: which kernel a firmware has, by the files in configs/rtos/, and where it keeps its tasks. */
#pragma once
#include "symbols/symbols.h"

enum pp_task_naming {
    PP_TASKS_UNNAMED,
    PP_NAME_INSIDE,     /* An array of char in the task's control block. */
    PP_NAME_POINTED_TO, /* By a pointer there. */
};

struct pp_rtos {
    char name[32];
    uint32_t current_address; /* Of the pointer to the running task's control block. */
    bool per_core;            /* Each core has such a pointer. */
    enum pp_task_naming naming;
    uint32_t name_offset, name_size;
    uint32_t idle_address; /* Of the pointer to the idle task's; 0 if there is none. */
    char idle_names[64];   /* With blanks between them. */
    bool idles_in_pendsv;
};

/* PP_E_UNSUPPORTED if the firmware has no kernel that is described, or not the types that lead to its tasks.
 */
bool pp_rtos_find(struct pp_symbols *symbols, unsigned core, struct pp_rtos *rtos, pp_error *err);

bool pp_rtos_names_idle(const struct pp_rtos *rtos, const char *task_name);
