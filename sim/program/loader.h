/* loader.h: loads firmware. */
#pragma once
#include "sim/chip/face.h"
#include "sim/image.h"

struct Elf;

/* Only the functions. False if there are too many. */
bool load_symbols(struct Elf *elf, struct image *image);

/* On failure `image` is left as it was. */
bool load_firmware(const char *path, const struct face *face, struct image *image, struct sim_error *err);
