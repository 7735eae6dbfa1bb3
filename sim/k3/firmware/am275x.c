/* Names the variables that the virtual AM275x keeps in step with its workload. The board does not run it. */
#include <stdint.h>

enum stage {
    STAGE_WAIT,
    STAGE_FILTER,
    STAGE_TRANSFER
};

__attribute__((section(".phase"))) volatile uint32_t workload_phase;
__attribute__((section(".frames"))) volatile uint32_t workload_frames;
__attribute__((section(".stage"))) volatile enum stage workload_stage;

static void run_stage(enum stage stage, unsigned frames)
{
    workload_phase = workload_stage = stage;
    while (frames--) {
        __asm__ volatile("wfi");
        workload_frames++;
    }
}

int main(void)
{
    for (;;) {
        run_stage(STAGE_WAIT, 100);
        run_stage(STAGE_FILTER, 250);
        run_stage(STAGE_TRANSFER, 150);
    }
}
