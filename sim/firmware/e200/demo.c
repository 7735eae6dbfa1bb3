/* An engine controller with a frame of 10 ms, whose engine revs up and down in 8 s. */
#include "e200.h"

enum {
    FRAME_TICKS = 10,
    SWEEP_FRAMES = 800
};

KEEP static uint32_t control_frame(uint32_t seed, uint32_t revs)
{
    seed = read_sensors(seed);
    uint32_t result = decode_can_frames(seed, 120);
    set_mode(USER);
    result += filter_knock(seed, 180 + revs / 2);
    set_mode(USER | MARKED);
    result += lookup_fuel_map(seed, 300 + revs / 2);
    result += schedule_injection(seed);
    set_mode(SUPERVISOR);
    return (result + run_diagnostics(seed)) | 1;
}

void core0_main(void)
{
    uint32_t seed = 1;
    start_timers(13337, 160001);
    for (uint32_t frame = 0, tick = MAILBOXES[0].ticks;; frame++) {
        uint32_t at = frame % SWEEP_FRAMES;
        seed = control_frame(seed, at < SWEEP_FRAMES / 2 ? at : SWEEP_FRAMES - at);
        tick += FRAME_TICKS;
        wait_for_tick(0, tick);
    }
}
