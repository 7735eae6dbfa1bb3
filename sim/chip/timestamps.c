#include "sim/chip/timestamps.h"

#include "sim/chip/chip.h"

enum {
    COUNTER_TICKS = 1 << 21,
    EARLY_STAMP_TICKS = 1999999, /* as in captures of real chips */
    STAMP_LATE = 0x10,
    PACKET_LATE = 0x20,
    LONGEST_SHORT_STAMP = 6,
    LONGEST_STAMP_BYTES = 4,
    FAULT_DELAY_CYCLES = 200,
    UNCLOCKED_RETRY_CYCLES = 4096,
};

static unsigned prescale_shift(const struct chip *chip)
{
    return 2 * (chip->regs[REG_ITM_TCR] >> 8 & 3);
}

/* A stamp goes out as a tick ends, so that the packets of one tick share it. */
static void send_after(struct chip *chip, uint64_t clock)
{
    struct timestamps *stamps = &chip->timestamps;
    unsigned shift = prescale_shift(chip);
    stamps->due = stamps->from + ((((clock - stamps->from) >> shift) + 1) << shift);
    dwt_update_due_cycle(chip);
}

static void await_full_counter(struct chip *chip)
{
    uint64_t ticks = chip->faults[FAULT_STAMP_WRAP_OVERFLOW] ? COUNTER_TICKS - 1 : EARLY_STAMP_TICKS;
    chip->timestamps.owed = false;
    chip->timestamps.late = 0;
    send_after(chip, chip->timestamps.from + (ticks << prescale_shift(chip)));
}

void timestamps_configure(struct chip *chip)
{
    struct timestamps *stamps = &chip->timestamps;
    uint32_t needed = ITM_ITMENA | ITM_TSENA;
    bool was_on = stamps->on;
    stamps->on = chip_trace_enabled(chip) && (chip->regs[REG_ITM_TCR] & needed) == needed;
    if (stamps->on && !was_on) {
        stamps->from = chip->dwt.clock;
        await_full_counter(chip);
    }
}

void timestamps_note_packet(struct chip *chip, bool behind_overflow)
{
    struct timestamps *stamps = &chip->timestamps;
    if (!stamps->on)
        return;
    stamps->late |= behind_overflow ? PACKET_LATE : 0;
    if (stamps->owed)
        return;
    uint32_t every = chip->faults[FAULT_LATE_STAMPS];
    bool held_back = every && ++stamps->drawn % every == 0;
    stamps->owed = true;
    stamps->late |= held_back ? STAMP_LATE : 0;
    send_after(chip, chip->dwt.clock + (held_back ? FAULT_DELAY_CYCLES : 0));
}

static unsigned encode(uint8_t *bytes, uint32_t ticks, uint8_t late)
{
    if (!late && ticks >= 1 && ticks <= LONGEST_SHORT_STAMP) {
        bytes[0] = (uint8_t)(ticks << 4);
        return 1;
    }
    unsigned size = 0;
    bytes[size++] = 0xC0 | late;
    for (; ticks > 0x7F; ticks >>= 7)
        bytes[size++] = (uint8_t)(ticks | 0x80);
    bytes[size++] = (uint8_t)ticks;
    return size;
}

void timestamps_send(struct chip *chip, double time_ns)
{
    struct timestamps *stamps = &chip->timestamps;
    const struct tpiu *tpiu = &chip->tpiu;
    uint64_t ticks = (chip->dwt.clock - 1 - stamps->from) >> prescale_shift(chip);
    uint8_t bytes[1 + LONGEST_STAMP_BYTES] = {0x70};
    unsigned wrapped = ticks >= COUNTER_TICKS - 1;
    unsigned size = wrapped + encode(bytes + wrapped, ticks % COUNTER_TICKS, stamps->late);
    if (!tpiu_has_room(chip, time_ns, size)) {
        stamps->owed = true;
        stamps->late |= STAMP_LATE;
        send_after(chip, chip->dwt.clock + (tpiu->clocked ? (uint64_t)(tpiu->byte_ns * chip->cycles_per_ns)
                                                          : UNCLOCKED_RETRY_CYCLES));
        return;
    }
    tpiu_send(chip, time_ns, bytes, size);
    chip->audit.truth.trace.timestamps++;
    chip->audit.truth.trace.late_timestamps += stamps->late != 0;
    stamps->from += ticks << prescale_shift(chip);
    await_full_counter(chip);
}
