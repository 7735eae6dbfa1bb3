/* commands.h: an ST-Link's commands, and its firmware as the engine behind a debug port. */
#pragma once
#include "probe/adi/engine.h"
#include "probe/probe.h"
#include "probe/usb/usb.h"

enum {
    PP_STLINK_COMMAND_BYTES = 16,
    PP_STLINK_GET_VERSION = 0xF1,
    PP_STLINK_VERSION_BYTES = 6,
    PP_STLINK_DEBUG = 0xF2, /* The first byte of most commands. */
    PP_STLINK_LEAVE_DEBUG = 0x21,
    PP_STLINK_OK = 0x80,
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

struct pp_stlink_commands {
    struct pp_engine engine;
    struct pp_usb usb;
    uint8_t version[PP_STLINK_VERSION_BYTES]; /* The first reply to PP_STLINK_GET_VERSION. */
    unsigned level;                           /* The V2 release whose features this firmware has. */
    bool in_debug_mode;
    unsigned entries; /* Into debug mode. */
    bool port_is_open[UINT8_MAX + 1];
    uint8_t data[4 * PP_PROBE_MOST_WORDS];
};

/* `reply_size` may be 0. */
bool pp_stlink_command(struct pp_stlink_commands *commands, const uint8_t command[PP_STLINK_COMMAND_BYTES],
                       uint8_t *reply, size_t reply_size, pp_error *err);

/* Replies have no header, so garbage shows only when the version does not come back the same. */
bool pp_stlink_check_replies(struct pp_stlink_commands *commands, pp_error *err);

bool pp_stlink_leave_debug_mode(struct pp_stlink_commands *commands, pp_error *err);

/* Once `level` is known. */
void pp_stlink_start_engine(struct pp_stlink_commands *commands);
