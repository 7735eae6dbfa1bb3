/* The motor drive on a scheduler. In each second it runs up, does two short jobs, and parks for a while. */
#include "demo.h"
#include "kernel.h"
#include "work.h"

enum {
    SAMPLE_HZ = 4000,
    CONTROL_HZ = 2000,
    PARKED_MS = 190,
    RAMP_STEPS = 8
};

volatile struct motor motor;
static uint32_t levels[BANDS];
static volatile int32_t smoothed;

/* Things of several types to watch. */
static volatile struct {
    enum {
        PARKED,
        STARTING,
        RUNNING
    } state;
    int8_t trim;
    float temperature;
    uint32_t frames;
    uint64_t travel;
} status;

/* While the motor is parked, no task needs the tick. */
static void wait_for_turn(TickType_t period)
{
    vTaskDelay(status.state == PARKED ? PARKED_MS : period);
}

static void filter_task(void)
{
    for (;; wait_for_turn(2)) {
        int32_t sum = 0;
        for (int start = 0; start < 32; start++)
            sum += fir_filter(&current_history[start * 4]);
        smoothed = sum / 32;
    }
}

static void vibration_task(void)
{
    for (;; wait_for_turn(3))
        for (int32_t band = 0; band < 2 * BANDS; band++)
            levels[band / 2] = square_root(goertzel_power(current_history, 62000 - 2250 * band));
}

static void telemetry_task(void)
{
    for (;; wait_for_turn(7)) {
        for (int frame = 0; frame < 6; frame++)
            send_telemetry(levels, smoothed);
        status.frames++;
        status.travel += (uint64_t)(uint32_t)motor.speed << 16;
    }
}

WORKER(OUT_OF_LINE, fit_curve, 80000)
WORKER(OUT_OF_LINE, test_memory, 40000)
WORKER(OUT_OF_LINE, check_stacks, 40)

static void calibrate_task(void)
{
    status.trim = (int8_t)((int32_t)(fit_curve(status.frames + 1) & 63) - 64);
}

static void self_test_task(void)
{
    test_memory(status.frames + 1);
}

static void supervisor_task(void)
{
    static const float temperatures[RAMP_STEPS] = {-4.5F, 8.25F, 21.5F, 30.75F, 38, 42.5F, 45.25F, 46.5F};
    for (;;) {
        start_timer(2, CORE_HZ / CONTROL_HZ + 7, 8);
        start_timer(3, CORE_HZ / SAMPLE_HZ - 11, 2);
        for (int step = 0; step < RAMP_STEPS; step++) {
            status.state = step < RAMP_STEPS / 2 ? STARTING : RUNNING;
            motor.target_speed = 3000 * (step < RAMP_STEPS / 2 ? step + 1 : RAMP_STEPS / 2);
            vTaskDelay(50);
            status.temperature = temperatures[step];
            if (step == 1)
                xTaskCreate(calibrate_task, "calibrate", 1);
            if (step == 5)
                xTaskCreate(self_test_task, "self_test", 1);
            vTaskDelay(50);
        }
        TIM_CR1(2) = TIM_CR1(3) = 0;
        motor.speed = 0;
        status.state = PARKED;
        vTaskDelay(PARKED_MS);
    }
}

void vApplicationIdleHook(void)
{
    check_stacks(1);
}

int main(void)
{
    xTaskCreate(supervisor_task, "supervisor", 5);
    xTaskCreate(filter_task, "filter", 4);
    xTaskCreate(vibration_task, "vibration", 3);
    xTaskCreate(telemetry_task, "telemetry", 2);
    vTaskStartScheduler();
}
