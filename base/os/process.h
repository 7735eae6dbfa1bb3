/* process.h: helper programs that never outlive this one. */
#pragma once
#include "base/buffer.h"
#include "base/error.h"

struct pp_process;

/* Runs `arguments` (ended by NULL), looking the program up in PATH. It gets no input, its output is kept in
 * a scratch file, and Ctrl-C does not reach it. It is ended if the calling thread dies.
 * PP_E_UNSUPPORTED if there is no such program. */
struct pp_process *pp_process_start(const char *const *arguments, pp_error *err);

bool pp_process_running(struct pp_process *process);

/* Replaces `output` with the last 16 KiB that the program printed. */
void pp_process_output(struct pp_process *process, struct pp_buffer *output);

/* Stops the program at once, with no chance to clean up. It must still be ended. NULL is harmless. */
void pp_process_kill(struct pp_process *process);

/* Asks the program to end, forces it after a second, and frees it. NULL is harmless. */
void pp_process_end(struct pp_process *process);
