/* Random spans, in random order and too many to be sorted in memory, come out of the timeline unchanged and
 * properly nested. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/random.h"
#include "formats/input.h"
#include "profile/timeline.h"
#include "tests/test.h"

enum {
    SPANS = 70000,
    THREADS = 5,
    RUN_NS = 20 * 1000 * 1000,
    LONGEST_NS = 6000,
    MOST_LANES = 512,
    MOST_DEPTH = 64,
};

struct expected {
    uint64_t begin_ns, end_ns;
    bool seen;
};

struct check {
    struct pp_timeline timeline;
    struct expected spans[SPANS];
    /* For each lane and depth: the last end, and the first begin of those whose parent has yet to come. */
    uint64_t last_end_ns[MOST_LANES][MOST_DEPTH], first_begin_ns[MOST_LANES][MOST_DEPTH];
    bool has_orphans[MOST_LANES][MOST_DEPTH];
    size_t count, nested, beside;
};

static void take_span(void *context, const struct pp_span *span)
{
    struct check *check = context;
    size_t index = strtoul(span->note + strlen("index="), NULL, 10), lane = span->lane_number;
    assert_true(span->exact && index < SPANS && lane < MOST_LANES && span->depth + 1 < MOST_DEPTH);
    assert_false(check->spans[index].seen);
    assert_int_equal(span->begin.time_ns, check->spans[index].begin_ns);
    assert_int_equal(span->end.time_ns, check->spans[index].end_ns);
    assert_int_equal(strtoul(span->lane->name + strlen("thread "), NULL, 10), index % THREADS);
    check->spans[index].seen = true;

    assert_true(span->begin.time_ns >= check->last_end_ns[lane][span->depth]);
    check->last_end_ns[lane][span->depth] = span->end.time_ns;
    if (check->has_orphans[lane][span->depth + 1]) {
        assert_true(check->first_begin_ns[lane][span->depth + 1] >= span->begin.time_ns);
        assert_true(check->last_end_ns[lane][span->depth + 1] <= span->end.time_ns);
    }
    check->has_orphans[lane][span->depth + 1] = false;
    if (!check->has_orphans[lane][span->depth])
        check->first_begin_ns[lane][span->depth] = span->begin.time_ns;
    check->has_orphans[lane][span->depth] = true;
    check->count++;
    check->nested += span->depth > 1;
    check->beside += span->lane->slot > 0;
}

static void take_batch(void *timeline, const struct pp_batch *batch)
{
    pp_timeline_add(timeline, batch);
}

static void random_spans_keep_their_times_and_nest(void **state)
{
    (void)state;
    struct check *check = calloc(1, sizeof *check);
    assert_non_null(check);
    struct pp_buffer text = {0};
    uint64_t random = 7;
    for (size_t i = 0; i < SPANS; i++) {
        /* Coarse times, so that many begin or end together. */
        uint64_t begin_ns = i ? pp_random(&random) % RUN_NS / 250 * 250 : 0;
        uint64_t length_ns = pp_random(&random) % LONGEST_NS / 250 * 250;
        check->spans[i] = (struct expected){begin_ns, begin_ns + length_ns, false};
        pp_buffer_printf(&text,
                         "%c{\"ph\":\"X\",\"ts\":%.3f,\"dur\":%.3f,\"tid\":%zu,\"args\":{\"index\":%zu}}",
                         i ? ',' : '[', (double)begin_ns / 1e3, (double)length_ns / 1e3, i % THREADS, i);
    }
    pp_buffer_printf(&text, "]");
    const char *path = "span_import_test.json";
    assert_true(pp_file_save(path, text.data, text.size, NULL));
    pp_buffer_free(&text);

    check->timeline.sink = (struct pp_timeline_sink){.span = take_span, .context = check};
    assert_true(pp_input_read(path, &(struct pp_input_options){0}, NULL,
                              (struct pp_sink){take_batch, &check->timeline}, NULL));
    remove(path);
    pp_timeline_finish(&check->timeline);
    assert_int_equal(check->count, SPANS);
    assert_true(check->nested > SPANS / 10 && check->beside > SPANS / 10);
    pp_timeline_free(&check->timeline);
    free(check);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_spans_keep_their_times_and_nest)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
