/* chip.h: what a file in configs/targets/ says about a family of chips. docs/chips.md has the format. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/ini.h"

struct pp_numbers {
    uint32_t items[24];
    size_t count;
};

/* Holds if the masked word at `address` is one of `values`. Absent if there are no values. */
struct pp_register_test {
    uint32_t address, mask;
    struct pp_numbers values;
};

struct pp_register_writes {
    struct pp_register_write {
        uint32_t address, mask, value;
    } items[16];
    size_t count;
};

enum {
    PP_CHIP_NAME_SIZE = 32
};

struct pp_chip {
    char family[PP_CHIP_NAME_SIZE];
    char description[96], verified[96];
    char parts[32][PP_CHIP_NAME_SIZE]; /* Part numbers begin with one of these. */
    size_t part_count;

    struct pp_numbers cores;                      /* Part numbers from CPUID. */
    struct pp_numbers designers, clone_designers; /* Of the ROM table, as continuation << 8 | code. */
    struct pp_register_test identity;

    char swo_pin[32]; /* "" if the chip has none. */
    struct pp_register_test swo_pin_free;
    struct pp_register_writes swo_writes, sleep_writes;
    uint32_t trace_hz; /* 0 if the trace clock is the core's. */

    struct pp_chip_region {
        char name[32];
        uint32_t start, end;
    } regions[8];
    size_t region_count;

    char architecture[PP_CHIP_NAME_SIZE]; /* "" for a Cortex-M. */
    char events[PP_CHIP_NAME_SIZE];       /* Its file in configs/events/; "" leaves that to the engine. */
    char own_keys[2048];                  /* Section, key and value of each, every one ended by a NUL. */
    size_t own_keys_size;
};

bool pp_chip_parse(struct pp_chip *chip, const char *family, const char *origin, const char *text,
                   size_t size, pp_error *err);

/* Gives `handler` the keys of each section whose name begins with the architecture's, like [e200] or
 * [k3 dsp0]. Its error is passed on, with the chip and the key. */
bool pp_chip_read_own_keys(const struct pp_chip *chip, pp_ini_handler *handler, void *context, pp_error *err);

bool pp_numbers_contain(const struct pp_numbers *numbers, uint32_t number);
