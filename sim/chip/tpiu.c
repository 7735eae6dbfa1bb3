#include "sim/chip/tpiu.h"

#include "sim/chip/chip.h"
#include "sim/probe/receiver.h"

enum {
    FIFO_BYTES = 16,
    OFFSET_SSPSR = 0x000,
    OFFSET_FFSR = 0x300,
    DEVID_NRZ = BIT(11),
};

static double later(double a_ns, double b_ns)
{
    return a_ns > b_ns ? a_ns : b_ns;
}

void tpiu_power_on(struct chip *chip)
{
    chip->tpiu = (struct tpiu){.receiver = chip->tpiu.receiver, .watcher = chip->tpiu.watcher};
}

void tpiu_configure(struct chip *chip)
{
    struct tpiu *tpiu = &chip->tpiu;
    const uint32_t *regs = chip->regs, *faults = chip->faults;
    uint32_t divider = faults[FAULT_TRACE_CLOCK_DIVIDER] ? faults[FAULT_TRACE_CLOCK_DIVIDER] : 1;
    bool serial = regs[REG_TPIU_SPPR] == SPPR_NRZ || regs[REG_TPIU_SPPR] == SPPR_MANCHESTER;
    struct swo_path path = chip->face->swo_path(chip);
    double clock_ns =
        path.clock_hz ? 1e9 / (path.clock_hz * (1 + chip->clock_error_ppm * 1e-6)) : chip->cycle_ns;

    tpiu->clocked = path.drains;
    tpiu->framed = regs[REG_TPIU_FFCR] & FFCR_FORMATTER;
    tpiu->manchester =
        regs[REG_TPIU_SPPR] != SPPR_NRZ || faults[FAULT_MANCHESTER_STUCK] || faults[FAULT_NO_NRZ];
    tpiu->on_pin = serial && path.reaches_pin;
    tpiu->bit_ns = clock_ns * divider * (serial ? regs[REG_TPIU_ACPR] + 1 : 1);
    tpiu->byte_ns = tpiu->bit_ns * (serial && tpiu->manchester ? 20 : 10);
    if (tpiu->clocked)
        tpiu->stalled_bytes = 0;
    if (!tpiu->framed)
        tpiu->unframed_count = 0;
}

uint32_t tpiu_read(const struct chip *chip, uint32_t offset)
{
    switch (offset) {
    case OFFSET_SSPSR:
        return 0xB;
    case OFFSET_FFSR:
        return 0x8;
    case OFFSET_DEVID:
        return 0x4A0 | (chip->faults[FAULT_NO_NRZ] ? 0 : DEVID_NRZ);
    default:
        return register_read(chip, TPIU_BASE + offset);
    }
}

/* A burst of one byte: a start bit of 1, the data, and a low bit time. A 1 is high and then low. */
static void drive_manchester(const struct tpiu *tpiu, struct receiver *receiver, double start_ns,
                             uint8_t byte)
{
    unsigned bits = (unsigned)byte << 1 | 1;
    for (unsigned half = 0; half < 18; half++)
        receiver_level(receiver, start_ns + half * tpiu->bit_ns, (bits >> half / 2 & 1) != half % 2);
    receiver_level(receiver, start_ns + 18 * tpiu->bit_ns, false);
}

static void transmit(struct chip *chip, double time_ns, const uint8_t *bytes, unsigned size)
{
    struct tpiu *tpiu = &chip->tpiu;
    double start_ns = later(time_ns, tpiu->idle_from_ns);
    tpiu->idle_from_ns = start_ns + size * tpiu->byte_ns;
    if (!tpiu->on_pin)
        return;
    chip->audit.truth.swo.bytes_sent += size;
    if (tpiu->watcher)
        tpiu->watcher->see(tpiu->watcher, tpiu, start_ns, bytes, size);
    for (struct receiver *receiver = tpiu->receiver; receiver; receiver = receiver->next) {
        if (!tpiu->manchester || receiver->takes_any_rate)
            receiver_nrz(receiver, start_ns, tpiu->bit_ns, bytes, size);
        else
            for (unsigned i = 0; i < size; i++)
                drive_manchester(tpiu, receiver, start_ns + i * tpiu->byte_ns, bytes[i]);
    }
}

