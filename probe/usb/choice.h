/* choice.h: picks one of the USB probes, and opens it with its driver. */
#pragma once
#include "probe/probe.h"
#include "probe/usb/discovery.h"

enum {
    PP_USB_SPEC_SIZE = 96
};

/* `which` is a serial number or a USB path, or NULL if there is only one probe of that kind. */
struct pp_probe *pp_jlink_open(const char *which, const struct pp_probe_options *options, pp_error *err);
struct pp_probe *pp_cmsis_dap_open(const char *which, const struct pp_probe_options *options, pp_error *err);
struct pp_probe *pp_stlink_open(const char *which, const struct pp_probe_options *options, pp_error *err);

/* Opens the only device among at least one probe. PP_E_ARGUMENT, with a list, if there are several. */
struct pp_probe *pp_usb_open_only(const struct pp_usb_probe *probes, size_t count,
                                  const struct pp_probe_options *options, pp_error *err);

/* What --probe needs to pick this one: its serial number, or its path if another has the same. */
void pp_usb_spec(const struct pp_usb_probe *probes, size_t count, size_t index, char spec[PP_USB_SPEC_SIZE]);
