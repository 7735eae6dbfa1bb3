/* feature_request.h: what is to be captured beside PC samples. Zero is every field's default. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

struct pp_feature_request {
    bool exceptions;
    uint32_t itm_ports; /* A bit for each stimulus port to open for the firmware. */
};
