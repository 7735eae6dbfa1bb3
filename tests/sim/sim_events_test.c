/* Exception trace, timestamps, the counters and data trace: what is on the wire against the truth. */
#include <string.h>

#include "tests/sim/rig.h"

#define DWT_COMP(n) (0xE0001020U + 16 * (n))
#define DWT_MASK(n) (DWT_COMP(n) + 4)
#define DWT_FUNCTION(n) (DWT_COMP(n) + 8)
#define PMU 0xE0003000U

enum {
    EXCTRCENA = 1 << 16,
    ALL_COUNTERS = 0x1F << 17,
    TSENA = 2,
    SYSTICK = 15,
    PENDSV = 14,
    TIM3 = 45,
    FIRST_VARIABLE = 0x20001000,
    MOST_PACKETS = 1 << 16
};

static struct {
    struct packet {
        uint8_t header;
        uint32_t payload;
        uint64_t ticks;
    } packets[MOST_PACKETS];
    size_t count, overflows, stamps, late_stamps;
    uint32_t longest_stamp;
} seen;

static size_t decode_stamp(const uint8_t *bytes, uint32_t *delta)
{
    size_t size = 1;
    *delta = bytes[0] & 0x80 ? 0 : bytes[0] >> 4;
    for (; bytes[size - 1] & 0x80; size++)
        *delta |= (uint32_t)(bytes[size] & 0x7F) << 7 * (size - 1);
    seen.stamps++;
    seen.late_stamps += bytes[0] > 0xC0;
    seen.longest_stamp = *delta > seen.longest_stamp ? *delta : seen.longest_stamp;
    return size;
}

static void decode(const struct rig *rig)
{
    uint64_t ticks = 0;
    size_t dated = 0;
    memset(&seen, 0, sizeof seen);
    for (size_t at = 0; at < rig->byte_count;) {
        uint8_t header = rig->bytes[at];
        if (header == 0x70) {
            seen.overflows++;
            at++;
        } else if (header & 3) {
            struct packet *packet = &seen.packets[seen.count++];
            packet->header = header;
            at++;
            for (unsigned i = 0; i < 1U << ((header & 3) - 1); i++)
                packet->payload |= (uint32_t)rig->bytes[at++] << 8 * i;
        } else {
            uint32_t delta;
            assert_int_equal(header & 15, 0);
            at += decode_stamp(rig->bytes + at, &delta);
            for (ticks += delta; dated < seen.count; dated++)
                seen.packets[dated].ticks = ticks;
        }
    }
}

static struct rig *start(void **state, const char *chip, const char *firmware, uint32_t divider, uint32_t tcr)
{
    struct rig *rig = rig_start_live(state, chip, firmware);
    rig_write(rig, DEMCR, TRCENA);
    if (!chip)
        rig_write(rig, DBGMCU_CR, 0x21);
    rig_write(rig, ITM_LAR, KEY);
    rig_write(rig, TPIU_SPPR, 2);
    rig_write(rig, TPIU_ACPR, divider - 1);
    rig_write(rig, TPIU_FFCR, 0x100);
    sim_board_swo_start(rig->board, (uint32_t)(sim_board_truth(rig->board)->clock_hz / divider));
    rig_write(rig, ITM_TCR, 0x10009 | tcr);
    return rig;
}

/* Trace for `ms`, clear the register that keeps it going, and let the line drain. */
static const struct sim_trace_truth *run(struct rig *rig, unsigned ms, uint32_t stopping_register)
{
    rig_capture(rig, ms);
    rig_write(rig, stopping_register, 0);
    rig_wait(rig, MS);
    rig->byte_count += sim_board_swo_read(rig->board, rig->bytes + rig->byte_count, 4096);
    decode(rig);
    return &sim_board_truth(rig->board)->trace;
}

static size_t count_packets(uint8_t header, uint32_t mask, uint32_t payload)
{
    size_t count = 0;
    for (size_t i = 0; i < seen.count; i++)
        count += seen.packets[i].header == header && (seen.packets[i].payload & mask) == payload;
    return count;
}

static void expect_true_durations(const struct sim_handler *handler, uint32_t number, uint64_t tick_cycles)
{
    uint64_t entry = 0, least = UINT64_MAX, most = 0;
    for (const struct packet *packet = seen.packets; packet < seen.packets + seen.count; packet++) {
        if (packet->header == 0x0E && packet->payload == (0x1000 | number))
            entry = packet->ticks;
        if (packet->header != 0x0E || packet->payload != (0x2000 | number) || !entry)
            continue;
        uint64_t cycles = (packet->ticks - entry) * tick_cycles;
        least = cycles < least ? cycles : least;
        most = cycles > most ? cycles : most;
    }
    assert_int_equal(count_packets(0x0E, 0xFFFF, 0x1000 | number), handler->count);
    assert_near(least, handler->total.least, (double)tick_cycles - 1);
    assert_near(most, handler->total.most, (double)tick_cycles - 1);
}

