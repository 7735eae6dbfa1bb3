#include "tests/test.h"

#include <string.h>

#include "targets/journal.h"

enum {
    REGISTER_COUNT = 2,
    GROUP = 1
};

/* Two registers, at addresses 0 and 4, and a link that dies after a number of accesses. */
struct chip {
    struct pp_probe probe;
    uint32_t registers[REGISTER_COUNT];
    int accesses_left;
    struct pp_buffer writes;
};

static bool read_words(struct pp_probe *probe, uint32_t address, uint32_t *words, size_t count, pp_error *err)
{
    struct chip *chip = (struct chip *)probe;
    memcpy(words, &chip->registers[address / 4], 4 * count);
    return chip->accesses_left-- > 0 || pp_fail(err, PP_E_PROBE, "gone");
}

static bool write_word(struct pp_probe *probe, uint32_t address, uint32_t value, unsigned size, pp_error *err)
{
    struct chip *chip = (struct chip *)probe;
    assert_int_equal(size, 4);
    if (chip->accesses_left-- <= 0)
        return pp_fail(err, PP_E_PROBE, "gone");
    chip->registers[address / 4] = value;
    pp_buffer_printf(&chip->writes, "%u=%x ", address, value);
    return true;
}

static const struct pp_probe_ops operations = {.read = read_words, .write = write_word};

static struct chip new_chip(void)
{
    return (struct chip){.probe.ops = &operations, .registers = {0xA11, 0xB3}, .accesses_left = 1000};
}

static bool set_up(struct pp_journal *journal)
{
    return pp_journal_change(journal, GROUP, 4, 0xF, 0, NULL, NULL) &&
           pp_journal_change(journal, GROUP, 0, 0xFF, 0x22, NULL, NULL) &&
           pp_journal_change(journal, GROUP, 4, 0xF, 0x5, NULL, NULL);
}

static void undoing_replays_the_changes_backwards(void **state)
{
    (void)state;
    struct chip chip = new_chip();
    struct pp_journal *journal = pp_journal_new(&chip.probe, NULL, NULL);
    assert_true(set_up(journal) && pp_journal_undo(journal, 0, NULL));
    assert_string_equal(chip.writes.data, "4=b0 0=a22 4=b5 4=b0 0=a11 4=b3 ");
    pp_journal_free(journal);
    pp_buffer_free(&chip.writes);
}

static void what_someone_else_changed_is_left(void **state)
{
    (void)state;
    struct chip chip = new_chip();
    struct pp_journal *journal = pp_journal_new(&chip.probe, NULL, NULL);
    assert_true(set_up(journal) && pp_journal_change(journal, GROUP, 0, 0xFF, 0x33, NULL, NULL));
    chip.registers[0] = 0xC33; /* Other bits than ours. */
    chip.registers[1] = 0xB0;  /* Our bits, to a value that they had in between. */
    assert_true(pp_journal_undo(journal, 0, NULL));
    assert_int_equal(chip.registers[0], 0xC11);
    assert_int_equal(chip.registers[1], 0xB0);
    pp_journal_free(journal);
    pp_buffer_free(&chip.writes);
}

static void recover(struct chip *chip, struct pp_file *file)
{
    chip->accesses_left = 1000;
    struct pp_journal *journal = pp_journal_new(&chip->probe, file, NULL);
    assert_true(pp_journal_undo(journal, 0, NULL));
    assert_int_equal(chip->registers[0], 0xA11);
    assert_int_equal(chip->registers[1], 0xB3);
    pp_journal_free(journal);
    pp_buffer_free(&chip->writes);
    pp_file_close(file);
}

static void a_run_cut_off_at_any_access_is_cleaned_up_from_its_file(void **state)
{
    (void)state;
    bool completed = false;
    for (int accesses = 0; !completed; accesses++) {
        struct chip chip = new_chip();
        chip.accesses_left = accesses;
        struct pp_file *file = pp_file_scratch(NULL);
        struct pp_journal *journal = pp_journal_new(&chip.probe, file, NULL);
        completed = set_up(journal) && pp_journal_undo(journal, 0, NULL);
        pp_journal_free(journal);
        recover(&chip, file);
    }
}

static void a_file_of_version_1_is_still_understood(void **state)
{
    (void)state;
    struct pp_buffer sample = {0};
    struct pp_file *file = pp_file_scratch(NULL);
    assert_true(pp_file_load(PP_SOURCE_DIR "/tests/targets/samples/version-1.journal", 1000, &sample, NULL));
    assert_true(pp_file_write(file, sample.data, sample.size, NULL));
    pp_buffer_free(&sample);
    struct chip chip = new_chip();
    chip.registers[0] = 0xA22;
    chip.registers[1] = 0xB0;
    recover(&chip, file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(undoing_replays_the_changes_backwards),
        cmocka_unit_test(what_someone_else_changed_is_left),
        cmocka_unit_test(a_run_cut_off_at_any_access_is_cleaned_up_from_its_file),
        cmocka_unit_test(a_file_of_version_1_is_still_understood),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
