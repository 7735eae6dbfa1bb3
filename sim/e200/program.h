/* program.h: PowerPC firmware in flash, decoded as far as timing needs, and the memory that it runs in. */
#pragma once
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
    uint8_t kind;
    uint8_t base, index;  /* registers that add to `offset`, or NO_REGISTER */
    uint8_t size, pieces; /* of a load or store */
    bool conditional, links, returns;
    bool pairs; /* It issues together with the next instruction. */
    int16_t offset;
    uint16_t slot; /* its function */
};

struct program {
    uint8_t flash[MPC_FLASH_BYTES];
    struct op ops[MPC_FLASH_BYTES / 4];
    uint32_t entry;
    struct image symbols; /* only its functions are used */
};

bool program_load(struct program *program, const char *path, struct sim_error *err);

static inline uint32_t load_be(const uint8_t *bytes)
{
    return __builtin_bswap32(load_le(bytes, 4));
}

/* 0, which is illegal, outside flash. */
static inline uint32_t program_word(const struct program *program, uint32_t address)
{
    return address < MPC_FLASH_BYTES && address % 4 == 0 ? load_be(program->flash + address) : 0;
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
    PRIMARY_BC = 16,
    PRIMARY_SC,
    PRIMARY_B,
    PRIMARY_CONTROL,
    PRIMARY_ORI = 24,
    PRIMARY_EXTENDED = 31,
    PRIMARY_LWZ,
    PRIMARY_STW = 36,
    PRIMARY_LMW = 46,
    PRIMARY_STMW
};

enum control_opcode {
    CONTROL_BCLR = 16,
    CONTROL_RFI = 50,
    CONTROL_RFCI,
    CONTROL_ISYNC = 150,
    CONTROL_BCCTR = 528
};

enum extended_opcode {
    EXTENDED_WAIT = 62,
    EXTENDED_MFMSR = 83,
    EXTENDED_WRTEE = 131,
    EXTENDED_MTMSR = 146,
    EXTENDED_WRTEEI = 163,
    EXTENDED_MFPMR = 334,
    EXTENDED_MFSPR = 339,
    EXTENDED_OR = 444,
    EXTENDED_MTPMR = 462,
    EXTENDED_MTSPR = 467,
    EXTENDED_MSYNC = 598
};

enum {
    SPR_XER = 1,
    SPR_LR = 8,
    SPR_CTR
};
