/* e200.h: what the e200 programs share. */
#pragma once
#include <stdint.h>

#define CORE_HZ 8000000
#define KEEP __attribute__((noinline, noipa)) /* as a function that a profile can name */

#define write_spr(number, value) __asm__ volatile("mtspr %0,%1" ::"n"(number), "r"(value))
#define write_pmr(number, value) __asm__ volatile("mtpmr %0,%1" ::"n"(number), "r"(value))
#define read_spr(number)                                              \
    ({                                                                \
        uint32_t value_;                                              \
        __asm__ volatile("mfspr %0,%1" : "=r"(value_) : "n"(number)); \
        value_;                                                       \
    })

enum mode {
    SUPERVISOR = 0,
    USER = 0x4000, /* MSR[PR] */
    MARKED = 0x4   /* MSR[PMM] */
};

/* One for each core, in uncached RAM. */
struct mailbox {
    uint32_t passed, failed, ticks, phase;
};
#define MAILBOXES ((volatile struct mailbox *)0x4003C000)

/* By a system call. */
void set_mode(uint32_t mode);
/* The decrementer ticks at 1 kHz; these are the other two interrupts of core 0. */
void start_timers(uint32_t external_cycles, uint32_t critical_cycles);
void wait_for_tick(uint32_t core, uint32_t tick);
void report_check(uint32_t core, int passed);
void core0_main(void);
void core1_main(void);

/* The engine's jobs. Each returns something that depends on all its work. */
uint32_t read_sensors(uint32_t seed);
uint32_t lookup_fuel_map(uint32_t seed, uint32_t cells);
uint32_t filter_knock(uint32_t seed, uint32_t samples);
uint32_t decode_can_frames(uint32_t seed, uint32_t frames);
uint32_t run_diagnostics(uint32_t seed);
uint32_t schedule_injection(uint32_t seed);
