#include "probe/usb/choice.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "probe/cmsis_dap/cmsis_dap.h"
#include "probe/jlink/jlink.h"
#include "probe/native/native.h"
#include "probe/stlink/stlink.h"
#include "probe/traffic.h"

/* A J-Link's number is printed on it without the zeros that it has on USB. */
static const char *serial_of(const struct pp_usb_probe *probe, const char *serial)
{
    return probe->kind == PP_USB_JLINK ? serial + strspn(serial, "0") : serial;
}

static bool has_serial(const struct pp_usb_probe *probe, const char *serial)
{
    return strcasecmp(serial_of(probe, probe->serial), serial_of(probe, serial)) == 0;
}

void pp_usb_spec(const struct pp_usb_probe *probes, size_t count, size_t index, char spec[PP_USB_SPEC_SIZE])
{
    const struct pp_usb_probe *probe = &probes[index];
    const char *serial = serial_of(probe, probe->serial);
    bool telling = serial[0] && !strpbrk(serial, " ?");
    for (size_t i = 0; i < count; i++)
        telling = telling && (i == index || probes[i].kind != probe->kind || !has_serial(&probes[i], serial));
    snprintf(spec, PP_USB_SPEC_SIZE, "%s:%s", pp_usb_kind_name(probe->kind), telling ? serial : probe->path);
}

static void list_specs(const struct pp_usb_probe *probes, size_t count, struct pp_buffer *list)
{
    for (size_t i = 0; i < count; i++) {
        char spec[PP_USB_SPEC_SIZE];
        pp_usb_spec(probes, count, i, spec);
        pp_buffer_printf(list, "%s%s", i ? ", " : "", spec);
    }
}

static struct pp_probe *open_probe(const struct pp_usb_probe *probe, const struct pp_probe_options *options,
                                   pp_error *err)
{
    static struct pp_adapter *(*const drivers[])(const struct pp_usb_probe *, bool, pp_error *) = {
        [PP_USB_JLINK] = pp_jlink_adapter,
        [PP_USB_CMSIS_DAP] = pp_cmsis_dap_adapter,
        [PP_USB_STLINK] = pp_stlink_adapter,
    };
    struct pp_usb_probe logged = *probe;
    logged.traffic = options->traffic;
    pp_traffic_note(options->traffic, "usb: %04x:%04x %s, %s speed, %s interface %u, packets of %u bytes",
                    probe->vendor_id, probe->product_id, probe->product, probe->high_speed ? "high" : "full",
                    probe->interface.hid ? "HID" : "bulk", probe->interface.number,
                    probe->interface.packet_bytes);
    struct pp_adapter *adapter = drivers[probe->kind](&logged, options->jtag_only, err);
    if (!adapter)
        return NULL;
    if (adapter->engine)
        adapter->engine->traffic = options->traffic;
    snprintf(adapter->info.identity, sizeof adapter->info.identity, "usb %04x:%04x %s at %s",
             probe->vendor_id, probe->product_id, probe->serial, probe->path);
    return pp_native_open(adapter, options, err);
}

struct pp_probe *pp_usb_open_only(const struct pp_usb_probe *probes, size_t count,
                                  const struct pp_probe_options *options, pp_error *err)
{
    if (strcmp(probes[0].path, probes[count - 1].path) == 0) {
        /* A J-Link that libjaylink does not know may also speak CMSIS-DAP. */
        pp_error cause;
        struct pp_probe *probe = open_probe(&probes[0], options, &cause);
        if (!probe && count > 1 && cause.code == PP_E_UNSUPPORTED)
            return open_probe(&probes[1], options, err);
        if (!probe)
            pp_pass_on(err, &cause);
        return probe;
    }
    struct pp_buffer list = {0};
    list_specs(probes, count, &list);
    pp_fail(err, PP_E_ARGUMENT, "several probes are plugged in: %s", pp_buffer_text(&list));
    pp_hint(err, "choose one with --probe; `probeprof list probes` describes them");
    pp_buffer_free(&list);
    return NULL;
}

static struct pp_probe *open_kind(enum pp_usb_kind kind, const char *which,
                                  const struct pp_probe_options *options, pp_error *err)
{
    struct pp_usb_probe all[PP_MOST_USB_PROBES];
    struct pp_usb_probe matches[PP_MOST_USB_PROBES];
    size_t count = pp_usb_find_probes(all);
    size_t match_count = 0;
    bool any = !which || !which[0];
    for (size_t i = 0; i < count; i++)
        if (all[i].kind == kind && (any || has_serial(&all[i], which) || strcmp(all[i].path, which) == 0))
            matches[match_count++] = all[i];
    if (match_count)
        return pp_usb_open_only(matches, match_count, options, err);

    struct pp_buffer list = {0};
    list_specs(all, count, &list);
    pp_fail(err, PP_E_PROBE, "no %s probe%s%s is plugged in", pp_usb_kind_name(kind),
            any ? "" : " with the serial number or USB path ", any ? "" : which);
    if (count)
        pp_hint(err, "these are: %s", pp_buffer_text(&list));
    else
        pp_hint(err,
                "plug it in, with a cable that carries data; `probeprof list probes` shows what is found");
    pp_buffer_free(&list);
    return NULL;
}

struct pp_probe *pp_jlink_open(const char *which, const struct pp_probe_options *options, pp_error *err)
{
    return open_kind(PP_USB_JLINK, which, options, err);
}

struct pp_probe *pp_cmsis_dap_open(const char *which, const struct pp_probe_options *options, pp_error *err)
{
    return open_kind(PP_USB_CMSIS_DAP, which, options, err);
}

struct pp_probe *pp_stlink_open(const char *which, const struct pp_probe_options *options, pp_error *err)
{
    return open_kind(PP_USB_STLINK, which, options, err);
}
