/* protocol.h: an ST-Link's commands and what its replies mean, on USB or through OpenOCD. */
#pragma once
#include "probe/adi/engine.h"
#include "probe/probe.h"

enum {
    PP_STLINK_COMMAND_BYTES = 16,

    PP_STLINK_GET_VERSION = 0xF1,
    PP_STLINK_DEBUG = 0xF2, /* The first byte of most commands. */
    PP_STLINK_GET_VOLTAGE = 0xF7,
    PP_STLINK_GET_VERSION_V3 = 0xFB,
    PP_STLINK_LEAVE_DEBUG = 0x21,
    PP_STLINK_GET_LONG_STATUS = 0x3E,
    PP_STLINK_READ_REPEATEDLY = 0x54,

    PP_STLINK_VERSION_BYTES = 6,
    PP_STLINK_VERSION_V3_BYTES = 12,
    PP_STLINK_VOLTAGE_BYTES = 8,
    PP_STLINK_LONG_STATUS_BYTES = 12,

    PP_STLINK_OK = 0x80,
    PP_STLINK_BAD_PORT = 0x1D,
};

/* The V2 firmware release (the number after J) that brought each. */
enum pp_stlink_feature {
    PP_STLINK_TRACE_AND_VOLTAGE = 13,
    PP_STLINK_LONG_STATUS = 15,
    PP_STLINK_CLOCK = 22,
    PP_STLINK_REGISTERS = 24,
    PP_STLINK_HALF_WORDS = 26,
    PP_STLINK_OPENS_PORTS = 28,
    PP_STLINK_REPEATED_READS = 32, /* With other access ports, and banked registers. */
};

struct pp_stlink_version {
    unsigned major;
    unsigned release; /* 0 on a V2 whose firmware is for STM8 only. */
};

/* With a `major` of 3 or more, only the second reply has the release. */
struct pp_stlink_version pp_stlink_version(const uint8_t reply[PP_STLINK_VERSION_BYTES]);
struct pp_stlink_version pp_stlink_version_v3(const uint8_t reply[PP_STLINK_VERSION_V3_BYTES]);

/* The V2 release whose features this firmware has. */
unsigned pp_stlink_level(struct pp_stlink_version version);

/* Fills in the name, whether it can repeat a read, and the advice. */
void pp_stlink_describe(struct pp_stlink_version version, struct pp_probe_info *info);
void pp_stlink_note_voltage(const uint8_t reply[PP_STLINK_VOLTAGE_BYTES], struct pp_probe_info *info);

enum pp_outcome pp_stlink_outcome(uint8_t status);
