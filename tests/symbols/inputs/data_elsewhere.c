struct hidden {
    int first, second;
};

static volatile int twin;
volatile struct hidden instance;

void step(void)
{
    twin = instance.second;
}
