#include "tests/test.h"

#include "api/relay.h"
#include "base/event_list.h"
#include "base/os/thread.h"

enum {
    BATCHES = 100,
    SAMPLES_IN_A_BATCH = 50
};

struct consumer {
    struct pp_lock *gate;
    uint64_t samples, lost, warnings, end_ns;
    int open_gaps;
};

static void take(void *context, const struct pp_batch *batch)
{
    struct consumer *consumer = context;
    pp_lock_acquire(consumer->gate);
    pp_lock_release(consumer->gate);
    for (const struct pp_event *event = batch->events; event < batch->events + batch->count; event++) {
        consumer->samples += pp_event_is_sample(event);
        consumer->lost += event->kind == PP_EVENT_LOST && event->detail == PP_LOST_IN_HOST ? event->value : 0;
        consumer->warnings += event->kind == PP_EVENT_WARNING && pp_event_text(batch, event)[0] == 'w';
        consumer->open_gaps += (event->kind == PP_EVENT_GAP_BEGIN) - (event->kind == PP_EVENT_GAP_END);
    }
    consumer->end_ns = batch->end_ns;
}

/* The consumer is blocked for as long as the sender sends. */
static struct consumer send_to_blocked_consumer(size_t most_events)
{
    struct consumer consumer = {.gate = pp_lock_new()};
    pp_lock_acquire(consumer.gate);
    struct pp_relay *relay = pp_relay_start((struct pp_sink){take, &consumer}, most_events, NULL);
    struct pp_event_list events = {0};
    for (uint64_t time = 1; time <= BATCHES; time++) {
        pp_event_list_clear(&events);
        for (int i = 0; i < SAMPLES_IN_A_BATCH; i++)
            pp_event_list_add(&events, PP_EVENT_SWO_PC, time, 0x100, 1);
        pp_event_list_add_text(&events, PP_EVENT_WARNING, time, 1, "warning");
        struct pp_batch batch = pp_event_list_batch(&events, PP_TIMES_ESTIMATED, time);
        pp_relay_send(relay, &batch);
    }
    pp_lock_release(consumer.gate);
    pp_relay_finish(relay);
    pp_event_list_free(&events);
    pp_lock_free(consumer.gate);
    assert_int_equal(consumer.samples + consumer.lost, BATCHES * SAMPLES_IN_A_BATCH);
    assert_int_equal(consumer.warnings, BATCHES);
    assert_int_equal(consumer.open_gaps, 0);
    assert_int_equal(consumer.end_ns, BATCHES);
    return consumer;
}

static void a_blocked_consumer_gets_everything_later(void **state)
{
    (void)state;
    assert_int_equal(send_to_blocked_consumer(100000).lost, 0);
}

static void beyond_the_limit_samples_are_counted_as_lost(void **state)
{
    (void)state;
    assert_in_range(send_to_blocked_consumer(500).samples, 1, 600);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_blocked_consumer_gets_everything_later),
        cmocka_unit_test(beyond_the_limit_samples_are_counted_as_lost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
