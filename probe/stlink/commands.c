#include "probe/stlink/commands.h"

#include <inttypes.h>
#include <string.h>

#include "base/array.h"
#include "base/bytes.h"
#include "probe/adi/registers.h"
#include "probe/cortex_m.h"
#include "probe/traffic.h"

enum {
    READ_WORDS = 0x07,
    WRITE_WORDS = 0x08,
    WRITE_BYTES = 0x0D,
    ENTER = 0x30,
    ENTER_SWD_WITHOUT_RESET = 0xA3,
    WRITE_WORD = 0x35,
    READ_WORD = 0x36,
    SHORT_STATUS = 0x3B,
    READ_REGISTER = 0x45,
    WRITE_REGISTER = 0x46,
    WRITE_HALF_WORDS = 0x48,
    OPEN_PORT = 0x4B,
    CLOSE_PORT = 0x4C,
};

static struct pp_stlink_commands *commands_of(struct pp_engine *engine)
{
    return (struct pp_stlink_commands *)engine;
}

/* A block comes before its status, and after a bad status the rest may be left over from an earlier read. */
static size_t bytes_to_log(const struct pp_usb *usb, const uint8_t *command, const uint8_t *reply,
                           size_t size)
{
    if (command[0] != PP_STLINK_DEBUG)
        return size;
    if (command[1] == READ_WORDS || command[1] == PP_STLINK_READ_REPEATEDLY)
        return 0;
    bool has_word = command[1] == READ_WORD || command[1] == READ_REGISTER;
    return has_word && reply[0] == PP_STLINK_OK && !pp_traffic_conceals(usb->probe.traffic) ? size : 2;
}

bool pp_stlink_command(struct pp_stlink_commands *commands, const uint8_t command[PP_STLINK_COMMAND_BYTES],
                       uint8_t *reply, size_t reply_size, pp_error *err)
{
    struct pp_usb *usb = &commands->usb;
    if (!pp_usb_write(usb, usb->probe.interface.out, command, PP_STLINK_COMMAND_BYTES, err) ||
        (reply_size && !pp_usb_read(usb, usb->probe.interface.in, reply, reply_size, err)))
        return false;
    if (reply_size)
        pp_traffic_bytes(usb->probe.traffic, "usb <", reply, reply_size,
                         bytes_to_log(usb, command, reply, reply_size));
    return true;
}

bool pp_stlink_check_replies(struct pp_stlink_commands *commands, pp_error *err)
{
    const uint8_t command[PP_STLINK_COMMAND_BYTES] = {PP_STLINK_GET_VERSION};
    uint8_t reply[PP_STLINK_VERSION_BYTES];
    if (!pp_stlink_command(commands, command, reply, sizeof reply, err))
        return false;
    /* The last two bytes are the product ID, which need not be the same in every mode. */
    return memcmp(reply, commands->version, 4) == 0 || pp_usb_fail_malformed(&commands->usb.probe, err);
}

/* For a reply that begins with a status. One of 8 bytes has a word after it, which goes to `value`. */
static enum pp_outcome ask(struct pp_stlink_commands *commands, const uint8_t *command, size_t reply_size,
                           uint32_t *value, pp_error *err)
{
    uint8_t reply[PP_STLINK_LONG_STATUS_BYTES];
    if (!pp_stlink_command(commands, command, reply, reply_size, err))
        return PP_OUTCOME_ERROR;
    if (value && reply[0] == PP_STLINK_OK)
        *value = pp_get_le32(reply + 4);
    return pp_stlink_outcome(reply[0]);
}

static enum pp_outcome open_port(struct pp_stlink_commands *commands, uint32_t port, pp_error *err)
{
    if (port == PP_DEBUG_PORT || commands->level < PP_STLINK_OPENS_PORTS || commands->port_is_open[port])
        return PP_OUTCOME_OK;
    const uint8_t command[PP_STLINK_COMMAND_BYTES] = {PP_STLINK_DEBUG, OPEN_PORT, (uint8_t)port};
    uint8_t reply[2];
    if (!pp_stlink_command(commands, command, reply, sizeof reply, err))
        return PP_OUTCOME_ERROR;
    commands->port_is_open[port] = reply[0] == PP_STLINK_OK;
    if (reply[0] != PP_STLINK_BAD_PORT)
        return pp_stlink_outcome(reply[0]);
    pp_fail(err, PP_E_UNSUPPORTED, "the ST-Link refuses to open access port %" PRIu32, port);
    pp_hint(err, "a V3, or a V2 with recent firmware, may serve only ST's chips; use a J-Link or a CMSIS-DAP "
                 "probe");
    return PP_OUTCOME_ERROR;
}

