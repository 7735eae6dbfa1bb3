#include "base/os/thread.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/os/clock.h"
#include "base/os/locale.h"

struct pp_thread {
    pthread_t id;
    void (*run)(void *context);
    void *context;
};

struct pp_lock {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
};

static void *run_thread(void *argument)
{
    struct pp_thread *thread = argument;
    void *outer = pp_locale_enter();
    thread->run(thread->context);
    pp_locale_leave(outer);
    return NULL;
}

struct pp_thread *pp_thread_start(void (*run)(void *context), void *context, pp_error *err)
{
    struct pp_thread *thread = malloc(sizeof *thread);
    if (!thread) {
        pp_fail_memory(err);
        return NULL;
    }
    *thread = (struct pp_thread){.run = run, .context = context};

    sigset_t all;
    sigset_t previous;
    sigfillset(&all);
    /* A fault must still reach the handler that gives the terminal back. */
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE};
    for (size_t i = 0; i < PP_COUNT(faults); i++)
        sigdelset(&all, faults[i]);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    int failure = pthread_create(&thread->id, NULL, run_thread, thread);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (failure) {
        free(thread);
        pp_fail(err, PP_E_MEMORY, "cannot start a thread: %s", strerror(failure));
        return NULL;
    }
    return thread;
}

void pp_thread_join(struct pp_thread *thread)
{
    if (!thread)
        return;
    pthread_join(thread->id, NULL);
    free(thread);
}

struct pp_lock *pp_lock_new(void)
{
    struct pp_lock *lock = malloc(sizeof *lock);
    if (!lock)
        return NULL;
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&lock->changed, &attributes);
    pthread_condattr_destroy(&attributes);
    pthread_mutex_init(&lock->mutex, NULL);
    return lock;
}

void pp_lock_free(struct pp_lock *lock)
{
    if (!lock)
        return;
    pthread_cond_destroy(&lock->changed);
    pthread_mutex_destroy(&lock->mutex);
    free(lock);
}

void pp_lock_acquire(struct pp_lock *lock)
{
    pthread_mutex_lock(&lock->mutex);
}

void pp_lock_release(struct pp_lock *lock)
{
    pthread_mutex_unlock(&lock->mutex);
}

void pp_lock_wait(struct pp_lock *lock, uint64_t timeout_ns)
{
    uint64_t end_ns = pp_now_ns() + timeout_ns;
    struct timespec end = {.tv_sec = (time_t)(end_ns / PP_SECOND), .tv_nsec = (long)(end_ns % PP_SECOND)};
    pthread_cond_timedwait(&lock->changed, &lock->mutex, &end);
}

void pp_lock_wake(struct pp_lock *lock)
{
    pthread_cond_broadcast(&lock->changed);
}
