#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/symbols/support.h"

#define SAVE(fixture, name, literal) save_scratch(fixture, name, literal, sizeof(literal) - 1)

static const char *line_of(struct fixture *fixture, const char *path, uint32_t line)
{
    const char *text = pp_sources_line(fixture->sources, path, line);
    return text ? text : "(none)";
}

static void assert_sample(struct fixture *fixture, const char *path)
{
    assert_string_equal(line_of(fixture, path, 1), "a");
    assert_string_equal(line_of(fixture, path, 2), "");
    assert_string_equal(line_of(fixture, path, 3), "5 \xC2\xB5s");
    assert_string_equal(line_of(fixture, path, 4), "(none)");
    assert_string_equal(line_of(fixture, path, 0), "(none)");
}

static void map(struct fixture *fixture, const char *from, const char *to)
{
    char rule[2 * PP_PATH_SIZE];
    snprintf(rule, sizeof rule, "%s=%s", from, scratch_path(fixture, to));
    assert_true(pp_sources_map(fixture->sources, rule, NULL));
}

/* Makes Src/Main.c and mdk/. */
static struct fixture *make_project(void **state)
{
    assert_int_equal(mkdir(scratch_path(*state, "Src"), 0700), 0);
    assert_int_equal(mkdir(scratch_path(*state, "mdk"), 0700), 0);
    SAVE(*state, "Src/Main.c", "main");
    return *state;
}

static void every_line_ending_reads_alike(void **state)
{
    assert_sample(*state, SAVE(*state, "lf.c", "a\n\n5 \xC2\xB5s\n"));
    assert_sample(*state, SAVE(*state, "crlf.c", "a\r\n\r\n5 \xC2\xB5s\r\n"));
    assert_sample(*state, SAVE(*state, "cr.c", "a\r\r5 \xC2\xB5s\r"));
    assert_sample(*state, SAVE(*state, "unended.c", "a\n\n5 \xC2\xB5s"));
}

static void every_encoding_reads_alike(void **state)
{
    assert_sample(*state, SAVE(*state, "bom.c", "\357\273\277a\n\n5 \xC2\xB5s\n"));
    assert_sample(*state, SAVE(*state, "latin1.c", "a\n\n5 \xB5s\n"));
    assert_sample(*state, SAVE(*state, "le.c", "\377\376a\0\r\0\n\0\r\0\n\0\065\0 \0\xB5\0s\0"));
    assert_sample(*state, SAVE(*state, "be.c", "\376\377\0a\0\n\0\n\0\065\0 \0\xB5\0s"));
    assert_sample(*state, SAVE(*state, "unmarked.c", "a\0\n\0\n\0\065\0 \0\xB5\0s\0"));
}

static void utf16_pairs_become_one_character(void **state)
{
    assert_string_equal(line_of(*state, SAVE(*state, "a.c", "\xFF\xFE\x3D\xD8\x00\xDE\x3D\xD8"), 1),
                        "\xF0\x9F\x98\x80\xEF\xBF\xBD");
}

static void tabs_go_to_the_next_stop(void **state)
{
    assert_string_equal(line_of(*state, SAVE(*state, "a.c", "\tx\t\xC2\xB5s\ty"), 1), "    x   \xC2\xB5s  y");
}

static void control_characters_do_not_get_through(void **state)
{
    assert_string_equal(line_of(*state, SAVE(*state, "a.c", "a\x1B[2J\x9Bz"), 1), "a?[2J?z");
}

static void a_long_line_is_cut_and_the_next_keeps_its_number(void **state)
{
    char text[5000];
    memset(text, 'x', sizeof text);
    text[sizeof text - 2] = '\n';
    const char *path = save_scratch(*state, "a.c", text, sizeof text);
    assert_int_equal(strlen(line_of(*state, path, 1)), 1024);
    assert_string_equal(line_of(*state, path, 2), "x");
}

static void binary_files_pipes_and_folders_have_no_lines(void **state)
{
    struct fixture *fixture = *state;
    assert_string_equal(line_of(fixture, SAVE(fixture, "a.o", "one\ntwo\0\0"), 1), "(none)");
    assert_int_equal(mkfifo(scratch_path(fixture, "pipe"), 0600), 0);
    assert_string_equal(line_of(fixture, fixture->path, 1), "(none)");
    assert_string_equal(line_of(fixture, fixture->folder, 1), "(none)");
}

static void a_huge_file_has_no_lines(void **state)
{
    const size_t size = (16 << 20) + 1;
    char *text = test_malloc(size);
    memset(text, 'x', size);
    const char *path = save_scratch(*state, "huge.c", text, size);
    test_free(text);
    assert_string_equal(line_of(*state, path, 1), "(none)");
}

static void a_file_is_read_once(void **state)
{
    const char *path = SAVE(*state, "a.c", "one\ntwo\n");
    assert_string_equal(line_of(*state, path, 1), "one");
    assert_int_equal(unlink(path), 0);
    assert_string_equal(line_of(*state, path, 2), "two");
}

