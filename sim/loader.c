#include "sim/loader.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <libelf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool open_elf(struct elf_file *file, const char *path, struct sim_error *err)
{
    elf_version(EV_CURRENT);
    file->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    file->elf = file->descriptor < 0 ? NULL : elf_begin(file->descriptor, ELF_C_READ, NULL);
    return file->descriptor >= 0 || sim_fail(err, "cannot open %s: %s", path, strerror(errno));
}

void close_elf(struct elf_file *file)
{
    elf_end(file->elf);
    close(file->descriptor);
}

static bool load_segments(Elf *elf, const char *path, const struct face *face, struct image *image,
                          struct sim_error *err)
{
    size_t count = 0, file_size, loaded = 0;
    const char *file = elf_rawfile(elf, &file_size);
    const Elf32_Phdr *segments = elf32_getphdr(elf);
    if (!file || !segments || elf_getphdrnum(elf, &count) != 0)
        count = 0;
    memset(image->flash, 0xFF, FLASH_BYTES);
    for (size_t i = 0; i < count; i++) {
        const Elf32_Phdr *segment = &segments[i];
        if (segment->p_type != PT_LOAD || segment->p_filesz == 0)
            continue;
        uint64_t offset = segment->p_paddr - face->flash_base;
        if (offset + segment->p_filesz > FLASH_BYTES)
            return sim_fail(err, "%s does not fit the board's 64 KiB of flash at 0x%08x; is --chip %s right?",
                            path, face->flash_base, face->name);
        if ((uint64_t)segment->p_offset + segment->p_filesz > file_size)
            return sim_fail(err, "%s is cut short; build it again", path);
        memcpy(image->flash + offset, file + segment->p_offset, segment->p_filesz);
        loaded++;
    }
    return loaded || sim_fail(err, "%s has nothing to load; give the linked firmware", path);
}

static bool add_function(struct image *image, const Elf32_Sym *symbol, const char *name)
{
    struct image_function function = {.address = symbol->st_value & ~1U, .size = symbol->st_size};
    if (image_slot(image, function.address) != SLOT_UNKNOWN) /* an alias */
        return true;
    if (image->function_count == MAX_FUNCTIONS)
        return false;
    for (size_t i = 0; name[i] && i + 1 < sizeof function.name; i++)
        function.name[i] = isprint((unsigned char)name[i]) ? name[i] : '?';
    uint32_t at = image->function_count++;
    for (; at > 0 && image->functions[at - 1].address > function.address; at--)
        image->functions[at] = image->functions[at - 1];
    image->functions[at] = function;
    return true;
}

static bool load_functions(Elf *elf, bool weak, struct image *image)
{
    for (Elf_Scn *section = elf_nextscn(elf, NULL); section; section = elf_nextscn(elf, section)) {
        const Elf32_Shdr *header = elf32_getshdr(section);
        const Elf_Data *data = header && header->sh_type == SHT_SYMTAB ? elf_getdata(section, NULL) : NULL;
        for (size_t i = 0; data && i < data->d_size / sizeof(Elf32_Sym); i++) {
            const Elf32_Sym *symbol = (const Elf32_Sym *)data->d_buf + i;
            const char *name = elf_strptr(elf, header->sh_link, symbol->st_name);
            if (name && strcmp(name, "pxCurrentTCB") == 0)
                image->current_task = symbol->st_value;
            if (name && ELF32_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_size &&
                (ELF32_ST_BIND(symbol->st_info) == STB_WEAK) == weak && !add_function(image, symbol, name))
                return false;
        }
    }
    return true;
}

/* Weak symbols come last, so that a function is known by its own name rather than an alias. */
bool load_symbols(struct Elf *elf, struct image *image)
{
    return load_functions(elf, false, image) && load_functions(elf, true, image);
}

static bool read_elf(Elf *elf, const char *path, const struct face *face, struct image *image,
                     struct sim_error *err)
{
    const Elf32_Ehdr *header = elf ? elf32_getehdr(elf) : NULL;
    if (!header || header->e_machine != EM_ARM || header->e_ident[EI_DATA] != ELFDATA2LSB)
        return sim_fail(err, "%s is not an ELF file for a little-endian Arm; give the linked firmware", path);
    if (!load_segments(elf, path, face, image, err))
        return false;
    return load_symbols(elf, image) ||
           sim_fail(err, "%s has more than the %d functions that the board can count", path, MAX_FUNCTIONS);
}

bool load_firmware(const char *path, const struct face *face, struct image *image, struct sim_error *err)
{
    struct elf_file file;
    if (!open_elf(&file, path, err))
        return false;
    struct image *loaded = sim_allocate(1, sizeof *loaded);
    bool ok = read_elf(file.elf, path, face, loaded, err);
    if (ok)
        *image = *loaded;
    free(loaded);
    close_elf(&file);
    return ok;
}
