/* Checks the exception model from the inside, over and over. It stays in failed() if anything is wrong. */
#include "work.h"

#define NVIC_ISPR0 REGISTER(0xE000E200)
#define ICSR REGISTER(0xE000ED04)

enum {
    TIM2_IRQ = 28,
    TIM3_IRQ = 29,
    PENDSVSET = 1 << 28
};
#define RETURN_TO_HANDLER 0xFFFFFFF1
#define RETURN_TO_PROCESS_STACK 0xFFFFFFFD

/* A hexadecimal digit for each thing that has happened. */
static volatile uint32_t events, tim2_return, tim3_return, ticks;
static volatile enum {
    ALONE,
    NESTED
} scene;
static uint64_t process_stack[64];

OUT_OF_LINE static void failed(void)
{
    for (;;) {
    }
}

static void expect(uint32_t value, uint32_t wanted)
{
    if (value != wanted)
        failed();
}

static void note(uint32_t event)
{
    events = events << 4 | event;
}

static void expect_events(uint32_t wanted)
{
    __asm__ volatile("dsb\n isb" ::: "memory");
    expect(events, wanted);
    events = 0;
}

static void pend(uint32_t irqs)
{
    NVIC_ISPR0 = irqs;
    __asm__ volatile("dsb\n isb" ::: "memory");
}

void TIM2_IRQHandler(void)
{
    tim2_return = (uint32_t)__builtin_return_address(0);
    note(2);
    if (scene == NESTED) {
        pend(1 << TIM3_IRQ);
        note(0xE);
    }
}

void TIM3_IRQHandler(void)
{
    tim3_return = (uint32_t)__builtin_return_address(0);
    note(3);
}

void SVC_Handler(void)
{
    ICSR = PENDSVSET;
    note(0xB);
}

void PendSV_Handler(void)
{
    note(0xD);
}

void SysTick_Handler(void)
{
    ticks = churn(ticks, 1);
}

static void check_priorities(void)
{
    scene = NESTED;
    pend(1 << TIM2_IRQ);
    expect_events(0x23E);
    expect(tim3_return, RETURN_TO_HANDLER);

    scene = ALONE;
    __asm__ volatile("cpsid i");
    pend(1 << TIM2_IRQ | 1 << TIM3_IRQ);
    expect_events(0);
    __asm__ volatile("wfi\n cpsie i");
    expect_events(0x32);
    expect(tim2_return, RETURN_TO_PROCESS_STACK);

    __asm__ volatile("msr basepri, %0" ::"r"(0x80));
    pend(1 << TIM2_IRQ | 1 << TIM3_IRQ);
    expect_events(0x3);
    __asm__ volatile("msr basepri, %0" ::"r"(0));
    expect_events(0x2);

    __asm__ volatile("svc 0");
    expect_events(0xBD);
}

/* Flags and registers must outlive the ticks that fall in here. */
OUT_OF_LINE static uint32_t collatz_steps(uint32_t n)
{
    uint32_t steps = 0;
    for (; n != 1; steps++)
        n = n & 1 ? 3 * n + 1 : n / 2;
    return steps;
}

OUT_OF_LINE static void run_checks(void)
{
    for (;;) {
        check_priorities();
        for (int i = 0; i < 50; i++)
            expect(collatz_steps(27), 111);
    }
}

int main(void)
{
    NVIC_PRIORITY(TIM2_IRQ) = 0x80;
    NVIC_PRIORITY(TIM3_IRQ) = 0x40;
    NVIC_ISER0 = 1 << TIM2_IRQ | 1 << TIM3_IRQ;
    start_systick(997);
    __asm__ volatile("msr psp, %0\n msr control, %1\n isb\n bx %2" ::"r"(process_stack + 64), "r"(2),
                     "r"(run_checks));
    __builtin_unreachable();
}
