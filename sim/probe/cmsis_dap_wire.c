/* The CMSIS-DAP commands that clock the wire. */
#include "sim/probe/cmsis_dap.h"

enum {
    REQUEST_BITS = 0xF,
    REQUEST_MATCH = BIT(4),
    REQUEST_SET_MASK = BIT(5),
    RESULT_PARITY = BIT(3),
    RESULT_MISMATCH = BIT(4),
    READ_RDBUFF = DP_RDBUFF | SWD_READ,
    SEQUENCE_TMS = BIT(6),
    SEQUENCE_INPUT = BIT(7),
};

static unsigned exchange(struct cmsis_dap *dap, unsigned request, uint32_t *data)
{
    struct wire *wire = dap->wire;
    bool reads = request & SWD_READ;
    wire_write(wire, 0x81U | request << 1 | (unsigned)__builtin_parity(request) << 5, 8);
    wire_read(wire, dap->turnaround);
    unsigned result = (unsigned)wire_read(wire, 3);
    bool answered = result == ACK_OK || result == ACK_WAIT || result == ACK_FAULT;
    bool has_data = result == ACK_OK || dap->always_data_phase;
    uint64_t bits = !answered || (has_data && reads) ? wire_read(wire, 33) : 0;
    wire_read(wire, dap->turnaround);
    if (answered && has_data && !reads)
        wire_write(wire, *data | (uint64_t)__builtin_parity(*data) << 32, 33);
    if (result != ACK_OK)
        return result;
    for (unsigned i = 0; i < dap->idle_clocks; i++)
        wire_clock(wire, DRIVE_LOW);
    if (reads)
        *data = (uint32_t)bits;
    return __builtin_parityll(bits) ? RESULT_PARITY : ACK_OK;
}

static unsigned transfer(struct cmsis_dap *dap, unsigned request, uint32_t *data)
{
    if (dap->port != DAP_PORT_SWD || dap->broken)
        return 0;
    unsigned result = exchange(dap, request & REQUEST_BITS, data);
    for (unsigned retry = 0; result == ACK_WAIT && retry < dap->wait_retries; retry++)
        result = exchange(dap, request & REQUEST_BITS, data);
    return result;
}

static unsigned read_into_reply(struct cmsis_dap *dap, unsigned request)
{
    uint32_t data = 0;
    unsigned result = transfer(dap, request, &data);
    if (result == ACK_OK)
        cmsis_dap_give(dap, 4, data);
    return result;
}

static unsigned read_and_drop(struct cmsis_dap *dap, unsigned request)
{
    uint32_t data = 0;
    return transfer(dap, request, &data);
}

static unsigned read_until_match(struct cmsis_dap *dap, unsigned request)
{
    uint32_t wanted = cmsis_dap_take(dap, 4), data = 0;
    unsigned result = request & SWD_AP ? read_and_drop(dap, request) : ACK_OK;
    for (unsigned retry = 0; result == ACK_OK && retry <= dap->match_retries; retry++) {
        result = transfer(dap, request, &data);
        if ((data & dap->match_mask) == wanted)
            return result;
    }
    return result == ACK_OK ? ACK_OK | RESULT_MISMATCH : result;
}

static unsigned run_request(struct cmsis_dap *dap, unsigned request)
{
    if (request & SWD_READ)
        return request & REQUEST_MATCH ? read_until_match(dap, request) : read_into_reply(dap, request);
    uint32_t data = cmsis_dap_take(dap, 4);
    if (!(request & REQUEST_SET_MASK))
        return transfer(dap, request, &data);
    dap->match_mask = data;
    return ACK_OK;
}

/* As in Arm's firmware, a posted read counts as done before its data has come. */
void cmsis_dap_transfer(struct cmsis_dap *dap)
{
    cmsis_dap_take(dap, 1);
    unsigned count = cmsis_dap_take(dap, 1), done = 0, result = ACK_OK;
    bool posted = false, wrote = false;
    cmsis_dap_give(dap, 2, 0);
    while (done < count && result == ACK_OK) {
        unsigned request = cmsis_dap_take(dap, 1);
        bool posts = (request & (SWD_AP | SWD_READ | REQUEST_MATCH)) == (SWD_AP | SWD_READ);
        if (posted)
            result = read_into_reply(dap, posts ? request : READ_RDBUFF);
        else if (posts)
            result = read_and_drop(dap, request);
        if (!posts && result == ACK_OK)
            result = run_request(dap, request);
        posted = posts;
        wrote = !(request & (SWD_READ | REQUEST_SET_MASK));
        done += result == ACK_OK;
    }
    if (result == ACK_OK && (posted || wrote))
        result = posted ? read_into_reply(dap, READ_RDBUFF) : read_and_drop(dap, READ_RDBUFF);
    store_le(dap->probe.reply + 1, 2, done | result << 8);
}

