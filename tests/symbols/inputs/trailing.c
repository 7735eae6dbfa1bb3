/* The last line of `reset` reaches over a function that has no lines, as some in IAR's files do. */
#line 10 "trailing.c"
__attribute__((section(".text.first"))) void reset(void)
{
    __asm__ volatile("bkpt 1");
}

__asm__(".pushsection .text.first\n.type trailing, %function\ntrailing: bkpt 2\n.popsection");
