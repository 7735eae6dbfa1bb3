#include "sim/probe/stlink.h"

#include <ctype.h>
#include <string.h>

#define AIRCR 0xE000ED0CU
#define DCRSR 0xE000EDF4U
#define DCRDR 0xE000EDF8U

enum {
    GET_VERSION = 0xF1,
    DEBUG_COMMAND = 0xF2,
    LEAVE_BOOT_LOADER = 0xF3,
    GET_MODE = 0xF5,
    GET_VOLTAGE = 0xF7,
    GET_VERSION_V3 = 0xFB
};
enum {
    STATUS_OK = 0x80,
    STATUS_FAILED = 0x81,
    STATUS_NO_TARGET = 0x09,
    STATUS_AP_WAIT = 0x10,
    STATUS_AP_FAULT = 0x11,
    STATUS_AP_PARITY = 0x13,
    STATUS_DP_ERROR = 0x16,
    STATUS_WRITE_DATA_ERROR = 0x18,
    STATUS_UNKNOWN_COMMAND = 0x42,
};
enum {
    BATCH_ADDRESS = 1,
    BATCH_WRITE = 2,
    BATCH_READ = 3,
    BATCH_AP = 5
};
enum {
    PORT_DP = 0xFFFF,
    V2_MOST_BAUD = 2250000,
    V3_MOST_BAUD = 24000000,
    ABSENT = 64
};

static const uint32_t v3_speeds_khz[] = {24000, 8000, 3300, 1000, 200, 50, 5};

struct debug_command {
    uint8_t code;
    uint8_t since_v2, since_v3; /* the first J version that has it */
    /* A block transfer has these three, and any other command has the last two. */
    uint8_t access_bytes;
    bool writes, increments;
    uint8_t reply_bytes;
    void (*run)(struct stlink *stlink, const uint8_t *arguments, uint8_t *data);
};

bool stlink_parse_version(const char *text, struct stlink_version *version)
{
    uint64_t jtag;
    if (toupper((unsigned char)text[0]) != 'V' || (text[1] != '2' && text[1] != '3') ||
        toupper((unsigned char)text[2]) != 'J' || !sim_parse_number(text + 3, 1, ABSENT - 1, &jtag))
        return false;
    *version = (struct stlink_version){(unsigned)(text[1] - '0'), (unsigned)jtag};
    return true;
}

uint16_t stlink_pid(const struct stlink *stlink)
{
    return stlink->product_id ? stlink->product_id : stlink->version.hardware == 3 ? 0x374F : 0x3748;
}

static uint8_t status_of(enum ack ack)
{
    return ack == ACK_OK           ? STATUS_OK
           : ack == ACK_WAIT       ? STATUS_AP_WAIT
           : ack == ACK_FAULT      ? STATUS_AP_FAULT
           : ack == ACK_BAD_PARITY ? STATUS_AP_PARITY
                                   : STATUS_DP_ERROR;
}

static uint8_t access_memory(struct stlink *stlink, struct memory_run run, bool write, uint32_t *values)
{
    struct swd_master *master = &stlink->board->master;
    if (!stlink->in_debug_mode)
        return STATUS_FAILED;
    enum ack ack = write ? swd_write_memory(master, run, values) : swd_read_memory(master, run, values);
    /* Real probes report a bus fault in either way, even in a read. */
    return ack == ACK_FAULT && stlink->version.hardware == 3 ? STATUS_WRITE_DATA_ERROR : status_of(ack);
}

static uint8_t read_word(struct stlink *stlink, uint8_t ap, uint32_t address, uint32_t *value)
{
    *value = 0;
    return access_memory(stlink, (struct memory_run){ap, address, 4, 1, true}, false, value);
}

static uint8_t write_word(struct stlink *stlink, uint8_t ap, uint32_t address, uint32_t value)
{
    return access_memory(stlink, (struct memory_run){ap, address, 4, 1, true}, true, &value);
}

static void transfer_block(struct stlink *stlink, const struct debug_command *command,
                           const uint8_t *arguments, uint8_t *data)
{
    uint32_t values[STLINK_MAX_DATA], bytes = load_le(arguments + 4, 2);
    unsigned size = command->access_bytes;
    struct memory_run run = {arguments[6], load_le(arguments, 4), size, bytes / size, command->increments};
    stlink->block_status = STATUS_FAILED;
    if (bytes > STLINK_MAX_DATA || bytes % size || run.address % size)
        return;
    for (size_t i = 0; i < run.count; i++)
        values[i] = load_le(data + i * size, size);
    stlink->block_status = access_memory(stlink, run, command->writes, values);
    for (size_t i = 0; i < run.count; i++)
        store_le(data + i * size, size, values[i]);
}

