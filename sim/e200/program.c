#include "sim/e200/program.h"

#include <libelf.h>
#include <string.h>

#include "sim/loader.h"

enum {
    SEGMENT_IS_VLE = 0x10000000
};

/* `form` counts from lwz, with and without update: lwz, lbz, stw, stb, lhz, lha, sth, lmw, stmw. */
static struct op decode_access(uint32_t opcode, unsigned form, bool indexed)
{
    static const uint8_t sizes[] = {4, 1, 4, 1, 2, 2, 2, 4};
    bool multiple = form >= PRIMARY_LMW - PRIMARY_LWZ;
    bool stores = multiple ? form % 2 : form / 2 == 2 || form / 2 == 3 || form / 2 == 6;
    return (struct op){.kind = stores ? OP_STORE : OP_LOAD,
                       .base = (uint8_t)(field_a(opcode) ? field_a(opcode) : NO_REGISTER),
                       .index = (uint8_t)(indexed ? field_b(opcode) : NO_REGISTER),
                       .offset = (int16_t)(indexed ? 0 : opcode),
                       .size = sizes[form / 2],
                       .pieces = (uint8_t)(multiple ? 32 - field_d(opcode) : 1)};
}

static struct op decode_branch(uint32_t opcode, bool has_condition, bool returns)
{
    return (struct op){.kind = OP_BRANCH,
                       .conditional = has_condition && (field_d(opcode) & BRANCH_ALWAYS) != BRANCH_ALWAYS,
                       .links = opcode & 1,
                       .returns = returns};
}

static enum op_kind extended_kind(uint32_t opcode)
{
    unsigned spr = field_special(opcode);
    switch (field_extended(opcode)) {
    case 11: /* mulhwu */
    case 75: /* mulhw */
    case EXTENDED_MULLW:
        return OP_MULTIPLY;
    case EXTENDED_DIVWU:
    case 491: /* divw */
        return OP_DIVIDE;
    case EXTENDED_MFSPR:
    case EXTENDED_MTSPR:
        return spr == SPR_XER || spr == SPR_LR || spr == SPR_CTR ? OP_INTEGER : OP_SYSTEM;
    case EXTENDED_WAIT:
    case EXTENDED_MFMSR:
    case EXTENDED_MTMSR:
    case EXTENDED_WRTEE:
    case EXTENDED_WRTEEI:
    case EXTENDED_MFPMR:
    case EXTENDED_MTPMR:
        return OP_SYSTEM;
    default:
        return OP_INTEGER;
    }
}

static struct op decode(uint32_t opcode)
{
    unsigned primary = field_primary(opcode), extended = field_extended(opcode);
    if (primary >= PRIMARY_LWZ && primary <= PRIMARY_STMW)
        return decode_access(opcode, primary - PRIMARY_LWZ, false);
    switch (primary) {
    case 0:
    case PRIMARY_SC:
        return (struct op){.kind = OP_SYSTEM};
    case PRIMARY_MULLI:
        return (struct op){.kind = OP_MULTIPLY};
    case PRIMARY_B:
    case PRIMARY_BC:
        return decode_branch(opcode, primary == PRIMARY_BC, false);
    case PRIMARY_CONTROL:
        if (extended == CONTROL_BCLR || extended == CONTROL_BCCTR)
            return decode_branch(opcode, true, extended == CONTROL_BCLR);
        bool is_system = extended == CONTROL_RFI || extended == CONTROL_RFCI || extended == CONTROL_ISYNC;
        return (struct op){.kind = is_system ? OP_SYSTEM : OP_INTEGER};
    case PRIMARY_EXTENDED:
        /* lwzx to sthux lie 32 apart, in the order of their plain forms. */
        if (extended % 32 == 23 && extended / 32 < PRIMARY_LMW - PRIMARY_LWZ)
            return decode_access(opcode, extended / 32, true);
        return (struct op){.kind = (uint8_t)extended_kind(opcode)};
    default:
        return (struct op){.kind = OP_INTEGER};
    }
}

/* The two instructions of a doubleword pair if the second is simple and their leading fields differ, which
 * stands in for a test of dependence. */
static void decode_book_e(struct program *program)
{
    for (uint32_t address = 0; address < MPC_FLASH_BYTES; address += 4) {
        uint32_t opcode = program_word(program, address);
        struct op *op = &program->ops[address / 2];
        *op = decode(opcode);
        op->length = 4;
        op->slot = (uint16_t)image_slot(&program->symbols, address);
        if (address % 8 && op->kind == OP_INTEGER && op[-2].kind < OP_BRANCH) {
            unsigned first = field_d(program_word(program, address - 4));
            op[-2].pairs = first != field_d(opcode) && first != field_a(opcode);
        }
    }
}

/* An instruction may start at any halfword. None pair. */
static void decode_vle(struct program *program)
{
    for (uint32_t address = 0; address < MPC_FLASH_BYTES; address += 2) {
        struct vle_instruction instruction = vle_translate(program_word(program, address));
        struct op *op = &program->ops[address / 2];
        program->vle[address / 2] = instruction;
        *op = decode(instruction.book_e);
        op->length = instruction.is_short ? 2 : 4;
        op->slot = (uint16_t)image_slot(&program->symbols, address);
    }
}

static bool read_elf(Elf *elf, const char *path, struct program *program, struct sim_error *err)
{
    const Elf32_Ehdr *header = elf ? elf32_getehdr(elf) : NULL;
    if (!header || header->e_machine != EM_PPC || header->e_ident[EI_DATA] != ELFDATA2MSB)
        return sim_fail(err, "%s is not an ELF file for a big-endian PowerPC; give the linked firmware",
                        path);
    size_t count = 0, size;
    const char *file = elf_rawfile(elf, &size);
    const Elf32_Phdr *segments = elf32_getphdr(elf);
    if (!file || !segments || elf_getphdrnum(elf, &count) != 0)
        return sim_fail(err, "%s has nothing to load; give the linked firmware", path);
    bool has_book_e = false;
    for (const Elf32_Phdr *segment = segments; segment < segments + count; segment++) {
        uint64_t length = segment->p_type == PT_LOAD ? segment->p_filesz : 0;
        if (length && segment->p_flags & PF_X)
            *(segment->p_flags & SEGMENT_IS_VLE ? &program->is_vle : &has_book_e) = true;
        if (length && (segment->p_paddr + length > MPC_FLASH_BYTES || segment->p_offset + length > size))
            return sim_fail(err, "%s is cut short, or does not fit the board's 128 KiB of flash at 0", path);
        if (length)
            memcpy(program->flash + segment->p_paddr, file + segment->p_offset, length);
    }
    if (program->is_vle && has_book_e)
        return sim_fail(err, "%s mixes VLE and Book E, and the board has no MMU to tell them apart", path);
    program->entry = header->e_entry;
    return load_symbols(elf, &program->symbols) ||
           sim_fail(err, "%s has more functions than the board can count", path);
}

bool program_load(struct program *program, const char *path, struct sim_error *err)
{
    struct elf_file file;
    if (!open_elf(&file, path, err))
        return false;
    bool ok = read_elf(file.elf, path, program, err);
    close_elf(&file);
    if (ok && program->is_vle)
        decode_vle(program);
    else if (ok)
        decode_book_e(program);
    return ok;
}
