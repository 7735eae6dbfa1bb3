/* chip.h: what a file in configs/targets/ says about a family of chips. docs/chips.md has the format. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/ini.h"
#include "probe/probe.h"

struct pp_numbers {
    uint32_t items[24];
    size_t count;
};

/* Holds if the masked word at `address` is one of `values`. Absent if there are no values. */
struct pp_register_test {
    uint32_t address, mask;
    struct pp_numbers values;
};

enum pp_step_purpose {
    PP_STEP_CONDITION, /* Of the next step that is no condition. */
    PP_STEP_FOR_SLEEP,
    PP_STEP_FOR_SWO,
    PP_STEP_FOR_PIN_CHECK,
    PP_STEP_FOR_TAKING_PIN,
    PP_STEP_FOR_TRACE_CLOCK,
};

/* What each makes of a step's address, mask and values. */
enum pp_step_action {
    PP_STEP_IF,
    PP_STEP_UNLESS,
    PP_STEP_TEST,
    PP_STEP_WRITE,    /* The one value, under the mask. */
    PP_STEP_UNLOCK,   /* The CoreSight block at the address. */
    PP_STEP_COMMAND,  /* The values are the word to write, and the address and word that undo it. */
    PP_STEP_MULTIPLY, /* By one more than the masked field; with no mask, by the value. */
    PP_STEP_DIVIDE,
};

struct pp_step {
    enum pp_step_purpose purpose;
    enum pp_step_action action;
    struct pp_register_test bits;
};

enum {
    PP_CHIP_NAME_SIZE = 32,
    PP_CHIP_MOST_CORES = 8,
};

struct pp_chip {
    char family[PP_CHIP_NAME_SIZE];
    char description[96], verified[96], unconfirmed[160];
    char parts[32][PP_CHIP_NAME_SIZE]; /* Part numbers begin with one of these. */
    size_t part_count;

    struct pp_access_port core_ports[PP_CHIP_MOST_CORES];
    size_t core_count; /* 0 for a chip with one core, wherever the probe finds it. */

    struct pp_numbers cores; /* Part numbers from CPUID. */
    /* Of TARGETID or the ROM table. A designer is continuation << 8 | code. */
    struct pp_numbers designers, clone_designers, designer_parts;
    struct pp_numbers named_designers; /* Too common to go by, unless the user names this family. */
    struct pp_register_test identity;

    char swo_pin[32];       /* "" if the chip has none. */
    char swo_obstacle[160]; /* Why the pin that it has is not used. */
    char swo_need[160];     /* What is wrong when a requirement is not met. */
    uint32_t swo_block;     /* The base of a separate SWO block; 0 if the core's TPIU drives the pin. */
    uint32_t trace_hz;      /* 0 if the trace clock follows the core's. */

    struct pp_step steps[40];
    size_t step_count;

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
