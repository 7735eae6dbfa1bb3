#include <elf.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/symbols/support.h"

static void assert_refused(struct fixture *fixture, const char *path, const char *cause,
                           const char *next_step)
{
    size_t functions = pp_symbols_function_count(fixture->symbols);
    size_t files = pp_symbols_elf_count(fixture->symbols);
    assert_false(pp_symbols_add_elf(fixture->symbols, path, &fixture->err));
    assert_contains(fixture->err.message, pp_path_name(path));
    assert_contains(fixture->err.message, cause);
    assert_contains(fixture->err.hint, next_step);
    assert_int_equal(pp_symbols_function_count(fixture->symbols), functions);
    assert_int_equal(pp_symbols_elf_count(fixture->symbols), files);
}

static const char *save_text(struct fixture *fixture, const char *name, const char *text)
{
    return save_scratch(fixture, name, text, strlen(text));
}

static const char *with_byte(struct fixture *fixture, size_t offset, uint8_t value)
{
    uint8_t *bytes = load_input(fixture, "dwarf5.elf");
    bytes[offset] = value;
    return save_scratch(fixture, "changed.elf", bytes, fixture->bytes.size);
}

static void a_missing_file_is_named(void **state)
{
    assert_refused(*state, scratch_path(*state, "absent.elf"), "No such file", "check the path");
}

static void a_folder_is_refused(void **state)
{
    struct fixture *fixture = *state;
    assert_refused(fixture, fixture->folder, "is a folder", "linker");
}

static void a_pipe_is_refused_without_waiting_for_it(void **state)
{
    const char *path = scratch_path(*state, "pipe");
    assert_int_equal(mkfifo(path, 0600), 0);
    assert_refused(*state, path, "a pipe or device", "linker");
}

static void an_empty_file_points_to_the_build(void **state)
{
    assert_refused(*state, save_text(*state, "empty.elf", ""), "is empty", "build");
}

static void other_files_are_not_elf(void **state)
{
    assert_refused(*state, save_text(*state, "main.c", "int main;\n"), "is not an ELF file", ".axf");
    assert_refused(*state, save_text(*state, "libc.a", "!<arch>\n"), "a library", "linker");
}

static void flash_images_are_recognised(void **state)
{
    assert_refused(*state, input_path(*state, "image.hex"), "Intel HEX", "linker");
    assert_refused(*state, input_path(*state, "image.srec"), "S-record", "linker");
    assert_refused(*state, input_path(*state, "image.bin"), "raw binary", "linker");
    assert_refused(*state, save_scratch(*state, "dump", "\x00\x50\x00\x20\x01\x01\x00\x08", 8), "raw binary",
                   "linker");
    assert_refused(*state, save_text(*state, "pico", "UF2\n"), "UF2", "linker");
}

static void a_recording_points_to_report(void **state)
{
    assert_refused(*state, save_text(*state, "run.PPR", "data"), "recording", "`probeprof report");
}

static void an_object_file_is_not_linked(void **state)
{
    assert_refused(*state, input_path(*state, "object.o"), "an object file", "linker");
}

static void programs_for_the_host_are_refused(void **state)
{
    assert_refused(*state, with_byte(*state, EI_CLASS, ELFCLASS64), "64-bit", "cross-compiler");
    assert_refused(*state, with_byte(*state, offsetof(Elf32_Ehdr, e_machine), EM_386), "for a PC",
                   "cross-compiler");
    assert_refused(*state, with_byte(*state, sizeof(Elf32_Ehdr), PT_INTERP), "Linux", "cross-compiler");
}

static void a_stripped_file_asks_for_the_original(void **state)
{
    assert_refused(*state, input_path(*state, "stripped.elf"), "is stripped", "before `strip`");
}

static void a_file_cut_anywhere_is_truncated(void **state)
{
    struct fixture *fixture = *state;
    const uint8_t *bytes = load_input(fixture, "dwarf5.elf");
    for (size_t size = fixture->bytes.size - 1; size >= SELFMAG; size = size * 3 / 4)
        assert_refused(fixture, save_scratch(fixture, "cut.elf", bytes, size), "truncated", "link it again");
}

static void a_broken_header_is_corrupt(void **state)
{
    assert_refused(*state, with_byte(*state, EI_DATA, 9), "corrupt", "link it again");
}

static void a_huge_file_is_refused_unread(void **state)
{
    const char *path = with_byte(*state, EI_CLASS, ELFCLASS32);
    assert_int_equal(truncate(path, (off_t)513 << 20), 0);
    assert_refused(*state, path, "larger than 512 MB", "objcopy");
}

static void a_long_path_leaves_room_for_the_cause(void **state)
{
    char name[256] = "";
    memset(name, 'a', 240);
    assert_int_equal(mkdir(scratch_path(*state, name), 0700), 0);
    memcpy(name + 240, "/main.c", sizeof "/main.c");
    assert_refused(*state, save_text(*state, name, "int main;\n"), "main.c is not an ELF file", "linker");
}

static void overlapping_files_are_both_named(void **state)
{
    struct fixture *fixture = *state;
    open_input(fixture, "dwarf5.elf");
    assert_refused(fixture, input_path(fixture, "lto.elf"), "dwarf5.elf at 0x08000000", "each image once");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SYMBOLS_TEST(a_missing_file_is_named),
        SYMBOLS_TEST(a_folder_is_refused),
        SYMBOLS_TEST(a_pipe_is_refused_without_waiting_for_it),
        SYMBOLS_TEST(an_empty_file_points_to_the_build),
        SYMBOLS_TEST(other_files_are_not_elf),
        SYMBOLS_TEST(flash_images_are_recognised),
        SYMBOLS_TEST(a_recording_points_to_report),
        SYMBOLS_TEST(an_object_file_is_not_linked),
        SYMBOLS_TEST(programs_for_the_host_are_refused),
        SYMBOLS_TEST(a_stripped_file_asks_for_the_original),
        SYMBOLS_TEST(a_file_cut_anywhere_is_truncated),
        SYMBOLS_TEST(a_broken_header_is_corrupt),
        SYMBOLS_TEST(a_huge_file_is_refused_unread),
        SYMBOLS_TEST(a_long_path_leaves_room_for_the_cause),
        SYMBOLS_TEST(overlapping_files_are_both_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
