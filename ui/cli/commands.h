/* commands.h: the commands. Each returns false with the error to print. */
#pragma once
#include "api/session.h"
#include "ui/cli/arguments.h"

bool pp_command_top(struct pp_arguments *arguments, pp_error *err);
bool pp_command_record(struct pp_arguments *arguments, pp_error *err);
bool pp_command_stat(struct pp_arguments *arguments, pp_error *err);
bool pp_command_report(struct pp_arguments *arguments, pp_error *err);
bool pp_command_diff(struct pp_arguments *arguments, pp_error *err);
bool pp_command_check(struct pp_arguments *arguments, pp_error *err);
bool pp_command_doctor(struct pp_arguments *arguments, pp_error *err);
bool pp_command_enable(struct pp_arguments *arguments, pp_error *err);
bool pp_command_disable(struct pp_arguments *arguments, pp_error *err);
bool pp_command_demo(struct pp_arguments *arguments, pp_error *err);
bool pp_command_list(struct pp_arguments *arguments, pp_error *err);
