/* image.h: a firmware's bytes as plain data, for folders that know nothing of ELF files. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct pp_segment {
    uint32_t run_address;  /* Where PCs fall. */
    uint32_t load_address; /* Where the bytes are stored; differs for code that is copied to RAM. */
    uint32_t size;
    const uint8_t *bytes;
    const char *origin; /* The file that it came from. */
};

/* The executable segments, sorted by run address. Empty when the firmware is unknown. */
struct pp_image {
    const struct pp_segment *segments;
    size_t count;
};

/* The `size` bytes that run at `address`, or NULL if no one segment holds them all. */
static inline const uint8_t *pp_image_bytes(const struct pp_image *image, uint32_t address, uint32_t size)
{
    for (size_t i = 0; i < image->count; i++) {
        const struct pp_segment *segment = &image->segments[i];
        uint32_t offset = address - segment->run_address;
        if (offset < segment->size && size <= segment->size - offset)
            return segment->bytes + offset;
    }
    return NULL;
}
