/* probe_user STEP...: uses the one USB probe through the probe interface, for the system tests.
 *
 *   open | open-on TARGETSEL PORT UPPER | open-jtag      first
 *   select TARGETSEL PORT UPPER | tune CORE_HZ | read ADDRESS | write ADDRESS VALUE | bypass BITS
 *
 * Prints a line for each result or failure, and goes on after a failure. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "probe/probe.h"
#include "protocols/bits.h"

enum {
    MOST_JTAG_BITS = 200000,
    MOST_TAPS = 8,
};

static uint32_t take_number(char ***words)
{
    return **words ? (uint32_t)strtoul(*(*words)++, NULL, 0) : 0;
}

static struct pp_access_port take_port(char ***words)
{
    struct pp_access_port port;
    port.target_select = take_number(words);
    port.number = take_number(words);
    port.upper_address = take_number(words);
    return port;
}

/* Puts every TAP in BYPASS, sends random bits through, and prints by how many clocks they come out late. */
static bool shift_through_bypass(struct pp_probe *probe, size_t bits, pp_error *err)
{
    static uint8_t tms[MOST_JTAG_BITS / 8], tdi[MOST_JTAG_BITS / 8], tdo[MOST_JTAG_BITS / 8];
    static const struct {
        uint64_t tms;
        unsigned clocks;
    } to_shift_dr[] = {{0x1F, 5}, {0x06, 5}, {0, 40}, {0x07, 5}}; /* Reset, Shift-IR, all ones, Shift-DR. */
    size_t start = 0;
    for (size_t i = 0; i < sizeof to_shift_dr / sizeof *to_shift_dr; start += to_shift_dr[i++].clocks) {
        pp_bits_put(tms, start, to_shift_dr[i].tms, to_shift_dr[i].clocks);
        pp_bits_put(tdi, start, UINT64_MAX, to_shift_dr[i].clocks);
    }
    uint64_t seed = 1;
    for (size_t at = start; at < bits; at++)
        pp_bits_put(tdi, at, pp_random(&seed) >> 20, 1);
    if (!probe->ops->jtag_shift(probe, tms, tdi, tdo, bits, err))
        return false;
    for (size_t delay = 0; delay <= MOST_TAPS; delay++) {
        size_t at = start + delay;
        while (at < bits && pp_bits_get(tdo, at, 1) == pp_bits_get(tdi, at - delay, 1))
            at++;
        if (at == bits)
            printf("%zu TAPs\n", delay);
    }
    return true;
}

static bool take_step(struct pp_probe *probe, char ***words, pp_error *err)
{
    const char *name = *(*words)++;
    if (strcmp(name, "select") == 0)
        return probe->ops->select_port(probe, take_port(words), err);
    uint32_t number = take_number(words);
    uint32_t word;
    if (strcmp(name, "tune") == 0)
        return probe->ops->tune_wire(probe, number, err) && printf("%" PRIu32 " Hz\n", probe->info.wire_hz);
    if (strcmp(name, "read") == 0)
        return pp_probe_read_word(probe, number, &word, err) && printf("%08" PRIx32 "\n", word);
    if (strcmp(name, "write") == 0)
        return pp_probe_write_word(probe, number, take_number(words), err);
    if (strcmp(name, "bypass") == 0 && number <= MOST_JTAG_BITS)
        return shift_through_bypass(probe, number, err);
    return pp_fail(err, PP_E_ARGUMENT, "cannot do '%s'", name);
}

int main(int count, char **arguments)
{
    if (count < 2)
        return 2;
    char **words = arguments + 2;
    struct pp_access_port port;
    struct pp_probe_options options = {.jtag_only = strcmp(arguments[1], "open-jtag") == 0};
    if (strcmp(arguments[1], "open-on") == 0) {
        port = take_port(&words);
        options.port = &port;
    }
    pp_error error;
    struct pp_probe *probe = pp_probe_open(&options, &error);
    if (!probe)
        puts(error.message);
    while (probe && *words)
        if (!take_step(probe, &words, &error))
            puts(error.message);
    pp_probe_close(probe);
    return 0;
}
