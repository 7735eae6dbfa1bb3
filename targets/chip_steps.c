#include "targets/chip_steps.h"

#include <inttypes.h>

bool pp_register_test_run(struct pp_probe *probe, const struct pp_register_test *test, bool *holds,
                          uint32_t *bits, pp_error *err)
{
    *bits = 0;
    *holds = test->values.count == 0;
    if (*holds)
        return true;
    pp_error cause;
    if (!pp_probe_read_word(probe, test->address, bits, &cause))
        return cause.code == PP_E_TARGET || pp_pass_on(err, &cause);
    *bits &= test->mask;
    *holds = pp_numbers_contain(&test->values, *bits);
    return true;
}

struct walk {
    const struct pp_chip *chip;
    enum pp_step_purpose purpose;
    struct pp_probe *probe;
    pp_error *err;
    size_t next;
    bool failed;
};

static bool conditions_hold(struct walk *walk, const struct pp_step *step)
{
    const struct pp_step *first = step;
    while (first > walk->chip->steps && first[-1].purpose == PP_STEP_CONDITION)
        first--;
    for (const struct pp_step *condition = first; condition < step; condition++) {
        bool holds;
        uint32_t bits;
        walk->failed = !pp_register_test_run(walk->probe, &condition->bits, &holds, &bits, walk->err);
        if (walk->failed || holds != (condition->action == PP_STEP_IF))
            return false;
    }
    return true;
}

/* NULL at the end, or if the walk has failed. */
static const struct pp_step *next_step(struct walk *walk)
{
    while (!walk->failed && walk->next < walk->chip->step_count) {
        const struct pp_step *step = &walk->chip->steps[walk->next++];
        if (step->purpose == walk->purpose && conditions_hold(walk, step))
            return step;
    }
    return NULL;
}

static bool require(const struct walk *walk, const struct pp_step *step)
{
    bool holds;
    uint32_t bits;
    if (!pp_register_test_run(walk->probe, &step->bits, &holds, &bits, walk->err))
        return false;
    const char *need = walk->chip->swo_need;
    return holds ||
           pp_fail(walk->err, PP_E_UNSUPPORTED, "%s (the register at 0x%08" PRIx32 " has 0x%" PRIx32 ")",
                   *need ? need : "the trace hardware is not ready", step->bits.address, bits);
}

static bool change(const struct walk *walk, const struct pp_step *step, struct pp_journal *journal,
                   unsigned group)
{
    const struct pp_register_test *bits = &step->bits;
    const uint32_t *values = bits->values.items;
    if (step->action == PP_STEP_UNLOCK)
        return pp_journal_unlock(journal, group, bits->address, walk->err);
    if (step->action == PP_STEP_COMMAND)
        return pp_journal_command(journal, group, bits->address, values[0], values[1], values[2], walk->err);
    uint32_t took;
    if (!pp_journal_change(journal, group, bits->address, bits->mask, values[0], &took, walk->err))
        return false;
    /* Sampling goes on without the sleep bits, which a protected chip may refuse. */
    return took == values[0] || walk->purpose == PP_STEP_FOR_SLEEP ||
           pp_fail(walk->err, PP_E_UNSUPPORTED,
                   "the register at 0x%08" PRIx32 " did not take the value 0x%" PRIx32 " (it reads 0x%" PRIx32
                   ")",
                   bits->address, values[0], took);
}

bool pp_chip_apply(const struct pp_chip *chip, enum pp_step_purpose purpose, struct pp_probe *probe,
                   struct pp_journal *journal, unsigned group, pp_error *err)
{
    struct walk walk = {.chip = chip, .purpose = purpose, .probe = probe, .err = err};
    for (const struct pp_step *step; (step = next_step(&walk));)
        walk.failed =
            !(step->action == PP_STEP_TEST ? require(&walk, step) : change(&walk, step, journal, group));
    return !walk.failed;
}

bool pp_chip_would_change(const struct pp_chip *chip, enum pp_step_purpose purpose, struct pp_probe *probe,
                          bool *changes, pp_error *err)
{
    struct walk walk = {.chip = chip, .purpose = purpose, .probe = probe, .err = err};
    bool same = true;
    uint32_t bits;
    for (const struct pp_step *step; same && (step = next_step(&walk));) {
        if (step->action == PP_STEP_TEST)
            walk.failed = !require(&walk, step);
        else if (step->action == PP_STEP_WRITE)
            walk.failed = !pp_register_test_run(probe, &step->bits, &same, &bits, err);
        else
            same = step->action == PP_STEP_UNLOCK;
    }
    *changes = !same;
    return !walk.failed;
}

bool pp_chip_check_block_clocks(const struct pp_chip *chip, struct pp_probe *probe,
                                struct pp_journal *journal, uint32_t *changed, pp_error *err)
{
    const struct pp_step *end = chip->steps + chip->step_count;
    const struct pp_step *unlock = chip->steps;
    while (unlock < end && unlock->action != PP_STEP_UNLOCK)
        unlock++;
    *changed = 0;
    if (unlock == end || !pp_journal_depth(journal))
        return true;
    struct walk walk = {.chip = chip, .purpose = PP_STEP_FOR_SWO, .probe = probe, .err = err};
    for (const struct pp_step *step; !*changed && (step = next_step(&walk)) && step < unlock;) {
        bool holds = step->action == PP_STEP_COMMAND;
        uint32_t bits;
        if (!holds && !pp_register_test_run(probe, &step->bits, &holds, &bits, err))
            return false;
        *changed = holds ? 0 : step->bits.address;
    }
    for (; *changed && unlock < end; unlock++)
        if (unlock->action == PP_STEP_UNLOCK)
            pp_journal_forget_block(journal, unlock->bits.address);
    return !walk.failed;
}

bool pp_chip_has_steps(const struct pp_chip *chip, enum pp_step_purpose purpose)
{
    for (size_t i = 0; i < chip->step_count; i++)
        if (chip->steps[i].purpose == purpose)
            return true;
    return false;
}

bool pp_chip_swo_pin_is_free(const struct pp_chip *chip, struct pp_probe *probe,
                             const struct pp_journal *journal, bool *is_free, pp_error *err)
{
    struct walk walk = {.chip = chip, .purpose = PP_STEP_FOR_PIN_CHECK, .probe = probe, .err = err};
    *is_free = true;
    uint32_t bits;
    for (const struct pp_step *step; *is_free && (step = next_step(&walk));)
        if (!pp_journal_original(journal, step->bits.address, &bits))
            walk.failed = !pp_register_test_run(probe, &step->bits, is_free, &bits, err);
    return !walk.failed;
}

bool pp_chip_trace_hz(const struct pp_chip *chip, struct pp_probe *probe, double core_hz, double *trace_hz,
                      pp_error *err)
{
    struct walk walk = {.chip = chip, .purpose = PP_STEP_FOR_TRACE_CLOCK, .probe = probe, .err = err};
    *trace_hz = chip->trace_hz ? chip->trace_hz : core_hz;
    for (const struct pp_step *step; (step = next_step(&walk));) {
        uint32_t mask = step->bits.mask;
        uint32_t word = 0;
        if (mask && !pp_probe_read_word(probe, step->bits.address, &word, err))
            return false;
        uint32_t field = mask ? (word & mask) / (mask & -mask) : 0;
        double factor = mask ? field + 1.0 : step->bits.values.items[0];
        *trace_hz *= step->action == PP_STEP_MULTIPLY ? factor : 1 / factor;
    }
    return !walk.failed;
}
