/* dap.h: an SW-DP and its access ports, one SWD transfer at a time (ADIv5.2 and ADIv6). */
#pragma once
#include "sim/chip/face.h"

enum ack {
    ACK_OK = 1,
    ACK_WAIT = 2,
    ACK_FAULT = 4,
    ACK_NONE = 7,
    ACK_BAD_PARITY = 8 /* the probe's own finding */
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
    DP_RDBUFF = 0xC,
    DP_TARGETSEL = 0xC
};
enum {
    AP_CSW = 0x00,
    AP_TAR = 0x04,
    AP_DRW = 0x0C,
    AP_BD0 = 0x10,
    AP_BASE = 0xF8,
    AP_IDR = 0xFC,
    AP_V6_OFFSET = 0xD00 /* ADIv6 has the same registers from here on. */
};
enum {
    CTRL_POWER_REQUESTS = BIT(28) | BIT(30),
    ABORT_CLEAR_ALL = 0x1E,
    CSW_INCREMENT = BIT(4),
};

struct mem_ap {
    uint32_t csw, tar, data_bus;
};

struct dap {
    struct chip *chip;
    unsigned power_on; /* which of the chip's power-ons this state belongs to */
    enum {
        DAP_DEAF,
        DAP_LINE_RESET,
        DAP_ACTIVE
    } state;
    uint32_t ctrl_stat, select, posted;
    struct mem_ap mem_aps[MAX_PORTS];
    uint32_t last_read; /* for RESEND */
    uint32_t transfers_since_wait, reads_since_damage, stalled_requests;
    bool write_buffered;
    uint64_t random;
};

void dap_line_reset(struct dap *dap);
/* A read of the access port gives the result of the one before. */
enum ack dap_transfer(struct dap *dap, unsigned request, uint32_t *data);

/* The same in two steps, as on the wire. After ACK_OK the transfer is completed, or its data rejected. */
enum ack dap_acknowledge(struct dap *dap, unsigned request);
void dap_complete(struct dap *dap, unsigned request, uint32_t *data);
void dap_reject_data(struct dap *dap);
/* If so, WAIT and FAULT are followed by a data phase. */
bool dap_detects_overruns(const struct dap *dap);
/* Whether the faults hit the data of this transfer. */
bool dap_damages_data(struct dap *dap, bool read, uint32_t wire_hz);
/* Note CTRL/STAT in the truth, as the debugger's doing. */
void dap_audit(const struct dap *dap);
