#include "targets/e200/once.h"

#include <string.h>

enum {
    NEXUS_SELECT_BITS = 8,
    MARKER_AT = 16, /* Of the first 1 in the scan that measures the IR. */
};

static void add(struct pp_once *once, enum pp_jtag_move move, unsigned bits, const uint32_t *out,
                struct pp_once_result result)
{
    if (once->count == PP_ONCE_MOST_SCANS) {
        once->overfull = true;
        return;
    }
    struct pp_jtag_scan *scan = &once->scans[once->count];
    *scan = (struct pp_jtag_scan){.move = move, .bits = bits};
    if (out)
        memcpy(scan->words, out, (bits + 31) / 32 * sizeof *out);
    once->results[once->count++] = result;
}

static void add_unread(struct pp_once *once, enum pp_jtag_move move, unsigned bits)
{
    add(once, move, bits, NULL, (struct pp_once_result){0});
}

void pp_once_command(struct pp_once *once, unsigned command, uint32_t *osr)
{
    size_t captured = osr && !pp_jtag_is_served(once->probe);
    add(once, PP_JTAG_IR, ONCE_IR_BITS, &(uint32_t){command}, (struct pp_once_result){osr, captured});
}

void pp_once_data(struct pp_once *once, unsigned bits, const uint32_t *out, uint32_t *in, size_t in_words)
{
    add(once, PP_JTAG_DR, bits, out, (struct pp_once_result){in, in_words});
}

void pp_once_idle(struct pp_once *once, unsigned clocks)
{
    add_unread(once, PP_JTAG_IDLE, clocks);
}

/* The JTAGC's shorter IR keeps the bits that come last. */
static void instruct_jtagc(struct pp_once *once, unsigned opcode)
{
    pp_once_command(once, opcode << (ONCE_IR_BITS - once->jtagc_bits), NULL);
}

/* A chip that was just powered up waits in Test-Logic-Reset. */
static void take_port_back(struct pp_once *once)
{
    once->count = 0;
    once->overfull = false;
    pp_once_idle(once, 1);
    add_unread(once, PP_JTAG_DR_PAUSED, 1);
}

static bool run(struct pp_once *once, pp_error *err)
{
    if (once->overfull)
        return pp_fail(err, PP_E_MEMORY, "a request to the debug port has over %d scans", PP_ONCE_MOST_SCANS);
    if (!pp_jtag_run(once->probe, once->scans, once->count, err))
        return false;
    for (size_t i = 0; i < once->count; i++)
        if (once->results[i].count)
            memcpy(once->results[i].words, once->scans[i].words, once->results[i].count * sizeof(uint32_t));
    return true;
}

void pp_once_begin(struct pp_once *once)
{
    take_port_back(once);
    instruct_jtagc(once, once->opcode);
}

bool pp_once_send(struct pp_once *once, pp_error *err)
{
    pp_once_command(once, ONCE_NO_REGISTER, NULL);
    return run(once, err);
}

void pp_once_reselect(struct pp_once *once)
{
    pp_once_command(once, ONCE_NO_REGISTER, NULL);
    add_unread(once, PP_JTAG_DR_PAUSED, 1);
    instruct_jtagc(once, once->opcode);
}

/* Zeros and then ones go through the IR, which is left with BYPASS whatever its length. */
static bool measure_ir(struct pp_once *once, unsigned *ir_bits, pp_error *err)
{
    uint32_t echo = 0;
    take_port_back(once);
    add(once, PP_JTAG_IR, 32, &(uint32_t){UINT32_MAX << MARKER_AT}, (struct pp_once_result){&echo, 1});
    if (!run(once, err))
        return false;
    *ir_bits = echo >> MARKER_AT ? (unsigned)__builtin_ctz(echo >> MARKER_AT) : 32 - MARKER_AT;
    return true;
}

