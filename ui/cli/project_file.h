/* project_file.h: probeprof.ini, which holds a project's usual options. */
#pragma once
#include "ui/cli/arguments.h"

/* Adds what the file in the working directory has for `command` and the command line has not given. */
bool pp_project_file_apply(struct pp_arguments *arguments, const char *command, enum pp_command_bit bit,
                           pp_error *err);
