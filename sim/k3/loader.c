/* Puts an ELF file's contents into RAM, for a debugger to compare. Nothing runs them. */
#include <libelf.h>
#include <unistd.h>

#include "sim/k3/soc.h"
#include "sim/loader.h"

static bool copy_segments(struct soc *soc, Elf *elf, int file)
{
    const Elf32_Phdr *segments = elf ? elf32_getphdr(elf) : NULL;
    size_t count;
    if (!segments || elf32_getehdr(elf)->e_machine != EM_ARM || elf_getphdrnum(elf, &count) != 0)
        return false;
    for (const Elf32_Phdr *segment = segments; segment < segments + count; segment++) {
        uint64_t at = segment->p_paddr - SOC_RAM_BASE;
        if (segment->p_type == PT_LOAD && segment->p_filesz &&
            (at + segment->p_filesz > SOC_RAM_BYTES ||
             pread(file, soc->ram + at, segment->p_filesz, segment->p_offset) != segment->p_filesz))
            return false;
    }
    return true;
}

bool soc_load_firmware(struct soc *soc, const char *path, struct sim_error *err)
{
    struct elf_file file;
    if (!open_elf(&file, path, err))
        return false;
    bool ok = copy_segments(soc, file.elf, file.descriptor);
    close_elf(&file);
    return ok ||
           sim_fail(err, "%s is no whole Arm ELF file for 128 KiB at 0x72000000; give am275x.elf", path);
}
