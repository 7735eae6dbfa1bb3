/* support.h: opening the ELF files that are built from inputs/, and checking what they say. */
#pragma once
#include "base/buffer.h"
#include "base/os/path.h"
#include "symbols/listing.h"
#include "tests/test.h"

/* What every test is given. */
struct fixture {
    struct pp_symbols *symbols;
    struct pp_sources *sources;
    struct pp_buffer bytes;
    char folder[PP_PATH_SIZE]; /* Removed afterwards, with all that it holds. */
    char path[PP_PATH_SIZE];   /* The latest result of input_path or scratch_path. */
    pp_error err;
};

#define SYMBOLS_TEST(name) cmocka_unit_test_setup_teardown(name, fixture_set_up, fixture_tear_down)

int fixture_set_up(void **state);
int fixture_tear_down(void **state);

const char *input_path(struct fixture *fixture, const char *name);
const char *scratch_path(struct fixture *fixture, const char *name);

/* Replaces the fixture's symbols with none, or with those of one file. */
struct pp_symbols *clear_symbols(struct fixture *fixture);
struct pp_symbols *open_path(struct fixture *fixture, const char *path);
struct pp_symbols *open_input(struct fixture *fixture, const char *name);

/* Reads an input into `bytes`, to be changed and written to the fixture's folder. */
uint8_t *load_input(struct fixture *fixture, const char *name);
const char *save_scratch(struct fixture *fixture, const char *name, const void *data, size_t size);

const struct pp_function *function_named(const struct pp_symbols *symbols, const char *name);

/* The address of the first instruction in the function with that text. */
uint32_t address_of(struct pp_symbols *symbols, const char *function, const char *instruction);

/* `expected` is "function file:line" for each location, joined by ", ". */
void assert_locations(struct pp_symbols *symbols, uint32_t address, const char *expected);
void assert_origin(struct pp_symbols *symbols, const char *function, const char *file, uint32_t line);
void assert_contains(const char *text, const char *part);
