#include "base/array.h"
#include "base/event_list.h"
#include "profile/trace_clock.h"
#include "tests/test.h"

struct seen {
    uint8_t kinds[32];
    struct pp_moment moments[32];
    size_t count;
};

static void note(void *context, const struct pp_event *event, const struct pp_moment *moment)
{
    struct seen *seen = context;
    seen->kinds[seen->count] = event->kind;
    seen->moments[seen->count++] = *moment;
}

/* One event to a batch, since a timestamp may come in the batch after its packets. */
static struct seen date(struct pp_event_list *list)
{
    struct seen seen = {0};
    struct pp_trace_clock clock = {0};
    struct pp_batch batch = pp_event_list_batch(list, PP_TIMES_ESTIMATED, 0);
    for (size_t i = 0; i < list->count; i++) {
        batch.events = list->events + i;
        batch.count = 1;
        pp_trace_clock_add(&clock, &batch, (struct pp_dated_sink){note, &seen});
    }
    pp_trace_clock_finish(&clock, (struct pp_dated_sink){note, &seen});
    pp_event_list_free(list);
    return seen;
}

static void add_stamped(struct pp_event_list *list, uint64_t time_ns, uint32_t ticks, uint16_t lateness)
{
    pp_event_list_add(list, PP_EVENT_EXCEPTION, time_ns, 15, 1);
    pp_event_list_add(list, PP_EVENT_TRACE_TIME, time_ns, ticks, lateness);
}

static void a_timestamp_dates_the_packets_before_it(void **state)
{
    (void)state;
    struct pp_event_list list = {0};
    pp_event_list_add_text(&list, PP_EVENT_SETTING, 0, PP_SETTING_TRACE_TICK, "4");
    pp_event_list_add(&list, PP_EVENT_DATA_PC, 0, 0x08000100, 4);
    add_stamped(&list, 0, 10, 0);
    add_stamped(&list, 0, 5, 1);
    pp_event_list_add(&list, PP_EVENT_ITM_WRITE, 0, 'a', 1);
    struct seen seen = date(&list);
    static const struct pp_moment expected[] = {
        {PP_UNDATED, 0, 0, 0, 0},      {PP_DATED_EXACTLY, 0, 40, 40, 0}, {PP_DATED_EXACTLY, 0, 40, 40, 0},
        {PP_DATED_LATE, 0, 60, 40, 0}, {PP_UNDATED, 0, 60, 60, 0},
    };
    assert_int_equal(seen.count, PP_COUNT(expected));
    for (size_t i = 0; i < seen.count; i++) {
        assert_int_equal(seen.moments[i].dating, expected[i].dating);
        assert_int_equal(seen.moments[i].cycles, expected[i].cycles);
        assert_int_equal(seen.moments[i].earliest_cycles, expected[i].earliest_cycles);
    }
}

static void a_break_begins_an_epoch_and_stays_in_its_place(void **state)
{
    (void)state;
    struct pp_event_list list = {0};
    pp_event_list_add(&list, PP_EVENT_EXCEPTION, 0, 15, 1);
    pp_event_list_add(&list, PP_EVENT_OVERFLOW, 0, 1, 0);
    pp_event_list_add(&list, PP_EVENT_LOST, 0, 30, PP_LOST_IN_CHIP);
    add_stamped(&list, 0, 100, 0);
    struct seen seen = date(&list);
    assert_int_equal(seen.count, 3);
    assert_int_equal(seen.moments[0].dating, PP_UNDATED);
    assert_int_equal(seen.moments[0].epoch, 0);
    assert_int_equal(seen.kinds[1], PP_EVENT_OVERFLOW);
    assert_int_equal(seen.moments[2].epoch, 1);
}

static void times_follow_the_cycles_until_those_stand_still(void **state)
{
    (void)state;
    struct pp_event_list list = {0};
    pp_event_list_add(&list, PP_EVENT_CLOCK, 0, 50000000, 0);
    add_stamped(&list, 7000000, 9, 0);
    add_stamped(&list, 9000000, 100, 0);
    add_stamped(&list, 900000000, 100, 0);
    struct seen seen = date(&list);
    assert_int_equal(seen.moments[0].time_ns, 7000000);
    assert_int_equal(seen.moments[1].time_ns, 7002000);
    assert_int_equal(seen.moments[2].time_ns, 900000000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_timestamp_dates_the_packets_before_it),
        cmocka_unit_test(a_break_begins_an_epoch_and_stays_in_its_place),
        cmocka_unit_test(times_follow_the_cycles_until_those_stand_still),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
