/* The engine's jobs in rounds of about a millisecond, without a pause. */
#include "e200.h"

void core0_main(void)
{
    start_timers(5003, 20011);
    for (uint32_t seed = 1;;) {
        seed = read_sensors(seed);
        decode_can_frames(seed, 16);
        set_mode(USER);
        filter_knock(seed, 40);
        set_mode(USER | MARKED);
        lookup_fuel_map(seed, 80);
        schedule_injection(seed);
        set_mode(SUPERVISOR);
        run_diagnostics(seed);
    }
}
