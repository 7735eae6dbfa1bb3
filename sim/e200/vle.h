/* vle.h: the part of the VLE encoding that the board knows. Unicorn has none of it, so each instruction is
 * restated in Book E, and carried out here. */
#pragma once
#include "sim/support.h"

struct z7;

struct vle_instruction {
    uint32_t book_e;      /* 0, which is illegal, for one that is not modelled */
    int32_t displacement; /* of a branch: Book E's field has no room for odd halfwords */
    bool is_short;
};

/* A 16-bit opcode is in the upper half of `word`. */
struct vle_instruction vle_translate(uint32_t word);
/* Carry out the instruction at the PC. `address` is that of a load or store. False if it is illegal. */
bool vle_execute(struct z7 *core, const struct vle_instruction *instruction, uint32_t address);
