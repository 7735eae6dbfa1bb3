#include "sim/e200/nexus.h"

#include "sim/e200/mpc.h"

#define RWCS_START BIT(31)
#define DS_STOPPED BIT(31)

enum {
    NEXUS_DID = 0x00,
    NEXUS_DC1 = 0x02,
    NEXUS_RWCS = 0x07,
    NEXUS_RWA = 0x09,
    NEXUS_RWD,
    NEXUS_DS = 0x30,

    RWCS_WRITE = 0x40000000,
    RWCS_MAP = 0x07000000,
    RWCS_ERR = 2,
    RWCS_DV = 1
};

unsigned nexus_scan_bits(const struct nexus *nexus)
{
    return nexus->selected ? 32 : 8;
}

uint32_t nexus_capture(const struct z7 *core)
{
    const struct nexus *nexus = &core->nexus;
    if (!nexus->selected || nexus->writes)
        return 0;
    switch (nexus->index) {
    case NEXUS_DID:
        return core->chip->model->once_id;
    case NEXUS_DC1:
        return nexus->dc1;
    case NEXUS_RWCS:
        return nexus->rwcs;
    case NEXUS_RWA:
        return nexus->rwa;
    case NEXUS_RWD:
        return nexus->rwd;
    default:
        return nexus->index == NEXUS_DS && core->halted ? DS_STOPPED : 0;
    }
}

/* RAM as the bus sees it, behind every core's cache; or NULL. */
static uint8_t *ram_on_bus(struct mpc *chip, uint32_t address)
{
    if (address - MPC_RAM_BASE >= MPC_RAM_BYTES)
        return NULL;
    for (unsigned i = 0; i < chip->model->core_count; i++) {
        uint8_t *stale = pipeline_stale_bytes(&chip->cores[i].pipeline, address);
        if (stale)
            return stale;
    }
    return chip->ram + (address - MPC_RAM_BASE);
}

static bool move_data(struct z7 *core, unsigned size)
{
    struct nexus *nexus = &core->nexus;
    uint8_t *ram = ram_on_bus(core->chip, nexus->rwa);
    if (nexus->rwcs & RWCS_WRITE) {
        guest_note_write(&core->chip->guest, nexus->rwa, nexus->rwd);
        if (ram)
            store_le(ram, size, nexus->rwd);
        return ram;
    }
    const uint8_t *bytes = nexus->rwa < MPC_FLASH_BYTES ? core->program->flash + nexus->rwa : ram;
    nexus->rwd = bytes ? load_le(bytes, size) : 0;
    return bytes;
}

/* A doubleword is two transfers. */
static void transfer(struct z7 *core)
{
    struct nexus *nexus = &core->nexus;
    unsigned size_code = nexus->rwcs >> 27 & 7, size = 1U << smaller(size_code, 2);
    bool ok = size_code <= 3 && !(nexus->rwcs & RWCS_MAP) && nexus->rwa % size == 0 && move_data(core, size);
    nexus->transfers_left = ok ? nexus->transfers_left - 1 : 0;
    nexus->rwcs &= ~(uint32_t)(RWCS_ERR | RWCS_DV);
    nexus->rwcs |= !ok ? RWCS_ERR : nexus->rwcs & RWCS_WRITE ? 0 : RWCS_DV;
    if (nexus->transfers_left)
        nexus->rwa += size;
    else
        nexus->rwcs &= ~RWCS_START;
}

static void start(struct z7 *core, uint32_t rwcs)
{
    struct nexus *nexus = &core->nexus;
    unsigned count = rwcs >> 2 & 0x3FFF;
    nexus->rwcs = rwcs & ~(uint32_t)(RWCS_ERR | RWCS_DV);
    nexus->transfers_left = rwcs & RWCS_START ? (count ? count : 1) << ((rwcs >> 27 & 7) == 3) : 0;
    if (nexus->transfers_left && !(rwcs & RWCS_WRITE))
        transfer(core);
}

static void use_data(struct z7 *core, uint32_t value)
{
    struct nexus *nexus = &core->nexus;
    if (nexus->writes)
        nexus->rwd = value;
    else
        nexus->rwcs &= ~(uint32_t)RWCS_DV;
    if (nexus->transfers_left && nexus->writes == !!(nexus->rwcs & RWCS_WRITE))
        transfer(core);
}

void nexus_update(struct z7 *core, uint32_t value)
{
    struct nexus *nexus = &core->nexus;
    nexus->selected = !nexus->selected;
    if (nexus->selected) {
        nexus->index = value >> 1 & 0x7F;
        nexus->writes = value & 1;
    } else if (nexus->index == NEXUS_RWD) {
        use_data(core, value);
    } else if (nexus->writes && nexus->index == NEXUS_RWCS) {
        start(core, value);
    } else if (nexus->writes && nexus->index == NEXUS_RWA) {
        nexus->rwa = value;
    } else if (nexus->writes && nexus->index == NEXUS_DC1) {
        nexus->dc1 = value;
    } else if (nexus->writes) {
        z7_hazard(core, "unknown Nexus register written");
    }
}
