/* Packs the drive's state into a frame with a checksum. */
#include "demo.h"

static uint32_t frame[FRAME_BYTES / 4 + 1];

OUT_OF_LINE static uint32_t crc32(const uint8_t *bytes, uint32_t size)
{
    uint32_t crc = 0xFFFFFFFF;
    while (size--) {
        crc ^= *bytes++;
#pragma GCC unroll 8
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (0xEDB88320 & -(crc & 1));
    }
    return ~crc;
}

void send_telemetry(const uint32_t *levels, int32_t smoothed)
{
    frame[0]++;
    frame[1] = (uint32_t)motor.speed;
    frame[2] = (uint32_t)smoothed;
    for (int band = 0; band < BANDS; band++)
        frame[3 + band] = levels[band];
    frame[FRAME_BYTES / 4] = crc32((const uint8_t *)frame, FRAME_BYTES);
}