static void report_block_status(struct stlink *stlink, const uint8_t *arguments, uint8_t *data)
{
    (void)arguments;
    data[0] = stlink->block_status ? stlink->block_status : STATUS_OK;
}

static void run_batch(struct stlink *stlink, const uint8_t *arguments, uint8_t *data)
{
    uint32_t count = (uint32_t)smaller(load_le(arguments, 4), STLINK_MAX_BATCH), address = 0;
    const uint8_t *operands = data + (size_t)(count + 3) / 4 * 4;
    uint8_t ap = 0;
    stlink->batch_count = count;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t operand = load_le(operands + 4 * i, 4);
        uint8_t status = STATUS_OK;
        stlink->batch_values[i] = 0;
        if (data[i] == BATCH_ADDRESS)
            address = operand;
        else if (data[i] == BATCH_AP)
            ap = (uint8_t)operand;
        else if (data[i] == BATCH_READ)
            status = read_word(stlink, ap, operand, &stlink->batch_values[i]);
        else
            status = data[i] == BATCH_WRITE ? write_word(stlink, ap, address, operand) : STATUS_FAILED;
        stlink->batch_statuses[i] = status;
    }
}

static void report_batch(struct stlink *stlink, const uint8_t *arguments, uint8_t *data)
{
    (void)arguments;
    for (uint32_t i = 0; i < stlink->batch_count; i++) {
        store_le(data + 4 * i, 4, stlink->batch_values[i]);
        store_le(data + 4 * (stlink->batch_count + i), 4, stlink->batch_statuses[i]);
    }
}

static void enter_debug(struct stlink *stlink, const uint8_t *arguments, uint8_t *data)
{
    enum {
        ENTER_SWD = 0xA3
    };
    /* An ST-Link cannot wake a dormant port. */
    bool awake = stlink->board->chip.face->mode_at_power_on != WIRE_DORMANT;
    stlink->in_debug_mode = arguments[0] == ENTER_SWD && awake && sim_board_connect(stlink->board);
    data[0] = stlink->in_debug_mode ? STATUS_OK : STATUS_NO_TARGET;
}

static void leave_debug(struct stlink *stlink, const uint8_t *arguments, uint8_t *data)
{
    (void)arguments;
    stlink->in_debug_mode = false;
    data[0] = STATUS_OK;
}

static void acknowledge(struct stlink *stlink, const uint8_t *arguments, uint8_t *data)
{
    (void)stlink, (void)arguments;
    data[0] = STATUS_OK;
}

static void read_idcode(struct stlink *stlink, const uint8_t *arguments, uint8_t *data)
{
    (void)arguments;
    uint32_t idcode = 0;
    data[0] = status_of(swd_access_dp(&stlink->board->master, DP_IDR, true, &idcode));
    store_le(data + 4, 4, idcode);
}

static void reset_system(struct stlink *stlink, const uint8_t *arguments, uint8_t *data)
{
    (void)arguments;
    audit_hazard(&stlink->board->chip, HAZARD_PROBE_RESET);
    data[0] = write_word(stlink, 0, AIRCR, 0x05FA0004);
}

static void drive_reset(struct stlink *stlink, const uint8_t *arguments, uint8_t *data)
{
    enum {
        LOW,
        HIGH,
        PULSE
    };
    if (arguments[0] != HIGH)
        board_drive_reset(stlink->board, true);
    if (arguments[0] != LOW)
        board_drive_reset(stlink->board, false);
    data[0] = STATUS_OK;
}

static void read_core_register(struct stlink *stlink, const uint8_t *arguments, uint8_t *data)
{
    uint32_t value = 0;
    data[0] = write_word(stlink, 0, DCRSR, arguments[0]);
    if (data[0] == STATUS_OK)
        data[0] = read_word(stlink, 0, DCRDR, &value);
    store_le(data + 4, 4, value);
}

static void write_core_register(struct stlink *stlink, const uint8_t *arguments, uint8_t *data)
{
    data[0] = write_word(stlink, 0, DCRDR, load_le(arguments + 1, 4));
    if (data[0] == STATUS_OK)
        data[0] = write_word(stlink, 0, DCRSR, BIT(16) | arguments[0]);
}

static void read_one_word(struct stlink *stlink, const uint8_t *arguments, uint8_t *data)
{
    uint32_t value;
    data[0] = read_word(stlink, 0, load_le(arguments, 4), &value);
    store_le(data + 4, 4, value);
}

static void write_one_word(struct stlink *stlink, const uint8_t *arguments, uint8_t *data)
{
    data[0] = write_word(stlink, 0, load_le(arguments, 4), load_le(arguments + 4, 4));
}

