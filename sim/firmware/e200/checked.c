/* Does the same sum again and again, with every register in use, and reports whether it came out the same. */
#include "e200.h"

enum {
    LANES = 24,
    TURNS = 40
};

KEEP static uint32_t stir_registers(uint32_t seed)
{
    uint32_t lanes[LANES], sum = 0;
#pragma GCC unroll 24
    for (uint32_t i = 0; i < LANES; i++)
        lanes[i] = seed * (2 * i + 3);
    for (uint32_t turn = 0; turn < TURNS; turn++) {
#pragma GCC unroll 24
        for (uint32_t i = 0; i < LANES; i++)
            lanes[i] = lanes[i] * 0x4F1B + lanes[(i + 1) % LANES];
    }
#pragma GCC unroll 24
    for (uint32_t i = 0; i < LANES; i++)
        sum = sum * 31 + lanes[i];
    return sum;
}

KEEP static uint32_t compute(void)
{
    uint32_t sum = stir_registers(0x1234567), msr;
    set_mode(USER | MARKED);
    sum = stir_registers(sum);
    sum += decode_can_frames(sum | 1, 16);
    set_mode(SUPERVISOR);
    __asm__ volatile("mfmsr %0" : "=r"(msr));
    return read_sensors(sum) + msr;
}

void core0_main(void)
{
    uint32_t expected = compute();
    start_timers(5003, 20011);
    for (;;) {
        report_check(0, compute() == expected);
        wait_for_tick(0, MAILBOXES[0].ticks + 1);
    }
}
