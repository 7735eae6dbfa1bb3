/* swd_master.h: the SWD that a probe's firmware does by itself. Each transfer takes the chip's time. */
#pragma once
#include "sim/chip/dap.h"

struct swd_master {
    struct dap *dap;
    uint32_t hz;
    unsigned idle_clocks; /* after each transfer */
    double transfer_ns;
    bool select_known, csw_known;
    uint32_t select, csw;
};

struct memory_run {
    uint8_t ap;
    uint32_t address;
    unsigned size; /* of each access */
    size_t count;
    bool increment; /* The address wraps as TAR does. */
};

void swd_set_clock(struct swd_master *master, uint32_t hz);
/* Line reset, DPIDR and power-up. */
enum ack swd_connect(struct swd_master *master);
enum ack swd_access_dp(struct swd_master *master, uint32_t reg, bool read, uint32_t *data);
/* Not posted: a read gives this register's value. */
enum ack swd_access_ap(struct swd_master *master, uint8_t ap, uint32_t reg, bool read, uint32_t *data);
/* Each value is one access. After a fault these clear the sticky error; values not read are left alone. */
enum ack swd_read_memory(struct swd_master *master, struct memory_run run, uint32_t *values);
enum ack swd_write_memory(struct swd_master *master, struct memory_run run, const uint32_t *values);