static void access_dap_register(struct stlink *stlink, const uint8_t *arguments, bool read, uint8_t *data)
{
    struct swd_master *master = &stlink->board->master;
    uint32_t port = load_le(arguments, 2), reg = load_le(arguments + 2, 2), value = load_le(arguments + 4, 4);
    data[0] = status_of(port == PORT_DP ? swd_access_dp(master, reg, read, &value)
                                        : swd_access_ap(master, (uint8_t)port, reg, read, &value));
    store_le(data + 4, 4, value);
}

static void read_dap_register(struct stlink *stlink, const uint8_t *arguments, uint8_t *data)
{
    access_dap_register(stlink, arguments, true, data);
}

static void write_dap_register(struct stlink *stlink, const uint8_t *arguments, uint8_t *data)
{
    access_dap_register(stlink, arguments, false, data);
}

static void start_swo(struct stlink *stlink, const uint8_t *arguments, uint8_t *data)
{
    uint32_t baud = load_le(arguments + 2, 4),
             most = stlink->version.hardware == 3 ? V3_MOST_BAUD : V2_MOST_BAUD;
    data[0] = baud <= most && sim_board_swo_start(stlink->board, baud) ? STATUS_OK : STATUS_FAILED;
}

static void stop_swo(struct stlink *stlink, const uint8_t *arguments, uint8_t *data)
{
    (void)arguments;
    sim_board_swo_stop(stlink->board);
    data[0] = STATUS_OK;
}

static void count_swo(struct stlink *stlink, const uint8_t *arguments, uint8_t *data)
{
    (void)arguments;
    store_le(data, 2, (uint32_t)board_swo_waiting(stlink->board));
}

static void set_speed_v2(struct stlink *stlink, const uint8_t *arguments, uint8_t *data)
{
    static const uint32_t fastest_hz[] = {4000000, 1800000, 1200000, 950000};
    uint32_t divisor = load_le(arguments, 2);
    sim_board_set_wire_hz(stlink->board,
                          divisor < COUNT_OF(fastest_hz) ? fastest_hz[divisor] : 4000000 / (divisor + 1));
    data[0] = STATUS_OK;
}

static void set_speed_v3(struct stlink *stlink, const uint8_t *arguments, uint8_t *data)
{
    size_t choice = 0;
    while (choice + 1 < COUNT_OF(v3_speeds_khz) && v3_speeds_khz[choice] > load_le(arguments + 2, 4))
        choice++;
    sim_board_set_wire_hz(stlink->board, v3_speeds_khz[choice] * 1000);
    data[0] = STATUS_OK;
    store_le(data + 4, 4, v3_speeds_khz[choice]);
}

static void list_speeds(struct stlink *stlink, const uint8_t *arguments, uint8_t *data)
{
    acknowledge(stlink, arguments, data);
    data[8] = COUNT_OF(v3_speeds_khz);
    for (size_t i = 0; i < COUNT_OF(v3_speeds_khz); i++)
        store_le(data + 12 + 4 * i, 4, v3_speeds_khz[i]);
}

static const struct debug_command debug_commands[] = {
    {0x07, .access_bytes = 4, .increments = true},
    {0x08, .access_bytes = 4, .increments = true, .writes = true},
    {0x0C, .access_bytes = 1, .increments = true},
    {0x0D, .access_bytes = 1, .increments = true, .writes = true},
    {0x21, .run = leave_debug},
    {0x30, .reply_bytes = 2, .run = enter_debug},
    {0x31, .reply_bytes = 12, .run = read_idcode},
    {0x32, .reply_bytes = 2, .run = reset_system},
    {0x33, .reply_bytes = 8, .run = read_core_register},
    {0x34, .reply_bytes = 2, .run = write_core_register},
    {0x35, .reply_bytes = 2, .run = write_one_word},
    {0x36, .reply_bytes = 8, .run = read_one_word},
    {0x3B, .reply_bytes = 2, .run = report_block_status},
    {0x3C, .reply_bytes = 2, .run = drive_reset},
    {0x3E, 15, .reply_bytes = 12, .run = report_block_status},
    {0x40, 13, .reply_bytes = 2, .run = start_swo},
    {0x41, 13, .reply_bytes = 2, .run = stop_swo},
    {0x42, 13, .reply_bytes = 2, .run = count_swo},
    {0x43, 22, ABSENT, .reply_bytes = 2, .run = set_speed_v2},
    {0x45, 24, .reply_bytes = 8, .run = read_dap_register},
    {0x46, 24, .reply_bytes = 2, .run = write_dap_register},
    {0x47, 26, .access_bytes = 2, .increments = true},
    {0x48, 26, .access_bytes = 2, .increments = true, .writes = true},
    {0x4B, 28, .reply_bytes = 2, .run = acknowledge}, /* open an access port */
    {0x4C, 28, .reply_bytes = 2, .run = acknowledge}, /* close it */
    {0x50, 26, .access_bytes = 4, .writes = true},
    {0x51, 32, 2, .run = run_batch},
    {0x52, 32, 2, .run = report_batch},
    {0x54, 32, 2, .access_bytes = 4},
    {0x61, ABSENT, .reply_bytes = 8, .run = set_speed_v3},
    {0x62, ABSENT, .reply_bytes = 52, .run = list_speeds},
};

