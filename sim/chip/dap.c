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
    SELECT_DP_BANK = 0xF,
    DPIDR1_ADDRESS_BITS = 20,
    ABORT_DAPABORT = BIT(0),
    ABORT_STKERRCLR = BIT(2),
    ABORT_WDERRCLR = BIT(3),
    ABORT_ORUNERRCLR = BIT(4),
    CSW_WRITABLE = 0x22000037,
    CSW_LATER_HPROT = 0x4C000000, /* non-secure, cacheable and bufferable */
    CSW_MASTER_TYPE = BIT(29),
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
    if (!is_reachable(dap))
        return;
    dap->state = DAP_LINE_RESET;
    if (dap->chip->face->port_blocks) /* or else DPIDR could be out of reach */
        dap->select &= ~(uint32_t)SELECT_DP_BANK;
}

static struct mem_ap *state_of(struct dap *dap, const struct access_port *port)
{
    return &dap->mem_aps[port - dap->chip->face->ports];
}

/* Only the addressed lanes of the data bus change, so the others keep what they last carried. */
static void access_memory(struct dap *dap, const struct access_port *port, uint32_t address, bool read,
                          uint32_t *data)
{
    struct mem_ap *ap = state_of(dap, port);
    struct chip *chip = port->core ? dap->chip->next : dap->chip;
    unsigned size = 1U << smaller(ap->csw & 7, 2);
    address &= ~(size - 1);
    unsigned shift = 8 * (address & 3);
    uint32_t value = *data >> shift & size_mask(size);
    bool ok = !chip->faults[FAULT_LOCKED] && port->access_bus(chip, address, size, read, &value);
    if (chip->requests)
        chip_serve_requests(chip);
    if (!ok)
        dap->ctrl_stat |= CTRL_STICKYERR;
    *data = ap->data_bus = (ap->data_bus & ~(size_mask(size) << shift)) | value << shift;
}

/* Packed transfers are not modelled, so that mode does not stick. */
static uint32_t access_csw(struct dap *dap, const struct access_port *port, bool read, uint32_t data)
{
    struct mem_ap *ap = state_of(dap, port);
    uint32_t writable = (CSW_WRITABLE & ~BIT(5)) | (dap->chip->face->core >= CORTEX_M7 ? CSW_LATER_HPROT : 0);
    if (dap->chip->face->core == CORTEX_M0PLUS)
        writable &= ~(uint32_t)CSW_MASTER_TYPE;
    ap->csw = read ? ap->csw : data & writable;
    if (port->words_only)
        ap->csw = (ap->csw & CSW_INCREMENT) | 2;
    return ap->csw | (port->words_only ? 0 : CSW_FIXED) |
           (dap->chip->faults[FAULT_LOCKED] ? 0 : CSW_DEVICE_ENABLED);
}

static uint32_t access_mem_ap(struct dap *dap, const struct access_port *port, uint32_t reg, bool read,
                              uint32_t data)
{
    struct mem_ap *ap = state_of(dap, port);
    if (reg == AP_DRW) {
        access_memory(dap, port, ap->tar, read, &data);
        uint32_t next = ap->tar + (1U << smaller(ap->csw & 7, 2)),
                 wrap = face_tar_wrap_bytes(dap->chip->face);
        if (ap->csw & CSW_INCREMENT && !(dap->ctrl_stat & CTRL_STICKYERR))
            ap->tar = (ap->tar & ~(wrap - 1)) | (next & (wrap - 1));
        return data;
    }
    if ((reg & ~0xCU) == AP_BD0) {
        access_memory(dap, port, (ap->tar & ~0xFU) | (reg & 0xC), read, &data);
        return data;
    }
    switch (reg) {
    case AP_CSW:
        return access_csw(dap, port, read, data);
    case AP_TAR:
        ap->tar = read ? ap->tar : data;
        return ap->tar;
    case AP_BASE:
        return port->base;
    default:
        return 0;
    }
}

