namespace drive {
struct Base {
    int ticks;
};
struct Pump : Base {
    short flow;
    static volatile int count;
};
volatile int Pump::count;
volatile Pump pump;
} // namespace drive

extern "C" void reset()
{
    for (;;)
        drive::pump.flow = static_cast<short>(drive::Pump::count);
}