static const struct debug_command *find_debug_command(const struct stlink *stlink, uint8_t code)
{
    for (size_t i = 0; i < COUNT_OF(debug_commands) && !stlink->in_boot_loader; i++) {
        const struct debug_command *command = &debug_commands[i];
        unsigned since = stlink->version.hardware == 3 ? command->since_v3 : command->since_v2;
        if (command->code == code && stlink->version.jtag >= since)
            return command;
    }
    return NULL;
}

static void run_debug_command(struct stlink *stlink, uint8_t code, const uint8_t *arguments, uint8_t *data)
{
    const struct debug_command *command = find_debug_command(stlink, code);
    if (!command)
        data[0] = stlink->block_status = STATUS_UNKNOWN_COMMAND;
    else if (command->run)
        command->run(stlink, arguments, data);
    else
        transfer_block(stlink, command, arguments, data);
}

static struct stlink_data_phase debug_data_phase(const struct stlink *stlink, const uint8_t *bytes)
{
    const struct debug_command *command = find_debug_command(stlink, bytes[1]);
    size_t block = load_le(bytes + 6, 2), batch = smaller(load_le(bytes + 2, 4), STLINK_MAX_BATCH);
    if (!command)
        return (struct stlink_data_phase){.in_bytes = 2};
    if (command->run == run_batch)
        return (struct stlink_data_phase){.out_bytes = (batch + 3) / 4 * 4 + 4 * batch};
    if (command->run)
        return (struct stlink_data_phase){.in_bytes = command->run == report_batch ? 8 * stlink->batch_count
                                                                                   : command->reply_bytes};
    /* A single byte comes with a second. */
    return command->writes ? (struct stlink_data_phase){.out_bytes = block}
                           : (struct stlink_data_phase){.in_bytes = block + (block == 1)};
}

struct stlink_data_phase stlink_data_phase(const struct stlink *stlink, const uint8_t *command)
{
    static const uint8_t reply_bytes[256] = {
        [GET_VERSION] = 6, [GET_MODE] = 2, [GET_VOLTAGE] = 8, [GET_VERSION_V3] = 12};
    return command[0] == DEBUG_COMMAND ? debug_data_phase(stlink, command)
                                       : (struct stlink_data_phase){.in_bytes = reply_bytes[command[0]]};
}

static void report_version(const struct stlink *stlink, bool extended, uint8_t *data)
{
    enum {
        SWIM_VERSION = 7,
        MASS_STORAGE_VERSION = 26, /* which a V2-1 gives instead */
        PID_V2_1 = 0x374B
    };
    struct stlink_version version = stlink->version;
    uint32_t other = stlink_pid(stlink) == PID_V2_1 ? MASS_STORAGE_VERSION : SWIM_VERSION;
    uint32_t packed = version.hardware << 12 | (version.hardware == 3 ? 0 : version.jtag << 6 | other);
    data[0] = (uint8_t)(extended ? version.hardware : packed >> 8);
    data[1] = (uint8_t)(extended ? 0 : packed);
    data[2] = (uint8_t)version.jtag;
    store_le(data + (extended ? 8 : 2), 4, (uint32_t)stlink_pid(stlink) << 16 | STLINK_VID);
}

/* The host works out 2.4 V * second / first. */
static void report_voltage(const struct sim_board *board, uint8_t *data)
{
    store_le(data, 4, 1600);
    store_le(data + 4, 4, board_millivolts(board) * 1600 / 2400);
}

void stlink_command(struct stlink *stlink, const uint8_t *command, uint8_t *data)
{
    if (command[0] == DEBUG_COMMAND)
        run_debug_command(stlink, command[1], command + 2, data);
    else if (command[0] == GET_VERSION || (command[0] == GET_VERSION_V3 && stlink->version.hardware == 3))
        report_version(stlink, command[0] == GET_VERSION_V3, data);
    else if (command[0] == GET_MODE)
        data[0] = stlink->in_boot_loader ? 0 : stlink->in_debug_mode ? 2 : 1;
    else if (command[0] == LEAVE_BOOT_LOADER)
        stlink->in_boot_loader = false;
    else if (command[0] == GET_VOLTAGE)
        report_voltage(stlink->board, data);
    else
        data[0] = STATUS_UNKNOWN_COMMAND;
}
