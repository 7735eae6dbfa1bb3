/* A program with a few functions, an inlined call, and both sizes of Thumb instruction. It is never run. */
volatile unsigned input, output;

static inline __attribute__((always_inline)) unsigned scramble(unsigned value)
{
    return (value ^ value >> 7) * 0x9E3779B9U;
}

__attribute__((noinline)) static unsigned hash(unsigned count)
{
    unsigned state = 0x12345;
    while (count--)
        state = scramble(state + input) + 0x1100;
    return state;
}

__attribute__((noinline)) static unsigned filter(unsigned level)
{
    for (unsigned tap = 0; tap < 300; tap++)
        level = (level * 1000 + input * tap) / (input | 0x300);
    return level;
}

int main(void)
{
    for (;;)
        output = filter(hash(input));
}
