/* option_table.h: every option, with the commands that take it and the way that its value is read. */
#pragma once
#include <stddef.h>

#include "base/error.h"

struct pp_option {
    const char *name, *letter; /* `letter` may be "". */
    const char *value; /* Its name in the help; for a choice, the words between bars. NULL for a flag. */
    unsigned commands; /* Of enum pp_command_bit. */
    bool (*read)(const struct pp_option *option, void *field, const char *text, pp_error *err);
    size_t offset; /* Of its field in struct pp_arguments. */
    const char *help;
};

/* Ended by one with no name. */
extern const struct pp_option pp_option_table[];
