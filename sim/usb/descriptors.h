/* descriptors.h: how a probe describes itself (USB 2.0, 9.4 and 9.6; HID 1.11). */
#pragma once
#include "sim/probe/usb_probe.h"

enum {
    MOST_DESCRIPTOR_BYTES = 256,
    MOST_SERIAL_CHARACTERS = 64
};

/* The device's descriptor and then the configuration's, as sysfs has them. Returns the length. */
size_t descriptors_for_sysfs(const struct probe_kind *kind, uint8_t *bytes);
/* The whole answer to a control request. False if the device stalls it. */
bool descriptors_answer(const struct probe_kind *kind, const char *serial, const uint8_t *setup,
                        uint8_t *bytes, size_t *size);
