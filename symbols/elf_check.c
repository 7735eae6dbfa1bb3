#include "symbols/elf_check.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "base/bytes.h"
#include "symbols/elf_tables.h"

#define PASS_THE_ELF "pass the file that the linker wrote (.elf, .axf, .out, or no suffix with Cargo)"

enum {
    SHORT_PATH_BYTES = 96,
    MOST_UNPACKED_MB = 1024,
    GNU_PACKING_HEADER_BYTES = 12, /* "ZLIB", and the size as a big-endian number. */
};

const char *pp_elf_short_path(const char *path)
{
    size_t length = strlen(path);
    if (length <= SHORT_PATH_BYTES)
        return path;
    const char *end = path + length - SHORT_PATH_BYTES;
    return strchr(end, '/') ? strchr(end, '/') + 1 : end;
}

static bool starts_with(const uint8_t *bytes, size_t size, const char *prefix)
{
    return size >= strlen(prefix) && memcmp(bytes, prefix, strlen(prefix)) == 0;
}

static bool has_suffix(const char *path, const char *suffix)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, suffix) == 0;
}

/* A line of an Intel HEX or S-record file: a lead character, then hexadecimal digits. */
static bool is_hex_record(const uint8_t *bytes, size_t size, char lead)
{
    const size_t shortest = 10;
    if (size < shortest || bytes[0] != (uint8_t)lead)
        return false;
    for (size_t i = 1; i < shortest; i++)
        if (!isxdigit(bytes[i]))
            return false;
    return true;
}

/* A Cortex-M image begins with a stack pointer into RAM and the odd address of the reset handler. */
static bool is_vector_table(const uint8_t *bytes, size_t size)
{
    return size >= 8 && pp_get_le32(bytes) >> 28 == 2 && bytes[0] % 4 == 0 && bytes[4] % 2 == 1;
}

static const char *image_kind(const char *path, const uint8_t *bytes, size_t size)
{
    if (is_hex_record(bytes, size, ':'))
        return "an Intel HEX image";
    if (is_hex_record(bytes, size, 'S'))
        return "an S-record image";
    if (starts_with(bytes, size, "UF2\n"))
        return "a UF2 image";
    if (has_suffix(path, ".bin") || is_vector_table(bytes, size))
        return "a raw binary image";
    return NULL;
}

static bool is_recording(const char *path, const uint8_t *bytes, size_t size)
{
    return has_suffix(path, ".ppr") || memmem(bytes, PP_MIN(size, 8), "PPR", 3);
}

static bool fail_not_elf(const char *path, const uint8_t *bytes, size_t size, pp_error *err)
{
    const char *image = image_kind(path, bytes, size);
    if (is_recording(path, bytes, size)) {
        pp_fail(err, PP_E_FORMAT, "%s is not an ELF file: it looks like a probeprof recording", path);
        return pp_hint(err, "open it with `probeprof report %s`, or pass the firmware's ELF file", path);
    }
    if (image)
        pp_fail(err, PP_E_FORMAT, "%s is not an ELF file: it looks like %s, which holds no names", path,
                image);
    else if (starts_with(bytes, size, "!<arch>\n"))
        pp_fail(err, PP_E_FORMAT, "%s is not an ELF file: it is a library of object files", path);
    else
        pp_fail(err, PP_E_FORMAT, "%s is not an ELF file", path);
    return pp_hint(err, PASS_THE_ELF);
}

static bool fail_host_program(const char *path, const char *what, pp_error *err)
{
    pp_fail(err, PP_E_UNSUPPORTED, "%s is %s, not firmware for a 32-bit microcontroller", path, what);
    return pp_hint(err, "pass the ELF file that the cross-compiler built for the board");
}

static bool fail_truncated(const char *path, size_t size, pp_error *err)
{
    pp_fail(err, PP_E_FORMAT, "%s is truncated or corrupt: its headers describe more than its %zu bytes",
            path, size);
    return pp_hint(err, "wait for the build or the copy to finish, or link it again");
}

bool pp_elf_fail_damaged(const char *path, const char *what, pp_error *err)
{
    pp_fail(err, PP_E_FORMAT, "%s is corrupt: %s", path, what);
    return pp_hint(err, "link it again, or copy it again in binary mode");
}

