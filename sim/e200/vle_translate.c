/* VLE opcodes (Variable-Length Encoding Programming Environments Manual), restated in Book E. */
#include "sim/e200/program.h"

enum {
    VLE_SCALED_IMMEDIATE = 6,
    VLE_ADD16I,
    VLE_LWZ = 20,
    VLE_STW,
    VLE_SPLIT_IMMEDIATE = 28,
    VLE_ROTATE,
    VLE_BRANCH
};

static uint32_t d_form(unsigned primary, unsigned d, unsigned a, uint32_t low)
{
    return primary << 26 | d << 21 | a << 16 | (low & 0xFFFF);
}

static uint32_t x_form(unsigned extended, unsigned d, unsigned a, unsigned b)
{
    return d_form(PRIMARY_EXTENDED, d, a, b << 11 | extended << 1);
}

static uint32_t control(unsigned extended, unsigned options)
{
    return d_form(PRIMARY_CONTROL, options, 0, extended << 1);
}

static uint32_t with_primary(uint32_t word, unsigned primary)
{
    return primary << 26 | (word & 0x03FFFFFF);
}

static int32_t halfwords(uint32_t field, unsigned bits)
{
    return 2 * ((int32_t)(field & (BIT(bits) - 1)) - (int32_t)(field & BIT(bits - 1)) * 2);
}

/* Four bits name r0 to r7 and r24 to r31. */
static unsigned short_register(unsigned field)
{
    return (field & 15) + (field & 8) * 2;
}

static uint32_t without_operands(unsigned half)
{
    switch (half) {
    case 0x0001: /* se_isync */
        return control(CONTROL_ISYNC, 0);
    case 0x0002: /* se_sc */
        return d_form(PRIMARY_SC, 0, 0, 2);
    case 0x0004: /* se_blr */
        return control(CONTROL_BCLR, BRANCH_ALWAYS);
    case 0x0008: /* se_rfi */
        return control(CONTROL_RFI, 0);
    default:
        return 0;
    }
}

static uint32_t translate_short(unsigned half)
{
    unsigned x = short_register(half), y = short_register(half >> 4), five_bits = half >> 4 & 31;
    if ((half & 0xE000) == 0xC000) /* se_lwz, se_stw; a base of r0 would be 0 in Book E */
        return x ? d_form(half & 0x1000 ? PRIMARY_STW : PRIMARY_LWZ, y, x, (half >> 8 & 15) * 4) : 0;
    if ((half & 0xF800) == 0x4800) /* se_li */
        return d_form(PRIMARY_ADDI, x, 0, half >> 4 & 0x7F);
    if ((half & 0xFE00) == 0x2000) /* se_addi */
        return x ? d_form(PRIMARY_ADDI, x, x, five_bits + 1) : 0;
    if ((half & 0xFFE0) == 0x0080) /* se_mflr, se_mtlr */
        return x_form(half & 0x10 ? EXTENDED_MTSPR : EXTENDED_MFSPR, x, SPR_LR, 0);
    switch (half >> 8) {
    case 0x01: /* se_mr */
        return x_form(EXTENDED_OR, y, x, y);
    case 0x04: /* se_add */
        return x_form(EXTENDED_ADD, x, x, y);
    case 0x05: /* se_mullw */
        return x_form(EXTENDED_MULLW, x, x, y);
    case 0x0C: /* se_cmp */
        return x_form(EXTENDED_CMP, 0, x, y);
    case 0x44: /* se_or, and so se_nop */
        return x_form(EXTENDED_OR, x, x, y);
    default:
        return without_operands(half);
    }
}

static uint32_t translate_long(uint32_t word)
{
    unsigned d = field_d(word), a = field_a(word), split = a << 11 | (word & 0x7FF);
    switch (field_primary(word)) {
    case VLE_SCALED_IMMEDIATE: /* e_ori, with its byte in the lowest place */
        return (word & 0xFF00) == 0xD000 ? d_form(PRIMARY_ORI, d, a, word & 0xFF) : 0;
    case VLE_ADD16I:
        return a ? with_primary(word, PRIMARY_ADDI) : 0;
    case VLE_LWZ:
        return with_primary(word, PRIMARY_LWZ);
    case VLE_STW:
        return with_primary(word, PRIMARY_STW);
    case VLE_SPLIT_IMMEDIATE: /* e_lis, e_or2i */
        return field_b(word) == 0x1C   ? d_form(PRIMARY_ADDIS, d, 0, split)
               : field_b(word) == 0x18 ? d_form(PRIMARY_ORI, d, d, split)
                                       : 0;
    case VLE_ROTATE: /* e_rlwinm */
        return word & 1 ? with_primary(word - 1, PRIMARY_RLWINM) : 0;
    case PRIMARY_EXTENDED:
        return word;
    default:
        return 0;
    }
}

struct vle_instruction vle_translate(uint32_t word)
{
    static const uint8_t options[] = {BRANCH_IF_CLEAR, BRANCH_IF_SET, BRANCH_IF_COUNT_LEFT,
                                      BRANCH_IF_COUNT_OUT};
    unsigned half = word >> 16;
    if ((half & 0xF800) == 0xE000) /* se_bc */
        return (struct vle_instruction){d_form(PRIMARY_BC, options[half >> 10 & 1], half >> 8 & 3, 0),
                                        halfwords(half, 8), true};
    if ((half & 0xFE00) == 0xE800) /* se_b, se_bl */
        return (struct vle_instruction){d_form(PRIMARY_B, 0, 0, half >> 8 & 1), halfwords(half, 8), true};
    if ((half & 0x9000) != 0x1000)
        return (struct vle_instruction){translate_short(half), 0, true};
    if (field_primary(word) == VLE_BRANCH && !(half & 0x200)) /* e_b, e_bl */
        return (struct vle_instruction){d_form(PRIMARY_B, 0, 0, word & 1), halfwords(word >> 1, 24), false};
    if (field_primary(word) == VLE_BRANCH && !(half & 0x1C0)) /* e_bc */
        return (struct vle_instruction){d_form(PRIMARY_BC, options[half >> 4 & 3], half & 15, word & 1),
                                        halfwords(word >> 1, 15), false};
    return (struct vle_instruction){translate_long(word), 0, false};
}
