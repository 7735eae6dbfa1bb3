/* The speed loop. The sampling interrupt is more urgent, and cuts into it. */
#include "demo.h"

enum {
    GAIN_P = 52000,
    GAIN_I = 400,
    GAIN_D = 9000,
    MOST_DRIVE = 30000,
    MODEL_STEPS = 48
};

IN_RAM static int32_t pid_update(int32_t error)
{
    static int32_t integral, last_error;
    integral = clamp(integral + q15_multiply(GAIN_I, error), MOST_DRIVE);
    int32_t slope = error - last_error;
    last_error = error;
    return clamp(q15_multiply(GAIN_P, error) + integral + q15_multiply(GAIN_D, slope), MOST_DRIVE);
}

/* No motor is attached, so a model stands in for it. */
IN_RAM static void step_motor_model(int32_t drive)
{
    int32_t speed = motor.speed << 8, current = motor.current;
    for (int step = 0; step < MODEL_STEPS; step++) {
        current += q15_multiply(2000, drive - (speed >> 8) - current);
        speed += q15_multiply(1500, current) - q15_multiply(2, speed);
    }
    motor.speed = speed >> 8;
    motor.current = current;
}

void TIM2_IRQHandler(void)
{
    TIM_SR(2) = 0;
    motor.drive = pid_update(motor.target_speed - motor.speed);
    step_motor_model(motor.drive);
}
