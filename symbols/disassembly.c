#include "symbols/listing.h"

#include <capstone/capstone.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "symbols/internal.h"
#include "symbols/vle.h"

struct listing {
    const struct pp_symbols *symbols;
    const struct pp_function *function;
    const struct pp_elf_file *file;
    struct pp_instruction *instructions;
    size_t count, capacity;
};

/* The bytes that are still to be listed, of one kind. */
struct stretch {
    const uint8_t *bytes;
    uint32_t address, size;
    enum pp_code_kind kind;
};

static uint32_t number_at(const uint8_t *bytes, uint32_t size, bool big_endian)
{
    uint32_t value = 0;
    for (uint32_t i = 0; i < size; i++)
        value = value << 8 | bytes[big_endian ? i : size - 1 - i];
    return value;
}

static void show_data(const struct listing *listing, const struct stretch *stretch,
                      struct pp_instruction *out)
{
    out->size = 4;
    while (out->size > stretch->size || stretch->address % out->size != 0)
        out->size /= 2;
    const char *directive = out->size == 4 ? ".word" : out->size == 2 ? ".short" : ".byte";
    snprintf(out->text, sizeof out->text, "%s 0x%0*" PRIx32, directive, (int)out->size * 2,
             number_at(stretch->bytes, out->size, listing->file->identity.big_endian));
}

/* An instruction that capstone does not know, as halfwords. */
static void show_raw(const struct listing *listing, const struct stretch *stretch, struct pp_instruction *out)
{
    bool big_endian = pp_code_is_big_endian(listing->file);
    const uint8_t *bytes = stretch->bytes;
    out->size = stretch->size >= 2 ? pp_code_instruction_size(stretch->kind, bytes, big_endian) : 2;
    if (out->size > stretch->size)
        show_data(listing, stretch, out);
    else if (stretch->kind == PP_CODE_A32 || stretch->kind == PP_CODE_BOOK_E)
        snprintf(out->text, sizeof out->text, ".inst 0x%08" PRIx32, number_at(bytes, 4, big_endian));
    else if (out->size == 2)
        snprintf(out->text, sizeof out->text, ".inst 0x%04" PRIx32, number_at(bytes, 2, big_endian));
    else
        snprintf(out->text, sizeof out->text, ".inst 0x%04" PRIx32 " 0x%04" PRIx32,
                 number_at(bytes, 2, big_endian), number_at(bytes + 2, 2, big_endian));
}

/* A direct branch has its target as its last operand. */
static bool find_target(const cs_insn *decoded, enum pp_code_kind kind, uint32_t *target)
{
    if (kind == PP_CODE_BOOK_E) {
        const cs_ppc *ppc = &decoded->detail->ppc;
        if (decoded->mnemonic[0] != 'b' || ppc->op_count == 0 || !strstr(decoded->op_str, "0x") ||
            ppc->operands[ppc->op_count - 1].type != PPC_OP_IMM)
            return false;
        *target = (uint32_t)ppc->operands[ppc->op_count - 1].imm;
        return true;
    }
    const cs_arm *arm = &decoded->detail->arm;
    unsigned id = decoded->id;
    bool branches =
        id == ARM_INS_B || id == ARM_INS_BL || id == ARM_INS_BLX || id == ARM_INS_CBZ || id == ARM_INS_CBNZ;
    if (!branches || arm->op_count == 0 || arm->operands[arm->op_count - 1].type != ARM_OP_IMM)
        return false;
    *target = (uint32_t)arm->operands[arm->op_count - 1].imm;
    return true;
}

/* A target in another function is shown by name, and any other by address. */
static void show_target(const struct listing *listing, uint32_t target, char *out, size_t size)
{
    const struct pp_function *callee = pp_symbols_function_at(listing->symbols, target);
    if (callee && target == callee->start)
        snprintf(out, size, "%s", callee->name);
    else if (callee && callee->start != listing->function->start)
        snprintf(out, size, "%s+0x%" PRIx32, callee->name, target - callee->start);
    else
        snprintf(out, size, "0x%08" PRIx32, target);
}

static void show_decoded(const struct listing *listing, const cs_insn *decoded, enum pp_code_kind kind,
                         struct pp_instruction *out)
{
    char text[512];
    uint32_t target = 0;
    if (find_target(decoded, kind, &target)) {
        const char *comma = strrchr(decoded->op_str, ',');
        int kept = comma ? (int)(comma - decoded->op_str) + 2 : 0;
        size_t length =
            (size_t)snprintf(text, sizeof text, "%s %.*s", decoded->mnemonic, kept, decoded->op_str);
        show_target(listing, target, text + length, sizeof text - length);
    } else {
        snprintf(text, sizeof text, "%s %s", decoded->mnemonic, decoded->op_str);
    }
    pp_text_printable(out->text, sizeof out->text, pp_text_trim(text));
    out->size = decoded->size;
}

