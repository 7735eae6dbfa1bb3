/* Tests find each place by the number of its BKPT. The #line directives fix the lines that they expect. */
volatile int counter;
void from_elsewhere(void);

#line 100 "inlined.h"
static inline __attribute__((always_inline)) void innermost(void)
{
    __asm__ volatile("bkpt 3");
}

static inline __attribute__((always_inline)) void middle(void)
{
    __asm__ volatile("bkpt 2");
    innermost();
}

/* The linker discards these two, and moves their records to address 0. One is as long as `first`. */
#line 200 "program.c"
void unused_twin(void)
{
    __asm__ volatile("bkpt 9");
}

void unused_long(void)
{
    __asm__ volatile("nop");
    middle();
    __asm__ volatile(".rept 200\n nop\n .endr");
    middle();
}

#line 300
__attribute__((noipa, section(".text.first"))) void first(void)
{
    __asm__ volatile("bkpt 1");
}

#line 400
__attribute__((noipa)) void outer(void)
{
    middle();
    from_elsewhere();
}

#line 500
__attribute__((noipa, section(".fast"))) void in_ram(void)
{
    __asm__ volatile("bkpt 5");
}

#line 600
__attribute__((noipa, section(".late"))) void after_gap(void)
{
    __asm__ volatile("bkpt 6");
}

#line 700
void reset(void)
{
    for (;;) {
        first();
        outer();
        in_ram();
        after_gap();
        counter++;
    }
}
