#include <stdio.h>

#include "sim/board_parts.h"
#include "sim/live.h"
#include "tests/sim/rig.h"

struct rig *rig_start_live(void **state, const char *chip, const char *firmware)
{
    struct rig *rig = *state;
    struct sim_error err;
    char path[4096];
    snprintf(path, sizeof path, "%s/%s.elf", PP_FIRMWARE_DIR, firmware);
    sim_board_free(rig->board);
    rig->board = sim_board_from_elf(chip, path, &(struct sim_options){.seed = 1}, &err);
    if (!rig->board) {
        fail_msg("%s", err.text);
        return rig;
    }
    rig->flash_base = rig->board->chip.face->flash_base;
    rig_wait(rig, MS);
    assert_true(sim_board_connect(rig->board));
    sim_board_mark(rig->board);
    return rig;
}
