#include "sim/probe/usb_probe.h"

#include <strings.h>

enum {
    MHZ = 1000000
};

static const struct probe_kind kinds[] = {
    {"cmsis-dap-fs", &cmsis_dap_firmware, 0x0D28, 0x0204, "Arm", "DAPLink CMSIS-DAP", "CMSIS-DAP v2",
     "0240000034544E45", .has_jtag = true, .command_endpoint = 0x02, .reply_endpoint = 0x82,
     .packet_count = 4, .wire_base_hz = 120 * MHZ, .most_wire_hz = 10 * MHZ, .swo_base_hz = 60 * MHZ,
     .most_baud = 10 * MHZ, .memory_bytes = 4096},
    {"cmsis-dap-hs", &cmsis_dap_firmware, 0x1FC9, 0x0143, "NXP Semiconductors", "MCU-LINK CMSIS-DAP V3.108",
     "MCU-LINK CMSIS-DAP V3.108", "KQ3VIRTUAL01", .high_speed = true, .has_jtag = true,
     .command_endpoint = 0x01, .reply_endpoint = 0x81, .swo_endpoint = 0x82, .packet_count = 4,
     .wire_base_hz = 120 * MHZ, .most_wire_hz = 24 * MHZ, .swo_base_hz = 96 * MHZ, .most_baud = 9600000,
     .memory_bytes = 8192},
    {"cmsis-dap-noswo", &cmsis_dap_firmware, 0x2E8A, 0x000C, "Raspberry Pi", "Debug Probe (CMSIS-DAP)",
     "CMSIS-DAP v2 Interface", "E6614103E7000001", .release = 0x0223, .command_endpoint = 0x04,
     .reply_endpoint = 0x85, .packet_count = 2, .wire_base_hz = 120 * MHZ, .most_wire_hz = 24 * MHZ},
    {"cmsis-dap-v1", &cmsis_dap_firmware, 0x0D28, 0x0204, "Arm", "DAPLink CMSIS-DAP", "CMSIS-DAP v1",
     "0240000031754E45", .hid = true, .has_jtag = true, .command_endpoint = 0x01, .reply_endpoint = 0x81,
     .packet_count = 4, .wire_base_hz = 120 * MHZ, .most_wire_hz = 10 * MHZ, .swo_base_hz = 60 * MHZ,
     .most_baud = 10 * MHZ, .memory_bytes = 4096},
    {"cmsis-dap-wch", &cmsis_dap_firmware, 0x1A86, 0x8012, "wch.cn", "WCH-Link", "WCH-Link", "0001A0000001",
     .command_endpoint = 0x02, .reply_endpoint = 0x83, .packet_count = 1, .wire_base_hz = 120 * MHZ,
     .most_wire_hz = 4 * MHZ},
    {"jlink-fs", &jlink_firmware, 0x1366, 0x0101, "SEGGER", "J-Link", "BULK interface", "000058000001",
     .has_jtag = true, .command_endpoint = 0x02, .reply_endpoint = 0x81, .wire_base_hz = 48 * MHZ,
     .most_wire_hz = 12 * MHZ, .swo_base_hz = 6 * MHZ, .most_baud = 6 * MHZ, .memory_bytes = 24 * 1024},
    {"jlink-hs", &jlink_firmware, 0x1366, 0x1020, "SEGGER", "J-Link", "BULK interface", "000050100001",
     .high_speed = true, .has_jtag = true, .command_endpoint = 0x02, .reply_endpoint = 0x81,
     .wire_base_hz = 180 * MHZ, .most_wire_hz = 15 * MHZ, .swo_base_hz = 120 * MHZ, .most_baud = 30 * MHZ,
     .memory_bytes = 64 * 1024},
    {"stlink-v2", &stlink_firmware, STLINK_VID, 0x3748, "STMicroelectronics", "STM32 STLink", "ST Link",
     "56495254554C424F41524432", .command_endpoint = 0x02, .reply_endpoint = 0x81, .swo_endpoint = 0x83,
     .stlink = {2, 37}},
    {"stlink-v2-1", &stlink_firmware, STLINK_VID, 0x374B, "STMicroelectronics", "STM32 STLink",
     "ST-Link Debug", "066DFF485550755187000001", .command_endpoint = 0x01, .reply_endpoint = 0x81,
     .swo_endpoint = 0x82, .stlink = {2, 37}},
    {"stlink-v3", &stlink_firmware, STLINK_VID, 0x374F, "STMicroelectronics", "STLINK-V3", "ST-Link Debug",
     "003A00213137510139000001", .high_speed = true, .command_endpoint = 0x01, .reply_endpoint = 0x81,
     .swo_endpoint = 0x82, .stlink = {3, 7}},
};

const struct probe_kind *probe_kind_find(const char *name, struct sim_error *err)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (strcasecmp(kinds[i].name, name) == 0)
            return &kinds[i];
    sim_fail(err, "there is no probe called '%.60s'; --help lists them", name);
    return NULL;
}

void probe_set_wire_hz(struct usb_probe *probe, uint32_t hz)
{
    uint32_t base_hz = probe->kind->wire_base_hz,
             wanted_hz = (uint32_t)smaller(hz, probe->kind->most_wire_hz);
    wire_settle(&probe->board->wire);
    sim_board_set_wire_hz(probe->board, base_hz / ((base_hz + wanted_hz - 1) / wanted_hz));
}

uint32_t probe_nearest_baud(const struct probe_kind *kind, uint32_t baud)
{
    uint32_t wanted = (uint32_t)smaller(baud, kind->most_baud);
    return kind->swo_base_hz / ((kind->swo_base_hz + wanted / 2) / wanted);
}
