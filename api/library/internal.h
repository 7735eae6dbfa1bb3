/* internal.h: what the files behind probeprof.h share.
 *
 * The public types are typedefs: `pp_event` is the caller's, and `struct pp_event` the core's. */
#pragma once
#include <stdatomic.h>

#include "api/options.h"
#include "api/rig.h"
#include "base/name_table.h"

/* The error type and its codes come from base/error.h here. probeprof.h repeats them, since it is installed
 * alone and base/ may not use it; a test holds the two alike. */
#define PP_INSIDE_LIBRARY
#include "api/probeprof.h"

/* Copies of strings that stay where they are. Start with one that is all zeros. */
struct pp_strings {
    struct pp_name_table numbers;
    char **copies;
    size_t capacity;
    bool out_of_memory;
};

/* NULL for NULL. If memory runs out, notes that and gives "". */
const char *pp_strings_keep(struct pp_strings *strings, const char *text);
void pp_strings_free(struct pp_strings *strings);

enum {
    PP_MOST_LISTED = 32
};

struct pp_listed_event {
    const char *name, *description;
};

struct pp_target {
    struct pp_options options; /* What its runs have in common. */
    const char *elfs[PP_MOST_LISTED + 2], *openocd_files[PP_MOST_LISTED + 1],
        *event_files[PP_MOST_LISTED + 1];
    struct pp_strings strings;
    struct pp_symbols *symbols;
    struct pp_rig rig; /* Only its probe, which is lent to each run. */
    atomic_bool hurry;
    struct pp_listed_event *events;
    size_t event_count, event_capacity;
    pp_run *runs;
};

/* A caller's struct begins with its size, and may be older or newer than `own`. `given` may be NULL. */
bool pp_sized_take(void *own, size_t own_size, const void *given, const char *type, pp_error *err);
bool pp_sized_check(const void *theirs, const char *type, pp_error *err);
void pp_sized_give(void *theirs, const void *own, size_t own_size);

bool pp_narrow_option(uint64_t value, const char *name, uint32_t *narrow, pp_error *err);
bool pp_check_given(const void *pointer, const char *name, pp_error *err);

/* A public call's work lies between these two. */
struct pp_call {
    pp_error error;
    void *outer_locale;
};

void pp_call_begin(struct pp_call *call);

/* `result` if `ok`, else the failure's code. `error` may be NULL. */
int pp_call_end(struct pp_call *call, bool ok, int result, pp_error *error);
