/* Only link-time optimisation can inline this into its caller. */
void from_elsewhere(void);

#line 800 "elsewhere.c"
void from_elsewhere(void)
{
    __asm__ volatile("bkpt 4");
}
