/* Puts an ELF file's contents into RAM, for a debugger to compare. Nothing runs them. */
#include <errno.h>
#include <fcntl.h>
#include <libelf.h>
#include <string.h>
#include <unistd.h>

#include "sim/k3/soc.h"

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
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return sim_fail(err, "cannot open %s: %s", path, strerror(errno));
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ, NULL);
    bool ok = copy_segments(soc, elf, file);
    elf_end(elf);
    close(file);
    return ok ||
           sim_fail(err, "%s is no whole Arm ELF file for 128 KiB at 0x72000000; give am275x.elf", path);
}
