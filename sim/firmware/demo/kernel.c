#include "kernel.h"

#include "cortex_m.h"

#define ICSR REGISTER(0xE000ED04)

enum {
    MOST_TASKS = 8,
    STACK_WORDS = 160,
    NAME_BYTES = 16,
    TICK_CYCLES = CORE_HZ / 1000,
    LEAST_TICKLESS = 10,
    MOST_TICKLESS = 0xFFFFFF / TICK_CYCLES,
    PENDSTSET = 1 << 26,
    PENDSVSET = 1 << 28,
    /* What PendSV saves, and then the core's own frame. */
    FRAME_LR = 8 + 5,
    FRAME_PC,
    FRAME_XPSR,
    FRAME_WORDS
};

typedef struct {
    TickType_t xItemValue;
    void *pxNext, *pxPrevious, *pvOwner, *pvContainer;
} ListItem_t;

typedef struct tskTaskControlBlock {
    volatile uint32_t *pxTopOfStack;
    ListItem_t xStateListItem; /* Its value is the tick at which the task is ready again. */
    ListItem_t xEventListItem;
    uint32_t uxPriority;
    uint32_t *pxStack; /* NULL once the task has ended. */
    char pcTaskName[NAME_BYTES];
} TCB_t;

TCB_t *volatile pxCurrentTCB;
static TCB_t *volatile xIdleTaskHandle;
static volatile TickType_t xTickCount;
static TCB_t blocks[MOST_TASKS];
static uint32_t stacks[MOST_TASKS][STACK_WORDS] __attribute__((aligned(8)));

static void mask_interrupts(void)
{
    __asm__ volatile("cpsid i" ::: "memory");
}

static void unmask_interrupts(void)
{
    __asm__ volatile("cpsie i\n isb" ::: "memory");
}

static int32_t ticks_until_ready(const TCB_t *task)
{
    return (int32_t)(task->xStateListItem.xItemValue - xTickCount);
}

static TCB_t *most_urgent(void)
{
    TCB_t *best = xIdleTaskHandle;
    for (TCB_t *task = blocks; task < blocks + MOST_TASKS; task++)
        if (task->pxStack && ticks_until_ready(task) <= 0 && task->uxPriority > best->uxPriority)
            best = task;
    return best;
}

__attribute__((used)) OUT_OF_LINE void vTaskSwitchContext(void)
{
    pxCurrentTCB = most_urgent();
}

#define RESUME_CURRENT_TASK                                                              \
    "movw r3, #:lower16:pxCurrentTCB\n movt r3, #:upper16:pxCurrentTCB\n ldr r3, [r3]\n" \
    "ldr r0, [r3]\n ldmia r0!, {r4-r11}\n msr psp, r0\n mvn lr, #2\n bx lr"

__attribute__((naked)) void SVC_Handler(void)
{
    __asm__ volatile("bl vTaskSwitchContext\n" RESUME_CURRENT_TASK);
}

__attribute__((naked)) void PendSV_Handler(void)
{
    __asm__ volatile("mrs r0, psp\n stmdb r0!, {r4-r11}\n"
                     "movw r3, #:lower16:pxCurrentTCB\n movt r3, #:upper16:pxCurrentTCB\n ldr r3, [r3]\n"
                     "str r0, [r3]\n bl vTaskSwitchContext\n" RESUME_CURRENT_TASK);
}

void SysTick_Handler(void)
{
    xTickCount++;
    if (pxCurrentTCB && most_urgent() != pxCurrentTCB)
        ICSR = PENDSVSET;
}

OUT_OF_LINE void vTaskDelay(TickType_t ticks)
{
    mask_interrupts();
    pxCurrentTCB->xStateListItem.xItemValue = xTickCount + ticks;
    ICSR = PENDSVSET;
    unmask_interrupts();
}

OUT_OF_LINE static void prvTaskExit(void)
{
    pxCurrentTCB->pxStack = 0;
    for (;;)
        vTaskDelay(0);
}

static TCB_t *create(void (*code)(void), const char *name, uint32_t priority)
{
    TCB_t *task = blocks;
    while (task->pxStack)
        task++;
    uint32_t *frame = stacks[task - blocks] + STACK_WORDS - FRAME_WORDS;
    frame[FRAME_LR] = (uint32_t)prvTaskExit;
    frame[FRAME_PC] = (uint32_t)code & ~1U;
    frame[FRAME_XPSR] = 1 << 24;
    task->pxTopOfStack = frame;
    task->xStateListItem.xItemValue = xTickCount;
    task->uxPriority = priority;
    for (int i = 0; i < NAME_BYTES - 1; i++, name += *name != 0)
        task->pcTaskName[i] = *name;
    task->pxStack = stacks[task - blocks];
    return task;
}

OUT_OF_LINE void xTaskCreate(void (*code)(void), const char *name, uint32_t priority)
{
    mask_interrupts();
    create(code, name, priority);
    unmask_interrupts();
}

static int32_t prvGetExpectedIdleTime(void)
{
    int32_t ticks = MOST_TICKLESS;
    for (const TCB_t *task = blocks; task < blocks + MOST_TASKS; task++)
        if (task->pxStack && task != xIdleTaskHandle && ticks_until_ready(task) < ticks)
            ticks = ticks_until_ready(task);
    return ticks;
}

/* The tick that ends a whole sleep is counted by its handler. */
OUT_OF_LINE static void vPortSuppressTicksAndSleep(uint32_t ticks)
{
    SYST_RVR = ticks * TICK_CYCLES - 1;
    SYST_CVR = 0;
    wait_for_interrupt();
    xTickCount += ICSR & PENDSTSET ? ticks - 1 : (SYST_RVR - SYST_CVR) / TICK_CYCLES;
    SYST_RVR = TICK_CYCLES - 1;
    SYST_CVR = 0;
}

static void prvIdleTask(void)
{
    for (;;) {
        vApplicationIdleHook();
        if (prvGetExpectedIdleTime() < LEAST_TICKLESS)
            continue;
        mask_interrupts();
        int32_t ticks = prvGetExpectedIdleTime();
        if (ticks >= LEAST_TICKLESS && !(ICSR & PENDSTSET))
            vPortSuppressTicksAndSleep((uint32_t)ticks);
        unmask_interrupts();
    }
}

void vTaskStartScheduler(void)
{
    xIdleTaskHandle = create(prvIdleTask, "IDLE", 0);
    SHPR3 |= 0xF0U << 16;
    start_systick(TICK_CYCLES);
    __asm__ volatile("svc 0");
    __builtin_unreachable();
}
