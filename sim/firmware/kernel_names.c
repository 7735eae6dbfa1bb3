/* Two tasks that take turns from the tick, kept under the names that another kernel gives its data. */
#include "work.h"

#if defined(ZEPHYR)
struct k_thread {
    uint32_t base[5];
#ifdef THREAD_NAMES
    char name[32];
#endif
};
volatile struct {
    struct {
        uint32_t nested;
        struct k_thread *current, *idle_thread;
    } cpus[1];
} _kernel;
#ifdef THREAD_NAMES
static struct k_thread worker = {.name = "work"}, idler = {.name = "rest"};
#else
static struct k_thread worker, idler;
#endif
#define CURRENT _kernel.cpus[0].current
#define IDLE (_kernel.cpus[0].idle_thread = &idler)

#elif defined(THREADX)
struct {
    uint32_t tx_thread_id;
    char *tx_thread_name;
} worker = {1, "work"}, *volatile _tx_thread_current_ptr;
#define CURRENT _tx_thread_current_ptr
#define IDLE 0

#else
typedef struct {
    uint8_t id;
    const char *name;
} osRtxThread_t;
volatile struct {
    const char *os_id;
    struct {
        struct {
            osRtxThread_t *curr, *next;
        } run;
        osRtxThread_t *idle;
    } thread;
} osRtxInfo;
static osRtxThread_t worker = {1, "work"}, idler;
#define CURRENT osRtxInfo.thread.run.curr
#define IDLE (osRtxInfo.thread.idle = &idler)
#endif

WORKER(OUT_OF_LINE, spin, 200)

/* The worker has one tick in four. */
void SysTick_Handler(void)
{
    static uint32_t ticks;
    CURRENT = ++ticks % 4 ? IDLE : &worker;
}

int main(void)
{
    start_systick(CORE_HZ / 1000);
    for (uint32_t x = 1;;)
        x = spin(x);
}