static enum pp_outcome access_register(struct pp_engine *engine, uint32_t port, uint32_t offset, bool read,
                                       uint32_t *value, pp_error *err)
{
    struct pp_stlink_commands *commands = commands_of(engine);
    uint8_t command[PP_STLINK_COMMAND_BYTES] = {PP_STLINK_DEBUG, read ? READ_REGISTER : WRITE_REGISTER};
    pp_put_le16(command + 2, (uint16_t)port);
    pp_put_le16(command + 4, (uint16_t)offset);
    pp_put_le32(command + 6, read ? 0 : *value);
    /* A search reads the ID of ports that are absent or are no MEM-AP, and needs none opened for that. */
    enum pp_outcome outcome = offset == AP_IDR ? PP_OUTCOME_OK : open_port(commands, port, err);
    return outcome == PP_OUTCOME_OK ? ask(commands, command, read ? 8 : 2, read ? value : NULL, err)
                                    : outcome;
}

bool pp_stlink_leave_debug_mode(struct pp_stlink_commands *commands, pp_error *err)
{
    const uint8_t command[PP_STLINK_COMMAND_BYTES] = {PP_STLINK_DEBUG, PP_STLINK_LEAVE_DEBUG};
    bool was_in = commands->in_debug_mode;
    bool ok = true;
    commands->in_debug_mode = false;
    /* Early releases answer this with a wrong status. */
    for (size_t port = 0; port < PP_COUNT(commands->port_is_open); port++) {
        const uint8_t close[PP_STLINK_COMMAND_BYTES] = {PP_STLINK_DEBUG, CLOSE_PORT, (uint8_t)port};
        if (ok && commands->port_is_open[port])
            ok = ask(commands, close, 2, NULL, err) != PP_OUTCOME_ERROR;
        commands->port_is_open[port] = false;
    }
    return ok && (!was_in || pp_stlink_command(commands, command, NULL, 0, err));
}

static enum pp_outcome connect_port(struct pp_engine *engine, enum pp_swd_wake from, uint32_t target_select,
                                    uint32_t *id, pp_error *err)
{
    (void)from;
    (void)target_select;
    struct pp_stlink_commands *commands = commands_of(engine);
    const uint8_t command[PP_STLINK_COMMAND_BYTES] = {PP_STLINK_DEBUG, ENTER, ENTER_SWD_WITHOUT_RESET};
    uint32_t clear = ABORT_CLEAR_ALL;
    if (!pp_stlink_leave_debug_mode(commands, err))
        return PP_OUTCOME_ERROR;
    commands->in_debug_mode = true;
    commands->entries++;
    *id = 0;
    enum pp_outcome outcome = ask(commands, command, 2, NULL, err);
    if (outcome == PP_OUTCOME_FAULT) /* No bus has been accessed yet. */
        outcome = PP_OUTCOME_SILENT;
    if (outcome == PP_OUTCOME_OK && !engine->memory_only)
        outcome = access_register(engine, PP_DEBUG_PORT, DP_DPIDR, true, id, err);
    if (outcome == PP_OUTCOME_OK && !engine->memory_only)
        outcome = access_register(engine, PP_DEBUG_PORT, DP_ABORT, false, &clear, err);
    if (outcome != PP_OUTCOME_OK && outcome != PP_OUTCOME_ERROR && !pp_stlink_check_replies(commands, err))
        return PP_OUTCOME_ERROR;
    return outcome;
}

