/* console.h: the program's terminal and signals. For the command line only, never for the library. */
#pragma once
#include <stdbool.h>
#include <stdio.h>

bool pp_console_is_terminal(FILE *stream);

/* Whether a short line can be written without waiting, as it would on a terminal stopped with Ctrl-S. */
bool pp_console_is_ready(FILE *stream);

/* Makes a closed pipe or a file size limit an error to report, not the end of the program. */
void pp_console_survive_write_errors(void);

/* From now SIGINT, SIGTERM, SIGHUP and SIGQUIT only set pp_console_interrupted, so that the target can be put
 * back. Ctrl-Z is ignored: OpenOCD freezes when a trace client stops reading. */
void pp_console_catch_interrupts(void);
bool pp_console_interrupted(void);
