#include "symbols/elf_file.h"

#include <stdlib.h>
#include <string.h>

#include "base/bytes.h"
#include "base/text.h"
#include "symbols/elf_check.h"
#include "symbols/elf_contents.h"
#include "symbols/elf_tables.h"
#include "symbols/search.h"

enum {
    SECTION_FLAG_VLE = 0x10000000, /* SHF_PPC_VLE, of the Power Architecture 32-bit embedded ABI. */
};

/* By place in the file, not by address: Keil puts sections that run far apart into one segment. */
static uint32_t load_address(Elf *elf, const Elf32_Shdr *section)
{
    Elf32_Phdr segment;
    for (size_t i = 0; pp_elf_segment_header(elf, i, &segment); i++) {
        uint32_t offset = section->sh_offset - segment.p_offset;
        if (segment.p_type == PT_LOAD && offset < segment.p_filesz)
            return segment.p_paddr + offset;
    }
    return section->sh_addr;
}

/* Joins neighbours, and keeps only the first of several overlays. */
static void merge_segments(struct pp_elf_file *file)
{
    PP_SORT_BY_ADDRESS(file->segments, file->segment_count);
    size_t kept = 1;
    for (size_t i = 1; i < file->segment_count; i++) {
        struct pp_segment *last = &file->segments[kept - 1];
        const struct pp_segment *next = &file->segments[i];
        uint32_t distance = next->run_address - last->run_address;
        if (distance == last->size && next->load_address - last->load_address == distance &&
            next->bytes == last->bytes + distance)
            last->size += next->size;
        else if (distance >= last->size)
            file->segments[kept++] = *next;
    }
    file->segment_count = kept;
}

static void add_section(struct pp_elf_file *file, size_t index, const Elf32_Shdr *entry)
{
    if (!(entry->sh_flags & SHF_ALLOC) || entry->sh_size == 0 || entry->sh_size > UINT32_MAX - entry->sh_addr)
        return;
    file->sections[index] = (struct pp_elf_section){
        .start = entry->sh_addr,
        .end = entry->sh_addr + entry->sh_size,
        .executable = entry->sh_flags & SHF_EXECINSTR,
        .vle = file->identity.machine == EM_PPC && entry->sh_flags & SECTION_FLAG_VLE,
    };
    if (file->sections[index].executable && entry->sh_type == SHT_PROGBITS)
        file->segments[file->segment_count++] = (struct pp_segment){
            .run_address = entry->sh_addr,
            .load_address = load_address(file->elf, entry),
            .size = entry->sh_size,
            .bytes = file->bytes + entry->sh_offset,
            .origin = file->path,
        };
}

static bool read_sections(struct pp_elf_file *file, pp_error *err)
{
    if (elf_getshdrnum(file->elf, &file->section_count) != 0)
        return pp_elf_fail_damaged(file->short_path, "its table of sections cannot be read", err);
    file->sections = calloc(file->section_count + 1, sizeof *file->sections);
    file->segments = calloc(file->section_count + 1, sizeof *file->segments);
    if (!file->sections || !file->segments)
        return pp_fail_memory(err);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        Elf32_Shdr entry = pp_elf_section_header(section);
        add_section(file, elf_ndxscn(section), &entry);
    }
    if (file->segment_count > 0)
        merge_segments(file);
    return true;
}

/* FNV-1a. Recordings store the result. */
static uint64_t hash_bytes(uint64_t hash, const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ bytes[i]) * UINT64_C(0x100000001B3);
    return hash;
}

uint64_t pp_elf_file_code_hash(const struct pp_elf_file *file)
{
    uint64_t hash = UINT64_C(0xCBF29CE484222325);
    for (size_t i = 0; i < file->segment_count; i++) {
        const struct pp_segment *segment = &file->segments[i];
        uint8_t addresses[8];
        pp_put_le32(addresses, segment->run_address);
        pp_put_le32(addresses + 4, segment->load_address);
        hash = hash_bytes(hash_bytes(hash, addresses, sizeof addresses), segment->bytes, segment->size);
    }
    return hash;
}

static bool load(struct pp_elf_file *file, const char *path, pp_error *err)
{
    file->short_path = pp_elf_short_path(file->path);
    elf_version(EV_CURRENT);
    if (!pp_elf_read_contents(file, path, err))
        return false;
    file->elf = elf_memory((char *)file->bytes, file->size);
    if (!pp_elf_check_headers(file->short_path, file->elf, file->size, err))
        return false;

    file->header = elf32_getehdr(file->elf);
    file->identity = (struct pp_elf_identity){
        .path = file->path,
        .machine = file->header->e_machine,
        .big_endian = file->header->e_ident[EI_DATA] == ELFDATA2MSB,
        .has_lines = pp_elf_file_debug_section(file, "line") && pp_elf_file_debug_section(file, "info"),
    };
    return read_sections(file, err);
}

struct pp_elf_file *pp_elf_file_open(const char *path, pp_error *err)
{
    struct pp_elf_file *file = calloc(1, sizeof *file);
    if (file)
        file->path = pp_text_printable_copy(path);
    if (file && file->path ? load(file, path, err) : pp_fail_memory(err))
        return file;
    pp_elf_file_close(file);
    return NULL;
}

void pp_elf_file_close(struct pp_elf_file *file)
{
    if (!file)
        return;
    elf_end(file->elf);
    free(file->sections);
    free(file->segments);
    free(file->bytes);
    free(file->path);
    free(file);
}

static bool is_debug_section(const char *title, const char *name)
{
    const char *prefix = strncmp(title, ".z", 2) == 0 ? ".zdebug_" : ".debug_";
    return strncmp(title, prefix, strlen(prefix)) == 0 && strcmp(title + strlen(prefix), name) == 0;
}

Elf_Scn *pp_elf_file_debug_section(const struct pp_elf_file *file, const char *name)
{
    size_t titles = 0;
    if (elf_getshdrstrndx(file->elf, &titles) != 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        Elf32_Shdr entry = pp_elf_section_header(section);
        const char *title = elf_strptr(file->elf, titles, entry.sh_name);
        if (title && is_debug_section(title, name) && entry.sh_size > 0 && entry.sh_type != SHT_NOBITS)
            return section;
    }
    return NULL;
}
