/* line_table.h: one unit's line table, of DWARF 2 to 5 (DWARF 5, section 6.2).
 *
 * libdw sorts a table's rows by address. That mixes the sequences of discarded code, which linkers move to
 * address 0, with those of the real code there, beyond telling apart. Here each sequence stays whole. */
#pragma once
#include "symbols/dwarf_reader.h"

struct pp_line_sections {
    struct pp_reader lines, line_strings, strings;
};

struct pp_line_file {
    const char *folder, *name; /* Point into the sections. */
    const char *path;          /* For the caller to keep the joined path in. */
};

struct pp_line_table {
    struct pp_reader program;
    const uint8_t *operand_counts; /* Of the standard opcodes, from 1. */
    uint8_t address_step, line_range, opcode_base;
    int line_base;
    const char **folders;
    size_t folder_count, folder_capacity;
    struct pp_line_file *files; /* By the number that rows and attributes use. */
    size_t file_count, file_capacity;
};

struct pp_line_row {
    uint32_t address, file, line;
};

/* Rows with rising addresses. Each lasts until the next, and the last until `end`. */
struct pp_line_sequence {
    uint32_t start, end;
    size_t first_row, row_count;
    size_t unit;
};

struct pp_line_index {
    struct pp_line_row *rows;
    size_t row_count, row_capacity;
    struct pp_line_sequence *sequences;
    size_t sequence_count, sequence_capacity;
    uint32_t address_mask;
};

/* `table` starts as all zeros, and must be freed even if this fails. */
bool pp_line_table_read(struct pp_line_table *table, const struct pp_line_sections *sections,
                        uint64_t offset);
void pp_line_table_free(struct pp_line_table *table);

/* Reads the rest of a file's entry, in the form used before DWARF 5. */
bool pp_line_table_add_file(struct pp_line_table *table, const char *name, struct pp_reader *entry);

/* Appends the table's sequences to `index`. If it is damaged, those before the damage are kept. */
void pp_line_table_run(struct pp_line_table *table, size_t unit, struct pp_line_index *index);