static void show_vle(const struct listing *listing, const struct pp_vle_instruction *decoded,
                     struct pp_instruction *out)
{
    char text[512];
    size_t length = (size_t)snprintf(text, sizeof text, "%s", decoded->text);
    if (decoded->has_target)
        show_target(listing, decoded->target, text + length, sizeof text - length);
    pp_text_printable(out->text, sizeof out->text, pp_text_trim(text));
    out->size = decoded->size;
}

/* 0 for data, and for instruction sets that capstone lacks. */
static csh open_decoder(const struct pp_elf_file *file, enum pp_code_kind kind)
{
    cs_mode order = pp_code_is_big_endian(file) ? CS_MODE_BIG_ENDIAN : CS_MODE_LITTLE_ENDIAN;
    csh decoder = 0;
    cs_err status = CS_ERR_ARCH;
    if (kind == PP_CODE_THUMB)
        status =
            cs_open(CS_ARCH_ARM, (cs_mode)(order | CS_MODE_THUMB | CS_MODE_MCLASS | CS_MODE_V8), &decoder);
    else if (kind == PP_CODE_A32)
        status = cs_open(CS_ARCH_ARM, (cs_mode)(order | CS_MODE_ARM), &decoder);
    else if (kind == PP_CODE_BOOK_E)
        status = cs_open(CS_ARCH_PPC, (cs_mode)(order | CS_MODE_32), &decoder);
    if (status != CS_ERR_OK)
        return 0;
    cs_option(decoder, CS_OPT_DETAIL, CS_OPT_ON);
    return decoder;
}

static bool list_stretch(struct listing *listing, struct stretch stretch)
{
    csh decoder = open_decoder(listing->file, stretch.kind);
    cs_insn *decoded = decoder ? cs_malloc(decoder) : NULL;
    struct pp_vle *vle = stretch.kind == PP_CODE_VLE ? pp_vle_open() : NULL;
    struct pp_vle_instruction vle_decoded;
    while (stretch.size > 0 && PP_RESERVE(listing->instructions, listing->capacity, listing->count + 1)) {
        struct pp_instruction *out = &listing->instructions[listing->count++];
        out->address = stretch.address;
        const uint8_t *bytes = stretch.bytes;
        size_t size = stretch.size;
        uint64_t address = stretch.address;
        if (stretch.kind == PP_CODE_DATA)
            show_data(listing, &stretch, out);
        else if (decoded && cs_disasm_iter(decoder, &bytes, &size, &address, decoded))
            show_decoded(listing, decoded, stretch.kind, out);
        else if (vle && pp_vle_decode(vle, stretch.bytes, stretch.size, stretch.address, &vle_decoded))
            show_vle(listing, &vle_decoded, out);
        else
            show_raw(listing, &stretch, out);
        stretch.bytes += out->size;
        stretch.address += out->size;
        stretch.size -= out->size;
    }
    pp_vle_close(vle);
    if (decoded)
        cs_free(decoded, 1);
    if (decoder)
        cs_close(&decoder);
    return stretch.size == 0;
}

bool pp_disassemble(struct pp_symbols *symbols, const struct pp_function *function,
                    struct pp_instruction **instructions, size_t *count, pp_error *err)
{
    *instructions = NULL;
    *count = 0;
    struct pp_code code = pp_symbols_code_at(symbols, function->start);
    if (!code.file)
        return true;

    struct listing listing = {.symbols = symbols, .function = function, .file = code.file};
    struct pp_image image = pp_elf_file_image(code.file);
    for (uint32_t address = function->start; address < function->end;) {
        struct pp_code_run run = pp_code_map_run(code.map, address);
        uint32_t size = PP_MIN(run.end, function->end) - address;
        const uint8_t *bytes = pp_image_bytes(&image, address, size);
        if (!bytes)
            break;
        if (!list_stretch(&listing, (struct stretch){bytes, address, size, run.kind})) {
            free(listing.instructions);
            return pp_fail_memory(err);
        }
        address += size;
    }
    *instructions = listing.instructions;
    *count = listing.count;
    return true;
}
