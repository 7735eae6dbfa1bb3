#include "base/os/clock.h"

#include <errno.h>
#include <time.h>

uint64_t pp_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * PP_SECOND + (uint64_t)now.tv_nsec;
}

void pp_sleep_ns(uint64_t ns)
{
    struct timespec left = {.tv_sec = (time_t)(ns / PP_SECOND), .tv_nsec = (long)(ns % PP_SECOND)};
    while (nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
}
