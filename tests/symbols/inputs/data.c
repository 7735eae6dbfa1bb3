/* Variables of every shape. The layout that the tests expect is the Arm ABI's. */
#include <stdbool.h>
#include <stdint.h>

enum mode {
    REVERSE = -1,
    STOPPED,
    RUNNING = 200
};

struct motor {
    uint8_t id;
    int16_t speed;
    float current;
    enum mode mode;
    struct {
        bool on;
        unsigned low : 3;
        int high : 7;
    } flags;
    union {
        uint32_t word;
        double exact;
    };
    char name[8];
};

struct hidden;

volatile struct motor motor, motors[3];
struct motor *volatile chosen;
struct hidden *volatile handle;
volatile uint16_t grid[3][5];
volatile int unused;
static volatile int twin;

void step(void);

void reset(void)
{
    static volatile int8_t rounds;
    for (;;) {
        rounds++;
        twin = motor.id + motors[0].id + grid[0][0] + (chosen != 0) + (handle != 0);
        step();
    }
}
