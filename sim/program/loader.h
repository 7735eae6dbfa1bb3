/* loader.h: loads firmware. */
#pragma once
#include "sim/chip/face.h"
#include "sim/image.h"

/* On failure `image` is left as it was. */
bool load_firmware(const char *path, const struct face *face, struct image *image, struct sim_error *err);
