#include "targets/e200/firmware_check.h"

#include <stdlib.h>

#include "base/array.h"
#include "targets/cortex_m/flash_check.h"

enum {
    WORDS_IN_A_REQUEST = 32,
    WORDS_IN_A_STEP = 64,
    WORDS_BEFORE_ARMING = 512,
    STEPS_PER_COMPARISON = 4,
};

/* To the comparison, the chip's bus is a probe that can read. */
struct pp_e200_firmware_check {
    struct pp_probe bus;
    struct pp_e200_attachment *chip;
    struct pp_e200_core *core;
    struct pp_run_context run;
    struct pp_flash_check flash;
    unsigned steps;
};

/* RWD has the byte at the lowest address in its low bits, as a little-endian bus would. */
static bool read_words(struct pp_probe *bus, uint32_t address, uint32_t *words, size_t count, pp_error *err)
{
    struct pp_once *once = &((struct pp_e200_firmware_check *)bus)->core->once;
    for (size_t done = 0; done < count; done += WORDS_IN_A_REQUEST) {
        size_t taken = PP_MIN(count - done, WORDS_IN_A_REQUEST);
        uint32_t statuses[WORDS_IN_A_REQUEST] = {0};
        pp_once_begin(once);
        pp_once_command(once, ONCE_NEXUS, NULL);
        for (size_t i = 0; i < taken; i++) {
            pp_once_nexus_write(once, NEXUS_RWA, address + 4 * (uint32_t)(done + i));
            pp_once_nexus_write(once, NEXUS_RWCS, RWCS_READ_WORD);
            pp_once_nexus_read(once, NEXUS_RWCS, &statuses[i]);
            pp_once_nexus_read(once, NEXUS_RWD, &words[done + i]);
        }
        if (!pp_once_send(once, err))
            return false;
        for (size_t i = 0; i < taken; i++)
            if ((statuses[i] & (RWCS_ERR | RWCS_DV)) != RWCS_DV)
                return pp_fail(err, PP_E_TARGET, "Nexus could not read the flash");
    }
    return true;
}

static uint64_t now_ns(struct pp_probe *bus)
{
    return pp_attachment_time(&((struct pp_e200_firmware_check *)bus)->chip->common);
}

struct pp_e200_firmware_check *pp_e200_firmware_check_new(struct pp_e200_attachment *chip, pp_error *err)
{
    static const struct pp_probe_ops operations = {.read = read_words, .now_ns = now_ns};
    struct pp_e200_firmware_check *check = calloc(1, sizeof *check);
    if (!check) {
        pp_fail_memory(err);
        return NULL;
    }
    check->bus.ops = &operations;
    check->chip = chip;
    check->core = &chip->cores[__builtin_ctz(chip->chosen)];
    check->run.probe = &check->bus;
    struct pp_symbols *symbols = chip->common.options->symbols;
    if (symbols && !chip->family.avoid_nexus)
        check->run.code = pp_symbols_image(symbols);
    else if (symbols)
        pp_e200_add_text(chip, check->core->index, PP_EVENT_WARNING, PP_WARN_ELF_UNCHECKED,
                         "The ELF was not compared with the flash, since using Nexus can hang this chip.");
    return check;
}

bool pp_e200_firmware_check_step(struct pp_e200_firmware_check *check, pp_error *err)
{
    const bool by_event = check->chip->common.options->counting.sample_period;
    unsigned step = check->steps++;
    if (by_event ? step : step % STEPS_PER_COMPARISON)
        return true;
    bool ok = pp_flash_check_step(&check->flash, &check->run,
                                  by_event ? WORDS_BEFORE_ARMING : WORDS_IN_A_STEP, err);
    const struct pp_batch said = pp_event_list_batch(&check->run.events, PP_TIMES_ESTIMATED, 0);
    for (const struct pp_event *event = said.events; event && event < said.events + said.count; event++)
        pp_e200_add_text(check->chip, check->core->index, PP_EVENT_WARNING, event->detail, "%s",
                         pp_event_text(&said, event));
    pp_event_list_clear(&check->run.events);
    return ok;
}

void pp_e200_firmware_check_free(struct pp_e200_firmware_check *check)
{
    if (check)
        pp_event_list_free(&check->run.events);
    free(check);
}
