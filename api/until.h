/* until.h: the text and the value that end a run. */
#pragma once
#include "api/cues.h"
#include "symbols/variables.h"

enum {
    PP_ITM_PORTS = 32
};

struct pp_until_text {
    const char *text;
    size_t length;
    char recent[PP_ITM_PORTS][PP_LONGEST_CUE_TEXT]; /* The last `length` bytes of each port. */
};

bool pp_until_text_init(struct pp_until_text *until, const char *text, pp_error *err);

/* Whether the text is complete, on any one port. */
bool pp_until_text_take(struct pp_until_text *until, const struct pp_batch *batch);

struct pp_until_value {
    struct pp_variable variable;
    uint64_t value;
};

/* `condition` is "VAR=VALUE". The caller frees the variable, after a failure too. */
bool pp_until_value_init(struct pp_until_value *until, const char *condition, struct pp_symbols *symbols,
                         pp_error *err);

enum pp_until_reading {
    PP_UNTIL_UNREADABLE,
    PP_UNTIL_OTHER,
    PP_UNTIL_EQUAL,
};

bool pp_until_value_poll(const struct pp_until_value *until, struct pp_probe *probe,
                         enum pp_until_reading *reading, pp_error *err);
