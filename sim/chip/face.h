/* face.h: what makes the board one chip rather than another. Each is a file in faces/. */
#pragma once
#include "sim/chip/access.h"
#include "sim/chip/identity.h"
#include "sim/chip/registers.h"

enum {
    MAX_CORES = 2,
    MAX_PORTS = 4,
    MAX_WINDOWS = 5
};

enum wire_mode {
    WIRE_SWD,
    WIRE_JTAG,
    WIRE_DORMANT
};

enum core_type {
    CORTEX_M0PLUS,
    CORTEX_M3,
    CORTEX_M4F,
    CORTEX_M7,
    CORTEX_M33,
    CORTEX_M55
};

struct access_port {
    uint32_t address;   /* as in SELECT */
    uint32_t idr, base; /* An IDR of 0 stands for the identity's. */
    unsigned core;
    bool words_only;
    /* A MEM-AP has the first, which is false on a bus error. Any other port has the second. */
    bool (*access_bus)(struct chip *chip, uint32_t address, unsigned size, bool read, uint32_t *value);
    uint32_t (*access_register)(struct chip *chip, uint32_t offset, bool read, uint32_t value);
};

struct address_range {
    uint32_t base, size;
};

struct swo_path {
    bool drains, reaches_pin;
    uint32_t clock_hz; /* nominal; 0 for the core's clock */
};

struct face {
    const char *name;
    enum core_type core;
    unsigned core_count;
    const struct identity *identity;

    enum wire_mode mode_at_power_on;
    uint32_t target_id;      /* 0 before version 2 of the debug port, which brought the dormant state */
    bool multidrop;          /* Each core has a debug port, whose instance is the core's number. */
    uint32_t tap_idcodes[2]; /* The debug port's and the boundary scan's; 0 if there is no JTAG. */
    const struct block *port_blocks; /* ADIv6: the debug port's own address space, with a ROM table at 0 */
    struct access_port ports[MAX_PORTS];

    uint32_t flash_base, vectors; /* Vectors at 0 make flash appear there too. */
    uint32_t reset_hz;
    bool has_tpiu;
    struct register_kind registers[REG_COUNT]; /* in place of the core's, where they have a name */

    /* The vendor's part of the memory map. `read` and `write` are false on a bus error. */
    struct address_range windows[MAX_WINDOWS];
    bool (*read)(struct chip *chip, enum master master, uint32_t address, uint32_t *word);
    bool (*write)(struct chip *chip, enum master master, struct word_write write);
    void (*reset)(struct chip *chip); /* or NULL */
    struct swo_path (*swo_path)(const struct chip *chip);
};

extern const struct face face_stm32f103, face_stm32h743, face_nrf52840, face_rp2040, face_rp2350,
    face_cortex_m55, face_samd21;

/* NULL is the STM32F103. */
const struct face *face_find(const char *name, struct sim_error *err);

static inline bool face_is_v8m(const struct face *face)
{
    return face->core >= CORTEX_M33;
}

static inline bool face_has_fpu(const struct face *face)
{
    return face->core >= CORTEX_M4F;
}

static inline unsigned face_debug_ports(const struct face *face)
{
    return face->multidrop ? face->core_count : 1;
}

static inline uint32_t face_tar_wrap_bytes(const struct face *face)
{
    return face->core == CORTEX_M3 || face->core == CORTEX_M4F ? 4096 : 1024;
}
