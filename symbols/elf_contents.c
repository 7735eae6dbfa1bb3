#include "symbols/elf_contents.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/os/file.h"
#include "base/os/path.h"
#include "symbols/elf_check.h"

enum {
    MAX_FILE_MB = 512,
    MOST_HOLES = 8,
};

struct hole {
    size_t start, end;
};

/* The places of local variables, macros, and indexes by name: often a third of the file. */
static bool is_never_used(const char *name)
{
    static const char *const names[] = {".debug_loc",     ".debug_loclists", ".debug_macro",
                                        ".debug_macinfo", ".debug_pubnames", ".debug_pubtypes"};
    for (size_t i = 0; name && i < PP_COUNT(names); i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

/* In order, and apart. A damaged file has none, and is judged once it has been read. */
static size_t find_holes(const struct pp_file *input, uint64_t size, struct hole holes[MOST_HOLES])
{
    Elf *elf = elf_begin(pp_file_descriptor(input), ELF_C_READ, NULL);
    size_t titles = 0, count = 0;
    bool has_titles = elf && elf_getshdrstrndx(elf, &titles) == 0;
    for (Elf_Scn *section = NULL;
         has_titles && count < MOST_HOLES && (section = elf_nextscn(elf, section));) {
        const Elf32_Shdr *entry = elf32_getshdr(section);
        if (entry && entry->sh_type == SHT_PROGBITS && !(entry->sh_flags & (SHF_ALLOC | SHF_COMPRESSED)) &&
            entry->sh_offset >= (count ? holes[count - 1].end : sizeof(Elf32_Ehdr)) &&
            (uint64_t)entry->sh_offset + entry->sh_size <= size &&
            is_never_used(elf_strptr(elf, titles, entry->sh_name)))
            holes[count++] = (struct hole){entry->sh_offset, (size_t)entry->sh_offset + entry->sh_size};
    }
    elf_end(elf);
    return count;
}

static bool read_contents(struct pp_elf_file *file, struct pp_file *input, pp_error *err)
{
    uint8_t start[64];
    size_t got = 0;
    if (!pp_file_read_at(input, 0, start, sizeof start, &got, err) ||
        !pp_elf_check_start(file->short_path, start, got, err))
        return false;

    uint64_t size = pp_file_size(input);
    if (size > (uint64_t)MAX_FILE_MB << 20) {
        pp_fail(err, PP_E_UNSUPPORTED, "%s is larger than %d MB", file->short_path, MAX_FILE_MB);
        return pp_hint(err,
                       "make a smaller copy with `objcopy --compress-debug-sections` or `--strip-debug`");
    }
    file->bytes = calloc((size_t)size + 1, 1);
    if (!file->bytes)
        return pp_fail_memory(err);
    struct hole holes[MOST_HOLES + 1];
    size_t hole_count = find_holes(input, size, holes);
    holes[hole_count] = (struct hole){(size_t)size, (size_t)size};
    for (size_t i = 0; i <= hole_count; i++) {
        size_t wanted = holes[i].start - file->size;
        if (!pp_file_read_at(input, file->size, file->bytes + file->size, wanted, &got, err))
            return false;
        file->size = got == wanted ? holes[i].end : file->size + got;
        if (got < wanted)
            break;
    }
    return true;
}

bool pp_elf_read_contents(struct pp_elf_file *file, const char *path, pp_error *err)
{
    if (pp_path_exists(path) && !pp_path_is_regular(path)) {
        pp_fail(err, PP_E_FORMAT, "%s is %s, not an ELF file", file->short_path,
                pp_path_is_folder(path) ? "a folder" : "a pipe or device");
        return pp_hint(err, "pass the file that the linker wrote");
    }
    struct pp_file *input = pp_file_open(path, err);
    if (!input)
        return pp_path_exists(path) ? false : pp_hint(err, "check the path, and that the firmware is built");
    bool ok = read_contents(file, input, err);
    pp_file_close(input);
    return ok;
}
