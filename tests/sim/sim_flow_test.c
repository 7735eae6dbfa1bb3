/* Halts and their call stacks, the MTB, and the SWO pin as a waveform. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sim/wave.h"
#include "tests/sim/rig.h"

#define DCRSR 0xE000EDF4U
#define DCRDR 0xE000EDF8U
#define MTB 0x41006000U

static uint32_t core_register(struct rig *rig, uint32_t selector)
{
    rig_write(rig, DCRSR, selector);
    return rig_read(rig, DCRDR);
}

static bool has_frame(const struct sim_stack *stack, uint32_t address)
{
    for (size_t i = 0; i < stack->depth; i++)
        if (stack->frames[i].address == address)
            return true;
    return false;
}

/* Returns how many halts found a frame with the FPU's registers. */
static unsigned expect_true_stacks(struct rig *rig)
{
    unsigned in_handler = 0, fpu_frames = 0;
    for (unsigned i = 0; i < 150; i++) {
        rig_wait(rig, 20000 + 977 * i);
        rig_write(rig, DHCSR, 0xA05F0003);
        const struct sim_trace_truth *truth = &sim_board_truth(rig->board)->trace;
        assert_int_equal(truth->stack_count, i + 1);
        const struct sim_stack *stack = &truth->stacks[i];
        assert_int_equal(core_register(rig, 15), stack->frames[0].address);
        assert_int_equal(core_register(rig, 13), core_register(rig, stack->exception ? 17 : 18));
        assert_in_range(stack->depth, 1, 16);
        const struct sim_frame *root = &stack->frames[stack->depth - 1];
        root -= strcmp(root->function, "Reset_Handler") == 0; /* Optimised, it jumps to main. */
        assert_string_equal(root->function, "main");
        assert_string_not_equal(stack->frames[0].function, "failed");
        if (stack->exception) {
            assert_true(has_frame(stack, rig_read(rig, core_register(rig, 18) + 24)));
            for (uint32_t sp = core_register(rig, 17), end = sp + 64; sp < end; sp += 4)
                fpu_frames += rig_read(rig, sp) == 0xFFFFFFED;
            in_handler++;
        }
        rig_write(rig, DHCSR, 0xA05F0001);
    }
    const struct sim_truth *truth = sim_board_truth(rig->board);
    assert_true(in_handler > 3);
    assert_near(truth->trace.halted_ns * 1e-9 + (double)truth->overall.cycles / truth->clock_hz,
                truth->overall.seconds, 1e-4);
    return fpu_frames;
}

static void each_halt_has_its_true_stack(void **state)
{
    assert_int_equal(expect_true_stacks(rig_start_live(state, NULL, "calls-O0")), 0);
    assert_int_equal(expect_true_stacks(rig_start_live(state, NULL, "calls-Os")), 0);
    assert_true(expect_true_stacks(rig_start_live(state, "nrf52840", "calls-fpu")) > 0);
}

static void the_mtb_holds_the_true_branches(void **state)
{
    struct rig *rig = rig_start_live(state, "samd21", "samd21");
    uint32_t ring = 0x2000, records[512];
    rig_write(rig, MTB, ring);
    rig_write(rig, MTB + 8, (ring + sizeof records - 8) | 1);
    rig_write(rig, MTB + 4, 0x80000007);
    rig_wait(rig, MS);
    assert_int_equal(rig_read(rig, MTB + 4), 7);
    assert_int_equal(rig_read(rig, MTB), ring | 4);
    assert_true(sim_board_read(rig->board, rig_read(rig, MTB + 12) + ring, records, 512));
    assert_true(records[1] & 1);
    const struct sim_trace_truth *truth = &sim_board_truth(rig->board)->trace;
    assert_int_equal(truth->mtb_records, 256);
    assert_int_equal(truth->mtb_end - truth->mtb_lowest, sizeof records);
    unsigned calls = 0;
    for (const struct sim_branch *branch = truth->branches; branch < truth->branches + truth->branch_count;
         branch++) {
        unsigned found = 0;
        for (size_t i = 0; i < 512; i += 2)
            found += (records[i] & 1 ? 0 : records[i]) == branch->source &&
                     (records[i + 1] & ~1U) == branch->destination;
        assert_int_equal(found, branch->count);
        calls += strcmp(branch->kind, "call") == 0;
    }
    assert_true(calls > 0);
}

static struct {
    double ns[1 << 17];
    size_t count, passed;
    bool first_level;
} edges;

static void capture_edges(struct rig *rig)
{
    char path[] = "/tmp/sim-wave-XXXXXX.vcd", line[80];
    struct sim_error err;
    FILE *file = fdopen(mkstemps(path, 4), "r");
    assert_true(sim_board_write_wave(rig->board, path, 2ULL * MS, &err));
    unlink(path);
    edges.count = edges.passed = 0;
    while (fgets(line, sizeof line, file)) {
        if (line[0] == '#')
            edges.ns[edges.count++] = strtod(line + 1, NULL);
        else if (edges.count == 1)
            edges.first_level = line[0] == '1';
    }
    fclose(file);
}

static bool level_at(double ns)
{
    while (edges.passed + 2 < edges.count && edges.ns[edges.passed + 1] <= ns)
        edges.passed++;
    return edges.first_level != edges.passed % 2;
}

static void the_waveform_carries_every_sample_in_both_line_codes(void **state)
{
    for (unsigned manchester = 0; manchester < 2; manchester++) {
        struct rig *rig = rig_start(state, "steady-72", 1, NULL);
        rig_start_swo(rig, 2 << 1, STEP_CAPTURE);
        rig_write(rig, TPIU_SPPR, manchester ? 1 : 2);
        rig_write(rig, TPIU_ACPR, manchester ? 0 : 2);
        rig_wait(rig, MS);
        capture_edges(rig);
        double bit_ns = manchester ? 2e9 / 72e6 : 1e9 / 24e6;
        for (rig->byte_count = 0; edges.passed + 2 < edges.count;) {
            double ns = edges.ns[edges.passed + 1] + bit_ns * (manchester ? 1.25 : 1.5);
            for (bool more = true; more;) {
                rig->bytes[rig->byte_count] = 0;
                for (unsigned bit = 0; bit < 8; bit++, ns += bit_ns)
                    rig->bytes[rig->byte_count] |= (uint8_t)(level_at(ns) << bit);
                rig->byte_count++;
                bool high = level_at(ns);
                more = manchester && (high || edges.ns[edges.passed + 1] < ns + bit_ns / 2) &&
                       edges.passed + 2 < edges.count;
            }
        }
        rig_decode(rig);
        assert_near(rig->sample_count, 0.002 * 72e6 / 192, 2);
        assert_int_equal(rig->bad_bytes + rig->overflows, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        rig_test(each_halt_has_its_true_stack),
        rig_test(the_mtb_holds_the_true_branches),
        rig_test(the_waveform_carries_every_sample_in_both_line_codes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
