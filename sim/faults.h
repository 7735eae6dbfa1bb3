/* faults.h: the switches that break the chip, the wires or the probe. */
#pragma once
#include "sim/support.h"

enum fault {
    FAULT_NO_TARGET,
    FAULT_LOW_VOLTAGE,
    FAULT_SWD_WAIT,
    FAULT_SWD_BUSY,
    FAULT_SWD_STALL,
    FAULT_SWD_PARITY,
    FAULT_MAX_WIRE_HZ,
    FAULT_LOCKED,
    FAULT_SWO_OPEN,
    FAULT_NO_NRZ,
    FAULT_NO_SWO_PROBE,
    FAULT_LOCKED_DWT,
    FAULT_READ_PROTECTED,
    FAULT_STUCK_REGISTER,
    FAULT_LEFTOVER_STATE,
    FAULT_TRACE_CLOCK_DIVIDER,
    FAULT_FORMATTER_STUCK_ON,
    FAULT_MANCHESTER_STUCK,
    FAULT_SWO_DROP,
    FAULT_SWO_CORRUPT,
    FAULT_PROBE_BUFFER_REPEAT,
    FAULT_SLEEP_STOPS_CLOCK,
    FAULT_SLEEP_READS_ZERO,
    FAULT_PCSR_ZERO,
    FAULT_PCSR_SLEEP_ONES,
    FAULT_LOST_EXITS,
    FAULT_LATE_STAMPS,
    FAULT_STAMP_WRAP_OVERFLOW,
    FAULT_CHIP_ID,
    FAULT_CLONE,
    FAULT_UNKNOWN_CHIP,
    FAULT_USB_NO_PERMISSION,
    FAULT_USB_BUSY,
    FAULT_USB_SHORT_REPLY,
    FAULT_USB_GARBAGE_REPLY,
    FAULT_USB_STALL,
    FAULT_USB_STALE_REPLIES,
    FAULT_USB_EMPTY_PACKETS,
    FAULT_USB_NO_QUEUE,
    FAULT_USB_UNPLUG,
    FAULT_COUNT
};

struct fault_kind {
    const char *name;
    const char *value_name; /* NULL for a plain switch */
    const char *effect;
};

extern const struct fault_kind fault_kinds[FAULT_COUNT];

bool fault_find(const char *name, enum fault *fault, struct sim_error *err);
/* Parse NAME or NAME=VALUE. The value is never 0, which means off. A register is its number + 1. */
bool fault_parse(const char *text, enum fault *fault, uint32_t *value, struct sim_error *err);
