/* Reading budget files, and what their sections name. */
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "profile/gate/budget.h"
#include "profile/gate/pattern.h"
#include "tests/test.h"

static void expect_rule(const char *text, size_t size, const char *title)
{
    struct pp_budget budget;
    pp_error err;
    if (!pp_budget_parse(&budget, text, size, "b.ini", &err))
        fail_msg("%s", err.message);
    assert_int_equal(budget.count, 1);
    assert_string_equal(pp_rule_title(budget.rules).text, title);
    pp_budget_free(&budget);
}

static void a_rule_reads_the_same_however_it_is_saved_or_typed(void **state)
{
    (void)state;
    static const char *const TEXTS[] = {
        "[function Fir]\nmax_share = 2.5%\n",
        "\xEF\xBB\xBF[function Fir]\r\nmax_share=2.5%\r\n\r\n",
        "[function Fir]\rmax_share = 2.5%",
        "Budget of the motor board\n\n  [ FUNCTION \t Fir ] ; hot\n\tMAX_SHARE\t=\t2.5 % # why\n",
        "[Function: \"Fir\"]\nMax Share: 2,5\xC2\xA0%\n",
        "[function Fir]\nmax-share = \"2.5%\"\n",
        "[function Fir]\nMaxShare = 2.500%\n",
    };
    for (size_t i = 0; i < PP_COUNT(TEXTS); i++)
        expect_rule(TEXTS[i], strlen(TEXTS[i]), "[function Fir] max_share = 2.5%");

    char utf16[128] = "\xFF\xFE";
    for (size_t i = 0; TEXTS[0][i]; i++)
        utf16[2 + 2 * i] = TEXTS[0][i];
    expect_rule(utf16, 2 + 2 * strlen(TEXTS[0]), "[function Fir] max_share = 2.5%");
}

static void a_number_may_have_a_prefix_or_separators(void **state)
{
    (void)state;
    static const char *const NUMBERS[] = {"1500000",   "1.5M",      "1,5 M", "1500k", "1,500,000",
                                          "1 500 000", "1_500_000", "1.5e6", "1.5m/s"};
    for (size_t i = 0; i < PP_COUNT(NUMBERS); i++) {
        char text[128];
        snprintf(text, sizeof text, "[counter x]\nmax_per_second = %s", NUMBERS[i]);
        expect_rule(text, strlen(text), "[counter x] max_per_second = 1500000");
    }
}

static void a_long_name_with_brackets_is_kept_whole(void **state)
{
    (void)state;
#define SECTION "[function motor::control::Pipeline<float, 16u>::operator[](unsigned int) const]"
    expect_rule(SECTION "\nmax_share=1%", strlen(SECTION "\nmax_share=1%"), SECTION " max_share = 1%");
}

static void a_mistake_is_refused_with_its_line(void **state)
{
    (void)state;
    static const char *const CASES[][2] = {
        {"[cpu]\nmax_laod = 80%", "line 2: 'max_laod' is no key of [cpu]; did you mean max_load?"},
        {"[cpu]\nmax_cycles = 80", "it takes max_load, max_increase"},
        {"[funtion f]\nmax_share = 1%", "[funtion f] is no section"},
        {"[function]\nmax_share = 1%", "needs a name"},
        {"[cpu 1]\nmax_load = 1%", "takes no name"},
        {"max_load = 80%", "line 1: a limit needs a section"},
        {"max_load 80%\n[cpu]\nmax_increase = 0", "line 1: expected"},
        {"[cpu]\nmax_load", "line 2: expected"},
        {"[cpu] max_load = 80%\nmax_increase = 0", "line 1: a [section] needs a line to itself"},
        {"[cpu]\nmax_load = 0.8", "with its sign"},
        {"[cpu]\nmax_load =", "with its sign"},
        {"[cpu]\nmax_load = -5%", "with its sign"},
        {"[cpu]\nmax_load = 800%", "over 100%"},
        {"[cpu]\nmax_load = 8%\n[CPU]\nmax_load = 9%", "line 4: line 2 has set max_load"},
        {"[exception h]\nmax_cycles = 5us", "not '5us'"},
        {"[exception h]\nmax_cycles = 5%", "not '5%'"},
        {"[exception h]\nmax_cycles = 1e999", "not '1e999'"},
        {"[quality]\nmin_samples = 10.000", "could have a decimal mark"},
        {"[counter c]\nmax_per_second = 1,250M", "could have a decimal mark"},
        {"", "sets no limit"},
        {"[cpu]\n# max_load = 80%\n[quality]\nmax_margin = 1%", "sets no limit"},
    };
    for (size_t i = 0; i < PP_COUNT(CASES); i++) {
        struct pp_budget budget;
        pp_error err = {0};
        assert_false(pp_budget_parse(&budget, CASES[i][0], strlen(CASES[i][0]), "b.ini", &err));
        pp_budget_free(&budget);
        char said[600];
        snprintf(said, sizeof said, "%s; %s", err.message, err.hint);
        if (err.code != PP_E_FORMAT || !strstr(said, CASES[i][1]))
            fail_msg("'%s' gave: %s", CASES[i][0], said);
    }
}

static void patterns_see_past_clones_and_parameters(void **state)
{
    (void)state;
    static const struct {
        const char *pattern, *name;
        bool fits;
    } CASES[] = {
        {"fir", "fir.constprop.0.isra.0", true},
        {"fir.isra.0", "fir.part.1", true},
        {"fir", "fir_filter", false},
        {"*filter", "fir_filter", true},
        {"f*r_?", "fir_for_x", true},
        {"f*r_?", "fir_for_", false},
        {"FIR", "fir", false},
        {"Pid::step", "Pid::step(void (*)(int)) const [clone .cold]", true},
        {"Pid::step(int,float)", "Pid::step(int, float)", true},
        {"Pid::step(int)", "Pid::step(float)", false},
        {"Pid::operator()", "Pid::operator()(int)", true},
    };
    for (size_t i = 0; i < PP_COUNT(CASES); i++)
        if (pp_pattern_fits_function(CASES[i].pattern, CASES[i].name, false) != CASES[i].fits)
            fail_msg("%s against %s", CASES[i].pattern, CASES[i].name);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rule_reads_the_same_however_it_is_saved_or_typed),
        cmocka_unit_test(a_number_may_have_a_prefix_or_separators),
        cmocka_unit_test(a_long_name_with_brackets_is_kept_whole),
        cmocka_unit_test(a_mistake_is_refused_with_its_line),
        cmocka_unit_test(patterns_see_past_clones_and_parameters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
