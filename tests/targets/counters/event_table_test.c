#include "targets/counters/event_table.h"

#include <string.h>

#include "base/array.h"
#include "base/embedded.h"
#include "targets/counters/selection.h"
#include "tests/test.h"

extern const struct pp_embedded_file pp_event_files[];

static void each_built_in_table_loads_with_its_default_set(void **state)
{
    (void)state;
    static struct pp_selection selection;
    for (const struct pp_embedded_file *file = pp_event_files; file->name; file++) {
        struct pp_event_table table = {0};
        pp_error error;
        selection = (struct pp_selection){0};
        if (!pp_event_table_load(&table, file->name, NULL, &error) ||
            !pp_selection_add_request(&selection, &table, &(struct pp_count_request){0}, &error))
            fail_msg("%s: %s", file->name, error.message);
        for (size_t i = 0; i < table.event_count; i++)
            assert_true(table.events[i].description[0]);
        pp_event_table_free(&table);
    }
}

static bool add(struct pp_event_table *table, const char *text, pp_error *err)
{
    assert_true(pp_event_table_load(table, "armv8-1-m", NULL, NULL));
    return pp_event_table_add(table, "my.ini", text, strlen(text), err);
}

static void a_file_reads_as_people_save_it(void **state)
{
    (void)state;
    struct pp_event_table table = {0};
    assert_true(
        add(&table, "\xEF\xBB\xBF\r\n[Events]\r\n  Bus-Waits\t= 0X1A, Waits for the bus \r\n\r\n", NULL));
    const struct pp_table_event *event = pp_event_table_event(&table, "bus_waits");
    assert_int_equal(event->number.value, 0x1A);
    assert_string_equal(event->description, "Waits for the bus");
    pp_event_table_free(&table);
}

static void mistakes_name_their_place(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"[events]\nwaits = many", "my.ini, line 2: 'many' is not a number"},
        {"[events]\nwaits = 70000", "the chip's end at 65535"},
        {"[event waits]\nnumbr = 1", "unknown key 'numbr'"},
        {"[event waits]\ndescription = x", "has no number"},
        {"[metric m]\nformula = loads / (cycles", "is not a formula"},
        {"[metric m]\nformula = loads / cylces", "uses 'cylces'"},
        {"waits = 1", "is in no section"},
    };
    for (size_t i = 0; i < PP_COUNT(cases); i++) {
        struct pp_event_table table = {0};
        pp_error error;
        assert_false(add(&table, cases[i][0], &error));
        if (!strstr(error.message, cases[i][1]))
            fail_msg("%s", error.message);
        pp_event_table_free(&table);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_built_in_table_loads_with_its_default_set),
        cmocka_unit_test(a_file_reads_as_people_save_it),
        cmocka_unit_test(mistakes_name_their_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
