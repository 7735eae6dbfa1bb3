/* next.c: the queue between the capture and pp_next. */
#include "api/library/run.h"
#include "api/live.h"
#include "base/array.h"
#include "base/os/clock.h"
#include "base/os/thread.h"

/* A capture that ends by itself wakes nobody. */
#define LONGEST_WAIT_NS (20 * PP_MS)

enum {
    FULL_INBOX = 4096
};

void pp_run_fill_inbox(void *context, const struct pp_batch *batch)
{
    pp_run *run = context;
    pp_lock_acquire(run->inbox_lock);
    while (run->inbox.count >= FULL_INBOX && !run->draining)
        pp_lock_wait(run->inbox_lock, PP_SECOND);
    pp_event_list_add_batch(&run->inbox, batch);
    run->inbox_end_ns = batch->end_ns;
    pp_lock_wake(run->inbox_lock);
    pp_lock_release(run->inbox_lock);
}

static bool take_inbox(pp_run *run, uint64_t wait_ns)
{
    pp_event_list_clear(&run->taken);
    struct pp_event_list empty = run->taken;
    pp_lock_acquire(run->inbox_lock);
    if (!run->inbox.count && wait_ns)
        pp_lock_wait(run->inbox_lock, wait_ns);
    run->taken = run->inbox;
    run->taken_end_ns = run->inbox_end_ns;
    run->inbox = empty;
    pp_lock_wake(run->inbox_lock);
    pp_lock_release(run->inbox_lock);
    run->next_taken = 0;
    return run->taken.count;
}

static bool translate_next(pp_run *run, pp_event *event)
{
    struct pp_batch batch = pp_event_list_batch(&run->taken, PP_TIMES_ESTIMATED, run->taken_end_ns);
    while (!pp_translator_next(run->translator, event)) {
        if (run->next_taken == batch.count)
            return false;
        pp_translator_add(run->translator, &batch, run->next_taken++);
    }
    return true;
}

static int await_event(pp_run *run, pp_event *event, int timeout_ms, pp_error *err)
{
    if (translate_next(run, event))
        return PP_OK;
    uint64_t end_ns = timeout_ms < 0 ? UINT64_MAX : pp_now_ns() + (uint64_t)timeout_ms * PP_MS;
    for (;;) {
        if (pp_live_state(run->live) != PP_SESSION_RUNNING)
            pp_stop(run, NULL);
        /* Read before the inbox is, so that nothing can come after an empty one. */
        bool stopped = atomic_load(&run->stopped);
        uint64_t now_ns = pp_now_ns();
        uint64_t left_ns = end_ns > now_ns ? end_ns - now_ns : 0;
        bool any = take_inbox(run, stopped ? 0 : PP_MIN(left_ns, LONGEST_WAIT_NS));
        if (!any)
            pp_translator_pass_time(run->translator, stopped ? UINT64_MAX : run->taken_end_ns);
        if (translate_next(run, event))
            return PP_OK;
        if (stopped && !any) {
            int result = pp_stop(run, err);
            return result ? result : PP_END;
        }
        if (!stopped && !left_ns)
            return PP_AGAIN;
    }
}

int pp_next(pp_run *run, pp_event *event, int timeout_ms, pp_error *error)
{
    if (!pp_run_check_started(run, error) || !pp_sized_check(event, "pp_event", error))
        return PP_E_ARGUMENT;
    pp_event next = {.name = "", .text = ""};
    int result = await_event(run, &next, timeout_ms, error);
    pp_sized_give(event, &next, sizeof next);
    if (!run->taken.out_of_memory && !pp_translator_is_out_of_memory(run->translator))
        return result;
    pp_fail_memory(error);
    return PP_E_MEMORY;
}