void cmsis_dap_transfer_block(struct cmsis_dap *dap)
{
    cmsis_dap_take(dap, 1);
    unsigned count = cmsis_dap_take(dap, 2), request = cmsis_dap_take(dap, 1) & REQUEST_BITS, done = 0;
    bool posts = (request & (SWD_AP | SWD_READ)) == (SWD_AP | SWD_READ);
    cmsis_dap_give(dap, 3, 0);
    unsigned result = !count ? 0 : posts ? read_and_drop(dap, request) : ACK_OK;
    while (done < count && result == ACK_OK) {
        result = run_request(dap, posts && done + 1 == count ? READ_RDBUFF : request);
        done += result == ACK_OK;
    }
    if (result == ACK_OK && !(request & SWD_READ))
        result = read_and_drop(dap, READ_RDBUFF);
    store_le(dap->probe.reply + 1, 3, done | result << 16);
}

void cmsis_dap_write_abort(struct cmsis_dap *dap)
{
    cmsis_dap_take(dap, 1);
    run_request(dap, DP_ABORT);
    cmsis_dap_give(dap, 1, dap->port == DAP_PORT_SWD ? DAP_OK : DAP_ERROR);
}

/* Until DAP_Connect the pins float, and the chip sees nothing. */
static void write_bits(struct cmsis_dap *dap, unsigned count)
{
    for (unsigned at = 0; at < count; at += 8) {
        uint32_t bits = cmsis_dap_take(dap, 1);
        if (dap->port != DAP_PORT_OFF)
            wire_write(dap->wire, bits, (unsigned)smaller(count - at, 8));
    }
}

static unsigned sequence_clocks(unsigned info)
{
    return info & 63 ? info & 63 : 64;
}

void cmsis_dap_swj_sequence(struct cmsis_dap *dap)
{
    unsigned count = cmsis_dap_take(dap, 1);
    write_bits(dap, count ? count : 256);
    cmsis_dap_give(dap, 1, DAP_OK);
}

void cmsis_dap_swd_sequence(struct cmsis_dap *dap)
{
    cmsis_dap_give(dap, 1, DAP_OK);
    for (unsigned left = cmsis_dap_take(dap, 1); left && !dap->broken; left--) {
        unsigned info = cmsis_dap_take(dap, 1), count = sequence_clocks(info);
        if (!(info & SEQUENCE_INPUT))
            write_bits(dap, count);
        for (unsigned at = 0; info & SEQUENCE_INPUT && at < count; at += 8)
            cmsis_dap_give(dap, 1, (uint32_t)wire_read(dap->wire, (unsigned)smaller(count - at, 8)));
    }
}

static uint32_t shift_jtag(struct cmsis_dap *dap, bool tms, uint32_t tdi, unsigned count)
{
    uint32_t tdo = 0;
    for (unsigned i = 0; i < count && dap->port == DAP_PORT_JTAG; i++) {
        dap->wire->tdi = tdi >> i & 1;
        wire_clock(dap->wire, tms ? DRIVE_HIGH : DRIVE_LOW);
        tdo |= (uint32_t)dap->wire->tdo << i;
    }
    return tdo;
}

void cmsis_dap_jtag_sequence(struct cmsis_dap *dap)
{
    cmsis_dap_give(dap, 1, dap->probe.kind->has_jtag ? DAP_OK : DAP_ERROR);
    for (unsigned left = cmsis_dap_take(dap, 1); left && !dap->broken; left--) {
        unsigned info = cmsis_dap_take(dap, 1), count = sequence_clocks(info);
        for (unsigned at = 0; at < count; at += 8) {
            uint32_t tdo = shift_jtag(dap, info & SEQUENCE_TMS, cmsis_dap_take(dap, 1),
                                      (unsigned)smaller(count - at, 8));
            if (info & SEQUENCE_INPUT)
                cmsis_dap_give(dap, 1, tdo);
        }
    }
}
