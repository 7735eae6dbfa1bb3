/* identity.h: the numbers by which a chip is recognised: ROM tables, and the IDs of CoreSight blocks. */
#pragma once
#include "sim/chip/access.h"

/* JEP106: continuation << 8 | code */
enum {
    DESIGNER_OF_CHIP = 0, /* In a block: the identity's designer and part. */
    DESIGNER_ST = 0x020,
    DESIGNER_ARM = 0x43B
};
enum {
    CLASS_ROM_TABLE = 0x1,
    CLASS_CORESIGHT = 0x9,
    CLASS_GENERIC = 0xE
};

/* A list of these ends with class 0. */
struct block { /* NOLINT(clang-analyzer-optin.performance.Padding): in the order of the tables' columns */
    uint32_t address;
    uint8_t block_class;
    uint16_t designer, part;
    uint16_t architecture; /* DEVARCH, or 0 */
    uint8_t type;          /* DEVTYPE */
    uint32_t entries[8];   /* of a ROM table */
};

/* Entries that lead from the table at 0xE00FF000 to the SCS, DWT, FPB and ITM. */
#define CORE_ENTRIES 0xFFF0F003, 0xFFF02003, 0xFFF03003, 0xFFF01003
#define V7M_BLOCK(base, part_number)                             \
    {                                                            \
        base, CLASS_GENERIC, DESIGNER_ARM, .part = (part_number) \
    }
#define ARM_BLOCK(base, part_number, devarch, devtype)                               \
    {                                                                                \
        base, CLASS_CORESIGHT, DESIGNER_ARM, part_number, devarch, .type = (devtype) \
    }
#define V8M_BLOCKS(part)                                                        \
    ARM_BLOCK(SCS_BASE, part, 0x2A04, 0), ARM_BLOCK(DWT_BASE, part, 0x1A02, 0), \
        ARM_BLOCK(FPB_BASE, part, 0x1A03, 0), ARM_BLOCK(ITM_BASE, part, 0x1A01, 0x43)

extern const struct block cortex_m3_blocks[], cortex_m4_blocks[];

struct identity {
    uint32_t idcode; /* DBGMCU_IDCODE; 0 if there is no DBGMCU */
    uint32_t cpuid, dpidr, ap_idr;
    uint16_t designer, part;
    const struct block *blocks;
};

/* The STM32 with that id, or NULL if it is not modelled. */
const struct identity *identity_find(uint32_t device_id);
const struct identity *identity_of(const struct chip *chip);

/* False unless `address` is in a ROM table, or is one of the ID words at the end of a block. */
bool identity_read(const struct chip *chip, const struct block *blocks, uint32_t address, uint32_t *word);
