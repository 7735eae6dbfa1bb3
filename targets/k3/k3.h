/* k3.h: TI's K3 chips, such as the AM275x. They count events in CTSET2 blocks, and give no PC samples. */
#pragma once
#include "base/os/file.h"
#include "targets/k3/block.h"

struct pp_k3 {
    struct pp_attachment attachment;
    struct pp_k3_layout layout;
    uint32_t jtag_id; /* 0 if it could not be read. */
    struct pp_k3_block blocks[PP_MOST_UNITS];
    struct pp_file *notes; /* NULL if none are kept. */
};

extern const struct pp_architecture pp_k3;
extern const struct pp_counter_engine pp_ctset_engine;
