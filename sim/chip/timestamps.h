/* timestamps.h: the ITM's local timestamps (Armv7-M ARM, C1.7.1 and D4.2.4). Times are on the DWT's `clock`.
 */
#pragma once
#include "sim/chip/access.h"

struct timestamps {
    bool on, owed;
    uint8_t late;   /* the TC field of the stamp that is owed */
    uint64_t from;  /* when the counter was 0 */
    uint64_t due;   /* when timestamps_send() must be called, if `on` */
    uint64_t drawn; /* stamps so far, for the fault late-stamps */
};

void timestamps_configure(struct chip *chip);
/* A source packet has entered the FIFO. */
void timestamps_note_packet(struct chip *chip, bool behind_overflow);
void timestamps_send(struct chip *chip, double time_ns);
