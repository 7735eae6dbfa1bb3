/* Each fuzz target accepts its seeds, and survives the inputs that once broke it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/fuzz/fuzz.h"
#include "tests/test.h"

struct replay {
    const struct fuzz_target *target;
    size_t count, accepted;
};

static void replay_one(void *context, struct bytes input)
{
    struct replay *replay = context;
    /* With no spare byte after it, so that ASan sees a read past its end. */
    uint8_t *copy = memcpy(malloc(input.size), input.at, input.size);
    replay->count++;
    replay->accepted += replay->target->run(replay->target, (struct bytes){copy, input.size});
    free(copy);
}

static void replay_target(void **state)
{
    struct replay replay = {.target = *state};
    replay.target->make_seeds(replay.target, (struct seeds){replay_one, &replay});
    assert_int_not_equal(replay.count, 0);
    assert_int_equal(replay.accepted, replay.count);

    char pattern[4096];
    snprintf(pattern, sizeof pattern, PP_SOURCE_DIR "/tests/fuzz/findings/%s/*", replay.target->name);
    add_file_seeds((struct seeds){replay_one, &replay}, pattern);
}

int main(void)
{
    struct CMUnitTest tests[64];
    size_t count = 0;
    for (const struct fuzz_target *target; (target = fuzz_target(count)); count++)
        tests[count] = (struct CMUnitTest){target->name, replay_target, .initial_state = (void *)target};
    return _cmocka_run_group_tests("targets", tests, count, NULL, NULL);
}
