/* guardian.h: a copy of this process that sleeps, and acts only if this one dies without dismissing it. */
#pragma once

struct pp_guardian;

/* Call it before any thread is started. `act` sees memory as it is now, and no signal sent to this process's
 * group reaches it. NULL if no process could be made. */
struct pp_guardian *pp_guardian_start(void (*act)(const void *context), const void *context);

/* Waits for it to end. NULL is harmless. */
void pp_guardian_dismiss(struct pp_guardian *guardian);