static void exception_trace_gives_the_true_durations_at_each_prescaler(void **state)
{
    static const uint32_t numbers[] = {11, PENDSV, SYSTICK, 44, TIM3};
    for (uint32_t prescaler = 0; prescaler < 4; prescaler++) {
        struct rig *rig = start(state, NULL, "nested", 36, TSENA | prescaler << 8);
        rig_write(rig, DWT_CTRL, EXCTRCENA);
        const struct sim_trace_truth *truth = run(rig, 62, DWT_CTRL);
        const struct sim_handler *handlers = truth->traced_handlers;
        assert_int_equal(seen.overflows, 0);
        for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
            expect_true_durations(&handlers[numbers[i]], numbers[i], 1U << 2 * prescaler);
        assert_int_equal(handlers[SYSTICK].count, 12);
        assert_near(handlers[SYSTICK].period.most, 360000, 20);
        assert_int_equal(handlers[SYSTICK].own.sum, handlers[SYSTICK].total.sum - handlers[44].total.sum);
        assert_int_equal(handlers[TIM3].deepest, 3);
        assert_string_equal(handlers[TIM3].name, "TIM3_IRQHandler");
        assert_int_equal(handlers[PENDSV].tail_chained, 12);
        assert_int_equal(count_packets(0x0E, 0x3000, 0x3000), 4 * 12);
        assert_int_equal(count_packets(0x01, 0, 0), strlen("line 000001\n"));
    }
}

static void a_slow_line_makes_stamps_late_and_loses_packets(void **state)
{
    struct rig *rig = start(state, NULL, "steady-72", 144, TSENA);
    rig_write(rig, DWT_CTRL, EXCTRCENA);
    const struct sim_trace_truth *truth = run(rig, 50, DWT_CTRL);
    assert_true(seen.overflows > 10 && seen.late_stamps > 10);
    assert_int_equal(seen.late_stamps, truth->late_timestamps);
    assert_int_equal(count_packets(0x0E, 0, 0), truth->exception_packets - truth->exception_packets_lost);
}

static void faults_lose_exits_and_delay_stamps(void **state)
{
    struct rig *rig = start(state, NULL, "nested", 36, TSENA);
    rig_fault(rig, "lost-exits=2");
    rig_fault(rig, "late-stamps=3");
    rig_write(rig, DWT_CTRL, EXCTRCENA);
    run(rig, 22, DWT_CTRL);
    assert_int_equal(count_packets(0x0E, 0x3000, 0x1000), 20);
    assert_int_equal(count_packets(0x0E, 0x3000, 0x2000), 10);
    assert_int_equal(seen.late_stamps, seen.stamps / 3);
    assert_int_equal(seen.overflows, 0);
}

static void a_full_timestamp_counter_is_sent(void **state)
{
    struct rig *rig = start(state, NULL, "steady-72", 36, TSENA);
    run(rig, 30, DWT_CTRL);
    assert_int_equal(seen.longest_stamp, 1999999);
    assert_int_equal(seen.overflows, 0);
    rig_fault(rig, "stamp-wrap-overflow");
    run(rig, 60, DWT_CTRL);
    assert_int_equal(seen.overflows, 1);
}

static void event_packets_and_counters_add_up_to_the_instructions(void **state)
{
    struct rig *rig = start(state, NULL, "exceptions", 2, 0);
    rig_write(rig, DWT_CTRL, ALL_COUNTERS);
    const uint64_t *events = run(rig, 50, DWT_CTRL)->dwt_events;
    for (unsigned i = 0; i < 5; i++)
        assert_int_equal(256 * count_packets(0x05, 1U << i, 1U << i) + rig_read(rig, DWT_CTRL + 8 + 4 * i),
                         events[i]);
    assert_true(events[SIM_CPI] && events[SIM_EXC] && events[SIM_LSU] && events[SIM_FOLD]);
    assert_int_equal(events[SIM_INSTRUCTIONS], events[SIM_CYCLES] - events[SIM_CPI] - events[SIM_EXC] -
                                                   events[SIM_SLEEP] - events[SIM_LSU] + events[SIM_FOLD]);

    rig = start(state, NULL, "sleepy", 12, 0);
    rig_write(rig, DWT_CTRL, 1 << 19);
    events = run(rig, 10, DWT_CTRL)->dwt_events;
    assert_int_equal(count_packets(0x05, 0xFF, 4), events[SIM_SLEEP] / 256);
    assert_near(events[SIM_SLEEP], 0.99 * 720000, 8000);
}

