/* The dense table and its fast path, against counting by hand. */
#include "profile/pc_counts.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/random.h"
#include "tests/test.h"

enum {
    CODE_BYTES = 1024,
    MARGIN = 64, /* Addresses are drawn from so far outside the code too. */
    ADDRESSES = CODE_BYTES + 2 * MARGIN,
    FUNCTION_BYTES = 96, /* The last one reaches past the code. */
    UNITS = 1 << 17,
    EVENTS = 200000,
};

struct trial {
    struct pp_pc_counts counts;
    uint32_t start, first_unit;
    uint64_t by_unit[UNITS], expected_by_unit[UNITS], expected[ADDRESSES];
};

static uint32_t unit_of(const struct trial *trial, uint32_t address)
{
    uint32_t offset = address - trial->start;
    return offset < CODE_BYTES + MARGIN ? trial->first_unit + offset / FUNCTION_BYTES : 1;
}

static void count_slowly(struct trial *trial, uint32_t address, uint32_t samples)
{
    uint32_t unit = unit_of(trial, address);
    uint32_t first = unit == 1 ? address : address - (address - trial->start) % FUNCTION_BYTES;
    if (!pp_pc_counts_add(&trial->counts, address, samples)) {
        assert_true(pp_pc_counts_assign(&trial->counts, address, unit, first,
                                        first + (unit == 1 ? 1 : FUNCTION_BYTES)));
        assert_int_equal(pp_pc_counts_add(&trial->counts, address, samples), unit);
    }
    trial->by_unit[unit] += samples;
}

/* Half of them fall on one address, which fills its cell several times. */
static struct pp_event draw(struct trial *trial, uint64_t *seed)
{
    uint64_t choice = pp_random(seed) % 100;
    if (choice < 3)
        return (struct pp_event){.kind = choice ? PP_EVENT_TRACE_TIME : PP_EVENT_EXCEPTION,
                                 .value = trial->start};
    if (choice < 13) {
        trial->expected_by_unit[0]++;
        return (struct pp_event){.kind = PP_EVENT_SWO_SLEEP, .detail = 1};
    }
    uint32_t place =
        choice < 60 ? MARGIN : (uint32_t)(pp_random(seed) % ADDRESSES) & (choice < 95 ? ~1U : ~0U);
    struct pp_event event = {.kind = PP_EVENT_SWO_PC,
                             .value = trial->start - MARGIN + place,
                             .detail = choice % 20 ? 1 : (uint16_t)pp_random_between(seed, 2, UINT16_MAX)};
    trial->expected[place] += event.detail;
    trial->expected_by_unit[unit_of(trial, event.value)] += event.detail;
    return event;
}

static void count_events(struct trial *trial, const struct pp_event *events)
{
    for (size_t at = 0; at < EVENTS;) {
        struct pp_sample_run run;
        size_t most = PP_MIN(EVENTS - at, PP_RUN_EVENTS);
        pp_pc_counts_add_run(&trial->counts, events + at, most, 0, trial->by_unit, &run);
        for (size_t i = 0; i < run.missed_count; i++)
            count_slowly(trial, run.missed[i], 1);
        at += run.events;
        if (run.events < most) {
            assert_int_equal(events[at].kind, PP_EVENT_SWO_PC);
            count_slowly(trial, events[at].value, events[at].detail);
            at++;
        }
    }
}

static void run_trial(uint32_t start, uint32_t first_unit)
{
    struct trial *trial = test_calloc(1, sizeof *trial);
    struct pp_event *events = test_calloc(EVENTS, sizeof *events);
    trial->start = start;
    trial->first_unit = first_unit;
    struct pp_segment code = {.run_address = start, .size = CODE_BYTES};
    assert_true(pp_pc_counts_init(&trial->counts, (struct pp_image){&code, 1}));
    uint64_t seed = start + first_unit;
    for (size_t i = 0; i < EVENTS; i++)
        events[i] = draw(trial, &seed);
    count_events(trial, events);

    assert_memory_equal(trial->by_unit, trial->expected_by_unit, sizeof trial->by_unit);
    for (uint32_t place = 0; place < ADDRESSES; place++)
        assert_int_equal(pp_pc_counts_get(&trial->counts, start - MARGIN + place).samples,
                         trial->expected[place]);
    struct pp_site site;
    for (size_t cursor = 0; pp_pc_counts_next(&trial->counts, &cursor, &site);) {
        assert_int_equal(site.unit, unit_of(trial, site.address));
        assert_int_equal(site.samples, trial->expected[site.address - start + MARGIN]);
        trial->expected[site.address - start + MARGIN] = 0;
    }
    for (size_t place = 0; place < ADDRESSES; place++)
        assert_int_equal(trial->expected[place], 0);
    pp_pc_counts_free(&trial->counts);
    test_free(events);
    test_free(trial);
}

static void every_address_and_unit_gets_its_own_samples(void **state)
{
    (void)state;
    run_trial(0x08000000, 2);
}

static void sleep_is_no_sample_of_code_at_address_zero(void **state)
{
    (void)state;
    run_trial(0, 2);
}

static void units_too_high_for_a_cell_are_counted_too(void **state)
{
    (void)state;
    run_trial(0x08000000, UINT16_MAX - 4);
}

static void a_run_ends_at_another_core_or_kind(void **state)
{
    (void)state;
    const struct pp_event strangers[] = {{0, 0x100, 1, PP_EVENT_SWO_PC, 1},
                                         {0, 0, 1, PP_EVENT_SWO_SLEEP, 1},
                                         {0, 15, 1, PP_EVENT_EXCEPTION, 1},
                                         {0, 0x100, 1, PP_EVENT_POLLED_PC, 0},
                                         {0, 1, 0, PP_EVENT_OVERFLOW, 0}};
    struct pp_pc_counts counts;
    assert_true(pp_pc_counts_init(&counts, (struct pp_image){&(struct pp_segment){.size = CODE_BYTES}, 1}));
    for (size_t i = 0; i < PP_COUNT(strangers); i++) {
        struct pp_event events[] = {{0, 0, 1, PP_EVENT_SWO_SLEEP, 0}, strangers[i]};
        uint64_t sleep = 0;
        struct pp_sample_run run;
        pp_pc_counts_add_run(&counts, events, 2, 0, &sleep, &run);
        assert_true(run.events == 1 && run.samples == 1 && sleep == 1);
    }
    pp_pc_counts_free(&counts);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_address_and_unit_gets_its_own_samples),
        cmocka_unit_test(sleep_is_no_sample_of_code_at_address_zero),
        cmocka_unit_test(units_too_high_for_a_cell_are_counted_too),
        cmocka_unit_test(a_run_ends_at_another_core_or_kind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
