/* Sends the board the SWD transfers that real chips were sent, and expects the answers that they gave. */
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sim/board_parts.h"
#include "tests/sim/rig.h"

#define CAPTURES PP_SHARED_DIR "/captures/swd/"
#define CORE_DATA 0xE000EDF8U

struct replay {
    struct dap *dap;
    bool same_core; /* or else DPIDR and CPUID differ, and the posted value is not kept */
    uint32_t select, tar;
    bool posted_is_known;
    unsigned compared;
};

struct transfer {
    unsigned request;
    enum ack ack;
    uint32_t data;
};

/* Such as "AP R 0xc OK 0x00030003". */
static struct transfer parse_transfer(const char *text)
{
    char *rest;
    unsigned address = (unsigned)strtoul(text + 5, &rest, 16);
    const char *data = strchr(rest + 1, ' ');
    return (struct transfer){address | (text[0] == 'A' ? SWD_AP : 0U) | (text[3] == 'R' ? SWD_READ : 0U),
                             rest[1] == 'O'   ? ACK_OK
                             : rest[1] == 'W' ? ACK_WAIT
                             : rest[1] == 'F' ? ACK_FAULT
                                              : ACK_NONE,
                             data ? (uint32_t)strtoul(data, NULL, 16) : 0};
}

/* The core's registers hold whatever its firmware left there. */
static bool answer_is_known(struct replay *replay, unsigned request)
{
    if (request == (DP_IDR | SWD_READ))
        return replay->same_core;
    if (!(request & SWD_AP))
        return request != (DP_RDBUFF | SWD_READ) || replay->posted_is_known;
    bool known = replay->posted_is_known && replay->same_core;
    uint32_t address = replay->tar + (replay->select == AP_BD0 ? request & 0xC : 0);
    replay->posted_is_known = address != CORE_DATA && (replay->same_core || address != CPUID);
    return known;
}

static void replay_transfer(struct replay *replay, const char *text)
{
    struct transfer real = parse_transfer(text);
    uint32_t data = real.request & SWD_READ ? 0 : real.data;
    chip_advance(replay->dap->chip, replay->dap->chip->now_ns + 20000);
    enum ack ack = dap_transfer(replay->dap, real.request, &data);
    if (ack != real.ack)
        fail_msg("the board acknowledged \"%s\" with %d", text, ack);
    if (ack != ACK_OK)
        return;
    if (real.request == DP_SELECT)
        replay->select = data;
    if (real.request == (SWD_AP | AP_TAR) && replay->select == 0)
        replay->tar = data;
    if (real.request & SWD_READ && answer_is_known(replay, real.request)) {
        replay->compared++;
        if (data != real.data)
            fail_msg("the board answered \"%s\" with 0x%08x", text, data);
    }
}

/* Replays up to the first access to what only the real chip has, and returns how many values it compared. */
static unsigned replay_list(struct replay replay, const char *name, const char *list)
{
    char path[4096];
    snprintf(path, sizeof path, CAPTURES "%s.expected.json", name);
    json_t *root = json_load_file(path, 0, NULL), *transfers = json_object_get(root, list);
    assert_true(json_array_size(transfers) > 0);
    for (size_t i = 0; i < json_array_size(transfers) && replay.tar >> 28 != 1; i++)
        replay_transfer(&replay, json_string_value(json_array_get(transfers, i)));
    json_decref(root);
    return replay.compared;
}

static struct replay start_f429(void **state, bool halted)
{
    struct rig *rig = rig_start_live(state, NULL, "tick-64");
    rig_fault(rig, "chip-id=0x419");
    rig_fault(rig, "swd-busy");
    rig_write(rig, DHCSR, halted ? 0xA05F0003 : 0xA05F0001);
    rig_read(rig, DHCSR);
    return (struct replay){.dap = rig->board->daps, .same_core = true};
}

static void answers_as_an_stm32f429_did(void **state)
{
    assert_true(replay_list(start_f429(state, false), "f429-connect", "first_transfers") >= 20);
    assert_true(replay_list(start_f429(state, true), "f429-system-reset", "first_transfers") >= 15);
    assert_true(replay_list(start_f429(state, true), "f429-read-regs", "first_transfers") >= 2);
}

/* The RP2040 has the nearest core. It is put into the state that the last debugger had left. */
static struct replay start_nrf51(struct rig *rig)
{
    rig_write(rig, DHCSR, 0xA05F0001);
    rig_write(rig, DEMCR, TRCENA);
    rig_write(rig, 0xE0002000, 3);
    rig_read(rig, DHCSR);
    struct replay replay = {.dap = rig->board->daps};
    replay_transfer(&replay, "DP W 0x4 OK 0x50000001");
    return replay;
}

static void answers_as_an_nrf51_did(void **state)
{
    struct rig *rig = rig_start_live(state, "rp2040", "rp2040");
    assert_true(replay_list(start_nrf51(rig), "nrf51-init", "first_transfers") >= 14);
}

static void faults_after_an_overrun_as_an_nrf51_did(void **state)
{
    struct rig *rig = rig_start_live(state, "rp2040", "rp2040");
    struct replay replay = start_nrf51(rig);
    struct sim_error err;
    replay_transfer(&replay, "AP W 0x0 OK 0xa2000012");
    rig_fault(rig, "swd-wait=3");
    replay_list(replay, "nrf51-wait-fault", "around_the_wait");
    assert_true(sim_board_clear_fault(rig->board, "swd-wait", &err));
    assert_int_equal(replay_list(replay, "nrf51-wait-fault", "recovery"), 1);
}

static void is_silent_as_an_open_wire_was(void **state)
{
    struct rig *rig = rig_start(state, "steady-72", 1, "no-target");
    replay_list((struct replay){.dap = rig->board->daps}, "no-target", "first_transfers");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        rig_test(answers_as_an_stm32f429_did),
        rig_test(answers_as_an_nrf51_did),
        rig_test(faults_after_an_overrun_as_an_nrf51_did),
        rig_test(is_silent_as_an_open_wire_was),
    };
    if (access(CAPTURES, R_OK) != 0) {
        puts("skipped: there are no captures in " CAPTURES);
        return 77;
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
