/* elf_tables.h: copies of section and segment headers. libelf points into the file, even where a table is
 * not aligned. */
#pragma once
#include <libelf.h>
#include <stdbool.h>
#include <string.h>

/* All zeros if it cannot be read. */
static inline Elf32_Shdr pp_elf_section_header(Elf_Scn *section)
{
    Elf32_Shdr header = {0};
    const char *bytes = (const char *)elf32_getshdr(section);
    if (bytes)
        memcpy(&header, bytes, sizeof header);
    return header;
}

/* False past the last one. */
static inline bool pp_elf_segment_header(Elf *elf, size_t index, Elf32_Phdr *header)
{
    size_t count = 0;
    const char *table = (const char *)elf32_getphdr(elf);
    if (!table || elf_getphdrnum(elf, &count) != 0 || index >= count)
        return false;
    memcpy(header, table + index * sizeof *header, sizeof *header);
    return true;
}
