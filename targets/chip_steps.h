/* chip_steps.h: carrying out the steps of a chip file. Each is taken only if the conditions before it hold.
 */
#pragma once
#include "targets/chip.h"
#include "targets/journal.h"

/* Whether the test holds. A refused read counts as not. `*bits` gets what was read. */
bool pp_register_test_run(struct pp_probe *probe, const struct pp_register_test *test, bool *holds,
                          uint32_t *bits, pp_error *err);

/* Makes the changes for one purpose, in the file's order. PP_E_UNSUPPORTED if a requirement is not met. */
bool pp_chip_apply(const struct pp_chip *chip, enum pp_step_purpose purpose, struct pp_probe *probe,
                   struct pp_journal *journal, unsigned group, pp_error *err);

/* Whether that would change anything. It reads no further than the first change, which may be the clock of
 * the registers after it. */
bool pp_chip_would_change(const struct pp_chip *chip, enum pp_step_purpose purpose, struct pp_probe *probe,
                          bool *changes, pp_error *err);

/* The SWO steps before the first `unlock` give the unlocked blocks their clock. If one no longer holds,
 * `*changed` gets its register and `journal` gives those blocks up; else it gets 0. */
bool pp_chip_check_block_clocks(const struct pp_chip *chip, struct pp_probe *probe,
                                struct pp_journal *journal, uint32_t *changed, pp_error *err);

bool pp_chip_has_steps(const struct pp_chip *chip, enum pp_step_purpose purpose);

/* Registers that `journal` has changed show our own use of the pin, and are passed over. */
bool pp_chip_swo_pin_is_free(const struct pp_chip *chip, struct pp_probe *probe,
                             const struct pp_journal *journal, bool *is_free, pp_error *err);

/* The trace clock now, given the core's. */
bool pp_chip_trace_hz(const struct pp_chip *chip, struct pp_probe *probe, double core_hz, double *trace_hz,
                      pp_error *err);