static void windows_paths_match_in_any_spelling(void **state)
{
    struct fixture *fixture = make_project(state);
    map(fixture, "C:\\My Work\\App\\", "");
    assert_string_equal(line_of(fixture, "C:\\My Work\\App\\Src\\Main.c", 1), "main");
    assert_string_equal(line_of(fixture, "c:/my work/APP/src/MAIN.C", 1), "main");
    assert_string_equal(line_of(fixture, "C:\\My Work\\App\\gone\\..\\./Src//Main.c", 1), "main");
    assert_string_equal(line_of(fixture, "C:\\Other\\..\\My Work\\App\\Src\\Main.c", 1), "main");
}

static void a_rule_matches_whole_names_on_its_own_drive(void **state)
{
    struct fixture *fixture = make_project(state);
    map(fixture, "C:/app", "");
    assert_string_equal(line_of(fixture, "C:/appSrc/Main.c", 1), "(none)");
    assert_string_equal(line_of(fixture, "D:/app/Src/Main.c", 1), "(none)");
}

static void a_rule_for_the_build_folder_reaches_files_beside_it(void **state)
{
    struct fixture *fixture = make_project(state);
    map(fixture, "C:/app/mdk", "mdk");
    assert_string_equal(line_of(fixture, "C:\\app\\mdk\\..\\src\\main.c", 1), "main");
}

static void drives_shares_and_relative_paths_can_be_mapped(void **state)
{
    struct fixture *fixture = make_project(state);
    map(fixture, "e:", "");
    map(fixture, "\\\\server\\share", "");
    map(fixture, ".", "mdk");
    assert_string_equal(line_of(fixture, "E:\\Src\\Main.c", 1), "main");
    assert_string_equal(line_of(fixture, "\\\\server\\share\\Src\\Main.c", 1), "main");
    assert_string_equal(line_of(fixture, "..\\Src\\Main.c", 1), "main");
}

static void the_longest_rule_that_finds_a_file_wins(void **state)
{
    struct fixture *fixture = make_project(state);
    SAVE(fixture, "mdk/Main.c", "other");
    SAVE(fixture, "Src/only.c", "only");
    map(fixture, "/build", "");
    map(fixture, "/build/Src", "mdk");
    assert_string_equal(line_of(fixture, "/build/Src/Main.c", 1), "other");
    assert_string_equal(line_of(fixture, "/build/Src/only.c", 1), "only");
}

static void a_later_rule_finds_a_file_that_was_missing(void **state)
{
    struct fixture *fixture = make_project(state);
    assert_string_equal(line_of(fixture, "C:/app/Src/Main.c", 1), "(none)");
    map(fixture, "C:/app", "");
    assert_string_equal(line_of(fixture, "C:/app/Src/Main.c", 1), "main");
}

static void a_tilde_stands_for_the_home_folder(void **state)
{
    struct fixture *fixture = make_project(state);
    assert_int_equal(setenv("HOME", fixture->folder, 1), 0);
    assert_true(pp_sources_map(fixture->sources, "C:/app=~/Src", NULL));
    assert_string_equal(line_of(fixture, "C:/app/Main.c", 1), "main");
}

static void a_bad_rule_is_explained(void **state)
{
    struct fixture *fixture = *state;
    const char *const rules[] = {"", "C:\\app", "=.", "old="};
    for (size_t i = 0; i < 4; i++) {
        assert_false(pp_sources_map(fixture->sources, rules[i], &fixture->err));
        assert_contains(fixture->err.message, "OLD=NEW");
    }
    assert_false(pp_sources_map(fixture->sources, "old=no/such/folder", &fixture->err));
    assert_contains(fixture->err.message, "no/such/folder, which does not exist");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SYMBOLS_TEST(every_line_ending_reads_alike),
        SYMBOLS_TEST(every_encoding_reads_alike),
        SYMBOLS_TEST(utf16_pairs_become_one_character),
        SYMBOLS_TEST(tabs_go_to_the_next_stop),
        SYMBOLS_TEST(control_characters_do_not_get_through),
        SYMBOLS_TEST(a_long_line_is_cut_and_the_next_keeps_its_number),
        SYMBOLS_TEST(binary_files_pipes_and_folders_have_no_lines),
        SYMBOLS_TEST(a_huge_file_has_no_lines),
        SYMBOLS_TEST(a_file_is_read_once),
        SYMBOLS_TEST(windows_paths_match_in_any_spelling),
        SYMBOLS_TEST(a_rule_matches_whole_names_on_its_own_drive),
        SYMBOLS_TEST(a_rule_for_the_build_folder_reaches_files_beside_it),
        SYMBOLS_TEST(drives_shares_and_relative_paths_can_be_mapped),
        SYMBOLS_TEST(the_longest_rule_that_finds_a_file_wins),
        SYMBOLS_TEST(a_later_rule_finds_a_file_that_was_missing),
        SYMBOLS_TEST(a_tilde_stands_for_the_home_folder),
        SYMBOLS_TEST(a_bad_rule_is_explained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
