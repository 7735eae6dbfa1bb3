#include "sim/chip/dap.h"

#include "sim/chip/bus.h"

enum {
    CTRL_ORUNDETECT = BIT(0),
    CTRL_STICKYORUN = BIT(1),
    CTRL_STICKYERR = BIT(5),
    CTRL_READOK = BIT(6),
    CTRL_DEBUG_POWER = BIT(28),
    CTRL_WRITABLE = CTRL_POWER_REQUESTS | CTRL_ORUNDETECT,
    ABORT_STKERRCLR = BIT(2),
    ABORT_ORUNERRCLR = BIT(4),
    CSW_WRITABLE = 0x22000037,
    CSW_FIXED = 0x01000040,
};

static bool is_reachable(struct dap *dap)
{
    const struct chip *chip = dap->chip;
    if (dap->power_on != chip->power_ons)
        *dap = (struct dap){.chip = dap->chip, .power_on = chip->power_ons};
    return chip->powered && !chip->faults[FAULT_NO_TARGET];
}

void dap_line_reset(struct dap *dap)
{
    if (is_reachable(dap))
        dap->state = DAP_LINE_RESET;
}

/* Only the addressed lanes of the data bus change, so the others keep what they last carried. */
static void access_memory(struct dap *dap, uint32_t address, bool read, uint32_t *data)
{
    unsigned size = 1U << smaller(dap->csw & 7, 2);
    address &= ~(size - 1);
    unsigned shift = 8 * (address & 3);
    uint32_t value = *data >> shift & size_mask(size);
    bool ok = read ? bus_read(dap->chip, BY_DEBUGGER, address, size, &value)
                   : bus_write(dap->chip, BY_DEBUGGER, address, size, value);
    if (dap->chip->requests)
        chip_serve_requests(dap->chip);
    if (!ok)
        dap->ctrl_stat |= CTRL_STICKYERR;
    *data = dap->data_bus = (dap->data_bus & ~(size_mask(size) << shift)) | value << shift;
}

static uint32_t access_ahb_ap(struct dap *dap, uint32_t reg, bool read, uint32_t data)
{
    if (reg == AP_DRW) {
        access_memory(dap, dap->tar, read, &data);
        uint32_t next = dap->tar + (1U << smaller(dap->csw & 7, 2));
        if (dap->csw & CSW_INCREMENT && !(dap->ctrl_stat & CTRL_STICKYERR))
            dap->tar = (dap->tar & ~(TAR_WRAP_BYTES - 1U)) | next % TAR_WRAP_BYTES;
        return data;
    }
    if ((reg & 0xF0) == AP_BD0) {
        access_memory(dap, (dap->tar & ~0xFU) | (reg & 0xC), read, &data);
        return data;
    }
    switch (reg) {
    case AP_CSW: /* Packed transfers are not modelled, so that mode does not stick. */
        dap->csw = read ? dap->csw : data & CSW_WRITABLE & ~BIT(5);
        return dap->csw | CSW_FIXED;
    case AP_TAR:
        dap->tar = read ? dap->tar : data;
        return dap->tar;
    case AP_BASE:
        return ROM_TABLE_BASE | 3;
    case AP_IDR:
        return identity_select(dap->chip->faults)->ap_idr;
    default:
        return 0;
    }
}

static enum ack access_ap(struct dap *dap, unsigned request, uint32_t *data)
{
    uint32_t wait_every = dap->chip->faults[FAULT_SWD_WAIT];
    if (wait_every && ++dap->transfers_since_wait >= wait_every) {
        dap->transfers_since_wait = 0;
        dap->ctrl_stat |= dap->ctrl_stat & CTRL_ORUNDETECT ? CTRL_STICKYORUN : 0;
        return ACK_WAIT;
    }
    if (!(dap->ctrl_stat & CTRL_DEBUG_POWER)) {
        dap->ctrl_stat |= CTRL_STICKYERR;
        return ACK_FAULT;
    }
    bool read = request & SWD_READ;
    uint32_t result =
        dap->select >> 24 ? 0 : access_ahb_ap(dap, (dap->select & 0xF0) | (request & 0xC), read, *data);
    if (read) {
        *data = dap->posted;
        dap->posted = result;
        dap->ctrl_stat |= CTRL_READOK;
    }
    return ACK_OK;
}

static void access_dp(struct dap *dap, unsigned request, uint32_t *data)
{
    switch (request) {
    case DP_IDR | SWD_READ:
        *data = identity_select(dap->chip->faults)->dpidr;
        break;
    case DP_ABORT:
        dap->ctrl_stat &= ~((*data & ABORT_STKERRCLR ? CTRL_STICKYERR : 0U) |
                            (*data & ABORT_ORUNERRCLR ? CTRL_STICKYORUN : 0U));
        break;
    case DP_CTRL_STAT | SWD_READ:
        *data = dap->ctrl_stat | (dap->ctrl_stat & CTRL_POWER_REQUESTS) << 1;
        break;
    case DP_CTRL_STAT:
        dap->ctrl_stat = (dap->ctrl_stat & ~(uint32_t)CTRL_WRITABLE) | (*data & CTRL_WRITABLE);
        break;
    case DP_SELECT:
        dap->select = *data;
        break;
    case DP_RESEND | SWD_READ:
    case DP_RDBUFF | SWD_READ:
        *data = dap->posted;
        break;
    default:
        break;
    }
}

enum ack dap_transfer(struct dap *dap, unsigned request, uint32_t *data)
{
    if (!is_reachable(dap))
        dap->state = DAP_DEAF;
    if (dap->state == DAP_LINE_RESET && request == (DP_IDR | SWD_READ))
        dap->state = DAP_ACTIVE;
    if (dap->state != DAP_ACTIVE)
        return ACK_NONE;

    bool always_served =
        request == (DP_IDR | SWD_READ) || request == (DP_CTRL_STAT | SWD_READ) || request == DP_ABORT;
    if (dap->ctrl_stat & (CTRL_STICKYERR | CTRL_STICKYORUN) && !always_served)
        return ACK_FAULT;
    if (request & SWD_AP)
        return access_ap(dap, request, data);
    access_dp(dap, request, data);
    return ACK_OK;
}
