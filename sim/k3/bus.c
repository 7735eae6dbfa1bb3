/* The SoC's address space, as far as a debugger has reason to see it. */
#include "sim/k3/soc.h"

#define ROM_TABLE UINT64_C(0x720000000)
#define R5_DEBUG UINT64_C(0x73D410000)

enum {
    COMPONENT_BYTES = 0x1000,
    JTAGID = 0x43000014,
    /* as in firmware/am275x.ld */
    AT_PHASE = 0x10000,
    AT_FRAMES = 0x10004,
    AT_STAGE = 0x10009,
    DBGDIDR = 0x000,
    DBGDSCR = 0x088,
    DBGDRCR = 0x090,
    DBGPRSR = 0x314,
    DRCR_HALT = BIT(0),
    DRCR_RESTART = BIT(1),
    DEVTYPE = 0xFCC,
    PIDR4 = 0xFD0,
    PIDR0 = 0xFE0,
    CIDR0 = 0xFF0
};

void soc_note_stray_write(struct soc *soc, const struct bus_access *access)
{
    if (soc->audit.stray_write_count < SIM_MAX_LISTED)
        soc->audit.stray_writes[soc->audit.stray_write_count++] = *access;
}

/* CoreSight spreads each ID over four words, a byte in each. */
static uint32_t read_identity(uint32_t offset, uint64_t peripheral_id, uint32_t component_id)
{
    uint32_t id = offset >= CIDR0   ? component_id
                  : offset >= PIDR0 ? (uint32_t)peripheral_id
                  : offset >= PIDR4 ? (uint32_t)(peripheral_id >> 32)
                                    : 0;
    return id >> 2 * (offset & 0xC) & 0xFF;
}

static uint32_t read_rom_table(uint32_t offset)
{
    return offset == 0 ? (uint32_t)(R5_DEBUG - ROM_TABLE) | 3 : read_identity(offset, 0x00097000, 0xB105100D);
}

static uint32_t read_r5_debug(const struct soc *soc, uint32_t offset)
{
    switch (offset) {
    case DBGDIDR:
        return 0x77040013;
    case DBGDSCR:
        return soc->r5_halted ? 3 : 2;
    case DBGPRSR:
        return 1;
    case DEVTYPE:
        return 0x15;
    default:
        return read_identity(offset, UINT64_C(0x04000BBC15), 0xB105900D);
    }
}

static void write_r5_run_control(struct soc *soc, uint32_t value)
{
    if (value & DRCR_HALT) {
        guest_hazard(&soc->guest, "core halted");
        soc->guest.board->chip.audit.truth.halts += !soc->r5_halted;
    }
    soc->r5_halted = value & DRCR_HALT || (soc->r5_halted && !(value & DRCR_RESTART));
}

static void access_ram(struct soc *soc, struct bus_access *access)
{
    uint8_t *bytes = soc->ram + (access->address - SOC_RAM_BASE);
    unsigned phase = workload_phase(&soc->workload);
    store_le(soc->ram + AT_PHASE, 4, phase);
    store_le(soc->ram + AT_FRAMES, 4, (uint32_t)(soc->workload.position / FRAME_CYCLES));
    store_le(soc->ram + AT_STAGE, 1, phase);
    if (access->read)
        access->value = load_le(bytes, access->size);
    else
        store_le(bytes, access->size, access->value);
}

static bool reach_ctset(struct soc *soc, struct ctset *ctset, struct bus_access *access)
{
    if (access->size != 4 || soc->faults[access->route == ROUTE_A ? SOC_NO_ROUTE_A : SOC_NO_ROUTE_B])
        return false;
    if (ctset->off) {
        access->value = soc->faults[SOC_OFF_READS_ONES] ? UINT32_MAX : 0;
        return soc->faults[SOC_OFF_READS_ONES] || soc->faults[SOC_OFF_READS_ZERO];
    }
    soc->audit.counter_accesses[access->route]++;
    soc_access_ctset(soc, ctset, access);
    return true;
}

bool soc_access_bus(struct soc *soc, struct bus_access *access)
{
    uint64_t address = access->address;
    for (struct ctset *ctset = soc->ctsets; ctset < soc->ctsets + CTSET_COUNT; ctset++)
        if (address - ctset->kind->address < CTSET_BYTES)
            return reach_ctset(soc, ctset, access);
    if (!access->read)
        soc_note_stray_write(soc, access);
    if (address - SOC_RAM_BASE < SOC_RAM_BYTES) {
        access_ram(soc, access);
        return true;
    }
    uint32_t offset = address % COMPONENT_BYTES;
    uint64_t component = address - offset;
    if (access->size != 4 || (address != JTAGID && component != ROM_TABLE && component != R5_DEBUG))
        return false;
    if (access->read)
        access->value = address == JTAGID        ? SOC_JTAG_ID
                        : component == ROM_TABLE ? read_rom_table(offset)
                                                 : read_r5_debug(soc, offset);
    else if (address == R5_DEBUG + DBGDRCR)
        write_r5_run_control(soc, access->value);
    return true;
}
