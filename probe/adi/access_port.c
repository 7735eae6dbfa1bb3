#include "probe/adi/access_port.h"

#include <inttypes.h>

#include "base/array.h"
#include "probe/adi/registers.h"
#include "probe/cortex_m.h"

enum {
    MOST_PORTS = 16,      /* Microcontrollers number theirs from 0. */
    MOST_COMPONENTS = 64, /* In an ADIv6 debug port's own ROM tables. */
    COMPONENT_DEVARCH = 0xFBC,
    COMPONENT_CIDR1 = 0xFF4,
    CLASS_ROM_TABLE = 1,
    CLASS_CORESIGHT = 9,
    ARCHITECTURE_ROM_TABLE = 0x0AF7,
};

/* Ports through which a vendor lets a locked chip be erased. Their revision is left out. */
static const struct {
    uint32_t id;
    const char *lock;
} erase_ports[] = {
    {0x02880000, "Nordic's APPROTECT is on"},
    {0x001C0000, "Kinetis flash security is on"},
    {0x06E60001, "Silicon Labs' debug lock is on"},
    {0x002A0000, "only NXP's debug mailbox answers"},
};

struct search {
    struct pp_debug_port *port;
    struct pp_memory_port *found;
    bool done;
    const char *lock; /* The best sign of one so far. */
};

/* A port that is not there may fault; that reads as 0. */
static bool peek(struct pp_debug_port *port, uint32_t number, uint32_t offset, uint32_t *value, pp_error *err)
{
    pp_error cause;
    *value = 0;
    if (pp_debug_port_access(port, number, offset, true, value, &cause))
        return true;
    *value = 0;
    return (cause.code == PP_E_TARGET && port->refused) || pp_pass_on(err, &cause);
}

static uint32_t bus_settings(uint32_t id, uint32_t found)
{
    uint32_t settings = found & CSW_BUS_SETTINGS;
    if (IDR_IS_AXI(id))
        return settings | CSW_AXI_PRIVILEGED | CSW_AXI_NON_SECURE;
    if (!IDR_IS_AHB(id))
        return settings;
    /* Secure accesses reach the memory of both TrustZone states. Where the chip forbids them they all fail,
     * and another debugger may have left the port asking for them. */
    if (found & CSW_SECURE_ENABLED)
        settings &= ~CSW_AHB_NON_SECURE;
    else if (IDR_AHB_HAS_SECURITY(id))
        settings |= CSW_AHB_NON_SECURE;
    return settings | CSW_AHB_PRIVILEGED | CSW_AHB_DEBUGGER;
}

static bool describe(struct pp_debug_port *port, uint32_t number, uint32_t id, struct pp_memory_port *memory,
                     bool *enabled, pp_error *err)
{
    uint32_t control;
    uint32_t base;
    uint32_t features;
    if (!peek(port, number, AP_FIRST_REGISTER(port->id) + AP_CSW, &control, err) ||
        !peek(port, number, AP_FIRST_REGISTER(port->id) + AP_CFG, &features, err) ||
        !peek(port, number, AP_FIRST_REGISTER(port->id) + AP_BASE, &base, err))
        return false;
    *enabled = control & CSW_DEVICE_ENABLED;
    control = bus_settings(id, control);
    *memory = (struct pp_memory_port){
        .ap = {.number = number, .control = control, .large_addresses = features & CFG_LARGE_ADDRESSES},
        .id = id,
        .rom_table = BASE_ROM_TABLE(base),
    };
    return true;
}

/* CPUID's address is read only on an AHB, where Cortex-M cores are: elsewhere it could be anything. */
static bool try_port(struct search *search, uint32_t number, pp_error *err)
{
    struct pp_debug_port *port = search->port;
    uint32_t id;
    bool enabled;
    if (!peek(port, number, AP_FIRST_REGISTER(port->id) + AP_IDR, &id, err))
        return false;
    for (size_t i = 0; i < PP_COUNT(erase_ports); i++)
        if ((id & 0x0FFFFF0F) == erase_ports[i].id)
            search->lock = erase_ports[i].lock;
    if (!IDR_IS_MEM_AP(id) || !IDR_IS_AHB(id) || (number && port->engine->first_port_only))
        return true;
    if (!describe(port, number, id, search->found, &enabled, err))
        return false;

    uint32_t cpuid = 0;
    pp_error cause;
    struct pp_read read = {.address = PP_CPUID, .words = &cpuid, .count = 1};
    bool readable = enabled && pp_debug_port_read_some(port, &search->found->ap, &read, &cause);
    if (enabled && !readable && !(cause.code == PP_E_TARGET && port->refused))
        return pp_pass_on(err, &cause);
    search->done = search->found->has_core = readable && pp_cpuid_is_cortex_m(cpuid);
    /* Only a cacheable access sees what the core has written to its data cache. */
    if (search->done && pp_core_kind(cpuid).data_cache)
        search->found->ap.control |= CSW_AHB_CACHEABLE;
    if (!readable && !search->lock)
        search->lock = enabled ? "its memory port refuses to read CPUID" : "its memory port is disabled";
    return true;
}

