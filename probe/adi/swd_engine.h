/* swd_engine.h: register banks and the MEM-AP, for probes that leave SWD to the host. */
#pragma once
#include "probe/adi/engine.h"
#include "probe/probe.h"

struct pp_swd_link {
    void *context;

    /* Drives the line with these bits. */
    bool (*send)(void *context, const uint8_t *bytes, size_t size, pp_error *err);

    /* Makes the transfers in order, and sets `*done` to how many are known to have succeeded. It repeats
     * after WAIT for a while, and hides that reads of an access port are posted. */
    enum pp_outcome (*transfer)(void *context, struct pp_swd_transfer *transfers, size_t count, size_t *done,
                                pp_error *err);
};

/* What a register holds, where that saves writing it again. */
struct pp_remembered {
    bool known;
    uint32_t value;
};

struct pp_swd_engine {
    struct pp_engine engine;
    struct pp_swd_link link;
    bool adiv6;
    bool in_first_bank; /* SELECT.DPBANKSEL is known to be 0. */
    uint32_t port;      /* Whose CSW and TAR are remembered. */
    struct pp_remembered select, csw, tar;
    size_t count;
    struct pp_swd_transfer queue[2 * PP_PROBE_MOST_WORDS + 2];
};

void pp_swd_engine_init(struct pp_swd_engine *swd, struct pp_swd_link link);

enum pp_outcome pp_swd_outcome(enum pp_swd_answer answer);
