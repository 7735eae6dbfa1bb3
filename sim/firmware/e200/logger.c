/* What core 1 runs, on a chip that has one: a second of copying that fills the bus, then a quiet second. */
#include "e200.h"

#define LOG ((volatile uint32_t *)0x40020000)

enum {
    LINE_WORDS = 8,
    LOG_WORDS = 4096,
    PHASE_TICKS = 1000
};

KEEP static void fill_log(uint32_t stamp)
{
    for (uint32_t i = 0; i < LOG_WORDS; i += LINE_WORDS)
        LOG[i] = stamp + i;
}

KEEP static int verify_log(uint32_t stamp)
{
    for (uint32_t i = 0; i < LOG_WORDS; i += LINE_WORDS)
        if (LOG[i] != stamp + i)
            return 0;
    return 1;
}

void core1_main(void)
{
    for (uint32_t stamp = 1;; stamp++) {
        uint32_t tick = MAILBOXES[1].ticks, quiet = tick / PHASE_TICKS % 2;
        MAILBOXES[1].phase = quiet;
        if (quiet) {
            run_diagnostics(stamp);
            wait_for_tick(1, tick + 10);
        } else {
            fill_log(stamp);
            report_check(1, verify_log(stamp));
        }
    }
}