/* ADIv5 numbers its ports, and one that is absent reads as 0. ADIv6 gives them addresses on a bus. */
static uint32_t access_port(struct dap *dap, uint32_t address, bool read, uint32_t data)
{
    const struct face *face = dap->chip->face;
    uint32_t offset = address & (face->port_blocks ? 0xFFF : 0xFF), word;
    uint32_t port_address =
        face->port_blocks ? (address - offset) % BIT(DPIDR1_ADDRESS_BITS) : address & 0xFF000000;
    if (face->port_blocks && identity_read(dap->chip, face->port_blocks, port_address + offset, &word))
        return word;
    uint32_t reg = offset - (face->port_blocks ? AP_V6_OFFSET : 0);
    for (const struct access_port *port = face->ports; port < face->ports + MAX_PORTS; port++) {
        if (port->address != port_address || !(port->access_bus || port->access_register))
            continue;
        if (reg == AP_IDR)
            return port->idr || !port->access_bus ? port->idr : identity_of(dap->chip)->ap_idr;
        return port->access_bus ? access_mem_ap(dap, port, reg, read, data)
                                : port->access_register(dap->chip, offset, read, data);
    }
    if (face->port_blocks)
        dap->ctrl_stat |= CTRL_STICKYERR;
    return 0;
}

static uint32_t access_guest_ap(struct dap *dap, uint32_t address, bool read, uint32_t data)
{
    struct guest *guest = dap->chip->guest;
    if (!guest->kind->access_ap(guest, address >> 24, address & 0xFC, read, &data))
        dap->ctrl_stat |= CTRL_STICKYERR;
    return data;
}

static void access_ap(struct dap *dap, unsigned request, uint32_t *data)
{
    bool read = request & SWD_READ;
    uint32_t address = (dap->select & ~0xFU) | (request & 0xC);
    uint32_t result = (dap->chip->guest ? access_guest_ap : access_port)(dap, address, read, *data);
    if (read) {
        *data = dap->last_read = dap->posted;
        dap->posted = result;
        dap->ctrl_stat |= CTRL_READOK;
    }
}

/* Version 2 of the debug port has banks behind CTRL/STAT, and version 3 behind DPIDR too. */
static uint32_t bank_of(const struct dap *dap, unsigned request)
{
    const struct face *face = dap->chip->face;
    bool banked = request == (DP_IDR | SWD_READ) ? face->port_blocks != NULL
                                                 : (request & 0xC) == DP_CTRL_STAT && face->target_id;
    return banked ? dap->select & SELECT_DP_BANK : 0;
}

static uint32_t read_banked(const struct dap *dap, unsigned request)
{
    uint32_t bank = bank_of(dap, request);
    if ((request & 0xC) == DP_IDR) /* DPIDR1, and BASEPTR0 with a valid table at 0 */
        return bank == 1 ? DPIDR1_ADDRESS_BITS : bank == 2;
    /* DLCR, TARGETID and DLPIDR */
    return bank == 1   ? 0x40
           : bank == 2 ? dap->chip->face->target_id
           : bank == 3 ? dap->chip->number << 28 | 1
                       : 0;
}

static void access_dp(struct dap *dap, unsigned request, uint32_t *data)
{
    if (bank_of(dap, request)) {
        *data = read_banked(dap, request);
        return;
    }
    switch (request) {
    case DP_IDR | SWD_READ:
        *data = dap->chip->guest ? dap->chip->guest->kind->dpidr : identity_of(dap->chip)->dpidr;
        break;
    case DP_ABORT:
        if (*data & ABORT_DAPABORT)
            dap->stalled_requests = dap->chip->faults[FAULT_SWD_STALL];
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
    if (!dap->chip->faults[FAULT_SWD_STALL])
        dap->stalled_requests = 0;
    if (dap->stalled_requests < dap->chip->faults[FAULT_SWD_STALL] && !always_served) {
        dap->stalled_requests++;
        return ACK_WAIT;
    }
    bool ap_write = (request & (SWD_AP | SWD_READ)) == SWD_AP, must_drain = dap->write_buffered && !ap_write;
    dap->write_buffered = ap_write && dap->chip->faults[FAULT_SWD_BUSY];
    if (must_drain && !always_served)
        return ACK_WAIT;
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
