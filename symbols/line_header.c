/* The header of a line table: its parameters, folders and files (DWARF 5, section 6.2.4). */
#include "symbols/line_table.h"

#include <dwarf.h>
#include <stdlib.h>

#include "base/array.h"

struct header {
    struct pp_reader reader;
    const struct pp_line_sections *sections;
    size_t offset_size;
};

struct field {
    uint64_t number;
    const char *text;
};

static bool add_folder(struct pp_line_table *table, const char *name)
{
    if (!PP_RESERVE(table->folders, table->folder_capacity, table->folder_count + 1))
        return false;
    table->folders[table->folder_count++] = name;
    return true;
}

static bool add_file(struct pp_line_table *table, const char *name, uint64_t folder)
{
    if (!PP_RESERVE(table->files, table->file_capacity, table->file_count + 1))
        return false;
    /* Folder 0 is that of the compilation, which the unit names too. */
    table->files[table->file_count++] = (struct pp_line_file){
        .folder = folder > 0 && folder < table->folder_count ? table->folders[folder] : "",
        .name = name,
    };
    return true;
}

bool pp_line_table_add_file(struct pp_line_table *table, const char *name, struct pp_reader *entry)
{
    uint64_t folder = pp_read_uleb(entry);
    pp_read_uleb(entry); /* The time of its last change. */
    pp_read_uleb(entry); /* Its size. */
    return add_file(table, name, folder);
}

/* Before DWARF 5, both lists count from 1 and end with an empty name. */
static bool read_plain_lists(struct pp_line_table *table, struct pp_reader *reader)
{
    bool ok = add_folder(table, "") && add_file(table, "", 0);
    for (const char *name = NULL; ok && *(name = pp_read_string(reader));)
        ok = add_folder(table, name);
    for (const char *name = NULL; ok && *(name = pp_read_string(reader));)
        ok = pp_line_table_add_file(table, name, reader);
    return ok;
}

static const char *string_at(struct pp_reader section, uint64_t offset)
{
    pp_read_part(&section, offset);
    return pp_read_string(&section);
}

static struct field read_field(struct header *header, uint64_t form)
{
    struct pp_reader *reader = &header->reader;
    struct field field = {0, ""};
    switch (form) {
    case DW_FORM_string:
        field.text = pp_read_string(reader);
        break;
    case DW_FORM_line_strp:
        field.text = string_at(header->sections->line_strings, pp_read_number(reader, header->offset_size));
        break;
    case DW_FORM_strp:
        field.text = string_at(header->sections->strings, pp_read_number(reader, header->offset_size));
        break;
    case DW_FORM_udata:
        field.number = pp_read_uleb(reader);
        break;
    case DW_FORM_data1:
        field.number = pp_read_byte(reader);
        break;
    case DW_FORM_data2:
        field.number = pp_read_number(reader, 2);
        break;
    case DW_FORM_data4:
        field.number = pp_read_number(reader, 4);
        break;
    case DW_FORM_data8:
        field.number = pp_read_number(reader, 8);
        break;
    case DW_FORM_data16:
        pp_read_part(reader, 16);
        break;
    case DW_FORM_block:
        pp_read_part(reader, pp_read_uleb(reader));
        break;
    default:
        reader->failed = true;
    }
    return field;
}

/* In DWARF 5, a list begins with the meaning and the form of each field of its entries. */
static bool read_described_list(struct pp_line_table *table, struct header *header, bool of_files)
{
    struct pp_reader *reader = &header->reader;
    unsigned field_count = pp_read_byte(reader);
    const struct pp_reader description = *reader;
    for (unsigned i = 0; i < 2 * field_count; i++)
        pp_read_uleb(reader);

    uint64_t count = pp_read_uleb(reader);
    bool ok = count <= reader->left;
    for (uint64_t entry = 0; ok && entry < count; entry++) {
        struct pp_reader fields = description;
        const char *name = "";
        uint64_t folder = 0;
        for (unsigned i = 0; i < field_count; i++) {
            uint64_t meaning = pp_read_uleb(&fields);
            struct field field = read_field(header, pp_read_uleb(&fields));
            if (meaning == DW_LNCT_path)
                name = field.text;
            else if (meaning == DW_LNCT_directory_index)
                folder = field.number;
        }
        ok = !reader->failed && (of_files ? add_file(table, name, folder) : add_folder(table, name));
    }
    return ok;
}

static bool read_parameters(struct pp_line_table *table, struct pp_reader *reader, uint64_t version)
{
    table->address_step = pp_read_byte(reader);
    if (version >= 4)
        pp_read_byte(reader); /* Operations per instruction, for VLIW cores. */
    pp_read_byte(reader);     /* Whether rows begin statements. */
    int line_base = pp_read_byte(reader);
    table->line_base = line_base > INT8_MAX ? line_base - 256 : line_base;
    table->line_range = pp_read_byte(reader);
    table->opcode_base = pp_read_byte(reader);
    if (table->line_range == 0 || table->opcode_base == 0)
        return false;
    table->operand_counts = pp_read_part(reader, table->opcode_base - 1U).next;
    return !reader->failed;
}

bool pp_line_table_read(struct pp_line_table *table, const struct pp_line_sections *sections, uint64_t offset)
{
    struct header header = {.sections = sections, .offset_size = 4};
    struct pp_reader section = sections->lines;
    pp_read_part(&section, offset);
    uint64_t length = pp_read_number(&section, 4);
    if (length == DWARF3_LENGTH_64_BIT) {
        header.offset_size = 8;
        length = pp_read_number(&section, 8);
    }

    struct pp_reader unit = pp_read_part(&section, length);
    uint64_t version = pp_read_number(&unit, 2);
    if (version < 2 || version > 5)
        return false;
    if (version == 5)
        pp_read_part(&unit, 2); /* The sizes of an address and of a segment selector. */
    header.reader = pp_read_part(&unit, pp_read_number(&unit, header.offset_size));
    table->program = unit;

    if (!read_parameters(table, &header.reader, version))
        return false;
    if (version < 5)
        return read_plain_lists(table, &header.reader);
    return read_described_list(table, &header, false) && read_described_list(table, &header, true);
}

void pp_line_table_free(struct pp_line_table *table)
{
    free((void *)table->folders);
    free(table->files);
}
