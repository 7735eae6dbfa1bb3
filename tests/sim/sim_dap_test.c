/* The SW-DP and AHB-AP, one transfer at a time. */
#include "sim/board_parts.h"
#include "tests/sim/rig.h"

enum {
    WORDS = 0x22000012,
    BYTES = 0x22000000,
    READ_DRW = SWD_AP | SWD_READ | 0xC,
    READ_RDBUFF = SWD_READ | 0xC
};

static enum ack try_transfer(struct rig *rig, unsigned request, uint32_t data)
{
    return dap_transfer(rig->board->daps, request, &data);
}

static uint32_t transfer(struct rig *rig, unsigned request, uint32_t data)
{
    assert_int_equal(dap_transfer(rig->board->daps, request, &data), 1);
    return data;
}

static void aim(struct rig *rig, uint32_t csw, uint32_t address)
{
    transfer(rig, SWD_AP | 0x0, csw);
    transfer(rig, SWD_AP | 0x4, address);
}

static void only_dpidr_is_answered_after_a_line_reset(void **state)
{
    struct rig *rig = rig_start(state, "loop1024", 1, NULL);
    dap_line_reset(rig->board->daps);
    assert_int_equal(try_transfer(rig, SWD_READ | 0x4, 0), 7);
    assert_int_equal(transfer(rig, SWD_READ | 0x0, 0), 0x1BA01477);
    assert_int_equal(transfer(rig, SWD_READ | 0x4, 0) >> 28, 0xF);
}

static void the_access_port_needs_debug_power(void **state)
{
    struct rig *rig = rig_start(state, "loop1024", 1, NULL);
    transfer(rig, 0x4, 0);
    assert_int_equal(try_transfer(rig, READ_DRW, 0), 4);
}

static void reads_are_posted(void **state)
{
    struct rig *rig = rig_start(state, "loop1024", 1, NULL);
    rig_write(rig, 0x20000200, 11);
    rig_write(rig, 0x20000204, 22);
    aim(rig, WORDS, 0x20000200);
    assert_int_equal(transfer(rig, READ_DRW, 0), 0);
    assert_int_equal(transfer(rig, READ_DRW, 0), 11);
    assert_int_equal(transfer(rig, READ_RDBUFF, 0), 22);
    assert_int_equal(transfer(rig, READ_RDBUFF, 0), 22);
}

static void a_bus_error_shows_later_and_sticks_until_abort(void **state)
{
    struct rig *rig = rig_start(state, "loop1024", 1, NULL);
    aim(rig, WORDS, 0x30000000);
    assert_int_equal(try_transfer(rig, READ_DRW, 0), 1);
    assert_int_equal(try_transfer(rig, READ_RDBUFF, 0), 4);
    assert_int_equal(try_transfer(rig, SWD_AP | 0x4, 0x20000000), 4);
    assert_true(transfer(rig, SWD_READ | 0x4, 0) & 1 << 5);
    transfer(rig, 0x0, 1 << 2);
    assert_int_equal(try_transfer(rig, SWD_AP | 0x4, 0x20000000), 1);
}

static void tar_wraps_at_4_kib(void **state)
{
    struct rig *rig = rig_start(state, "loop1024", 1, NULL);
    aim(rig, WORDS, 0x08000FFC);
    transfer(rig, READ_DRW, 0);
    transfer(rig, READ_DRW, 0);
    assert_int_equal(transfer(rig, READ_RDBUFF, 0), 0x20005000);
}

static void unused_lanes_hold_stale_data(void **state)
{
    struct rig *rig = rig_start(state, "loop1024", 1, NULL);
    rig_write(rig, 0x20000200, 0x44332211);
    assert_int_equal(rig_read(rig, DBGMCU_IDCODE), 0x20036410);
    aim(rig, BYTES, 0x20000202);
    transfer(rig, READ_DRW, 0);
    assert_int_equal(transfer(rig, READ_RDBUFF, 0), 0x20336410);
}

static void a_wait_with_overrun_detection_turns_into_faults(void **state)
{
    struct rig *rig = rig_start(state, "loop1024", 1, "swd-wait=3");
    transfer(rig, 0x4, 0x50000001);
    aim(rig, WORDS, 0x08000000);
    assert_int_equal(try_transfer(rig, READ_DRW, 0), 2);
    assert_int_equal(try_transfer(rig, READ_DRW, 0), 4);
    transfer(rig, 0x0, 0x1E);
    assert_int_equal(try_transfer(rig, READ_DRW, 0), 1);
}

static void the_rom_table_leads_to_each_block(void **state)
{
    static const uint32_t parts[] = {0x000, 0x002, 0x003, 0x001, 0x923};
    struct rig *rig = rig_start(state, "loop1024", 1, NULL);
    rig_write(rig, DEMCR, TRCENA);
    for (uint32_t i = 0; i < 5; i++) {
        uint32_t block = ROM_TABLE + (rig_read(rig, ROM_TABLE + 4 * i) & 0xFFFFF000);
        assert_int_equal(rig_read(rig, block + 0xFFC), 0xB1);
        assert_int_equal(rig_read(rig, block + 0xFE0) | rig_read(rig, block + 0xFE4) << 8, 0xB000 | parts[i]);
    }
    assert_int_equal(rig_read(rig, ROM_TABLE + 20) & 1, 0);
    assert_int_equal(rig_read(rig, ROM_TABLE + 24), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        rig_test(only_dpidr_is_answered_after_a_line_reset),
        rig_test(the_access_port_needs_debug_power),
        rig_test(reads_are_posted),
        rig_test(a_bus_error_shows_later_and_sticks_until_abort),
        rig_test(tar_wraps_at_4_kib),
        rig_test(unused_lanes_hold_stale_data),
        rig_test(a_wait_with_overrun_detection_turns_into_faults),
        rig_test(the_rom_table_leads_to_each_block),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