/* A block carries no status of its own, so that is asked for after it. */
static enum pp_outcome move_block(struct pp_stlink_commands *commands, uint8_t code,
                                  const struct pp_mem_ap *port, uint32_t address, size_t size, pp_error *err)
{
    struct pp_usb *usb = &commands->usb;
    bool reads = code == READ_WORDS || code == PP_STLINK_READ_REPEATEDLY;
    bool long_status = commands->level >= PP_STLINK_LONG_STATUS;
    const uint8_t status[PP_STLINK_COMMAND_BYTES] = {PP_STLINK_DEBUG,
                                                     long_status ? PP_STLINK_GET_LONG_STATUS : SHORT_STATUS};
    uint8_t command[PP_STLINK_COMMAND_BYTES] = {PP_STLINK_DEBUG, code};
    /* The port's number takes the place of CSW's lowest byte. */
    if (commands->level >= PP_STLINK_REPEATED_READS)
        pp_put_le32(command + 8, port->control | port->number);
    pp_put_le32(command + 2, address);
    pp_put_le16(command + 6, (uint16_t)size);
    if (!pp_stlink_command(commands, command, commands->data, reads ? size : 0, err) ||
        (!reads && !pp_usb_write(usb, usb->probe.interface.out, commands->data, size, err)))
        return PP_OUTCOME_ERROR;
    return ask(commands, status, long_status ? PP_STLINK_LONG_STATUS_BYTES : 2, NULL, err);
}

/* The commands for one word save a round trip, but name no port and carry no CSW, so that they may miss what
 * is in a data cache. The core's own registers are never there. */
static bool word_command_serves(const struct pp_mem_ap *port, uint32_t address)
{
    return port->number == 0 && (!(port->control & CSW_AHB_CACHEABLE) || address >= PP_SYSTEM_SPACE);
}

static enum pp_outcome read_memory(struct pp_engine *engine, const struct pp_mem_ap *port,
                                   const struct pp_read *read, size_t *done, pp_error *err)
{
    struct pp_stlink_commands *commands = commands_of(engine);
    uint32_t address = pp_read_address(read, 0);
    bool in_block = read->step || (!read->addresses && commands->level >= PP_STLINK_REPEATED_READS);
    size_t count = in_block ? read->count : 1;
    enum pp_outcome outcome = open_port(commands, port->number, err);
    if (outcome == PP_OUTCOME_OK && count == 1 && word_command_serves(port, address)) {
        uint8_t command[PP_STLINK_COMMAND_BYTES] = {PP_STLINK_DEBUG, READ_WORD};
        pp_put_le32(command + 2, address);
        outcome = ask(commands, command, 8, read->words, err);
    } else if (outcome == PP_OUTCOME_OK) {
        uint8_t code = read->step || count == 1 ? READ_WORDS : PP_STLINK_READ_REPEATEDLY;
        outcome = move_block(commands, code, port, address, 4 * count, err);
        for (size_t i = 0; outcome == PP_OUTCOME_OK && i < count; i++)
            read->words[i] = pp_get_le32(commands->data + 4 * i);
    }
    *done = outcome == PP_OUTCOME_OK ? count : 0;
    return outcome;
}

static enum pp_outcome write_memory(struct pp_engine *engine, const struct pp_mem_ap *port, uint32_t address,
                                    uint32_t value, unsigned size, pp_error *err)
{
    struct pp_stlink_commands *commands = commands_of(engine);
    if (size == 2 && commands->level < PP_STLINK_HALF_WORDS) {
        pp_fail(err, PP_E_UNSUPPORTED, "this ST-Link's firmware is too old to write half a word");
        return PP_OUTCOME_ERROR;
    }
    enum pp_outcome outcome = open_port(commands, port->number, err);
    if (outcome != PP_OUTCOME_OK)
        return outcome;
    if (size == 4 && word_command_serves(port, address)) {
        uint8_t command[PP_STLINK_COMMAND_BYTES] = {PP_STLINK_DEBUG, WRITE_WORD};
        pp_put_le32(command + 2, address);
        pp_put_le32(command + 6, value);
        return ask(commands, command, 2, NULL, err);
    }
    pp_put_le32(commands->data, value);
    uint8_t code = size == 1 ? WRITE_BYTES : size == 2 ? WRITE_HALF_WORDS : WRITE_WORDS;
    return move_block(commands, code, port, address, size, err);
}

void pp_stlink_start_engine(struct pp_stlink_commands *commands)
{
    static const struct pp_engine_ops operations = {connect_port, access_register, read_memory, write_memory,
                                                    NULL};
    commands->engine = (struct pp_engine){
        .ops = &operations,
        .wakes_itself = true,
        .memory_only = commands->level < PP_STLINK_REGISTERS,
        .first_port_only = commands->level < PP_STLINK_REPEATED_READS,
    };
}
