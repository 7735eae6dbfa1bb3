#include "sim/chip/comparators.h"

#include "sim/chip/chip.h"
#include "sim/chip/itm.h"

#define V8M_CAN_BE_LIMIT BIT(31)

enum {
    SEND_PC = 1,
    SEND_ADDRESS = 2,
    SEND_VALUE = 4,
    SEND_MATCH = 8,
    HALT = 16,

    V7M_EMITRANGE = BIT(5),
    V7M_NOT_AN_ADDRESS = BIT(7) | BIT(8), /* CYCMATCH, DATAVMATCH */
    V8M_MATCH_LIMIT = 7,
    V8M_WITH_VALUE = 8,
    MATCHED = BIT(24),

    HEADER_PC = 0x44,
    HEADER_ADDRESS = 0x4C,
    HEADER_READ = 0x84,
    HEADER_WRITE = 0x8C,
};

static struct comparator decode_v7m(const uint32_t *regs)
{
    static const struct {
        bool on_read, on_write;
        uint8_t actions, with_emitrange;
    } functions[16] = {
        [0x1] = {true, true, SEND_PC, SEND_ADDRESS},
        [0x2] = {true, true, SEND_VALUE, SEND_ADDRESS | SEND_VALUE},
        [0x3] = {true, true, SEND_PC | SEND_VALUE, SEND_ADDRESS | SEND_VALUE},
        [0x5] = {true, false, HALT, HALT},
        [0x6] = {false, true, HALT, HALT},
        [0x7] = {true, true, HALT, HALT},
        [0xC] = {true, false, SEND_VALUE, SEND_ADDRESS},
        [0xD] = {false, true, SEND_VALUE, SEND_ADDRESS},
        [0xE] = {true, false, SEND_PC | SEND_VALUE, SEND_ADDRESS | SEND_VALUE},
        [0xF] = {false, true, SEND_PC | SEND_VALUE, SEND_ADDRESS | SEND_VALUE},
    };
    uint32_t ignored = BIT(regs[1]) - 1, function = regs[2];
    unsigned row = function & V7M_NOT_AN_ADDRESS ? 0 : function & 15;
    return (struct comparator){.first = regs[0] & ~ignored,
                               .last = regs[0] | ignored,
                               .on_read = functions[row].on_read,
                               .on_write = functions[row].on_write,
                               .actions = function & V7M_EMITRANGE ? functions[row].with_emitrange
                                                                   : functions[row].actions};
}

/* `next` is the following comparator's registers, or NULL. */
static struct comparator decode_v8m(const uint32_t *regs, const uint32_t *next)
{
    static const uint8_t actions[2][4] = {{0, HALT, SEND_MATCH, SEND_PC},
                                          {0, HALT, SEND_VALUE, SEND_PC | SEND_VALUE}};
    uint32_t function = regs[2], match = function & 7, ignored = BIT(function >> 10 & 3) - 1;
    struct comparator comparator = {.first = regs[0] & ~ignored,
                                    .last = regs[0] | ignored,
                                    .on_read = match == 4 || match == 6,
                                    .on_write = match == 4 || match == 5,
                                    .actions = actions[!!(function & V8M_WITH_VALUE)][function >> 4 & 3]};
    if (next && next[2] & V8M_CAN_BE_LIMIT && (next[2] & 15) == V8M_MATCH_LIMIT) {
        comparator.last = next[0];
        comparator.actions |= (next[2] >> 4 & 3) == 3 ? SEND_ADDRESS : 0;
    }
    return comparator;
}

