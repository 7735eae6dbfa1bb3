/* commands.h: sends an ST-Link its commands, and makes its firmware the engine behind a debug port. */
#pragma once
#include "probe/stlink/protocol.h"
#include "probe/usb/usb.h"

struct pp_stlink_commands {
    struct pp_engine engine;
    struct pp_usb usb;
    uint8_t version[PP_STLINK_VERSION_BYTES]; /* The first reply to PP_STLINK_GET_VERSION. */
    unsigned level;                           /* See pp_stlink_level. */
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
