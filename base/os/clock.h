/* clock.h: the host's steady clock. */
#pragma once
#include <stdint.h>

#define PP_US UINT64_C(1000)
#define PP_MS UINT64_C(1000000)
#define PP_SECOND UINT64_C(1000000000)

uint64_t pp_now_ns(void);
void pp_sleep_ns(uint64_t ns);
