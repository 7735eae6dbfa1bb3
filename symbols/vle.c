#include "symbols/vle.h"

#define PACKAGE "probeprof" /* bfd.h insists on it. */
#include <dis-asm.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/buffer.h"
#include "base/os/library.h"

#define FUNCTION(library, name) ((__typeof__(name) *)pp_library_function(library, #name))

/* libopcodes decodes VLE only in a section that libbfd has read and that is flagged for it. This ELF file is
 * nothing but such a section, so libbfd never sees the user's. */
#define HALF(value) (value) >> 8 & 0xFF, (value)&0xFF
#define WORD(value) HALF((value) >> 16), HALF(value)
/* clang-format off */
static const uint8_t carrier[] = {
    0x7F, 'E', 'L', 'F', 1, 2, 1, 0, WORD(0), WORD(0),      /* 32 bits, big-endian */
    HALF(1), HALF(20), WORD(1), WORD(0), WORD(0), WORD(56), /* a PowerPC object; section headers at 56 */
    WORD(0), HALF(52), HALF(0), HALF(0), HALF(40), HALF(3), HALF(2),
    0, 'v', 0, 0,                                           /* the sections' names */
    WORD(0), WORD(0), WORD(0), WORD(0), WORD(0), WORD(0), WORD(0), WORD(0), WORD(0), WORD(0),
    /* empty code, with SHF_PPC_VLE */
    WORD(1), WORD(1), WORD(0x10000006), WORD(0), WORD(52), WORD(0), WORD(0), WORD(0), WORD(1), WORD(0),
    /* the names */
    WORD(0), WORD(3), WORD(0), WORD(0), WORD(52), WORD(4), WORD(0), WORD(0), WORD(1), WORD(0),
};
/* clang-format on */

struct pp_vle {
    void *library;
    bfd *file;
    disassemble_info info;
    disassembler_ftype print;
    struct pp_buffer text;
    struct pp_vle_instruction *out;
};

static void *open_carrier(bfd *file, void *closure)
{
    (void)file;
    return closure;
}

static file_ptr read_carrier(bfd *file, void *stream, void *out, file_ptr size, file_ptr offset)
{
    (void)file;
    (void)stream;
    size_t from = PP_MIN((size_t)offset, sizeof carrier);
    size_t taken = PP_MIN((size_t)size, sizeof carrier - from);
    memcpy(out, carrier + from, taken);
    return (file_ptr)taken;
}

static PP_PRINTF(2, 3) int print_plain(void *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    pp_buffer_vprintf(text, format, arguments);
    va_end(arguments);
    return 0;
}

static PP_PRINTF(3, 4) int print_styled(void *text, enum disassembler_style style, const char *format, ...)
{
    (void)style;
    va_list arguments;
    va_start(arguments, format);
    pp_buffer_vprintf(text, format, arguments);
    va_end(arguments);
    return 0;
}

static void take_target(bfd_vma address, disassemble_info *info)
{
    struct pp_vle_instruction *out = ((struct pp_vle *)info->application_data)->out;
    out->has_target = true;
    out->target = (uint32_t)address;
}

static bool prepare(struct pp_vle *vle)
{
    void *library = vle->library;
    vle->print = FUNCTION(library, disassembler)(bfd_arch_powerpc, true, bfd_mach_ppc_vle, NULL);
    FUNCTION(library, bfd_init)();
    if (vle->print)
        vle->file = FUNCTION(library, bfd_openr_iovec)("vle", "elf32-powerpc", open_carrier, vle,
                                                       read_carrier, NULL, NULL);
    if (!vle->file || !FUNCTION(library, bfd_check_format)(vle->file, bfd_object))
        return false;
    disassemble_info *info = &vle->info;
    FUNCTION(library, init_disassemble_info)(info, &vle->text, print_plain, print_styled);
    info->arch = bfd_arch_powerpc;
    info->mach = bfd_mach_ppc_vle;
    info->endian = info->endian_code = BFD_ENDIAN_BIG;
    info->section = vle->file->sections;
    info->application_data = vle;
    info->print_address_func = take_target;
    FUNCTION(library, disassemble_init_for_target)(info);
    return true;
}

struct pp_vle *pp_vle_open(void)
{
    void *library = pp_library_load(PP_OPCODES_FILE);
    struct pp_vle *vle = library ? calloc(1, sizeof *vle) : NULL;
    if (!vle)
        return NULL;
    vle->library = library;
    if (prepare(vle))
        return vle;
    pp_vle_close(vle);
    return NULL;
}

void pp_vle_close(struct pp_vle *vle)
{
    if (!vle)
        return;
    FUNCTION(vle->library, disassemble_free_target)(&vle->info);
    if (vle->file)
        FUNCTION(vle->library, bfd_close)(vle->file);
    pp_buffer_free(&vle->text);
    free(vle);
}

/* One blank after the mnemonic and after each comma, as capstone has it. */
static void respace(const char *text, char *out, size_t size)
{
    size_t length = 0;
    for (; *text && length + 2 < size; text++) {
        bool blank = *text == ' ' || *text == '\t';
        if (!blank)
            out[length++] = *text;
        if (*text == ',' || (blank && length && out[length - 1] != ' '))
            out[length++] = ' ';
    }
    out[length] = '\0';
}

bool pp_vle_decode(struct pp_vle *vle, const uint8_t *bytes, size_t size, uint32_t address,
                   struct pp_vle_instruction *out)
{
    uint8_t padded[4] = {0};
    memcpy(padded, bytes, PP_MIN(size, sizeof padded));
    *out = (struct pp_vle_instruction){0};
    vle->out = out;
    vle->info.buffer = padded;
    vle->info.buffer_vma = address;
    vle->info.buffer_length = sizeof padded;
    pp_buffer_clear(&vle->text);
    int taken = vle->print(address, &vle->info);
    vle->info.buffer = NULL;
    const char *text = pp_buffer_text(&vle->text);
    if (taken <= 0 || (size_t)taken > size || !*text || *text == '.')
        return false;
    out->size = (uint32_t)taken;
    respace(text, out->text, sizeof out->text);
    return true;
}
