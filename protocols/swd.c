#include "protocols/swd.h"

#include "protocols/bits.h"

enum {
    REQUEST_BITS = 8,
    ACK_BITS = 3,
    WRITE_GAP_BITS = ACK_BITS + 2, /* With a turnaround on each side. */
    DATA_BITS = 33,
    LINE_RESET_BITS = 56, /* 50 at least. */
    JTAG_TO_SWD = 0xE79E,
    JTAG_TO_DORMANT = 0x33BBBBBA,
    SWD_ACTIVATION_CODE = 0x1A,
    TARGETSEL = 0xC,
};

#define SELECTION_ALERT_LOW UINT64_C(0x86852D956209F392)
#define SELECTION_ALERT_HIGH UINT64_C(0x19BC0EA2E3DDAFE9)

static uint64_t with_parity(uint32_t value)
{
    return value | (uint64_t)__builtin_parity(value) << 32;
}

static unsigned request(struct pp_swd_transfer transfer)
{
    unsigned fields = (unsigned)transfer.ap | (unsigned)transfer.read << 1 | (transfer.address & 0xCU);
    return 0x81 | fields << 1 | (unsigned)__builtin_parity(fields) << 5;
}

static size_t put(uint8_t *bytes, size_t at, uint64_t value, unsigned count)
{
    pp_bits_put(bytes, at, value, count);
    return at + count;
}

size_t pp_swd_wake(enum pp_swd_wake from, uint32_t target_select, uint8_t bytes[PP_SWD_WAKE_BYTES])
{
    size_t at = 0;
    if (from == PP_SWD_FROM_JTAG) {
        at = put(bytes, at, UINT64_MAX, LINE_RESET_BITS);
        at = put(bytes, at, JTAG_TO_SWD, 16);
    } else if (from == PP_SWD_FROM_DORMANT) {
        /* A port that is in JTAG mode and knows no direct way to SWD is first sent to sleep. */
        at = put(bytes, at, UINT64_MAX, 9);
        at = put(bytes, at, JTAG_TO_DORMANT, 31);
        at = put(bytes, at, UINT64_MAX, 8);
        at = put(bytes, at, SELECTION_ALERT_LOW, 64);
        at = put(bytes, at, SELECTION_ALERT_HIGH, 64);
        at = put(bytes, at, SWD_ACTIVATION_CODE << 4, 12);
    }
    at = put(bytes, at, UINT64_MAX, LINE_RESET_BITS);
    at = put(bytes, at, 0, 4);
    if (target_select) {
        /* No port acknowledges this write, so the host may go on driving the line. */
        at = put(bytes, at, request((struct pp_swd_transfer){.address = TARGETSEL}), REQUEST_BITS);
        at = put(bytes, at, UINT64_MAX, WRITE_GAP_BITS);
        at = put(bytes, at, with_parity(target_select), DATA_BITS);
        at = put(bytes, at, 0, 2);
    }
    return pp_bits_bytes(at);
}

static void add_bits(struct pp_swd_batch *batch, uint64_t driven, uint64_t out, unsigned count)
{
    pp_bits_put(batch->driven, batch->bits, driven, count);
    batch->bits = put(batch->out, batch->bits, out, count);
}

void pp_swd_batch_add(struct pp_swd_batch *batch, struct pp_swd_transfer transfer)
{
    uint64_t driven = 0xFF;
    uint64_t out = request(transfer);
    if (!transfer.read) {
        driven |= UINT64_MAX << (REQUEST_BITS + WRITE_GAP_BITS);
        out |= with_parity(transfer.value) << (REQUEST_BITS + WRITE_GAP_BITS);
    }
    add_bits(batch, driven, out, PP_SWD_TRANSFER_BITS);
}

void pp_swd_batch_end(struct pp_swd_batch *batch)
{
    add_bits(batch, UINT64_MAX, 0, PP_SWD_IDLE_BITS);
}

enum pp_swd_answer pp_swd_batch_answer(const uint8_t *in, size_t index, bool read, uint32_t *value)
{
    uint64_t bits = pp_bits_get(in, index * PP_SWD_TRANSFER_BITS + REQUEST_BITS, ACK_BITS + DATA_BITS);
    unsigned ack = bits & 7;
    if (ack != PP_SWD_OK)
        return ack == PP_SWD_WAIT || ack == PP_SWD_FAULT ? (enum pp_swd_answer)ack : PP_SWD_SILENT;
    if (!read)
        return PP_SWD_OK;
    uint64_t data = bits >> ACK_BITS;
    if (data != with_parity((uint32_t)data))
        return PP_SWD_BAD_PARITY;
    *value = (uint32_t)data;
    return PP_SWD_OK;
}
