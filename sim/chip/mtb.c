#include "sim/chip/mtb.h"

#include "sim/chip/chip.h"

enum {
    POSITION_WRAP = BIT(2),
    MASTER_MASK = 0x1F,
    MASTER_HALTREQ = BIT(9),
    FLOW_AUTOSTOP = BIT(0),
    FLOW_AUTOHALT = BIT(1),
    RECORD_BYTES = 8,
    SRAM_SPAN = 32 * 1024
};

static void count_branch(struct sim_trace_truth *truth, struct sim_branch branch, uint32_t address)
{
    truth->mtb_lowest = truth->mtb_records++ ? (uint32_t)smaller(truth->mtb_lowest, address) : address;
    if (address + RECORD_BYTES > truth->mtb_end)
        truth->mtb_end = address + RECORD_BYTES;
    size_t i = 0;
    while (i < truth->branch_count && (truth->branches[i].source != branch.source ||
                                       truth->branches[i].destination != branch.destination))
        i++;
    if (i == SIM_MAX_BRANCHES)
        return;
    if (i == truth->branch_count)
        truth->branches[truth->branch_count++] = branch;
    truth->branches[i].count++;
}

static void reach_watermark(struct chip *chip)
{
    uint32_t *regs = chip->regs;
    if (regs[REG_MTB_FLOW] & FLOW_AUTOSTOP)
        regs[REG_MTB_MASTER] &= ~MTB_ENABLE;
    if (regs[REG_MTB_FLOW] & FLOW_AUTOHALT) {
        regs[REG_MTB_MASTER] |= MASTER_HALTREQ;
        chip->requests |= regs[REG_DHCSR] & DHCSR_DEBUGEN ? REQUEST_HALT : 0;
    }
}

void mtb_record(struct chip *chip, uint32_t source, uint32_t destination, const char *kind)
{
    uint32_t *regs = chip->regs;
    if (!(regs[REG_MTB_MASTER] & MTB_ENABLE))
        return;
    uint32_t pointer = regs[REG_MTB_POSITION] & ~7U, offset = pointer % SRAM_SPAN;
    uint32_t ring = (uint32_t)((UINT64_C(16) << (regs[REG_MTB_MASTER] & MASTER_MASK)) - 1);
    destination &= ~1U;
    if (offset < RAM_BYTES) {
        store_le(chip_ram(chip) + offset, 4, source);
        store_le(chip_ram(chip) + offset + 4, 4, destination | !chip->mtb_has_recorded);
    }
    chip->mtb_has_recorded = true;
    /* An exception can strike anywhere, so its sources would crowd out the branches. */
    count_branch(&chip->audit.truth.trace,
                 (struct sim_branch){source & MTB_EXCEPTION ? 0 : source, destination, kind, 0},
                 RAM_BASE + offset);
    uint32_t next = (pointer + RECORD_BYTES) & ring;
    regs[REG_MTB_POSITION] =
        (regs[REG_MTB_POSITION] & (~ring | POSITION_WRAP)) | next | (next ? 0U : POSITION_WRAP);
    if (pointer == (regs[REG_MTB_FLOW] & ~7U))
        reach_watermark(chip);
}