static void the_pmu_counts_chains_and_overflows(void **state)
{
    struct rig *rig = start(state, "cortex-m55", "nested-m55", 2, 0);
    assert_int_equal(rig_read(rig, PMU + 0xFBC) & 0xFFFF, 0x0A06);
    assert_int_equal(rig_read(rig, PMU + 0xE00) & 0xFF, 8);
    rig_write(rig, PMU + 0x400, 0x08);
    rig_write(rig, PMU + 0x404, 0x1E);
    rig_write(rig, PMU + 0x408, 0x09);
    rig_write(rig, PMU + 0xC00, 0x80000003);
    rig_write(rig, PMU + 0xC00, 0xC);
    rig_write(rig, PMU + 0xC20, 0x8);
    assert_int_equal(rig_read(rig, PMU + 0xC20), 0x80000007);
    rig_write(rig, PMU + 0xE04, 0x803);
    const uint64_t *events = run(rig, 41, PMU + 0xE04)->pmu_events;
    assert_int_equal(rig_read(rig, PMU) | rig_read(rig, PMU + 4) << 16, events[SIM_INSTRUCTIONS]);
    assert_int_equal(count_packets(0x1D, 1, 1), events[SIM_INSTRUCTIONS] / 256);
    assert_int_equal(rig_read(rig, PMU + 8), 3 * 5);
    assert_near(rig_read(rig, PMU + 0x7C), events[SIM_CYCLES], 64);
    assert_int_equal(rig_read(rig, PMU + 0xCC0), 1);
    assert_int_equal(sim_board_truth(rig->board)->stray_write_count, 0);
}

/* `motor` is recognised by its speed. */
static uint32_t find_motor(struct rig *rig)
{
    uint32_t address = FIRST_VARIABLE;
    rig_wait(rig, 15ULL * MS);
    while ((rig_read(rig, address + 4) & 0xFFF0) != 0xFF90) /* a speed a little above -100 */
        address += 4;
    return address;
}

static void expect_every_write(void **state, const char *chip, const char *firmware, uint32_t function)
{
    struct rig *rig = start(state, chip, firmware, 16, TSENA);
    uint32_t motor = find_motor(rig);
    rig_write(rig, DWT_COMP(1), motor);
    rig_write(rig, DWT_FUNCTION(1), function);
    const struct sim_trace_truth *truth = run(rig, 45, DWT_FUNCTION(1));
    assert_int_equal(truth->watched_count, 1);
    assert_true(truth->watched[0].writes >= 4);
    assert_int_equal(truth->watched[0].reads, truth->watched[0].writes);
    assert_int_equal(truth->watched[0].last_written, rig_read(rig, motor));
    uint32_t value = truth->watched[0].first_written;
    for (const struct packet *packet = seen.packets; packet < seen.packets + seen.count; packet++) {
        if (packet->header != 0x57)
            continue;
        uint32_t code = rig_read(rig, packet->payload & ~3U) >> 8 * (packet->payload & 2);
        assert_int_equal(code & 0xF800, 0x6000); /* STR */
        assert_int_equal(packet[1].header, 0x9F);
        assert_int_equal(packet[1].payload, value++);
        assert_int_equal(packet[1].ticks, packet->ticks);
    }
    assert_int_equal(value, truth->watched[0].last_written + 1);
    assert_true(rig_read(rig, DWT_FUNCTION(1)) & 1 << 24);
    assert_false(rig_read(rig, DWT_FUNCTION(1)) & 1 << 24);
}

static void data_trace_gives_every_write_with_its_pc(void **state)
{
    expect_every_write(state, NULL, "nested", 0xF);
    expect_every_write(state, "cortex-m55", "nested-m55", 0x83D);
}

static void data_trace_gives_reads_and_the_addresses_in_a_range(void **state)
{
    struct rig *rig = start(state, NULL, "nested", 4, 0);
    uint32_t motor = find_motor(rig), steps = rig_read(rig, motor);
    rig_write(rig, DWT_COMP(0), motor);
    rig_write(rig, DWT_FUNCTION(0), 0xC);
    rig_write(rig, DWT_COMP(2), motor + 4);
    rig_write(rig, DWT_MASK(2), 2);
    rig_write(rig, DWT_FUNCTION(2), 0x2F);
    run(rig, 10, DEMCR);
    assert_int_equal(count_packets(0x87, UINT32_MAX, steps), 1);
    assert_int_equal(count_packets(0x6E, 0xFFFF, (motor + 4) & 0xFFFF), 2);
    assert_int_equal(count_packets(0xAE, 0, 0), 2);
    assert_int_equal(count_packets(0xAD, 0, 0), 2);
}

static void a_watchpoint_halts_the_core(void **state)
{
    struct rig *rig = start(state, NULL, "nested", 4, 0);
    rig_write(rig, DHCSR, 0xA05F0001);
    rig_write(rig, DWT_COMP(0), find_motor(rig));
    rig_write(rig, DWT_FUNCTION(0), 6);
    assert_int_equal(run(rig, 20, DWT_FUNCTION(0))->watched[0].writes, 1);
    assert_int_equal(sim_board_truth(rig->board)->halts, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        rig_test(exception_trace_gives_the_true_durations_at_each_prescaler),
        rig_test(a_slow_line_makes_stamps_late_and_loses_packets),
        rig_test(faults_lose_exits_and_delay_stamps),
        rig_test(a_full_timestamp_counter_is_sent),
        rig_test(event_packets_and_counters_add_up_to_the_instructions),
        rig_test(the_pmu_counts_chains_and_overflows),
        rig_test(data_trace_gives_every_write_with_its_pc),
        rig_test(data_trace_gives_reads_and_the_addresses_in_a_range),
        rig_test(a_watchpoint_halts_the_core),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
