#include "api/inventory.h"

#include <string.h>

#include "probe/drivers.h"
#include "probe/usb/choice.h"
#include "targets/catalog.h"

bool pp_inventory_targets(struct pp_buffer *out, pp_error *err)
{
    pp_buffer_printf(out, "%-12s %-46s %-9s %s\n", "FAMILY", "DESCRIPTION", "SWO PIN", "VERIFIED ON");
    for (size_t i = 0; i < pp_catalog_count(); i++) {
        struct pp_chip chip;
        if (!pp_catalog_chip(i, &chip, err))
            return false;
        pp_buffer_printf(out, "%-12s %-46s %-9s %s\n", chip.family, chip.description,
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

static void list_usb_probes(struct pp_buffer *out)
{
    struct pp_usb_probe probes[PP_MOST_USB_PROBES];
    size_t count = pp_usb_find_probes(probes);
    if (!count) {
        pp_buffer_printf(out, "No J-Link, CMSIS-DAP or ST-Link probe is plugged in.\n");
        return;
    }
    pp_buffer_printf(out, "%-34s %-8s %-9s %s\n", "PLUGGED IN", "USB PATH", "USB ID", "PRODUCT");
    for (size_t i = 0; i < count; i++) {
        const struct pp_usb_probe *probe = &probes[i];
        char spec[PP_USB_SPEC_SIZE];
        pp_usb_spec(probes, count, i, spec);
        pp_buffer_printf(out, "%-34s %-8s %04x:%04x %s%s\n", spec, probe->path, probe->vendor_id,
                         probe->product_id, probe->product,
                         probe->forbidden ? " (no permission; `probeprof doctor` gives the udev rule)" : "");
    }
}

bool pp_inventory_probes(struct pp_buffer *out, pp_error *err)
{
    (void)err;
    list_usb_probes(out);
    pp_buffer_printf(out, "\n%-22s %s\n", "--probe", "DESCRIPTION");
    pp_buffer_printf(out, "%-22s %s\n", "auto",
                     "the OpenOCD at localhost:6666 (or PROBEPROF_OPENOCD), else the one USB probe");
    for (size_t i = 0; pp_probe_driver(i); i++)
        pp_buffer_printf(out, "%-22s %s\n", pp_probe_driver(i)->usage, pp_probe_driver(i)->description);
    return true;
}

void pp_inventory_target_names(struct pp_buffer *out)
{
    struct pp_chip chip;
    for (size_t i = 0; i < pp_catalog_count() && pp_catalog_chip(i, &chip, NULL); i++) {
        pp_buffer_printf(out, " %s", chip.family);
        for (size_t part = 0; part < chip.part_count; part++)
            if (strcmp(chip.parts[part], chip.family) != 0)
                pp_buffer_printf(out, " %s", chip.parts[part]);
    }
}

void pp_inventory_probe_names(struct pp_buffer *out)
{
    pp_buffer_printf(out, " auto");
    for (size_t i = 0; pp_probe_driver(i); i++)
        pp_buffer_printf(out, " %s", pp_probe_driver(i)->name);
}
