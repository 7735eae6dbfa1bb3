/* manual.h: the man page and the shells' completion, written from the tables of commands and options. */
#pragma once
#include "base/buffer.h"

struct pp_manual_command {
    const char *name, *operands, *purpose;
    unsigned bit;
};

/* The rows of the table in main.c. False past the last. */
bool pp_manual_command(size_t index, struct pp_manual_command *described);

/* The topics are "man", "bash" and "zsh". `topic` may be NULL. */
bool pp_manual_has(const char *topic);
bool pp_manual_print(const char *topic, pp_error *err);

void pp_completion_for_bash(struct pp_buffer *out);
void pp_completion_for_zsh(struct pp_buffer *out);