/* Each frame names its source first. Spare room is filled with zeros from source 0. */
static void send_frame(struct chip *chip, double time_ns)
{
    struct tpiu *tpiu = &chip->tpiu;
    uint8_t frame[TPIU_FRAME_BYTES] = {(uint8_t)((chip->regs[REG_ITM_TCR] >> 16 & 0x7F) << 1 | 1)};
    uint8_t *flags = &frame[TPIU_FRAME_BYTES - 1];
    unsigned count = tpiu->unframed_count;
    for (unsigned at = 1; at <= count; at++) {
        uint8_t byte = tpiu->unframed[at - 1];
        if (at % 2) {
            frame[at] = byte;
        } else if (at < count || count == TPIU_FRAME_PAYLOAD) {
            frame[at] = byte & 0xFE;
            *flags |= (uint8_t)((byte & 1) << at / 2);
        } else { /* The change to source 0 must sit here, so it is delayed past the last byte. */
            frame[at] = 1;
            frame[at + 1] = byte;
            *flags |= (uint8_t)(1 << at / 2);
        }
    }
    if (count % 2)
        frame[count + 1] = 1;
    tpiu->unframed_count = 0;
    transmit(chip, time_ns, frame, sizeof frame);
}

void tpiu_flush(struct chip *chip, double time_ns)
{
    const struct tpiu *tpiu = &chip->tpiu;
    if (tpiu->unframed_count && tpiu->clocked &&
        time_ns >= later(tpiu->frame_deadline_ns, tpiu->idle_from_ns))
        send_frame(chip, tpiu->frame_deadline_ns);
}

bool tpiu_has_room(struct chip *chip, double time_ns, unsigned size)
{
    const struct tpiu *tpiu = &chip->tpiu;
    if (!tpiu->clocked)
        return tpiu->stalled_bytes + size <= FIFO_BYTES;
    unsigned capacity = FIFO_BYTES + (tpiu->framed ? TPIU_FRAME_BYTES : 0);
    return tpiu->idle_from_ns - time_ns <= (capacity - size - tpiu->unframed_count) * tpiu->byte_ns;
}

bool tpiu_is_busy(struct chip *chip, double time_ns)
{
    tpiu_flush(chip, time_ns);
    return chip->tpiu.stalled_bytes || chip->tpiu.unframed_count || chip->tpiu.idle_from_ns > time_ns;
}

void tpiu_send(struct chip *chip, double time_ns, const uint8_t *bytes, unsigned size)
{
    struct tpiu *tpiu = &chip->tpiu;
    if (!tpiu->clocked) {
        tpiu->stalled_bytes = (unsigned)smaller(tpiu->stalled_bytes + size, FIFO_BYTES);
        return;
    }
    if (!tpiu->framed) {
        transmit(chip, time_ns, bytes, size);
        return;
    }
    tpiu_flush(chip, time_ns);
    for (unsigned i = 0; i < size; i++) {
        if (tpiu->unframed_count == 0)
            tpiu->frame_deadline_ns = time_ns + TPIU_FRAME_BYTES * tpiu->byte_ns;
        tpiu->unframed[tpiu->unframed_count++] = bytes[i];
        if (tpiu->unframed_count == TPIU_FRAME_PAYLOAD)
            send_frame(chip, time_ns);
    }
}

void tpiu_synchronise(struct chip *chip, double time_ns)
{
    static const uint8_t sync[] = {0xFF, 0xFF, 0xFF, 0x7F};
    if (chip->tpiu.clocked && chip->tpiu.framed)
        transmit(chip, time_ns, sync, sizeof sync);
}
