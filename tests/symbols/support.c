#include "tests/symbols/support.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/os/file.h"

int fixture_set_up(void **state)
{
    struct fixture *fixture = calloc(1, sizeof *fixture);
    *state = fixture;
    if (!fixture)
        return -1;
    fixture->symbols = pp_symbols_new();
    fixture->sources = pp_sources_new();
    return fixture->symbols && fixture->sources && pp_path_make_private(fixture->folder, NULL) ? 0 : -1;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

int fixture_tear_down(void **state)
{
    struct fixture *fixture = *state;
    int result = nftw(fixture->folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    pp_symbols_free(fixture->symbols);
    pp_sources_free(fixture->sources);
    pp_buffer_free(&fixture->bytes);
    free(fixture);
    return result;
}

static const char *join(struct fixture *fixture, const char *folder, const char *name)
{
    assert_true(snprintf(fixture->path, sizeof fixture->path, "%s/%s", folder, name) < PP_PATH_SIZE);
    return fixture->path;
}

const char *input_path(struct fixture *fixture, const char *name)
{
    return join(fixture, INPUT_DIR, name);
}

const char *scratch_path(struct fixture *fixture, const char *name)
{
    return join(fixture, fixture->folder, name);
}

struct pp_symbols *clear_symbols(struct fixture *fixture)
{
    pp_symbols_free(fixture->symbols);
    fixture->symbols = pp_symbols_new();
    assert_non_null(fixture->symbols);
    return fixture->symbols;
}

struct pp_symbols *open_path(struct fixture *fixture, const char *path)
{
    if (!pp_symbols_add_elf(clear_symbols(fixture), path, &fixture->err))
        fail_msg("%s", fixture->err.message);
    return fixture->symbols;
}

struct pp_symbols *open_input(struct fixture *fixture, const char *name)
{
    return open_path(fixture, input_path(fixture, name));
}

uint8_t *load_input(struct fixture *fixture, const char *name)
{
    pp_buffer_clear(&fixture->bytes);
    assert_true(pp_file_load(input_path(fixture, name), 1 << 20, &fixture->bytes, NULL));
    return (uint8_t *)fixture->bytes.data;
}

const char *save_scratch(struct fixture *fixture, const char *name, const void *data, size_t size)
{
    remove(scratch_path(fixture, name));
    FILE *file = fopen(fixture->path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(data, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
    return fixture->path;
}

const struct pp_function *function_named(const struct pp_symbols *symbols, const char *name)
{
    for (size_t i = 0; i < pp_symbols_function_count(symbols); i++)
        if (strcmp(pp_symbols_function(symbols, i)->name, name) == 0)
            return pp_symbols_function(symbols, i);
    fail_msg("no function is called %s", name);
    return NULL;
}

uint32_t address_of(struct pp_symbols *symbols, const char *function, const char *instruction)
{
    struct pp_instruction *instructions = NULL;
    size_t count = 0;
    assert_true(pp_disassemble(symbols, function_named(symbols, function), &instructions, &count, NULL));
    size_t place = 0;
    while (place < count && strcmp(instructions[place].text, instruction) != 0)
        place++;
    uint32_t address = place < count ? instructions[place].address : 0;
    free(instructions);
    if (place == count)
        fail_msg("%s has no %s", function, instruction);
    return address;
}

void assert_locations(struct pp_symbols *symbols, uint32_t address, const char *expected)
{
    struct pp_location locations[PP_MAX_INLINE_DEPTH];
    size_t count = pp_symbols_locate(symbols, address, locations);
    struct pp_buffer text = {0};
    for (size_t i = 0; i < count; i++)
        pp_buffer_printf(&text, "%s%s %s:%u", i > 0 ? ", " : "", locations[i].function, locations[i].file,
                         (unsigned)locations[i].line);
    assert_string_equal(pp_buffer_text(&text), expected);
    pp_buffer_free(&text);
}

void assert_origin(struct pp_symbols *symbols, const char *function, const char *file, uint32_t line)
{
    struct pp_location origin = pp_symbols_function_origin(symbols, function_named(symbols, function));
    assert_string_equal(origin.function, function);
    assert_string_equal(origin.file, file);
    assert_int_equal(origin.line, line);
}

void assert_contains(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("\"%s\" lacks \"%s\"", text, part);
}
