/* dap.h: the SW-DP and its AHB-AP, one SWD transfer at a time (ADIv5). */
#pragma once
#include "sim/chip/access.h"

enum ack {
    ACK_OK = 1,
    ACK_WAIT = 2,
    ACK_FAULT = 4,
    ACK_NONE = 7
};

/* A request is a register's address (0, 4, 8 or 12) with these bits. */
enum {
    SWD_AP = 1,
    SWD_READ = 2
};
enum {
    DP_IDR = 0x0,
    DP_ABORT = 0x0,
    DP_CTRL_STAT = 0x4,
    DP_SELECT = 0x8,
    DP_RESEND = 0x8,
    DP_RDBUFF = 0xC
};
enum {
    AP_CSW = 0x00,
    AP_TAR = 0x04,
    AP_DRW = 0x0C,
    AP_BD0 = 0x10,
    AP_BASE = 0xF8,
    AP_IDR = 0xFC
};
enum {
    CTRL_POWER_REQUESTS = BIT(28) | BIT(30),
    ABORT_CLEAR_ALL = 0x1E,
    CSW_INCREMENT = BIT(4),
    TAR_WRAP_BYTES = 4096, /* on a Cortex-M3 or M4 */
};

struct dap {
    struct chip *chip;
    unsigned power_on; /* which of the chip's power-ons this state belongs to */
    enum {
        DAP_DEAF,
        DAP_LINE_RESET,
        DAP_ACTIVE
    } state;
    uint32_t ctrl_stat, select, posted, csw, tar, data_bus;
    uint32_t transfers_since_wait;
};

void dap_line_reset(struct dap *dap);
/* A read of the access port gives the result of the one before. */
enum ack dap_transfer(struct dap *dap, unsigned request, uint32_t *data);
