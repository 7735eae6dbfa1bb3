/* program.h: PowerPC firmware in flash, decoded as far as timing needs, and the memory that it runs in. */
#pragma once
#include "sim/e200/vle.h"
#include "sim/image.h"

#define MPC_DEVICE_BASE UINT32_C(0xC0000000)

enum {
    MPC_FLASH_BYTES = 128 * 1024, /* from address 0 */
    MPC_RAM_BASE = 0x40000000,
    MPC_RAM_BYTES = 256 * 1024,
    MPC_UNCACHED_BASE = 0x4003C000, /* to the end of RAM */
    NO_REGISTER = 32
};

enum op_kind {
    OP_INTEGER,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_LOAD,
    OP_STORE,
    OP_BRANCH,
    OP_SYSTEM /* Unicorn never sees these: see system.h. */
};

struct op {
    uint8_t kind, length;
    uint8_t base, index;  /* registers that add to `offset`, or NO_REGISTER */
    uint8_t size, pieces; /* of a load or store */
    bool conditional, links, returns;
    bool pairs; /* It issues together with the next instruction. */
    int16_t offset;
    uint16_t slot; /* its function */
};

struct program {
    uint8_t flash[MPC_FLASH_BYTES];
    bool is_vle; /* all of it */
    struct op ops[MPC_FLASH_BYTES / 2];
    struct vle_instruction vle[MPC_FLASH_BYTES / 2];
    uint32_t entry;
    struct image symbols; /* only its functions are used */
};

bool program_load(struct program *program, const char *path, struct sim_error *err);

static inline uint32_t load_be(const uint8_t *bytes)
{
    return __builtin_bswap32(load_le(bytes, 4));
}

static inline bool program_can_fetch(const struct program *program, uint32_t address)
{
    return address <= MPC_FLASH_BYTES - 4 && address % (program->is_vle ? 2 : 4) == 0;
}

/* 0, which is illegal, where no instruction can be. */
static inline uint32_t program_word(const struct program *program, uint32_t address)
{
    return program_can_fetch(program, address) ? load_be(program->flash + address) : 0;
}

static inline const struct op *program_op(const struct program *program, uint32_t address)
{
    return &program->ops[address / 2];
}

/* An instruction's fields. */
static inline unsigned field_primary(uint32_t opcode)
{
    return opcode >> 26;
}

static inline unsigned field_extended(uint32_t opcode)
{
    return opcode >> 1 & 0x3FF;
}

static inline unsigned field_d(uint32_t opcode)
{
    return opcode >> 21 & 31;
}

static inline unsigned field_a(uint32_t opcode)
{
    return opcode >> 16 & 31;
}

static inline unsigned field_b(uint32_t opcode)
{
    return opcode >> 11 & 31;
}

/* The number of an SPR or a PMR. */
static inline unsigned field_special(uint32_t opcode)
{
    return field_a(opcode) | field_b(opcode) << 5;
}

enum primary_opcode {
    PRIMARY_MULLI = 7,
    PRIMARY_ADDI = 14,
    PRIMARY_ADDIS,
    PRIMARY_BC,
    PRIMARY_SC,
    PRIMARY_B,
    PRIMARY_CONTROL,
    PRIMARY_RLWINM = 21,
    PRIMARY_ORI = 24,
    PRIMARY_EXTENDED = 31,
    PRIMARY_LWZ,
    PRIMARY_STW = 36,
    PRIMARY_LMW = 46,
    PRIMARY_STMW
};

/* The BO field. */
enum branch_options {
    BRANCH_IF_CLEAR = 0x04,
    BRANCH_IF_SET = 0x0C,
    BRANCH_IF_COUNT_LEFT = 0x10,
    BRANCH_IF_COUNT_OUT = 0x12,
    BRANCH_ALWAYS = 0x14
};

enum control_opcode {
    CONTROL_BCLR = 16,
    CONTROL_RFI = 50,
    CONTROL_RFCI,
    CONTROL_ISYNC = 150,
    CONTROL_BCCTR = 528
};

enum extended_opcode {
    EXTENDED_CMP = 0,
    EXTENDED_LWZX = 23,
    EXTENDED_WAIT = 62,
    EXTENDED_MFMSR = 83,
    EXTENDED_WRTEE = 131,
    EXTENDED_MTMSR = 146,
    EXTENDED_STWX = 151,
    EXTENDED_WRTEEI = 163,
    EXTENDED_MULLW = 235,
    EXTENDED_ADD = 266,
    EXTENDED_XOR = 316,
    EXTENDED_MFPMR = 334,
    EXTENDED_MFSPR = 339,
    EXTENDED_OR = 444,
    EXTENDED_DIVWU = 459,
    EXTENDED_MTPMR = 462,
    EXTENDED_MTSPR = 467,
    EXTENDED_MSYNC = 598
};

enum {
    SPR_XER = 1,
    SPR_LR = 8,
    SPR_CTR
};
