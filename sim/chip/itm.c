#include "sim/chip/itm.h"

#include "sim/chip/chip.h"

enum {
    HEADER_HARDWARE = BIT(2),
    HEADER_OVERFLOW = 0x70,
    LONGEST_PACKET = 6,
    TCR_BUSY = BIT(23)
};

static bool enabled(const struct chip *chip, uint32_t feature)
{
    uint32_t needed = ITM_ITMENA | feature;
    return (chip->regs[REG_ITM_TCR] & needed) == needed;
}

static double present_ns(const struct chip *chip)
{
    return chip_running(chip) ? chip_time_of(chip, chip->cycle) : chip->now_ns;
}

/* A packet that does not fit is dropped whole. One overflow packet then goes before the next that fits.
 * The stimulus ports have room of their own for one packet, which the DWT cannot take. */
static bool send_source_packet(struct chip *chip, double time_ns, uint8_t header, uint32_t payload)
{
    uint8_t bytes[LONGEST_PACKET] = {HEADER_OVERFLOW, header};
    store_le(bytes + 2, 4, payload);
    unsigned skipped = !chip->tpiu.overflowed;
    unsigned size = 2 + ((header & 3) == 3 ? 4 : header & 3U) - skipped;
    chip->tpiu.overflowed = !tpiu_has_room(chip, time_ns, header & HEADER_HARDWARE ? size : 0);
    if (chip->tpiu.overflowed)
        return false;
    tpiu_send(chip, time_ns, bytes + skipped, size);
    timestamps_note_packet(chip, !skipped);
    return true;
}

bool itm_forward(struct chip *chip, double time_ns, uint8_t header, uint32_t payload)
{
    return !enabled(chip, ITM_TXENA) || send_source_packet(chip, time_ns, header, payload);
}

bool itm_forward_now(struct chip *chip, uint8_t header, uint32_t payload)
{
    dwt_advance(chip, chip->core->cycle);
    return itm_forward(chip, chip_time_of(chip, chip->core->cycle), header, payload);
}

bool itm_forwards(const struct chip *chip)
{
    return chip_trace_enabled(chip) && enabled(chip, ITM_TXENA);
}

void itm_synchronise(struct chip *chip, double time_ns)
{
    static const uint8_t sync[] = {0, 0, 0, 0, 0, 0x80};
    tpiu_synchronise(chip, time_ns);
    if (enabled(chip, ITM_SYNCENA))
        tpiu_send(chip, time_ns, sync, sizeof sync);
}

void itm_write_port(struct chip *chip, struct word_write write)
{
    uint32_t port = (write.address - ITM_BASE) / 4;
    if (!enabled(chip, 0) || !(chip->regs[REG_ITM_TER] & BIT(port)) || !(write.lanes & 1))
        return;
    uint32_t size = (uint32_t)__builtin_popcount(write.lanes) / 8;
    chip->audit.truth.itm_bytes_written += size;
    send_source_packet(chip, present_ns(chip), (uint8_t)(port << 3 | (size == 4 ? 3 : size)), write.value);
}

static bool port_is_ready(struct chip *chip, enum master master)
{
    if (!enabled(chip, 0))
        return false;
    bool ready = tpiu_has_room(chip, present_ns(chip), LONGEST_PACKET);
    if (!ready && !chip->tpiu.clocked && master == BY_CHIP)
        audit_hazard(chip, HAZARD_ITM_BLOCKED);
    return ready;
}

uint32_t itm_read(struct chip *chip, enum master master, uint32_t offset)
{
    dwt_advance(chip, chip->cycle);
    if (offset < ITM_PORT_BYTES)
        return port_is_ready(chip, master);
    if (offset == OFFSET_LSR)
        return chip->kinds[REG_ITM_LAR].address ? 1 | chip->regs[REG_ITM_LAR] << 1 : 0;
    enum reg reg = register_at(chip, ITM_BASE + offset);
    if (reg == REG_ITM_TCR)
        return chip->regs[reg] | (tpiu_is_busy(chip, present_ns(chip)) ? TCR_BUSY : 0);
    return register_read(chip, ITM_BASE + offset);
}
