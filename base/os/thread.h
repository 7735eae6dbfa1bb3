/* thread.h: threads, and a lock that can also be waited on. */
#pragma once
#include <stdint.h>

#include "base/error.h"

struct pp_thread;
struct pp_lock;

/* The new thread takes no signals, which so reach the program's own threads. */
struct pp_thread *pp_thread_start(void (*run)(void *context), void *context, pp_error *err);

/* Waits for the thread to end, and frees it. NULL is harmless. */
void pp_thread_join(struct pp_thread *thread);

/* NULL if memory ran out. */
struct pp_lock *pp_lock_new(void);
void pp_lock_free(struct pp_lock *lock);
void pp_lock_acquire(struct pp_lock *lock);
void pp_lock_release(struct pp_lock *lock);

/* Gives up the held lock until pp_lock_wake is called or the time is up. May return early. */
void pp_lock_wait(struct pp_lock *lock, uint64_t timeout_ns);
void pp_lock_wake(struct pp_lock *lock);
