/* comparators.h: data trace and watchpoints on data addresses (Armv7-M ARM, C1.8.1; Armv8-M ARM, B14.2). */
#pragma once
#include "sim/chip/registers.h"

struct comparator {
    uint32_t first, last;
    bool on_read, on_write;
    unsigned actions;
    bool matched;
};

struct comparators {
    struct comparator each[DWT_COMPARATORS];
    /* What the core must report: accesses that start from `first` to `last`, if `any`. */
    struct data_interest {
        bool any, needs_pc;
        uint32_t first, last;
    } interest;
};

struct data_access {
    uint32_t pc, address, size, value;
    bool is_write;
};

void comparators_configure(struct chip *chip);
void comparators_see(struct chip *chip, const struct data_access *access);
/* FUNCTION.MATCHED in its place if `reg` is a FUNCTION, which the reading clears. */
uint32_t comparators_take_matched(struct chip *chip, enum reg reg);
