#include "base/thumb.h"

#include "base/bytes.h"

bool pp_thumb_fetch(const struct pp_image *code, uint32_t address, struct pp_thumb *instruction)
{
    const uint8_t *bytes = pp_image_bytes(code, address, 2);
    if (!bytes)
        return false;
    *instruction = (struct pp_thumb){pp_get_le16(bytes), 0, 2};
    if (instruction->first < 0xE800)
        return true;
    bytes = pp_image_bytes(code, address + 2, 2);
    instruction->second = bytes ? pp_get_le16(bytes) : 0;
    instruction->size = 4;
    return bytes;
}

static enum pp_branch_kind narrow_kind(uint32_t code)
{
    if ((code >= 0xD000 && code < 0xDE00) || (code & 0xF500) == 0xB100) /* B<cond>, CBZ, CBNZ */
        return PP_BRANCH_CONDITIONAL;
    if ((code & 0xFF80) == 0x4780) /* BLX */
        return PP_BRANCH_CALL;
    if ((code & 0xFFF8) == 0x4770 || (code & 0xFF00) == 0xBD00 || code == 0x46F7) /* BX LR, POP, MOV PC, LR */
        return PP_BRANCH_RETURN;
    bool jumps =
        code >= 0xE000 || (code & 0xFF80) == 0x4700 || (code & 0xFD87) == 0x4487; /* B, BX, ADD, MOV */
    return jumps ? PP_BRANCH_JUMP : PP_BRANCH_UNKNOWN;
}

enum pp_branch_kind pp_thumb_branch_kind(struct pp_thumb instruction)
{
    uint32_t first = instruction.first, second = instruction.second;
    struct pp_stack_move move;
    if (instruction.size == 2)
        return narrow_kind(first);
    if ((first & 0xF800) == 0xF000 && second & 0x8000) {
        if (second & 0x1000)
            return second & 0x4000 ? PP_BRANCH_CALL : PP_BRANCH_JUMP;
        return (first & 0x0380) != 0x0380 ? PP_BRANCH_CONDITIONAL : PP_BRANCH_UNKNOWN;
    }
    if (pp_thumb_shrinks_stack(instruction, &move))
        return move.registers & 0x8000 ? PP_BRANCH_RETURN : PP_BRANCH_UNKNOWN;
    bool by_table = (first & 0xFFF0) == 0xE8D0 && (second & 0xFFE0) == 0xF000;
    bool loads_pc = (first & 0xFF70) == 0xF850 && second >> 12 == 0xF;
    return by_table || loads_pc ? PP_BRANCH_JUMP : PP_BRANCH_UNKNOWN;
}

bool pp_thumb_jump_target(struct pp_thumb instruction, uint32_t address, uint32_t *target)
{
    uint32_t first = instruction.first, second = instruction.second;
    if ((first & 0xF800) == 0xE000) {
        *target = address + 4 + 2 * ((first & 0x3FF) - (first & 0x400));
        return true;
    }
    uint32_t sign = first >> 10 & 1;
    uint32_t high = ((second >> 13 ^ sign ^ 1) & 1) << 23 | ((second >> 11 ^ sign ^ 1) & 1) << 22;
    *target = address + 4 + (high | (first & 0x3FF) << 12 | (second & 0x7FF) << 1) - (sign << 24);
    return (first & 0xF800) == 0xF000 && (second & 0xD000) == 0x9000;
}

static uint32_t immediate(struct pp_thumb instruction, bool plain)
{
    uint32_t bits =
        (instruction.first & 0x400) << 1 | (instruction.second & 0x7000) >> 4 | (instruction.second & 0xFF);
    if (plain || bits < 0x400) /* The repeated patterns are far too large for a frame. */
        return bits;
    return (0x80 | (bits & 0x7F)) << (32 - (bits >> 7));
}

/* The encodings of one direction. */
struct stack_codes {
    uint32_t list, list_extra, add, wide_list, single, single_mode, wide_add, plain_add, fpu_list;
};

static bool moves_stack(struct pp_thumb instruction, const struct stack_codes *codes,
                        struct pp_stack_move *move)
{
    uint32_t first = instruction.first, second = instruction.second;
    bool plain = (first & 0xFBFF) == codes->plain_add;
    *move = (struct pp_stack_move){0};
    if ((first & 0xFE00) == codes->list)
        move->registers = (first & 0xFF) | (first & 0x100 ? codes->list_extra : 0);
    else if ((first & 0xFF80) == codes->add)
        move->bytes = 4 * (first & 0x7F);
    else if (first == codes->wide_list)
        move->registers = second;
    else if (first == codes->single && (second & 0xFFF) == codes->single_mode)
        move->registers = 1U << (second >> 12);
    else if ((plain || (first & 0xFBEF) == codes->wide_add) && (second & 0x8F00) == 0x0D00)
        move->bytes = immediate(instruction, plain);
    else if ((first & 0xFFBF) == codes->fpu_list && (second & 0x0E00) == 0x0A00)
        move->bytes = 4 * (second & 0xFF);
    return move->registers || move->bytes;
}

bool pp_thumb_grows_stack(struct pp_thumb instruction, struct pp_stack_move *move)
{
    static const struct stack_codes codes = {0xB400, 0x4000, 0xB080, 0xE92D, 0xF84D,
                                             0xD04,  0xF1AD, 0xF2AD, 0xED2D};
    return moves_stack(instruction, &codes, move);
}

bool pp_thumb_shrinks_stack(struct pp_thumb instruction, struct pp_stack_move *move)
{
    static const struct stack_codes codes = {0xBC00, 0x8000, 0xB000, 0xE8BD, 0xF85D,
                                             0xB04,  0xF10D, 0xF20D, 0xECBD};
    return moves_stack(instruction, &codes, move);
}

bool pp_thumb_sleeps(struct pp_thumb instruction)
{
    return (instruction.first & 0xFFEF) == 0xBF20 ||
           (instruction.first == 0xF3AF && (instruction.second & 0xFFFE) == 0x8002);
}