bool pp_once_identify(struct pp_once *once, bool reset, uint32_t *idcode, unsigned *ir_bits, pp_error *err)
{
    *idcode = 0;
    *ir_bits = 0;
    bool served = pp_jtag_is_served(once->probe);
    once->count = 0;
    /* The reset selects IDCODE, so a chip with another IR length gets no opcode at all. But OpenOCD aborts on
     * a data scan that no IR scan has come before. There, the core's opcode is harmless to either owner. */
    if (reset) {
        add_unread(once, PP_JTAG_RESET, 0);
    } else if (served) {
        instruct_jtagc(once, once->opcode);
        pp_once_command(once, ONCE_NO_REGISTER, NULL);
        add_unread(once, PP_JTAG_DR_PAUSED, 1);
    } else {
        take_port_back(once);
    }
    if (served || !reset)
        instruct_jtagc(once, JTAGC_IDCODE);
    pp_once_data(once, 32, NULL, idcode, 1);
    return run(once, err) && (served || measure_ir(once, ir_bits, err));
}

/* The ones that follow the marker are BYPASS to whichever TAP has the port. */
bool pp_once_is_reached(struct pp_once *once, bool *reached, pp_error *err)
{
    const uint32_t marker = 1, ones = (1U << ONCE_IR_BITS) - 1;
    uint32_t echo = 0;
    *reached = pp_jtag_is_served(once->probe);
    if (*reached)
        return true;
    pp_once_begin(once);
    add(once, PP_JTAG_IR, 2 * ONCE_IR_BITS, &(uint32_t){ones << ONCE_IR_BITS | marker},
        (struct pp_once_result){&echo, 1});
    if (!run(once, err))
        return false;
    *reached = echo >> ONCE_IR_BITS == marker;
    return true;
}

bool pp_once_leave(struct pp_once *once, pp_error *err)
{
    take_port_back(once);
    instruct_jtagc(once, JTAGC_IDCODE);
    return run(once, err);
}

void pp_once_read(struct pp_once *once, unsigned number, uint32_t *value)
{
    pp_once_command(once, OCMD_READ | number, NULL);
    pp_once_data(once, 32, NULL, value, 1);
}

void pp_once_write(struct pp_once *once, unsigned number, uint32_t value)
{
    pp_once_command(once, number, NULL);
    pp_once_data(once, 32, &value, NULL, 0);
}

void pp_once_nexus_read(struct pp_once *once, unsigned index, uint32_t *value)
{
    pp_once_data(once, NEXUS_SELECT_BITS, &(uint32_t){index << 1}, NULL, 0);
    pp_once_data(once, 32, NULL, value, 1);
}

void pp_once_nexus_write(struct pp_once *once, unsigned index, uint32_t value)
{
    pp_once_data(once, NEXUS_SELECT_BITS, &(uint32_t){index << 1 | 1}, NULL, 0);
    pp_once_data(once, 32, &value, NULL, 0);
}

void pp_once_ask_status(struct pp_once *once, struct pp_once_status *status)
{
    *status = (struct pp_once_status){0};
    if (!pp_jtag_is_served(once->probe)) {
        pp_once_command(once, OCMD_READ | ONCE_NO_REGISTER, &status->osr);
        return;
    }
    pp_once_read(once, ONCE_ID, &status->once_id);
    pp_once_command(once, ONCE_NEXUS, NULL);
    pp_once_nexus_read(once, NEXUS_DS, &status->nexus_status);
}

uint32_t pp_once_osr(const struct pp_once *once, const struct pp_once_status *status)
{
    if (!pp_jtag_is_served(once->probe))
        return status->osr;
    if (!(status->once_id & 1) || status->once_id == UINT32_MAX)
        return 0;
    return OSR_FIXED_VALUE | (status->nexus_status & DS_DEBUG ? OSR_DEBUG : 0);
}

bool pp_once_look(struct pp_once *once, uint32_t *osr, pp_error *err)
{
    struct pp_once_status status;
    pp_once_begin(once);
    pp_once_ask_status(once, &status);
    bool sent = pp_once_send(once, err);
    *osr = sent ? pp_once_osr(once, &status) : 0;
    return sent;
}
