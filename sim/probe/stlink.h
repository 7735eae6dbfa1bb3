/* stlink.h: an ST-Link's command set, apart from the USB or TCP that carries it. */
#pragma once
#include "sim/board_parts.h"

enum {
    STLINK_COMMAND_BYTES = 16,
    STLINK_MAX_DATA = 6144,
    STLINK_MAX_BATCH = STLINK_MAX_DATA / 8,
    STLINK_VID = 0x0483
};

struct stlink_version {
    unsigned hardware, jtag;
};

struct stlink {
    struct sim_board *board;
    struct stlink_version version;
    uint16_t product_id; /* 0 for the usual one of its version */
    bool in_boot_loader, in_debug_mode;
    uint8_t block_status;
    uint32_t batch_count;
    uint32_t batch_values[STLINK_MAX_BATCH], batch_statuses[STLINK_MAX_BATCH];
};

struct stlink_data_phase {
    size_t out_bytes, in_bytes;
};

/* Parse a name such as V2J37 or V3J7. */
bool stlink_parse_version(const char *text, struct stlink_version *version);
uint16_t stlink_pid(const struct stlink *stlink);
/* What follows a command on USB. */
struct stlink_data_phase stlink_data_phase(const struct stlink *stlink, const uint8_t *command);
/* `data` has STLINK_MAX_DATA bytes. It holds what was sent with the command, or zeros, and takes the reply.
 */
void stlink_command(struct stlink *stlink, const uint8_t *command, uint8_t *data);
