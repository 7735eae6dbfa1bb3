#include "sim/chip/dap.h"

#include "sim/chip/bus.h"

enum {
    CTRL_ORUNDETECT = BIT(0),
    CTRL_STICKYORUN = BIT(1),
    CTRL_STICKYERR = BIT(5),
    CTRL_READOK = BIT(6),
    CTRL_WDATAERR = BIT(7),
    CTRL_STICKY_FLAGS = CTRL_STICKYORUN | CTRL_STICKYERR | CTRL_WDATAERR,
    CTRL_DEBUG_POWER = BIT(28),
    CTRL_WRITABLE = CTRL_POWER_REQUESTS | CTRL_ORUNDETECT,
    ABORT_STKERRCLR = BIT(2),
    ABORT_WDERRCLR = BIT(3),
    ABORT_ORUNERRCLR = BIT(4),
    CSW_WRITABLE = 0x22000037,
    CSW_FIXED = 0x01000000,
    CSW_DEVICE_ENABLED = BIT(6),
};

static bool is_reachable(struct dap *dap)
{
    const struct chip *chip = dap->chip;
    if (dap->power_on != chip->power_ons)
        *dap = (struct dap){.chip = dap->chip, .power_on = chip->power_ons};
    return chip->powered && chip_has_swd(chip) && !chip->faults[FAULT_NO_TARGET];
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
    bool ok =
        !dap->chip->faults[FAULT_LOCKED] && (read ? bus_read(dap->chip, BY_DEBUGGER, address, size, &value)
                                                  : bus_write(dap->chip, BY_DEBUGGER, address, size, value));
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
        return dap->csw | CSW_FIXED | (dap->chip->faults[FAULT_LOCKED] ? 0 : CSW_DEVICE_ENABLED);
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

static uint32_t access_guest_ap(struct dap *dap, uint32_t reg, bool read, uint32_t data)
{
    struct guest *guest = dap->chip->guest;
    if (!guest->kind->access_ap(guest, dap->select >> 24, reg, read, &data))
        dap->ctrl_stat |= CTRL_STICKYERR;
    return data;
}

static void access_ap(struct dap *dap, unsigned request, uint32_t *data)
{
    bool read = request & SWD_READ;
    uint32_t reg = (dap->select & 0xF0) | (request & 0xC);
    uint32_t result = dap->chip->guest    ? access_guest_ap(dap, reg, read, *data)
                      : dap->select >> 24 ? 0
                                          : access_ahb_ap(dap, reg, read, *data);
    if (read) {
        *data = dap->last_read = dap->posted;
        dap->posted = result;
        dap->ctrl_stat |= CTRL_READOK;
    }
}

static void access_dp(struct dap *dap, unsigned request, uint32_t *data)
{
    switch (request) {
    case DP_IDR | SWD_READ:
        *data = dap->chip->guest ? dap->chip->guest->kind->dpidr : identity_select(dap->chip->faults)->dpidr;
        break;
    case DP_ABORT:
        dap->ctrl_stat &= ~((*data & ABORT_STKERRCLR ? CTRL_STICKYERR : 0U) |
                            (*data & ABORT_WDERRCLR ? CTRL_WDATAERR : 0U) |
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
        *data = dap->last_read;
        break;
    case DP_RDBUFF | SWD_READ:
        *data = dap->last_read = dap->posted;
        break;
    default:
        break;
    }
}

static enum ack choose_answer(struct dap *dap, unsigned request)
{
    bool always_served =
        request == (DP_IDR | SWD_READ) || request == (DP_CTRL_STAT | SWD_READ) || request == DP_ABORT;
    if (dap->ctrl_stat & CTRL_STICKY_FLAGS && !always_served)
        return ACK_FAULT;
    if (!(request & SWD_AP))
        return ACK_OK;
    uint32_t wait_every = dap->chip->faults[FAULT_SWD_WAIT];
    if (wait_every && ++dap->transfers_since_wait >= wait_every) {
        dap->transfers_since_wait = 0;
        return ACK_WAIT;
    }
    if (dap->ctrl_stat & CTRL_DEBUG_POWER)
        return ACK_OK;
    dap->ctrl_stat |= CTRL_STICKYERR;
    return ACK_FAULT;
}

enum ack dap_acknowledge(struct dap *dap, unsigned request)
{
    if (!is_reachable(dap))
        dap->state = DAP_DEAF;
    if (dap->state == DAP_LINE_RESET && request == (DP_IDR | SWD_READ))
        dap->state = DAP_ACTIVE;
    if (dap->state != DAP_ACTIVE)
        return ACK_NONE;
    enum ack ack = choose_answer(dap, request);
    if (ack != ACK_OK && dap_detects_overruns(dap))
        dap->ctrl_stat |= CTRL_STICKYORUN;
    return ack;
}

void dap_complete(struct dap *dap, unsigned request, uint32_t *data)
{
    if (request & SWD_AP)
        access_ap(dap, request, data);
    else
        access_dp(dap, request, data);
}

enum ack dap_transfer(struct dap *dap, unsigned request, uint32_t *data)
{
    enum ack ack = dap_acknowledge(dap, request);
    if (ack == ACK_OK)
        dap_complete(dap, request, data);
    return ack;
}

void dap_reject_data(struct dap *dap)
{
    dap->ctrl_stat |= CTRL_WDATAERR;
}

bool dap_detects_overruns(const struct dap *dap)
{
    return dap->ctrl_stat & CTRL_ORUNDETECT;
}

bool dap_damages_data(struct dap *dap, bool read, uint32_t wire_hz)
{
    const uint32_t *faults = dap->chip->faults;
    if (read && faults[FAULT_SWD_PARITY] && ++dap->reads_since_damage >= faults[FAULT_SWD_PARITY]) {
        dap->reads_since_damage = 0;
        return true;
    }
    return faults[FAULT_MAX_WIRE_HZ] && wire_hz > faults[FAULT_MAX_WIRE_HZ] &&
           sim_random(&dap->random) % 4 == 0;
}

void dap_audit(const struct dap *dap)
{
    dap->chip->regs[REG_DP_CTRL_STAT] = dap->ctrl_stat & (CTRL_WRITABLE | CTRL_STICKY_FLAGS);
    audit_register_set(dap->chip, REG_DP_CTRL_STAT, BY_DEBUGGER);
}
