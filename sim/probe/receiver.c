#include "sim/probe/receiver.h"

#include <math.h>
#include <string.h>

#include "sim/faults.h"

enum {
    STOP_BIT = 9,
    REPEATED_BYTES = 64
};

/* Rates this close sample every bit in its place, so the waveform need not be drawn. */
static const double MATCHING_RATE = 0.03;

void receiver_start(struct receiver *receiver, uint32_t baud, uint32_t capacity)
{
    receiver->capacity = capacity;
    receiver->overran = false;
    receiver->capturing = true;
    receiver->bit_ns = 1e9 / baud;
    receiver->level = true;
    receiver->in_byte = false;
    receiver->stored = receiver->arrived = receiver->taken = 0;
    receiver->last_arrival_ns = 0;
}

static bool is_listening(const struct receiver *receiver)
{
    return receiver->capturing && !receiver->faults[FAULT_SWO_OPEN] && !receiver->faults[FAULT_NO_TARGET];
}

static bool strikes(struct receiver *receiver, enum fault fault)
{
    bool hit = receiver->faults[fault] && sim_random(&receiver->random) % receiver->faults[fault] == 0;
    if (hit)
        receiver->counts->bytes_damaged++;
    return hit;
}

static void store(struct receiver *receiver, uint8_t byte)
{
    if (receiver->stored - receiver->taken == receiver->capacity) {
        receiver->counts->bytes_dropped_in_probe++;
        receiver->overran = true;
    } else {
        receiver->buffer[receiver->stored++ % RECEIVER_MOST_BYTES] = byte;
    }
}

static void receive(struct receiver *receiver, uint8_t byte)
{
    if (strikes(receiver, FAULT_SWO_DROP))
        return;
    if (strikes(receiver, FAULT_SWO_CORRUPT))
        byte ^= (uint8_t)(1 + sim_random(&receiver->random) % 255);
    uint64_t before = receiver->stored;
    store(receiver, byte);
    if (receiver->faults[FAULT_PROBE_BUFFER_REPEAT] &&
        before % RECEIVER_BUFFER_BYTES == RECEIVER_BUFFER_BYTES - 1 && receiver->stored != before)
        for (uint64_t i = before + 1 - REPEATED_BYTES; i <= before; i++)
            store(receiver, receiver->buffer[i % RECEIVER_MOST_BYTES]);
}

/* As in a real UART, a false start bit is ignored, and a byte with a bad stop bit is kept. */
static void sample_until(struct receiver *receiver, double time_ns)
{
    for (; receiver->in_byte && receiver->sample_ns < time_ns; receiver->sample_ns += receiver->bit_ns) {
        unsigned bit = receiver->bit++;
        receiver->shifter |= (unsigned)receiver->level << bit;
        if (bit == STOP_BIT) {
            receive(receiver, (uint8_t)(receiver->shifter >> 1));
            receiver->last_arrival_ns = receiver->sample_ns;
        }
        receiver->in_byte = bit == 0 ? !receiver->level : bit != STOP_BIT;
    }
}

void receiver_level(struct receiver *receiver, double time_ns, bool high)
{
    if (!is_listening(receiver) || high == receiver->level)
        return;
    sample_until(receiver, time_ns);
    receiver->level = high;
    if (high || receiver->in_byte)
        return;
    receiver->in_byte = true;
    receiver->bit = receiver->shifter = 0;
    receiver->sample_ns = time_ns + receiver->bit_ns / 2;
}

void receiver_nrz(struct receiver *receiver, double start_ns, double bit_ns, const uint8_t *bytes,
                  unsigned size)
{
    if (!is_listening(receiver))
        return;
    if (receiver->takes_any_rate)
        receiver->bit_ns = bit_ns;
    if (fabs(bit_ns - receiver->bit_ns) < MATCHING_RATE * bit_ns) {
        sample_until(receiver, INFINITY);
        for (unsigned i = 0; i < size; i++)
            receive(receiver, bytes[i]);
        receiver->last_arrival_ns = start_ns + 10 * size * bit_ns;
        return;
    }
    for (unsigned i = 0; i < size; i++) {
        unsigned levels = (unsigned)bytes[i] << 1 | BIT(STOP_BIT);
        for (unsigned bit = 0; bit <= STOP_BIT; bit++)
            receiver_level(receiver, start_ns + (10 * i + bit) * bit_ns, levels >> bit & 1);
    }
}

size_t receiver_waiting(struct receiver *receiver, double now_ns)
{
    if (!receiver->capturing)
        return 0;
    sample_until(receiver, now_ns);
    uint64_t held = receiver->stored - receiver->taken;
    uint64_t under_way = 0;
    if (receiver->last_arrival_ns > now_ns && held < receiver->capacity)
        under_way =
            smaller(held, (uint64_t)ceil((receiver->last_arrival_ns - now_ns) / (10 * receiver->bit_ns)));
    /* That is an estimate, and a byte that has been counted once must be there to take. */
    if (receiver->stored - under_way > receiver->arrived)
        receiver->arrived = receiver->stored - under_way;
    return receiver->arrived - receiver->taken;
}

size_t receiver_take(struct receiver *receiver, double now_ns, uint8_t *bytes, size_t capacity)
{
    size_t size = smaller(capacity, receiver_waiting(receiver, now_ns));
    size_t start = receiver->taken % RECEIVER_MOST_BYTES, first = smaller(size, RECEIVER_MOST_BYTES - start);
    memcpy(bytes, receiver->buffer + start, first);
    memcpy(bytes + first, receiver->buffer, size - first);
    receiver->taken += size;
    return size;
}
