/* loader.h: loads firmware. */
#pragma once
#include "sim/image.h"

/* On failure `image` is left as it was. */
bool load_firmware(const char *path, struct image *image, struct sim_error *err);