void comparators_configure(struct chip *chip)
{
    struct data_interest interest = {.first = UINT32_MAX};
    for (unsigned i = 0; i < DWT_COMPARATORS; i++) {
        const uint32_t *regs = &chip->regs[REG_DWT_COMP0 + 3 * i];
        struct comparator *comparator = &chip->comparators.each[i];
        bool matched = comparator->matched;
        *comparator = face_is_v8m(chip->face) ? decode_v8m(regs, i + 1 < DWT_COMPARATORS ? regs + 3 : NULL)
                                              : decode_v7m(regs);
        comparator->matched = matched;
        if (!chip_trace_enabled(chip) || comparator->last < comparator->first)
            comparator->on_read = comparator->on_write = false;
        if (!comparator->on_read && !comparator->on_write)
            continue;
        interest.any = true;
        interest.needs_pc |= comparator->actions & SEND_PC;
        interest.first = (uint32_t)smaller(interest.first, comparator->first & ~3U);
        interest.last = comparator->last > interest.last ? comparator->last : interest.last;
    }
    chip->comparators.interest = interest;
}

static void send(struct chip *chip, unsigned header, unsigned size, uint32_t payload)
{
    struct sim_trace_truth *truth = &chip->audit.truth.trace;
    if (!itm_forwards(chip))
        return;
    truth->data_packets++;
    truth->data_packets_lost += !itm_forward_now(chip, (uint8_t)(header | (size == 4 ? 3 : size)), payload);
}

/* Armv8-M leaves out the high bytes that the address shares with the comparator. */
static unsigned address_bytes(const struct chip *chip, uint32_t differing_bits)
{
    if (!face_is_v8m(chip->face))
        return 2;
    return differing_bits >> 16 ? 4 : differing_bits >> 8 ? 2 : 1;
}

static void act(struct chip *chip, unsigned number, const struct data_access *access)
{
    struct comparator *comparator = &chip->comparators.each[number];
    unsigned id = number << 4;
    comparator->matched = true;
    if (comparator->actions & SEND_MATCH)
        send(chip, HEADER_PC | id, 1, 1);
    if (comparator->actions & SEND_PC)
        send(chip, HEADER_PC | id, 4, access->pc);
    if (comparator->actions & SEND_ADDRESS)
        send(chip, HEADER_ADDRESS | id, address_bytes(chip, access->address ^ comparator->first),
             access->address);
    if (comparator->actions & SEND_VALUE)
        send(chip, (access->is_write ? HEADER_WRITE : HEADER_READ) | id, access->size, access->value);
    if (comparator->actions & HALT && chip->regs[REG_DHCSR] & DHCSR_DEBUGEN) {
        chip->debug.dfsr |= DFSR_DWTTRAP;
        chip->requests |= REQUEST_HALT;
    }
}

static void count_access(struct sim_trace_truth *truth, const struct data_access *access)
{
    size_t i = 0;
    while (i < truth->watched_count && truth->watched[i].address != access->address)
        i++;
    if (i == SIM_MAX_WATCHED)
        return;
    struct sim_watched *watched = &truth->watched[i];
    truth->watched_count += i == truth->watched_count;
    watched->address = access->address;
    if (!access->is_write) {
        watched->reads++;
        return;
    }
    if (!watched->writes++)
        watched->first_written = access->value;
    watched->last_written = access->value;
}

void comparators_see(struct chip *chip, const struct data_access *access)
{
    bool in_a_range = false;
    for (unsigned i = 0; i < DWT_COMPARATORS; i++) {
        const struct comparator *comparator = &chip->comparators.each[i];
        if (access->address > comparator->last || access->address + access->size - 1 < comparator->first)
            continue;
        in_a_range |= comparator->on_read || comparator->on_write;
        if (access->is_write ? comparator->on_write : comparator->on_read)
            act(chip, i, access);
    }
    if (in_a_range)
        count_access(&chip->audit.truth.trace, access);
}

uint32_t comparators_take_matched(struct chip *chip, enum reg reg)
{
    if (reg < REG_DWT_COMP0 || reg >= REG_COUNT || (reg - REG_DWT_COMP0) % 3 != 2)
        return 0;
    struct comparator *comparator = &chip->comparators.each[(reg - REG_DWT_COMP0) / 3];
    bool matched = comparator->matched;
    comparator->matched = false;
    return matched ? MATCHED : 0;
}
