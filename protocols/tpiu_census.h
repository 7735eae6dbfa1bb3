/* tpiu_census.h: which trace sources a stream of TPIU frames holds, when none of them is an ITM to go by. */
#pragma once
#include <stddef.h>
#include <stdint.h>

enum {
    PP_TPIU_CENSUS_IDS = 4,
};

/* Returns how many `ids` there are; 0 if the bytes are no such frames. */
size_t pp_tpiu_census(const uint8_t *bytes, size_t size, uint8_t ids[PP_TPIU_CENSUS_IDS]);
