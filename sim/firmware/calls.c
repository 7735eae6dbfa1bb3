/* Calls worth unwinding: recursion, a call through a pointer, and a handler with calls of its own.
 * The thread is on the process stack. With an FPU, both keep numbers in it. It stays in failed() if one
 * changes. */
#include "work.h"

WORKER(OUT_OF_LINE, leaf_filter, 6)
WORKER(OUT_OF_LINE, leaf_checksum, 3)

static volatile uint32_t result = 1;
static uint64_t handler_stack[128];
uint8_t mtb_buffer[1024] __attribute__((aligned(1024)));

OUT_OF_LINE static uint32_t descend(uint32_t x, uint32_t levels)
{
    volatile uint32_t scratch[4];
    scratch[x & 3] = x;
    return (levels ? descend(xorshift(x), levels - 1) : leaf_filter(x)) ^ scratch[x & 3];
}

OUT_OF_LINE static uint32_t parse(uint32_t x)
{
    return leaf_checksum(x) + descend(x, x >> 4 & 3);
}

#ifdef __ARM_FP
OUT_OF_LINE static void failed(void)
{
    for (;;) {
    }
}

OUT_OF_LINE static uint32_t control(uint32_t x)
{
    float sum = 0;
    uint32_t steps = 20 + (x & 15);
    for (uint32_t i = 0; i < steps; i++)
        sum += 2;
    if ((uint32_t)sum != 2 * steps)
        failed();
    return leaf_filter(x) + steps;
}
#else
OUT_OF_LINE static uint32_t control(uint32_t x)
{
    return leaf_filter(x) + 1;
}
#endif

/* The linker drops this, and moves its unwinding record to address 0, on top of those of a flash there. */
void never_called(void)
{
    __asm__ volatile(".space 2000" ::: "r4", "r5", "lr");
}

void SysTick_Handler(void)
{
    result = control(result) + parse(result);
}

int main(void)
{
    static uint32_t (*const jobs[2])(uint32_t) = {parse, control};
    /* The thread keeps its stack under the other pointer, and the handlers get a new one. */
    __asm__ volatile(".syntax unified\n mov r0, sp\n msr psp, r0\n mrs r0, control\n orrs r0, %0\n"
                     "msr control, r0\n isb\n msr msp, %1" ::"l"(2),
                     "l"(handler_stack + 128)
                     : "r0", "cc", "memory");
    __asm__ volatile("" ::"r"(mtb_buffer)); /* Nothing else keeps it in the image. */
    start_systick(4999);
    for (uint32_t random = 1;;) {
        random = xorshift(random);
        jobs[random >> 31](random);
    }
}
