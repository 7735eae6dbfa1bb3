/* The table of tasks from made-up traces, whose every cycle is known. */
#include "profile/tasks.h"

#include <math.h>

#include "base/event_list.h"
#include "profile/profile.h"
#include "tests/test.h"

enum {
    WORK = 1,
    IDLE = 2,
    SYSTICK = 15,
};

static void add_after(struct pp_event_list *list, uint32_t cycles, enum pp_event_kind kind, uint32_t value,
                      uint16_t detail)
{
    pp_event_list_add(list, kind, 0, value, detail);
    pp_event_list_add(list, PP_EVENT_TRACE_TIME, 0, cycles, 0);
}

static void switch_after(struct pp_event_list *list, uint32_t cycles, uint16_t task)
{
    add_after(list, cycles, PP_EVENT_TASK_SWITCH, 0x20000000U + 0x100U * task, task);
}

static struct pp_summary *summarise(struct pp_event_list *list)
{
    pp_event_list_add_text(list, PP_EVENT_TASK_NAME, 0, WORK, "task work");
    pp_event_list_add_text(list, PP_EVENT_TASK_NAME, 0, IDLE, "idle rest");
    struct pp_symbols *symbols = pp_symbols_new();
    struct pp_profile *profile = pp_profile_new(symbols);
    struct pp_batch batch = pp_event_list_batch(list, PP_TIMES_ABSENT, 0);
    pp_profile_add(profile, &batch);
    pp_profile_finish(profile);
    struct pp_summary *summary = pp_profile_summarise(profile, &(struct pp_summary_options){0}, NULL);
    assert_non_null(summary);
    pp_profile_free(profile);
    pp_symbols_free(symbols);
    pp_event_list_free(list);
    return summary;
}

static void traced_interrupts_come_out_of_the_task_that_they_hit(void **state)
{
    (void)state;
    struct pp_event_list list = {0};
    switch_after(&list, 1, WORK);
    for (int round = 0; round < 10; round++) {
        add_after(&list, 100, PP_EVENT_EXCEPTION, SYSTICK, PP_EXCEPTION_ENTER);
        add_after(&list, 200, PP_EVENT_EXCEPTION, 0, PP_EXCEPTION_RETURN);
        switch_after(&list, 100, IDLE);
        switch_after(&list, 300, IDLE);
        switch_after(&list, 300, WORK);
    }
    struct pp_summary *summary = summarise(&list);
    const struct pp_task_summary *table = summary->tasks;
    const struct pp_task_row *idle = &table->tasks[0], *work = &table->tasks[1];
    assert_true(table->interrupts_traced && fabs(table->interrupts.value - 0.2) < 1e-9);
    assert_true(fabs(idle->share.value - 0.6) < 1e-9 && fabs(work->share.value - 0.2) < 1e-9);
    assert_true(fabs(pp_summary_load(summary).value - 0.4) < 1e-9);
    assert_true(idle->switches == 10 && idle->longest_run_cycles == 600);
    assert_true(work->longest_run_cycles == 400 && work->out_cycles == 6000 &&
                work->longest_out_cycles == 600);
    pp_summary_free(summary);
}

static void no_run_or_wait_reaches_across_lost_packets(void **state)
{
    (void)state;
    struct pp_event_list list = {0};
    for (int part = 0; part < 2; part++) {
        switch_after(&list, 50000, IDLE);
        switch_after(&list, 10, WORK);
        switch_after(&list, 20, IDLE);
        switch_after(&list, 30, WORK);
        pp_event_list_add(&list, PP_EVENT_OVERFLOW, 0, 1, 0);
    }
    struct pp_summary *summary = summarise(&list);
    for (size_t i = 0; i < 2; i++) {
        const struct pp_task_row *row = &summary->tasks->tasks[i];
        assert_int_equal(row->longest_run_cycles, row->idle ? 30 : 20);
        assert_int_equal(row->longest_out_cycles, row->idle ? 20 : 30);
        assert_true(row->share.low < 0.01 && row->share.high > 0.99);
    }
    pp_summary_free(summary);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(traced_interrupts_come_out_of_the_task_that_they_hit),
        cmocka_unit_test(no_run_or_wait_reaches_across_lost_packets),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
