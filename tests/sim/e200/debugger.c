#include "tests/sim/e200/debugger.h"

#include <stdlib.h>
#include <string.h>

#include "sim/e200/mpc.h"
#include "tests/sim/e200/pins.h"

enum {
    CTL_VLE = 2,
    CTL_FFRA = 0x400,
    NOP = 0x60000000
};

int debugger_new(void **state)
{
    return (*state = calloc(1, sizeof(struct debugger))) ? 0 : -1;
}

int debugger_free(void **state)
{
    struct debugger *debugger = *state;
    sim_board_free(debugger->board);
    json_decref(debugger->truth);
    free(debugger);
    return 0;
}

struct debugger *start_cores(void **state, unsigned cores, const char *firmware)
{
    struct debugger *debugger = *state;
    struct sim_error err = {""};
    char path[4096];
    snprintf(path, sizeof path, "%s/e200-%s.elf", PP_FIRMWARE_DIR, firmware);
    sim_board_free(debugger->board);
    debugger->board = guest_board_new(cores == 1 ? &guest_mpc5674f : &guest_mpc5676r, path,
                                      &(struct sim_options){.seed = 1}, &err);
    assert_string_equal(err.text, "");
    run_us(debugger, 10000);
    send_tms(debugger, 0x1F, 6);
    scan_ir(debugger, 0x11, 5);
    sim_board_mark(debugger->board);
    return debugger;
}

void run_us(struct debugger *debugger, uint64_t us)
{
    sim_board_advance(debugger->board, sim_board_now_ns(debugger->board) + us * 1000);
}

void set_fault(struct debugger *debugger, const char *fault)
{
    struct sim_error err;
    assert_true(sim_board_set_fault(debugger->board, fault, &err));
}

uint32_t address_of(const struct debugger *debugger, const char *function)
{
    const struct image *symbols = &((struct mpc *)guest_of(debugger->board))->program.symbols;
    for (uint32_t i = 0; i < symbols->function_count; i++)
        if (strcmp(symbols->functions[i].name, function) == 0)
            return symbols->functions[i].address;
    fail_msg("there is no function %s", function);
    return 0;
}

void send_tms(struct debugger *debugger, uint64_t bits, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        clock_pins(debugger->board, bits >> i & 1, false);
}

/* From a Shift state to Exit1. */
static void shift(struct debugger *debugger, uint32_t *words, unsigned bits)
{
    for (unsigned i = 0; i < bits; i++) {
        uint32_t *word = &words[i / 32];
        bool tdo = clock_pins(debugger->board, i + 1 == bits, *word & BIT(i % 32));
        *word = tdo ? *word | BIT(i % 32) : *word & ~BIT(i % 32);
    }
}

uint32_t scan_ir(struct debugger *debugger, uint32_t value, unsigned bits)
{
    send_tms(debugger, 1, 1);
    return scan_dr(debugger, value, bits);
}

static void scan_words(struct debugger *debugger, uint32_t *words, unsigned bits)
{
    send_tms(debugger, 1, 3);
    shift(debugger, words, bits);
    send_tms(debugger, 1, 2);
}

uint32_t scan_dr(struct debugger *debugger, uint32_t value, unsigned bits)
{
    scan_words(debugger, &value, bits);
    return value;
}

void scan_cpuscr(struct debugger *debugger, unsigned command, uint32_t *words)
{
    scan_ir(debugger, command, 10);
    scan_words(debugger, words, 192);
}

uint32_t once(struct debugger *debugger, unsigned command, uint32_t value)
{
    scan_ir(debugger, command, 10);
    return scan_dr(debugger, value, 32);
}

uint32_t osr(struct debugger *debugger)
{
    return scan_ir(debugger, 0x211, 10);
}

void release_port(struct debugger *debugger)
{
    scan_ir(debugger, 0x011, 10);
    send_tms(debugger, 0x35, 7); /* Select, Capture, Exit1, Pause, Exit2, Update, Idle */
}