static bool is_rom_table(struct pp_debug_port *port, uint32_t address, bool *is_table, pp_error *err)
{
    uint32_t id;
    uint32_t architecture = 0;
    if (!peek(port, address, COMPONENT_CIDR1, &id, err))
        return false;
    uint32_t kind = id >> 4 & 0xF;
    if (kind == CLASS_CORESIGHT && !peek(port, address, COMPONENT_DEVARCH, &architecture, err))
        return false;
    *is_table = kind == CLASS_ROM_TABLE || (architecture & 0xFFFF) == ARCHITECTURE_ROM_TABLE;
    return true;
}

static bool add_entries(struct pp_debug_port *port, uint32_t table, uint32_t *components, size_t *count,
                        pp_error *err)
{
    uint32_t entry = 1;
    for (uint32_t i = 0; entry && i < MOST_COMPONENTS && *count < MOST_COMPONENTS; i++) {
        if (!peek(port, table, 4 * i, &entry, err))
            return false;
        if (entry & 1)
            components[(*count)++] = table + BASE_ADDRESS(entry);
    }
    return true;
}

/* ADIv6 ports have addresses, which the debug port's ROM tables list. */
static bool search_tables(struct search *search, pp_error *err)
{
    struct pp_debug_port *port = search->port;
    uint32_t features;
    uint32_t base;
    uint32_t upper_address = 0;
    if (!peek(port, PP_DEBUG_PORT, DP_DPIDR1, &features, err) ||
        !peek(port, PP_DEBUG_PORT, DP_BASEPTR0, &base, err) ||
        (DPIDR1_ADDRESS_BITS(features) > 32 &&
         !pp_debug_port_access(port, PP_DEBUG_PORT, DP_SELECT1, false, &upper_address, err)))
        return false;
    uint32_t components[MOST_COMPONENTS] = {BASE_ADDRESS(base)};
    size_t count = base & 1;
    for (size_t i = 0; i < count && !search->done; i++) {
        bool is_table;
        if (!is_rom_table(port, components[i], &is_table, err) ||
            !(is_table ? add_entries(port, components[i], components, &count, err)
                       : try_port(search, components[i], err)))
            return false;
    }
    return true;
}

static bool search_numbers(struct search *search, pp_error *err)
{
    for (uint32_t number = 0; number < MOST_PORTS && !search->done; number++)
        if (!try_port(search, number, err))
            return false;
    return true;
}

static bool explain_absence(const struct search *search, pp_error *err)
{
    if (search->lock) {
        pp_fail(err, PP_E_UNSUPPORTED, "the chip is locked against debugging: %s", search->lock);
        return pp_hint(err, "probeprof never unlocks a chip, because that erases it; use the vendor's tool, "
                            "then flash a build that leaves debugging on");
    }
    pp_fail(err, PP_E_UNSUPPORTED,
            "the debug port (DPIDR 0x%08" PRIx32 ") answers, but no Cortex-M is found behind it",
            search->port->id);
    return pp_hint(err, search->port->engine->first_port_only
                            ? "update the probe's firmware, which reaches only the first access port"
                            : "the chip may be locked, or its core powered down or of another kind");
}

bool pp_access_port_find(struct pp_debug_port *port, struct pp_memory_port *found, pp_error *err)
{
    struct search search = {.port = port, .found = found};
    *found = (struct pp_memory_port){.has_core = true};
    if (port->engine->memory_only)
        return true;
    bool adiv6 = DPIDR_IS_ADIV6(port->id);
    if (adiv6 && port->engine->wakes_itself) {
        pp_fail(err, PP_E_UNSUPPORTED, "this probe cannot address the access ports of an ADIv6 chip");
        return pp_hint(err, "use a J-Link or a CMSIS-DAP probe");
    }
    return (adiv6 ? search_tables(&search, err) : search_numbers(&search, err)) &&
           (search.done || explain_absence(&search, err));
}

bool pp_access_port_open(struct pp_debug_port *port, uint32_t number, struct pp_memory_port *opened,
                         pp_error *err)
{
    uint32_t id = 0;
    bool enabled;
    if (port->engine->first_port_only && number) {
        pp_fail(err, PP_E_UNSUPPORTED, "this probe's firmware reaches only access port 0");
        return pp_hint(err, "update its firmware");
    }
    if (port->engine->memory_only) {
        *opened = (struct pp_memory_port){0};
        return true;
    }
    bool possible = DPIDR_IS_ADIV6(port->id) ? number == BASE_ADDRESS(number) : number <= UINT8_MAX;
    if (possible && !peek(port, number, AP_FIRST_REGISTER(port->id) + AP_IDR, &id, err))
        return false;
    if (!IDR_IS_MEM_AP(id))
        return pp_fail(err, PP_E_UNSUPPORTED, "the chip has no memory access port 0x%" PRIx32, number);
    return describe(port, number, id, opened, &enabled, err);
}
