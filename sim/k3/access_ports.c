/* The access ports of a K3 debug subsystem (ADIv5, C2), behind either debug port. */
#include "sim/k3/soc.h"

#define APB_WINDOW UINT32_C(0x80000000)
#define APB_TO_SOC UINT64_C(0x6A0000000)

enum {
    APB_AP = 1,
    AXI_AP = 2,
    POWER_AP = 3,
    POWER_AP_RESET = 0xF0,
    TAR_HIGH = 0x08,
    CFG = 0xF4,
    CFG_LARGE_ADDRESS = BIT(1),
    BASE_NONE = 2,
    SIZE_BITS = 7,
    SIZE_WORD = 2,
    DEVICE_ENABLED = BIT(6),
    NON_SECURE = BIT(29),
    INCREMENT_SPAN = 1024
};

static const uint32_t identities[] = {0x002E0001, 0x44770002, 0x34770004, 0x002E0002,
                                      0x002E0003, 0x24760010, 0x002E0004};

static bool is_locked(const struct soc *soc)
{
    return soc->guest.board->faults[FAULT_LOCKED];
}

static unsigned access_bytes(const struct memory_ap *ap, enum route route)
{
    return route == ROUTE_A ? 4 : 1U << (ap->csw & SIZE_BITS);
}

static bool access_memory(struct soc *soc, enum route route, uint32_t low, bool read, uint32_t *data)
{
    struct memory_ap *ap = &soc->aps[route];
    unsigned size = access_bytes(ap, route);
    low &= ~(size - 1);
    unsigned shift = 8 * (low & 3);
    uint64_t address = route == ROUTE_A ? low + APB_TO_SOC : (uint64_t)ap->tar_high << 32 | low;
    struct bus_access access = {route, address, size, read, *data >> shift & size_mask(size)};
    bool allowed = !is_locked(soc) && (route == ROUTE_A ? low & APB_WINDOW : ap->csw & NON_SECURE);
    soc->guest.board->chip.audit.truth.writes += !read;
    if (!allowed || !soc_access_bus(soc, &access)) {
        soc->audit.bus_faults++;
        *data = ap->data_bus;
        return false;
    }
    *data = ap->data_bus = (ap->data_bus & ~(size_mask(size) << shift)) | access.value << shift;
    return true;
}

static uint32_t read_setting(const struct soc *soc, enum route route, unsigned reg)
{
    const struct memory_ap *ap = &soc->aps[route];
    switch (reg) {
    case AP_CSW:
        return ap->csw | (route == ROUTE_A ? SIZE_WORD : 0) | (is_locked(soc) ? 0 : DEVICE_ENABLED);
    case AP_TAR:
        return ap->tar;
    case TAR_HIGH:
        return ap->tar_high;
    case CFG:
        return route == ROUTE_B && !soc->faults[SOC_NO_LARGE_ADDRESS] ? CFG_LARGE_ADDRESS : 0;
    case AP_BASE:
        return route == ROUTE_A ? APB_WINDOW | 3 : BASE_NONE;
    default:
        return 0;
    }
}

static void write_setting(struct soc *soc, enum route route, unsigned reg, uint32_t value)
{
    struct memory_ap *ap = &soc->aps[route];
    if (reg == AP_CSW && route == ROUTE_A)
        ap->csw = value & (BIT(31) | CSW_INCREMENT);
    else if (reg == AP_CSW)
        ap->csw = (value & (0x7F000000 | CSW_INCREMENT)) | (uint32_t)smaller(value & SIZE_BITS, SIZE_WORD);
    else if (reg == AP_TAR)
        ap->tar = value;
    else if (reg == TAR_HIGH && read_setting(soc, route, CFG))
        ap->tar_high = value;
}

static bool access_memory_ap(struct soc *soc, enum route route, unsigned reg, bool read, uint32_t *data)
{
    struct memory_ap *ap = &soc->aps[route];
    if ((reg & 0xF0) == AP_BD0)
        return access_memory(soc, route, (ap->tar & ~0xFU) | (reg & 0xC), read, data);
    if (reg == AP_DRW) {
        if (!access_memory(soc, route, ap->tar, read, data))
            return false;
        if (ap->csw & CSW_INCREMENT)
            ap->tar =
                (ap->tar & ~(INCREMENT_SPAN - 1U)) | (ap->tar + access_bytes(ap, route)) % INCREMENT_SPAN;
    } else if (read) {
        *data = read_setting(soc, route, reg);
    } else {
        write_setting(soc, route, reg, *data);
    }
    return true;
}

bool soc_access_ap(struct guest *guest, unsigned ap, unsigned reg, bool read, uint32_t *data)
{
    struct soc *soc = (struct soc *)guest;
    if ((ap == APB_AP || ap == AXI_AP) && reg != AP_IDR)
        return access_memory_ap(soc, ap == APB_AP ? ROUTE_A : ROUTE_B, reg, read, data);
    if (read)
        *data = ap < COUNT_OF(identities) && reg == AP_IDR ? identities[ap] : 0;
    else if (ap == POWER_AP)
        guest_hazard(guest, "power AP written");
    if (!read && ap == POWER_AP && reg == POWER_AP_RESET && *data & 1)
        sim_board_reset(guest->board);
    return true;
}
