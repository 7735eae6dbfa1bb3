/* error.h: the one error type. An error says what happened and what to do next. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#define PP_PRINTF(format_index, first_index) __attribute__((format(printf, format_index, first_index)))

enum pp_status {
    PP_OK = 0,
    PP_E_ARGUMENT = -1,    /* The caller asked for something that makes no sense. */
    PP_E_UNSUPPORTED = -2, /* The chip, probe or input cannot do it. */
    PP_E_NEEDS_HALT = -3,
    PP_E_BUSY = -4,
    PP_E_PROBE = -5, /* The probe, or the server in front of it, is gone. */
    PP_E_IO = -6,
    PP_E_MEMORY = -7,
    PP_E_TARGET = -8,       /* The probe works, but the chip did not answer or refused the access. */
    PP_E_FORMAT = -9,       /* A file is not what it should be. */
    PP_E_PERMISSION = -10,  /* This user may not open the probe. */
    PP_E_OVER_BUDGET = -11, /* All went well, and a figure is over the user's limit. */
};

/* This layout is fixed for ever. */
typedef struct pp_error {
    int32_t code;
    char message[252];
    char hint[256];
} pp_error;

/* Each of these accepts a NULL `err`, makes its text safe to print, and returns false, so that a failing
 * function can end with `return pp_fail(...)`. The arguments may point into `err`. */
bool pp_fail(pp_error *err, enum pp_status code, const char *format, ...) PP_PRINTF(3, 4);
bool pp_hint(pp_error *err, const char *format, ...) PP_PRINTF(2, 3);
bool pp_fail_memory(pp_error *err);

/* Hands on an error that the caller first had to look at. */
bool pp_pass_on(pp_error *err, const pp_error *cause);
