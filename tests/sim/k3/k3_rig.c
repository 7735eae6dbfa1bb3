#include "tests/sim/k3/k3_rig.h"

#include <stdlib.h>
#include <string.h>

#include "sim/k3/am275x.h"

int k3_rig_new(void **state)
{
    struct k3_rig *rig = *state = sim_allocate(1, sizeof *rig);
    struct sim_error err;
    rig->board =
        guest_board_new(&guest_am275x, PP_FIRMWARE_DIR "/am275x.elf", &(struct sim_options){.seed = 5}, &err);
    if (!rig->board)
        return -1;
    wire_settle(&rig->board->wire);
    wire_write(&rig->board->wire, 0x1F, 6);
    k3_dp(rig, 4, false, POWER_UP);
    sim_board_mark(rig->board);
    return 0;
}

int k3_rig_free(void **state)
{
    struct k3_rig *rig = *state;
    sim_board_free(rig->board);
    json_decref(rig->truth);
    free(rig);
    return 0;
}

void k3_pass(struct k3_rig *rig, uint64_t ns)
{
    sim_board_advance(rig->board, sim_board_now_ns(rig->board) + ns);
}

void k3_fault(struct k3_rig *rig, const char *fault, bool on)
{
    struct sim_error err;
    assert_true((on ? sim_board_set_fault : sim_board_clear_fault)(rig->board, fault, &err));
    wire_settle(&rig->board->wire);
}

static uint64_t shift(struct wire *wire, uint64_t bits, unsigned count)
{
    uint64_t captured = 0;
    for (unsigned i = 0; i < count; i++) {
        wire->tdi = bits >> i & 1;
        wire_write(wire, i + 1 == count, 1);
        captured |= (uint64_t)wire->tdo << i;
    }
    wire_write(wire, 1, 2);
    wire_settle(wire);
    return captured;
}

void k3_instruct(struct k3_rig *rig, unsigned instruction)
{
    wire_write(&rig->board->wire, 3, 4);
    assert_int_equal(shift(&rig->board->wire, instruction, 4), 1);
}

uint64_t k3_scan(struct k3_rig *rig, uint64_t bits, unsigned count)
{
    wire_write(&rig->board->wire, 1, 3);
    return shift(&rig->board->wire, bits, count);
}

uint64_t k3_request(struct k3_rig *rig, unsigned reg, bool read, uint32_t data)
{
    return k3_scan(rig, (uint64_t)data << 3 | (reg & 0xC) >> 1 | read, 35);
}

static uint32_t transact(struct k3_rig *rig, unsigned instruction, unsigned reg, bool read, uint32_t data)
{
    k3_instruct(rig, instruction);
    assert_int_equal(k3_request(rig, reg, read, data) & 7, JTAG_OK);
    k3_instruct(rig, DPACC);
    uint64_t captured = k3_request(rig, 0xC, true, 0);
    assert_int_equal(captured & 7, JTAG_OK);
    return (uint32_t)(captured >> 3);
}

uint32_t k3_dp(struct k3_rig *rig, unsigned reg, bool read, uint32_t data)
{
    return transact(rig, DPACC, reg, read, data);
}

uint32_t k3_ap(struct k3_rig *rig, unsigned ap, unsigned reg, bool read, uint32_t data)
{
    k3_dp(rig, 8, false, ap << 24 | (reg & 0xF0));
    return transact(rig, APACC, reg, read, data);
}

bool k3_faulted(struct k3_rig *rig)
{
    bool faulted = k3_dp(rig, 4, true, 0) & STICKYERR;
    k3_dp(rig, 4, false, POWER_UP | STICKYERR);
    return faulted;
}

uint32_t k3_read(struct k3_rig *rig, uint32_t address)
{
    k3_ap(rig, APB, 4, false, address);
    return k3_ap(rig, APB, 0xC, true, 0);
}

void k3_write(struct k3_rig *rig, uint32_t address, uint32_t value)
{
    k3_ap(rig, APB, 4, false, address);
    k3_ap(rig, APB, 0xC, false, value);
}

json_t *k3_truth(struct k3_rig *rig, const char *path)
{
    json_decref(rig->truth);
    json_t *value = rig->truth = json_pack("{s[]}", "left_changed");
    guest_am275x.add_truth(rig->board->chip.guest, rig->truth);
    while (*path) {
        size_t length = strcspn(path, ".");
        value = json_is_array(value) ? json_array_get(value, strtoul(path, NULL, 10))
                                     : json_object_getn(value, path, length);
        assert_non_null(value);
        path += length + (path[length] == '.');
    }
    return value;
}

uint64_t k3_number(struct k3_rig *rig, const char *path)
{
    const json_t *value = k3_truth(rig, path);
    assert_true(json_is_integer(value));
    return (uint64_t)json_integer_value(value);
}

void k3_expect_hazard(struct k3_rig *rig, const char *hazard)
{
    const struct sim_truth *truth = sim_board_truth(rig->board);
    assert_int_equal(truth->hazard_count, hazard != NULL);
    if (hazard)
        assert_string_equal(truth->hazards[0], hazard);
    sim_board_mark(rig->board);
}
