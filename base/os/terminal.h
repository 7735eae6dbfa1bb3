/* terminal.h: the terminal at standard input and output, taken over by a full-screen view. Output is queued
 * and never waited for, so a stopped terminal cannot hold the program. One at a time, for the main thread. */
#pragma once
#include <stdint.h>
#include <stdio.h>

#include "base/error.h"

struct pp_terminal;

/* Turns off echo and line editing. Ctrl-C stays a signal, and Ctrl-Z becomes a key. */
struct pp_terminal *pp_terminal_take(pp_error *err);

/* Sends what is queued, for a second at most, and restores the modes. NULL is harmless. */
void pp_terminal_give_back(struct pp_terminal *terminal);

/* What is written here, or to its descriptor, joins the queue. */
FILE *pp_terminal_queue(struct pp_terminal *terminal);
void pp_terminal_discard(struct pp_terminal *terminal);

/* Takes the queue's contents as the bytes that undo the view, to be sent if the program crashes. */
void pp_terminal_keep_for_crash(struct pp_terminal *terminal);

/* Sends as much as the terminal takes at once. True if the queue is now empty. */
bool pp_terminal_send(struct pp_terminal *terminal);

/* Waits for a key, a signal, room for queued output, or the time. False if the terminal or its input ended.
 */
bool pp_terminal_wait(struct pp_terminal *terminal, uint64_t timeout_ns);

/* False if the terminal does not say. */
bool pp_terminal_size(int *height, int *width);

/* Stops the job as Ctrl-Z would, and takes the terminal again when it is continued. */
void pp_terminal_suspend(struct pp_terminal *terminal);
