/* kernel.h: a small pre-emptive scheduler. It is not FreeRTOS, but a debugger finds the same names in it. */
#pragma once
#include <stdint.h>

typedef uint32_t TickType_t;

/* A higher `priority` is more urgent. The task takes the memory of one that has ended, if there is one. */
void xTaskCreate(void (*code)(void), const char *name, uint32_t priority);
_Noreturn void vTaskStartScheduler(void);

/* A tick is a millisecond. A task ends by returning. */
void vTaskDelay(TickType_t ticks);

void vApplicationIdleHook(void);
