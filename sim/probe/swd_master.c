#include "sim/probe/swd_master.h"

#include "sim/chip/chip.h"

enum {
    TRANSFER_CLOCKS = 46,
    LINE_RESET_TRANSFERS = 3,
    WAIT_RETRIES = 8,
    CSW_DEBUGGER_PRIVILEGED = 0x22000000
};

void swd_set_clock(struct swd_master *master, uint32_t hz)
{
    master->hz = hz;
    master->transfer_ns = (TRANSFER_CLOCKS + master->idle_clocks) * 1e9 / hz;
}

static enum ack transfer(struct swd_master *master, unsigned request, uint32_t *data)
{
    struct chip *chip = master->dap->chip;
    enum ack ack = ACK_WAIT;
    for (int tries = 0; ack == ACK_WAIT && tries < WAIT_RETRIES; tries++) {
        chip_advance(chip, chip->now_ns + master->transfer_ns);
        ack = dap_acknowledge(master->dap, request);
    }
    if (ack != ACK_OK)
        return ack;
    bool read = request & SWD_READ, damaged = dap_damages_data(master->dap, read, master->hz);
    if (damaged && !read) {
        dap_reject_data(master->dap);
    } else {
        dap_complete(master->dap, request, data);
    }
    return damaged && read ? ACK_BAD_PARITY : ACK_OK;
}

static enum ack put(struct swd_master *master, unsigned request, uint32_t data)
{
    return transfer(master, request, &data);
}

enum ack swd_connect(struct swd_master *master)
{
    struct chip *chip = master->dap->chip;
    master->select_known = master->csw_known = false;
    chip_advance(chip, chip->now_ns + LINE_RESET_TRANSFERS * master->transfer_ns);
    dap_line_reset(master->dap);
    enum ack ack = put(master, DP_IDR | SWD_READ, 0);
    if (ack == ACK_OK)
        ack = put(master, DP_ABORT, ABORT_CLEAR_ALL);
    return ack == ACK_OK ? put(master, DP_CTRL_STAT, CTRL_POWER_REQUESTS) : ack;
}

enum ack swd_access_dp(struct swd_master *master, uint32_t reg, bool read, uint32_t *data)
{
    if (!read && (reg & 0xC) == DP_SELECT)
        master->select_known = false;
    unsigned request = (reg & 0xC) | (read ? SWD_READ : 0), bank = reg >> 4 & 0xF;
    if (!bank)
        return transfer(master, request, data);
    master->select_known = false;
    enum ack ack = put(master, DP_SELECT, bank);
    if (ack == ACK_OK)
        ack = transfer(master, request, data);
    enum ack back = put(master, DP_SELECT, 0);
    return ack == ACK_OK ? back : ack;
}

static enum ack select_bank(struct swd_master *master, uint8_t ap, uint32_t reg)
{
    const struct face *face = master->dap->chip->face;
    uint32_t port =
        face->port_blocks ? face->ports[ap % MAX_PORTS].address + AP_V6_OFFSET : (uint32_t)ap << 24;
    uint32_t select = port | (reg & 0xF0);
    if (master->select_known && master->select == select)
        return ACK_OK;
    enum ack ack = put(master, DP_SELECT, select);
    master->csw_known = false;
    master->select_known = ack == ACK_OK;
    master->select = select;
    return ack;
}

enum ack swd_access_ap(struct swd_master *master, uint8_t ap, uint32_t reg, bool read, uint32_t *data)
{
    master->csw_known = false;
    enum ack ack = select_bank(master, ap, reg);
    if (ack == ACK_OK)
        ack = transfer(master, SWD_AP | (reg & 0xC) | (read ? SWD_READ : 0), data);
    return ack == ACK_OK && read ? transfer(master, DP_RDBUFF | SWD_READ, data) : ack;
}

static enum ack begin_run(struct swd_master *master, struct memory_run run)
{
    uint32_t csw = CSW_DEBUGGER_PRIVILEGED | run.size / 2 | (run.increment ? CSW_INCREMENT : 0);
    enum ack ack = select_bank(master, run.ap, AP_CSW);
    if (ack == ACK_OK && !(master->csw_known && master->csw == csw)) {
        ack = put(master, SWD_AP | AP_CSW, csw);
        master->csw_known = ack == ACK_OK;
        master->csw = csw;
    }
    return ack == ACK_OK ? put(master, SWD_AP | AP_TAR, run.address) : ack;
}

static enum ack end_run(struct swd_master *master, enum ack ack)
{
    if (ack == ACK_FAULT) {
        put(master, DP_ABORT, ABORT_CLEAR_ALL);
        master->select_known = false; /* The write that failed may have been SELECT's or CSW's. */
    }
    return ack;
}

static unsigned lane_shift(struct memory_run run, size_t index)
{
    return 8 * (unsigned)((run.address + (run.increment ? index * run.size : 0)) & 3);
}

enum ack swd_read_memory(struct swd_master *master, struct memory_run run, uint32_t *values)
{
    enum ack ack = begin_run(master, run);
    if (ack == ACK_OK && run.count)
        ack = put(master, SWD_AP | SWD_READ | AP_DRW, 0);
    for (size_t i = 0; ack == ACK_OK && i < run.count; i++) {
        uint32_t data = 0;
        ack = transfer(master, SWD_READ | (i + 1 < run.count ? SWD_AP | AP_DRW : DP_RDBUFF), &data);
        if (ack == ACK_OK)
            values[i] = data >> lane_shift(run, i) & size_mask(run.size);
    }
    return end_run(master, ack);
}

enum ack swd_write_memory(struct swd_master *master, struct memory_run run, const uint32_t *values)
{
    enum ack ack = begin_run(master, run);
    for (size_t i = 0; ack == ACK_OK && i < run.count; i++)
        ack = put(master, SWD_AP | AP_DRW, values[i] << lane_shift(run, i));
    /* Only a later transfer shows whether the last write failed. */
    return end_run(master, ack == ACK_OK ? put(master, DP_RDBUFF | SWD_READ, 0) : ack);
}
