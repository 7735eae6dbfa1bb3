/* Firmware for the exports' tests. It is never run. */
volatile unsigned sink;

static inline __attribute__((always_inline)) unsigned square(unsigned x)
{
    return x * x + sink;
}

__attribute__((noinline)) unsigned mix(unsigned x)
{
    for (unsigned i = 0; i < sink; i++)
        x ^= square(x) >> 3;
    return x;
}

__attribute__((noinline)) unsigned filter(unsigned x)
{
    for (unsigned i = 0; i < sink; i++)
        x += mix(x + i) / (sink | 1);
    return x;
}

__attribute__((noinline, section(".ramfunc"))) void in_ram(void)
{
    sink = sink * 3 + 1;
}

void tick(void)
{
    sink++;
}

/* The tests give these names that could break a format. */
#define AWKWARD(name, step) \
    void name(void)         \
    {                       \
        sink += (step);     \
    }
AWKWARD(awkward_tag, 2)
AWKWARD(awkward_formula, 3)
AWKWARD(awkward_lines, 4)

int main(void)
{
    for (;;)
        sink = filter(sink);
}
