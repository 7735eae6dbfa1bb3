#include "sim/live.h"

#include "sim/board_parts.h"
#include "sim/core/emulator.h"
#include "sim/loader.h"

static bool start(struct sim_board *board, const char *path, struct sim_error *err)
{
    if (!load_firmware(path, board->chip.face, board->own_image, err))
        return false;
    for (struct chip *chip = &board->chip; chip; chip = chip->next) {
        chip->core = emulator_new(chip, err);
        if (!chip->core)
            return false;
    }
    chip_start(&board->chip);
    return true;
}

struct sim_board *sim_board_from_elf(const char *chip, const char *path, const struct sim_options *options,
                                     struct sim_error *err)
{
    const struct face *face = face_find(chip, err);
    if (!face)
        return NULL;
    struct image *image = sim_allocate(1, sizeof *image);
    struct sim_board *board = board_new(face, image, options);
    board->own_image = image;
    if (start(board, path, err))
        return board;
    sim_board_free(board);
    return NULL;
}

bool sim_board_load(struct sim_board *board, const char *path, struct sim_error *err)
{
    if (!load_firmware(path, board->chip.face, board->own_image, err))
        return false;
    sim_board_reset(board);
    for (struct chip *chip = &board->chip; chip; chip = chip->next) {
        emulator_forget_code(chip->core);
        audit_restart_profiles(chip);
    }
    return true;
}
