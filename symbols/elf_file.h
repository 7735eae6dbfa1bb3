/* elf_file.h: one ELF file in memory, with its sections and the code that they hold. */
#pragma once
#include <libelf.h>

#include "symbols/symbols.h"

struct pp_elf_section {
    uint32_t start, end; /* Both 0 if it takes no room on the target. */
    bool executable, vle;
};

struct pp_elf_file {
    struct pp_elf_identity identity;
    Elf *elf;
    const Elf32_Ehdr *header;
    struct pp_elf_section *sections; /* By their index in the file. */
    size_t section_count;
    struct pp_segment *segments; /* Sorted by run address; none overlap. */
    size_t segment_count;
    char *path;
    const char *short_path; /* For messages. */
    uint8_t *bytes;
    size_t size;
};

struct pp_elf_file *pp_elf_file_open(const char *path, pp_error *err);
void pp_elf_file_close(struct pp_elf_file *file);

uint64_t pp_elf_file_code_hash(const struct pp_elf_file *file);

/* The section called ".debug_" `name`, or ".zdebug_" `name`; NULL if it is absent or empty. */
Elf_Scn *pp_elf_file_debug_section(const struct pp_elf_file *file, const char *name);

/* The bits of a code address that count: on Arm, bit 0 only selects Thumb. */
static inline uint32_t pp_elf_file_address_mask(const struct pp_elf_file *file)
{
    return file->identity.machine == EM_ARM ? ~UINT32_C(1) : UINT32_MAX;
}

static inline struct pp_image pp_elf_file_image(const struct pp_elf_file *file)
{
    return (struct pp_image){file->segments, file->segment_count};
}
