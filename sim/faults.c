#include "sim/faults.h"

#include <string.h>
#include <strings.h>

#include "sim/chip/identity.h"
#include "sim/chip/registers.h"

const struct fault_kind fault_kinds[FAULT_COUNT] = {
    [FAULT_NO_TARGET] = {"no-target", NULL, "nothing answers on SWD, and SWO is silent"},
    [FAULT_LOW_VOLTAGE] = {"low-voltage", NULL, "the probe measures 1.2 V"},
    [FAULT_SWD_WAIT] = {"swd-wait", "N", "every Nth access port transfer gets WAIT"},
    [FAULT_SWD_BUSY] = {"swd-busy", NULL, "what follows an access port write gets one WAIT"},
    [FAULT_SWD_STALL] = {"swd-stall", "N", "a transfer is stuck for N WAITs, or until it is aborted"},
    [FAULT_SWD_PARITY] = {"swd-parity", "N", "every Nth SWD read has a wrong bit"},
    [FAULT_MAX_WIRE_HZ] = {"max-wire-hz", "N", "above this clock, one SWD transfer in four is damaged"},
    [FAULT_LOCKED] = {"locked", NULL, "the debug port answers, but memory is out of reach"},
    [FAULT_SWO_OPEN] = {"swo-open", NULL, "the SWO pin is not wired to the probe"},
    [FAULT_NO_NRZ] = {"no-nrz", NULL, "the TPIU has only Manchester coding"},
    [FAULT_NO_SWO_PROBE] = {"no-swo-probe", NULL, "the probe refuses to capture SWO"},
    [FAULT_LOCKED_DWT] = {"locked-dwt", NULL, "the DWT ignores writes until it is unlocked"},
    [FAULT_READ_PROTECTED] = {"read-protected", NULL, "the debugger's reads of flash fault"},
    [FAULT_STUCK_REGISTER] = {"stuck-register", "NAME", "writes to this register do not take"},
    [FAULT_LEFTOVER_STATE] = {"leftover-state", NULL, "another tool has left trace and capture running"},
    [FAULT_TRACE_CLOCK_DIVIDER] = {"trace-clock-divider", "N", "the trace clock is the core clock / N"},
    [FAULT_FORMATTER_STUCK_ON] = {"formatter-stuck-on", NULL, "TPIU frames cannot be turned off"},
    [FAULT_MANCHESTER_STUCK] = {"manchester-stuck", NULL, "the pin is Manchester whatever SPPR says"},
    [FAULT_SWO_DROP] = {"swo-drop", "N", "one SWO byte in N is lost"},
    [FAULT_SWO_CORRUPT] = {"swo-corrupt", "N", "one SWO byte in N is altered"},
    [FAULT_PROBE_BUFFER_REPEAT] = {"probe-buffer-repeat", NULL, "the probe repeats 64 bytes in every 4096"},
    [FAULT_SLEEP_STOPS_CLOCK] = {"sleep-stops-clock", NULL, "CYCCNT and samples always stop in sleep"},
    [FAULT_SLEEP_READS_ZERO] = {"sleep-reads-zero", NULL, "flash and RAM read as 0 in sleep"},
    [FAULT_PCSR_ZERO] = {"pcsr-zero", NULL, "DWT_PCSR is not fitted"},
    [FAULT_PCSR_SLEEP_ONES] = {"pcsr-sleep-ones", NULL, "DWT_PCSR reads 0xFFFFFFFF in sleep"},
    [FAULT_LOST_EXITS] = {"lost-exits", "N", "every Nth exception exit packet is lost without a sign"},
    [FAULT_LATE_STAMPS] = {"late-stamps", "N", "every Nth timestamp is 200 cycles late, and marked so"},
    [FAULT_STAMP_WRAP_OVERFLOW] = {"stamp-wrap-overflow", NULL, "a full timestamp counter sends an overflow"},
    [FAULT_CHIP_ID] = {"chip-id", "ID", "the chip identifies itself as another STM32"},
    [FAULT_CLONE] = {"clone", NULL, "the chip identifies itself as a GD32F103"},
    [FAULT_UNKNOWN_CHIP] = {"unknown-chip", NULL, "the chip is a Cortex-M3 of an unlisted vendor"},
    [FAULT_USB_NO_PERMISSION] = {"usb-no-permission", NULL, "the USB probe cannot be opened"},
    [FAULT_USB_BUSY] = {"usb-busy", NULL, "another program holds the USB probe"},
    [FAULT_USB_SHORT_REPLY] = {"usb-short-reply", NULL, "each reply loses its second half"},
    [FAULT_USB_GARBAGE_REPLY] = {"usb-garbage-reply", NULL, "each reply is random bytes"},
    [FAULT_USB_STALL] = {"usb-stall", NULL, "the USB probe takes commands and never replies"},
    [FAULT_USB_STALE_REPLIES] = {"usb-stale-replies", NULL, "an earlier program has left replies unread"},
    [FAULT_USB_EMPTY_PACKETS] = {"usb-empty-packets", NULL, "an empty packet follows a full CMSIS-DAP reply"},
    [FAULT_USB_NO_QUEUE] = {"usb-no-queue", NULL, "a CMSIS-DAP command is lost while a reply is unread"},
    [FAULT_USB_UNPLUG] = {"usb-unplug", NULL, "the USB cable is out"},
};

static bool find_prefix(const char *name, size_t length, enum fault *fault, struct sim_error *err)
{
    for (*fault = 0; *fault < FAULT_COUNT; ++*fault) {
        const char *known = fault_kinds[*fault].name;
        if (strlen(known) == length && strncasecmp(known, name, length) == 0)
            return true;
    }
    return sim_fail(err, "there is no fault called '%.*s'; --help lists them", (int)smaller(length, 60),
                    name);
}

bool fault_find(const char *name, enum fault *fault, struct sim_error *err)
{
    return find_prefix(name, strlen(name), fault, err);
}

static bool parse_register(const char *name, uint32_t *value, struct sim_error *err)
{
    *value = register_named(name) + 1;
    return *value <= REG_COUNT ||
           sim_fail(err, "there is no register called '%.60s'; use a name such as TPIU_ACPR", name);
}

bool fault_parse(const char *text, enum fault *fault, uint32_t *value, struct sim_error *err)
{
    size_t length = strcspn(text, "=");
    if (!find_prefix(text, length, fault, err))
        return false;
    const struct fault_kind *kind = &fault_kinds[*fault];
    *value = 1;
    if (!kind->value_name)
        return text[length] == '\0' || sim_fail(err, "%s takes no value", kind->name);
    if (text[length] == '\0')
        return sim_fail(err, "%s needs a value: %s=%s", kind->name, kind->name, kind->value_name);

    const char *given = text + length + 1;
    if (*fault == FAULT_STUCK_REGISTER)
        return parse_register(given, value, err);
    uint64_t number;
    if (!sim_parse_number(given, 1, UINT32_MAX, &number))
        return sim_fail(err, "%s needs a whole number above 0, not '%.60s'", kind->name, given);
    *value = (uint32_t)number;
    if (*fault == FAULT_CHIP_ID && !identity_find(*value))
        return sim_fail(err, "chip-id must be 0x410, 0x411, 0x413, 0x414, 0x415, 0x419 or 0x422");
    return true;
}