uint32_t nexus(struct debugger *debugger, unsigned index, bool writes, uint32_t value)
{
    scan_ir(debugger, 0x07C, 10);
    scan_dr(debugger, index << 1 | writes, 8);
    return scan_dr(debugger, value, 32);
}

static uint32_t touch_r31(struct debugger *debugger, const uint32_t *forwarded)
{
    return inject(debugger, debugger->saved[CTL] & CTL_VLE ? 0x1BFFD000 : 0x63FF0000, forwarded);
}

void stop(struct debugger *debugger)
{
    once(debugger, 0x012, 5);
    assert_int_equal(osr(debugger), 0x209);
    once(debugger, 0x02E, 0x80000000);
    scan_cpuscr(debugger, 0x210, debugger->saved);
    debugger->r31 = touch_r31(debugger, NULL);
}

uint32_t inject(struct debugger *debugger, uint32_t opcode, const uint32_t *forwarded)
{
    uint32_t words[CPUSCR_LENGTH] = {[WBBR] = forwarded ? *forwarded : 0,
                                     [MSR] = debugger->saved[MSR] & ~0x2C000U,
                                     [PC] = debugger->saved[PC],
                                     [IR] = opcode,
                                     [CTL] = (debugger->saved[CTL] & CTL_VLE) | (forwarded ? CTL_FFRA : 0)};
    scan_cpuscr(debugger, 0x110, words);
    scan_cpuscr(debugger, 0x210, words);
    return words[WBBR];
}

static uint32_t with_r31(uint32_t opcode, unsigned number)
{
    return opcode | 31U << 21 | (number & 31) << 16 | (number >> 5) << 11;
}

uint32_t read_pmr(struct debugger *debugger, unsigned number)
{
    return inject(debugger, with_r31(0x7C00029C, number), NULL);
}

uint32_t read_spr(struct debugger *debugger, unsigned number)
{
    return inject(debugger, with_r31(0x7C0002A6, number), NULL);
}

void write_pmr(struct debugger *debugger, unsigned number, uint32_t value)
{
    touch_r31(debugger, &value);
    inject(debugger, with_r31(0x7C00039C, number), NULL);
}

uint32_t next_pc(const struct debugger *debugger)
{
    uint32_t offset = debugger->saved[CTL] >> 12 & 15;
    return offset ? debugger->saved[PC] - 4 * offset + 4 : debugger->saved[PC];
}

void resume(struct debugger *debugger)
{
    uint32_t words[CPUSCR_LENGTH];
    touch_r31(debugger, &debugger->r31);
    memcpy(words, debugger->saved, sizeof words);
    words[CTL] &= ~0x1E00F0U;
    if (words[CTL] & 0xF000) {
        words[PC] = next_pc(debugger) - 4;
        words[IR] = NOP;
        words[CTL] &= ~0x1E03FFU;
    }
    once(debugger, 0x012, 4);
    scan_cpuscr(debugger, 0x190, words);
    once(debugger, 0x012, 0);
}

const json_t *truth_at(struct debugger *debugger, const char *path)
{
    json_decref(debugger->truth);
    const json_t *value = debugger->truth = json_object();
    mpc_add_truth(guest_of(debugger->board), debugger->truth);
    for (size_t length; *path; path += length + (path[length] == '/')) {
        length = strcspn(path, "/");
        value = json_is_array(value) ? json_array_get(value, strtoul(path, NULL, 10))
                                     : json_object_getn(value, path, length);
        if (!value)
            fail_msg("the truth has no %s", path);
    }
    return value;
}

uint64_t truth_count(struct debugger *debugger, const char *path)
{
    const json_t *value = truth_at(debugger, path);
    assert_true(json_is_integer(value));
    return (uint64_t)json_integer_value(value);
}

void expect_hazard(struct debugger *debugger, const char *text)
{
    const struct sim_truth *truth = sim_board_truth(debugger->board);
    assert_string_equal(truth->hazard_count ? truth->hazards[0] : "none", text ? text : "none");
}
