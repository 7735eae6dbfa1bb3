/* loader.h: loads firmware. */
#pragma once
#include "sim/chip/face.h"
#include "sim/image.h"

struct elf_file {
    int descriptor;
    struct Elf *elf; /* NULL if libelf cannot read it. */
};

bool open_elf(struct elf_file *file, const char *path, struct sim_error *err);
void close_elf(struct elf_file *file);

/* Only the functions. False if there are too many. */
bool load_symbols(struct Elf *elf, struct image *image);

/* On failure `image` is left as it was. */
bool load_firmware(const char *path, const struct face *face, struct image *image, struct sim_error *err);