bool pp_elf_check_start(const char *path, const uint8_t *bytes, size_t size, pp_error *err)
{
    if (size == 0) {
        pp_fail(err, PP_E_FORMAT, "%s is empty, not an ELF file", path);
        return pp_hint(err, "check that the build succeeded");
    }
    if (!starts_with(bytes, size, ELFMAG))
        return fail_not_elf(path, bytes, size, err);
    if (size < sizeof(Elf32_Ehdr))
        return fail_truncated(path, size, err);
    if (bytes[EI_CLASS] == ELFCLASS64)
        return fail_host_program(path, "a 64-bit ELF file", err);
    return true;
}

static bool fits(uint64_t offset, uint64_t length, size_t size)
{
    return length == 0 || offset + length <= size;
}

static bool check_kind(const char *path, const Elf32_Ehdr *header, pp_error *err)
{
    if (header->e_machine == EM_386 || header->e_machine == EM_X86_64)
        return fail_host_program(path, "a program for a PC", err);
    if (header->e_machine == EM_TI_C2000) {
        pp_fail(err, PP_E_UNSUPPORTED, "%s is for a TI C2000, whose addresses count 16-bit words", path);
        return pp_hint(err, "`probeprof list targets` shows the chips that can be profiled");
    }
    if (header->e_type == ET_REL) {
        pp_fail(err, PP_E_FORMAT, "%s is an object file: its code has no addresses yet", path);
        return pp_hint(err, PASS_THE_ELF);
    }
    if (header->e_type != ET_EXEC && header->e_type != ET_DYN) {
        pp_fail(err, PP_E_FORMAT, "%s is an ELF file of type %u, not a linked program", path, header->e_type);
        return pp_hint(err, PASS_THE_ELF);
    }
    return true;
}

/* 0 if the section is not compressed. */
static uint64_t unpacked_size(Elf_Scn *section, const Elf32_Shdr *entry)
{
    const Elf32_Chdr *packing = entry->sh_flags & SHF_COMPRESSED ? elf32_getchdr(section) : NULL;
    if (packing)
        return packing->ch_size;
    bool may_be_debug = entry->sh_type == SHT_PROGBITS && !(entry->sh_flags & SHF_ALLOC);
    const Elf_Data *data = may_be_debug ? elf_rawdata(section, NULL) : NULL;
    if (!data || data->d_size < GNU_PACKING_HEADER_BYTES || !starts_with(data->d_buf, data->d_size, "ZLIB"))
        return 0;
    uint64_t size = 0;
    for (size_t i = strlen("ZLIB"); i < GNU_PACKING_HEADER_BYTES; i++)
        size = size << 8 | ((const uint8_t *)data->d_buf)[i];
    return PP_MIN(size, UINT32_MAX);
}

static bool check_sections(const char *path, Elf *elf, size_t size, pp_error *err)
{
    uint64_t code_bytes = 0, unpacked_bytes = 0;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        Elf32_Shdr entry = pp_elf_section_header(section);
        if (entry.sh_type == SHT_NOBITS)
            continue;
        if (!fits(entry.sh_offset, entry.sh_size, size))
            return fail_truncated(path, size, err);
        code_bytes += entry.sh_flags & SHF_EXECINSTR ? entry.sh_size : 0;
        unpacked_bytes += unpacked_size(section, &entry);
    }
    if (code_bytes > size)
        return pp_elf_fail_damaged(path, "several of its sections of code are the same bytes", err);
    if (unpacked_bytes <= (uint64_t)MOST_UNPACKED_MB << 20)
        return true;
    pp_fail(err, PP_E_UNSUPPORTED, "the compressed sections of %s would unpack to more than %d MB", path,
            MOST_UNPACKED_MB);
    return pp_hint(err, "build with -g1, or make a smaller copy with `objcopy --strip-debug`");
}

bool pp_elf_check_headers(const char *path, Elf *elf, size_t size, pp_error *err)
{
    const Elf32_Ehdr *header = elf ? elf32_getehdr(elf) : NULL;
    if (!header)
        return pp_elf_fail_damaged(path, "its ELF header cannot be read", err);
    if (!check_kind(path, header, err))
        return false;
    if (!fits(header->e_shoff, (uint64_t)header->e_shnum * sizeof(Elf32_Shdr), size) ||
        !fits(header->e_phoff, (uint64_t)header->e_phnum * sizeof(Elf32_Phdr), size))
        return fail_truncated(path, size, err);
    if (!check_sections(path, elf, size, err))
        return false;

    Elf32_Phdr segment;
    for (size_t i = 0; pp_elf_segment_header(elf, i, &segment); i++)
        if (segment.p_type == PT_INTERP)
            return fail_host_program(path, "a program for an operating system such as Linux", err);
    return true;
}
