#line 10 "classes.cpp"
namespace dsp
{
template <typename Sample> struct Filter {
    __attribute__((always_inline)) void tap()
    {
        __asm__ volatile("bkpt 1");
    }
    __attribute__((noipa)) void step(Sample)
    {
        tap();
    }
};
}

extern "C" void reset()
{
    dsp::Filter<short> filter;
    filter.step(1);
    [](int) __attribute__((noipa)) {
        dsp::Filter<int>().tap();
    }(2);
}
