#include "tests/sim/rig.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int rig_new(void **state)
{
    *state = calloc(1, sizeof(struct rig));
    return *state ? 0 : -1;
}

int rig_free(void **state)
{
    struct rig *rig = *state;
    sim_board_free(rig->board);
    sim_tape_close(rig->tape);
    free(rig);
    return 0;
}

struct rig *rig_start(void **state, const char *firmware, uint64_t seed, const char *fault)
{
    struct rig *rig = *state;
    struct sim_error err;
    char path[4096];
    snprintf(path, sizeof path, "%s/%s.tape", PP_TAPE_DIR, firmware);
    sim_board_free(rig->board);
    sim_tape_close(rig->tape);
    rig->board = NULL;
    rig->tape = sim_tape_open(path, &err);
    if (!rig->tape)
        fail_msg("%s", err.text);
    rig->board = sim_board_from_tape(rig->tape, &(struct sim_options){.seed = seed});
    assert_true(sim_board_connect(rig->board));
    rig->flash_base = 0x08000000;
    if (fault)
        rig_fault(rig, fault);
    return rig;
}

void rig_fault(struct rig *rig, const char *fault)
{
    struct sim_error err;
    if (!sim_board_set_fault(rig->board, fault, &err))
        fail_msg("%s", err.text);
}

uint32_t rig_read(struct rig *rig, uint32_t address)
{
    uint32_t word = 0;
    assert_true(sim_board_read(rig->board, address, &word, 1));
    return word;
}

void rig_write(struct rig *rig, uint32_t address, uint32_t value)
{
    assert_true(sim_board_write(rig->board, address, value));
}

void rig_wait(struct rig *rig, uint64_t ns)
{
    sim_board_advance(rig->board, sim_board_now_ns(rig->board) + ns);
}

void rig_start_swo(struct rig *rig, uint32_t period, enum step left_out)
{
    uint32_t counting = period | (left_out == STEP_CYCCNTENA ? 0 : CYCCNTENA);
    rig_write(rig, DEMCR, left_out == STEP_TRCENA ? 0 : TRCENA);
    rig_write(rig, DBGMCU_CR, left_out == STEP_TRACE_IOEN ? 0x01 : 0x21);
    if (left_out != STEP_UNLOCK)
        rig_write(rig, ITM_LAR, KEY);
    if (left_out != STEP_SPPR)
        rig_write(rig, TPIU_SPPR, 2);
    if (left_out != STEP_ACPR)
        rig_write(rig, TPIU_ACPR, 35);
    if (left_out != STEP_FFCR)
        rig_write(rig, TPIU_FFCR, 0x100);
    if (left_out != STEP_CAPTURE)
        sim_board_swo_start(rig->board, (uint32_t)(sim_board_truth(rig->board)->clock_hz / 36));
    rig_write(rig, ITM_TCR,
              0x10004 | (left_out == STEP_ITMENA ? 0U : 1U) | (left_out == STEP_TXENA ? 0U : 8U));
    rig_write(rig, DWT_CTRL, counting);
    if (left_out != STEP_PCSAMPLENA)
        rig_write(rig, DWT_CTRL, counting | PCSAMPLENA);
}

static bool is_code(const struct rig *rig, uint32_t pc)
{
    return pc % 2 == 0 && (pc - rig->flash_base < 0x1000 || pc - 0x20000000 < 0x100);
}

static size_t decode_packet(struct rig *rig, const uint8_t *bytes, size_t left)
{
    static const uint8_t sync[] = {0, 0, 0, 0, 0, 0x80};
    uint32_t pc =
        left >= 5 ? (uint32_t)(bytes[1] | bytes[2] << 8 | bytes[3] << 16) | (uint32_t)bytes[4] << 24 : 0;
    if (bytes[0] == 0x17 && is_code(rig, pc)) {
        rig->pcs[rig->sample_count++] = pc;
        return 5;
    }
    if (bytes[0] == 0x15 && left >= 2 && bytes[1] == 0) {
        rig->pcs[rig->sample_count++] = 0;
        return 2;
    }
    if (left >= sizeof sync && memcmp(bytes, sync, sizeof sync) == 0)
        return sizeof sync;
    if (bytes[0] == 0x70)
        rig->overflows++;
    else if (left >= sizeof sync) /* The capture may end inside a packet. */
        rig->bad_bytes++;
    return 1;
}

void rig_decode(struct rig *rig)
{
    rig->sample_count = rig->overflows = rig->bad_bytes = 0;
    for (size_t at = 0; at < rig->byte_count;)
        at += decode_packet(rig, rig->bytes + at, rig->byte_count - at);
}

void rig_capture(struct rig *rig, unsigned ms)
{
    rig->byte_count = 0;
    while (ms--) {
        rig_wait(rig, MS);
        rig->byte_count +=
            sim_board_swo_read(rig->board, rig->bytes + rig->byte_count, sizeof rig->bytes - rig->byte_count);
    }
    rig_decode(rig);
}

static const struct sim_function_share *find_function(const struct sim_profile *profile, const char *name)
{
    size_t i = 0;
    while (i < profile->function_count && strcmp(profile->functions[i].name, name) != 0)
        i++;
    assert_true(i < profile->function_count);
    return &profile->functions[i];
}

double rig_true_share(struct rig *rig, const char *function)
{
    const struct sim_profile *profile = &sim_board_truth(rig->board)->overall;
    return function ? find_function(profile, function)->share : profile->sleep_share;
}

double rig_sampled_share(struct rig *rig, const char *function)
{
    const struct sim_profile *profile = &sim_board_truth(rig->board)->overall;
    uint32_t start = function ? find_function(profile, function)->address : 0, end = UINT32_MAX;
    for (size_t i = 0; i < profile->function_count; i++)
        if (profile->functions[i].address > start && profile->functions[i].address < end)
            end = profile->functions[i].address;
    size_t hits = 0;
    for (size_t i = 0; i < rig->sample_count; i++)
        hits += rig->pcs[i] >= start && rig->pcs[i] < end;
    return rig->sample_count ? (double)hits / (double)rig->sample_count : NAN;
}
