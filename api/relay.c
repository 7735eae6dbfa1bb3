#include "api/relay.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/event_list.h"
#include "base/os/clock.h"
#include "base/os/thread.h"

struct parcel {
    struct parcel *next;
    struct pp_event_list events;
    enum pp_timing timing;
    uint64_t end_ns;
};

struct pp_relay {
    struct pp_sink consumer;
    size_t most_events;
    struct pp_thread *thread;
    struct pp_lock *lock; /* Guards what follows. */
    struct parcel *first, *last;
    size_t waiting_events;
    bool finishing;

    /* Only the sender uses these. */
    bool dropping;
    uint64_t dropped_samples, sent_ns;
    struct pp_event_list kept;
};

static struct parcel *next_parcel(struct pp_relay *relay)
{
    pp_lock_acquire(relay->lock);
    while (!relay->first && !relay->finishing)
        pp_lock_wait(relay->lock, PP_SECOND);
    struct parcel *parcel = relay->first;
    if (parcel) {
        relay->first = parcel->next;
        relay->waiting_events -= parcel->events.count + 1;
    }
    pp_lock_release(relay->lock);
    return parcel;
}

static void deliver(void *context)
{
    struct pp_relay *relay = context;
    for (struct parcel *parcel; (parcel = next_parcel(relay));) {
        struct pp_batch batch = pp_event_list_batch(&parcel->events, parcel->timing, parcel->end_ns);
        relay->consumer.take(relay->consumer.context, &batch);
        pp_event_list_free(&parcel->events);
        free(parcel);
    }
}

struct pp_relay *pp_relay_start(struct pp_sink consumer, size_t most_events, pp_error *err)
{
    struct pp_relay *relay = calloc(1, sizeof *relay);
    if (relay)
        *relay = (struct pp_relay){.consumer = consumer, .most_events = most_events, .lock = pp_lock_new()};
    if (relay && relay->lock)
        relay->thread = pp_thread_start(deliver, relay, err);
    else
        pp_fail_memory(err);
    if (relay && !relay->thread) {
        pp_lock_free(relay->lock);
        free(relay);
        return NULL;
    }
    return relay;
}

static void enqueue(struct pp_relay *relay, const struct pp_batch *batch)
{
    struct parcel *parcel = calloc(1, sizeof *parcel);
    if (!parcel)
        return;
    *parcel = (struct parcel){.timing = batch->timing, .end_ns = batch->end_ns};
    pp_event_list_add_batch(&parcel->events, batch);
    pp_lock_acquire(relay->lock);
    *(relay->first ? &relay->last->next : &relay->first) = parcel;
    relay->last = parcel;
    relay->waiting_events += parcel->events.count + 1;
    pp_lock_wake(relay->lock);
    pp_lock_release(relay->lock);
}

static void drop_samples(struct pp_relay *relay, const struct pp_batch *batch)
{
    if (!relay->dropping)
        pp_event_list_add(&relay->kept, PP_EVENT_GAP_BEGIN, relay->sent_ns, 0, PP_GAP_NOT_RECORDED);
    relay->dropping = true;
    for (const struct pp_event *event = batch->events; event < batch->events + batch->count; event++) {
        struct pp_batch one = *batch;
        one.events = event;
        one.count = 1;
        if (pp_event_is_sample(event))
            relay->dropped_samples += event->detail;
        else if (pp_event_has_text(event) || event->kind == PP_EVENT_CLOCK || event->kind == PP_EVENT_PERIOD)
            pp_event_list_add_batch(&relay->kept, &one);
    }
}

static void stop_dropping(struct pp_relay *relay)
{
    pp_event_list_add(&relay->kept, PP_EVENT_LOST, relay->sent_ns,
                      (uint32_t)PP_MIN(relay->dropped_samples, UINT32_MAX), PP_LOST_IN_HOST);
    pp_event_list_add(&relay->kept, PP_EVENT_GAP_END, relay->sent_ns, 0, 0);
    struct pp_batch batch = pp_event_list_batch(&relay->kept, PP_TIMES_ESTIMATED, relay->sent_ns);
    enqueue(relay, &batch);
    pp_event_list_clear(&relay->kept);
    relay->dropping = false;
    relay->dropped_samples = 0;
}

void pp_relay_send(struct pp_relay *relay, const struct pp_batch *batch)
{
    pp_lock_acquire(relay->lock);
    bool full = relay->waiting_events > (relay->dropping ? relay->most_events / 2 : relay->most_events);
    pp_lock_release(relay->lock);
    if (full) {
        drop_samples(relay, batch);
    } else {
        if (relay->dropping)
            stop_dropping(relay);
        enqueue(relay, batch);
    }
    relay->sent_ns = batch->end_ns;
}

void pp_relay_finish(struct pp_relay *relay)
{
    if (!relay)
        return;
    if (relay->dropping)
        stop_dropping(relay);
    pp_lock_acquire(relay->lock);
    relay->finishing = true;
    pp_lock_wake(relay->lock);
    pp_lock_release(relay->lock);
    pp_thread_join(relay->thread);
    pp_lock_free(relay->lock);
    pp_event_list_free(&relay->kept);
    free(relay);
}
