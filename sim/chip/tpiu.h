/* tpiu.h: the trace FIFO, the formatter and the SWO pin (Cortex-M3 TRM, TPIU).
 * Bytes are handed to the receiver as they are queued, with the times at which they will be on the wire. */
#pragma once
#include "sim/chip/access.h"

enum {
    TPIU_FRAME_BYTES = 16,
    TPIU_FRAME_PAYLOAD = 14
};

struct tpiu;

struct pin_watcher {
    void (*see)(struct pin_watcher *watcher, const struct tpiu *tpiu, double start_ns, const uint8_t *bytes,
                unsigned size);
};

struct tpiu {
    struct receiver *receiver;
    struct pin_watcher *watcher; /* or NULL */
    bool clocked, framed, manchester, on_pin, overflowed;
    double bit_ns, byte_ns;
    double idle_from_ns;    /* when the last queued byte will have left */
    unsigned stalled_bytes; /* queued while there is no clock */
    uint8_t unframed[TPIU_FRAME_PAYLOAD];
    unsigned unframed_count;
    double frame_deadline_ns; /* when a part-filled frame is padded and sent */
};

void tpiu_power_on(struct chip *chip);
void tpiu_configure(struct chip *chip);
uint32_t tpiu_read(const struct chip *chip, uint32_t offset);

bool tpiu_has_room(struct chip *chip, double time_ns, unsigned size);
bool tpiu_is_busy(struct chip *chip, double time_ns);
void tpiu_send(struct chip *chip, double time_ns, const uint8_t *bytes, unsigned size);
void tpiu_synchronise(struct chip *chip, double time_ns);
/* Send a part-filled frame if its time has come. */
void tpiu_flush(struct chip *chip, double time_ns);
