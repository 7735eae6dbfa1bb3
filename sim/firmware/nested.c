/* Handlers three deep, a tail-chain, a system call, variables to watch and ITM text, once in every tick.
 * The events are far enough apart for a 2 Mbaud line to carry them at 72 MHz. */
#include "itm_print.h"
#include "work.h"

#define NVIC_ISPR0 REGISTER(0xE000E200)
#define ICSR REGISTER(0xE000ED04)

enum {
    TICK_CYCLES = 360000,
    TICKS_PER_LINE = 10,
    TIM2_IRQ = 28,
    TIM3_IRQ = 29,
    PENDSVSET = 1 << 28
};

WORKER(OUT_OF_LINE, plan_motion, 300)
WORKER(OUT_OF_LINE, read_encoder, 280)
WORKER(OUT_OF_LINE, limit_current, 260)
WORKER(OUT_OF_LINE, switch_context, 250)
WORKER(OUT_OF_LINE, serve_call, 270)
WORKER(OUT_OF_LINE, background, 3000)

volatile struct {
    uint32_t steps; /* rises by 1 at each write */
    int16_t speed;  /* from -100 to 99 */
    uint8_t phases[2];
} motor;
static volatile uint32_t ticks, noise = 1;

static uint32_t next_random(void)
{
    return noise = xorshift(noise);
}

static void pend(unsigned irq)
{
    NVIC_ISPR0 = 1U << irq;
    __asm__ volatile("dsb\n isb" ::: "memory");
}

OUT_OF_LINE static void step_motor(void)
{
    motor.steps++;
}

OUT_OF_LINE static void set_speed(uint32_t tick)
{
    motor.speed = (int16_t)((int32_t)(tick % 200) - 100);
    motor.phases[tick & 1] = (uint8_t)tick;
}

void TIM3_IRQHandler(void)
{
    limit_current(next_random());
}

void TIM2_IRQHandler(void)
{
    read_encoder(next_random());
    pend(TIM3_IRQ);
    read_encoder(next_random());
}

void SysTick_Handler(void)
{
    plan_motion(next_random());
    pend(TIM2_IRQ);
    plan_motion(next_random());
    ICSR = PENDSVSET;
    ticks++;
}

void PendSV_Handler(void)
{
    switch_context(next_random());
}

void SVC_Handler(void)
{
    serve_call(next_random());
}

int main(void)
{
    unlock_itm();
    ITM_TER = 1;
    NVIC_PRIORITY(TIM2_IRQ) = 0x80;
    NVIC_PRIORITY(TIM3_IRQ) = 0x40;
    NVIC_ISER0 = 1 << TIM2_IRQ | 1 << TIM3_IRQ;
    SHPR3 = 0xF0 << 16; /* PendSV is as urgent as SysTick, so it waits for it. */
    start_systick(TICK_CYCLES);
    for (;;) {
        wait_for_interrupt();
        plan_motion(next_random());
        step_motor();
        plan_motion(next_random());
        set_speed(ticks);
        background(next_random());
        __asm__ volatile("svc 0" ::: "memory");
        plan_motion(next_random());
        if (ticks % TICKS_PER_LINE == 0)
            print_line(ticks / TICKS_PER_LINE);
    }
}
