#include "targets/k3/layout.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "targets/k3/registers.h"

enum {
    POWER_PORT = 3, /* A write to it can reset the chip. */
    ADDRESS_BITS = 48,
};

static bool read_address(const char *value, unsigned bits, uint32_t alignment, uint64_t *address,
                         pp_error *err)
{
    char *end;
    *address = strtoull(value, &end, 16);
    return (isdigit((unsigned char)*value) && !*end && *address && !(*address >> bits) &&
            *address % alignment == 0) ||
           pp_fail(err, PP_E_FORMAT,
                   "'%s' is not a hexadecimal address of up to %u bits, and a multiple of 0x%x", value, bits,
                   alignment);
}

static bool read_port(const char *value, uint32_t *port, pp_error *err)
{
    return (pp_parse_u32(value, port) && *port <= UINT8_MAX && *port != POWER_PORT) ||
           pp_fail(err, PP_E_FORMAT, "'%s' is not a memory access port: 0 to 255, but not the power port, %d",
                   value, POWER_PORT);
}

static bool take_chip_key(struct pp_k3_layout *layout, const char *key, const char *value, pp_error *err)
{
    if (strcmp(key, "apb_port") == 0)
        return read_port(value, &layout->apb_port, err);
    if (strcmp(key, "axi_port") == 0)
        return read_port(value, &layout->axi_port, err);
    if (strcmp(key, "id_address") == 0)
        return read_address(value, ADDRESS_BITS, 4, &layout->id_address, err);
    if (strcmp(key, "fastest_clock") == 0)
        return pp_parse_hz(value, &layout->fastest_hz) ||
               pp_fail(err, PP_E_FORMAT, "'%s' is not a frequency such as 1GHz", value);
    pp_fail(err, PP_E_FORMAT, "unknown key");
    return pp_hint(err, "the keys are apb_port, axi_port, id_address and fastest_clock");
}

static struct pp_k3_site *find_site(struct pp_k3_layout *layout, const char *name, pp_error *err)
{
    struct pp_k3_site *site = layout->sites;
    while (site < layout->sites + layout->site_count && strcmp(site->name, name) != 0)
        site++;
    if (site < layout->sites + layout->site_count)
        return site;
    if (strlen(name) >= sizeof site->name || name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_")]) {
        pp_fail(err, PP_E_FORMAT, "a block's name is up to %zu letters, digits and _", sizeof site->name - 1);
        return NULL;
    }
    if (layout->site_count == PP_COUNT(layout->sites)) {
        pp_fail(err, PP_E_FORMAT, "too many blocks: the limit is %zu", layout->site_count);
        return NULL;
    }
    layout->site_count++;
    snprintf(site->name, sizeof site->name, "%s", name);
    return site;
}

static bool take_key(void *context, const char *section, const char *key, const char *value, pp_error *err)
{
    const char *name = section + strlen("k3");
    name += strspn(name, " \t");
    if (!*name)
        return take_chip_key(context, key, value, err);
    struct pp_k3_site *site = find_site(context, name, err);
    if (!site)
        return false;
    if (strcmp(key, "address") == 0)
        return read_address(value, ADDRESS_BITS, CTSET_SIZE, &site->address, err);
    if (strcmp(key, "apb_address") != 0) {
        pp_fail(err, PP_E_FORMAT, "unknown key");
        return pp_hint(err, "the keys are address and apb_address");
    }
    uint64_t address;
    bool ok = read_address(value, 32, CTSET_SIZE, &address, err);
    site->apb_address = (uint32_t)address;
    return ok;
}

bool pp_k3_layout_read(struct pp_k3_layout *layout, const struct pp_chip *chip, pp_error *err)
{
    *layout = (struct pp_k3_layout){.apb_port = UINT32_MAX, .axi_port = UINT32_MAX};
    if (!pp_chip_read_own_keys(chip, take_key, layout, err))
        return false;
    if (layout->apb_port > UINT8_MAX || layout->axi_port > UINT8_MAX || !layout->fastest_hz)
        return pp_fail(err, PP_E_FORMAT,
                       "the file of the %s needs apb_port, axi_port and fastest_clock in [k3]", chip->family);
    return layout->site_count ||
           pp_fail(err, PP_E_FORMAT, "the file of the %s has no counter block, such as [k3 dsp0]",
                   chip->family);
}
