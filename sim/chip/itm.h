/* itm.h: stimulus ports, and the merging of packets into one stream (Armv7-M ARM, C1.7 and D4). */
#pragma once
#include "sim/chip/access.h"

enum {
    ITM_PORT_BYTES = 32 * 4
};

uint32_t itm_read(struct chip *chip, enum master master, uint32_t offset);
void itm_write_port(struct chip *chip, struct word_write write);
/* Pass on a DWT packet, whose size is in its header. False only if it was lost to overflow. */
bool itm_forward(struct chip *chip, double time_ns, uint8_t header, uint32_t payload);
/* The same, at the end of what the core has run. */
bool itm_forward_now(struct chip *chip, uint8_t header, uint32_t payload);
bool itm_forwards(const struct chip *chip);
void itm_synchronise(struct chip *chip, double time_ns);
