#include "tests/test.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/os/file.h"
#include "base/os/path.h"

static int enter_new_folder(void **state)
{
    *state = malloc(PP_PATH_SIZE);
    return *state && pp_path_make_private(*state, NULL) ? chdir(*state) : -1;
}

/* Fails if the test left a draft behind. */
static int leave_folder(void **state)
{
    pp_path_remove("file");
    pp_path_remove("link");
    int status = rmdir(*state);
    free(*state);
    return status;
}

static void expect_contents(const char *expected)
{
    struct pp_buffer contents = {0};
    assert_true(pp_file_load("file", 100, &contents, NULL));
    assert_string_equal(pp_buffer_text(&contents), expected);
    pp_buffer_free(&contents);
}

static void a_file_is_replaced_only_on_commit(void **state)
{
    (void)state;
    assert_true(pp_file_save("file", "old", 3, NULL));
    for (int commit = 0; commit < 2; commit++) {
        struct pp_file *file = pp_file_create("file", NULL);
        assert_true(pp_file_write(file, "new", 3, NULL));
        expect_contents("old");
        assert_true(!commit || (pp_file_commit(file, NULL) && pp_file_write(file, "er", 2, NULL)));
        pp_file_close(file);
        expect_contents(commit ? "newer" : "old");
    }
}

static void a_symbolic_link_stays_a_link(void **state)
{
    (void)state;
    assert_true(pp_file_save("file", "old", 3, NULL));
    assert_int_equal(symlink("file", "link"), 0);
    assert_true(pp_file_save("link", "new", 3, NULL));
    expect_contents("new");
}

static void a_claim_holds_until_it_is_closed(void **state)
{
    (void)state;
    pp_error error;
    struct pp_file *first = pp_file_claim("file", NULL);
    assert_null(pp_file_claim("file", &error));
    assert_int_equal(error.code, PP_E_BUSY);
    assert_true(pp_file_rewrite(first, "long text", 9, NULL) && pp_file_rewrite(first, "short", 5, NULL));
    pp_file_close(first);
    expect_contents("short");
    struct pp_file *second = pp_file_claim("file", NULL);
    assert_non_null(second);
    pp_file_close(second);
}

static void an_endless_file_is_refused_at_the_limit(void **state)
{
    (void)state;
    struct pp_buffer contents = {0};
    pp_error error;
    assert_false(pp_file_load("/dev/zero", 100000, &contents, &error));
    assert_string_equal(error.message, "/dev/zero is larger than the limit of 100000 bytes");
    pp_buffer_free(&contents);
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, enter_new_folder, leave_folder)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(a_file_is_replaced_only_on_commit),
        IN_FOLDER(a_symbolic_link_stays_a_link),
        IN_FOLDER(a_claim_holds_until_it_is_closed),
        IN_FOLDER(an_endless_file_is_refused_at_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
