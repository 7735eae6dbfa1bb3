/* flash_check.h: comparing the ELF with what the target stores, a little at a time, by reading alone. */
#pragma once
#include "targets/cortex_m/run.h"

enum pp_flash_verdict {
    PP_FLASH_CHECKING,
    PP_FLASH_MATCHES,
    PP_FLASH_DIFFERS,
    PP_FLASH_UNREADABLE,
};

/* Start with one that is all zeros. */
struct pp_flash_check {
    enum pp_flash_verdict verdict;
    bool done;
    uint64_t started_ns;
    uint64_t piece_count, pieces_visited;
    uint64_t words_compared, words_different, words_unreadable;
    uint32_t first_difference;
    const char *origin; /* The ELF with that difference. */
    bool warned;        /* Of an earlier check of this run. */
};

/* Starts again, as after new firmware. */
void pp_flash_check_restart(struct pp_flash_check *check);

/* Compares about `words` more, and warns when there is something to say. */
bool pp_flash_check_step(struct pp_flash_check *check, struct pp_run_context *run, size_t words,
                         pp_error *err);
