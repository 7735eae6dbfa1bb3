#include "api/inventory.h"

#include "probe/drivers.h"
#include "targets/catalog.h"

bool pp_inventory_targets(struct pp_buffer *out, pp_error *err)
{
    pp_buffer_printf(out, "%-12s %-36s %-8s %s\n", "FAMILY", "DESCRIPTION", "SWO PIN", "VERIFIED ON");
    for (size_t i = 0; i < pp_catalog_count(); i++) {
        struct pp_chip chip;
        if (!pp_catalog_chip(i, &chip, err))
            return false;
        pp_buffer_printf(out, "%-12s %-36s %-8s %s\n", chip.family, chip.description,
                         chip.swo_pin[0] ? chip.swo_pin : "none", chip.verified);
        for (size_t part = 0; part < chip.part_count; part++) {
            enum {
                PARTS_ON_A_LINE = 6
            };
            bool ends_line = part + 1 == chip.part_count || part % PARTS_ON_A_LINE == PARTS_ON_A_LINE - 1;
            pp_buffer_printf(out, "%*s %s%s", part % PARTS_ON_A_LINE ? 0 : 12, "", chip.parts[part],
                             ends_line ? "\n" : "");
        }
    }
    return true;
}

bool pp_inventory_probes(struct pp_buffer *out, pp_error *err)
{
    (void)err;
    pp_buffer_printf(out, "%-22s %s\n", "--probe", "DESCRIPTION");
    pp_buffer_printf(out, "%-22s %s\n", "auto",
                     "the OpenOCD at PROBEPROF_OPENOCD, or else at localhost:6666");
    for (size_t i = 0; pp_probe_driver(i); i++)
        pp_buffer_printf(out, "%-22s %s\n", pp_probe_driver(i)->usage, pp_probe_driver(i)->description);
    return true;
}
