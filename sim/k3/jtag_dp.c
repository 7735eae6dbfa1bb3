#include "sim/k3/soc.h"

enum {
    IR_BITS = 4,
    IR_ABORT = 0x8,
    IR_DPACC = 0xA,
    IR_APACC = 0xB,
    IR_IDCODE = 0xE,
    ACCESS_BITS = 35,
    ANSWER_WAIT = 1,
    ANSWER_OK_OR_FAULT = 2,
    DAPABORT = BIT(0),
    ORUNDETECT = BIT(0),
    STICKYORUN = BIT(1),
    STICKYERR = BIT(5),
    STICKY_FLAGS = STICKYORUN | STICKYERR,
    DEBUG_POWER = BIT(28),
    MEMORY_ACCESS_NS = 400
};

static void access_dp(struct jtag_dp *dp, unsigned reg, bool read, uint32_t data)
{
    if (read)
        dp->result = reg == DP_IDR         ? SOC_DPIDR
                     : reg == DP_CTRL_STAT ? dp->ctrl_stat | (dp->ctrl_stat & CTRL_POWER_REQUESTS) << 1
                     : reg == DP_SELECT    ? dp->select
                                           : 0;
    else if (reg == DP_SELECT)
        dp->select = data;
    else if (reg == DP_CTRL_STAT) /* On JTAG it is a 1 here, and not ABORT, that clears a sticky flag. */
        dp->ctrl_stat = (dp->ctrl_stat & STICKY_FLAGS & ~data) | (data & (CTRL_POWER_REQUESTS | ORUNDETECT));
}

static void access_ap(struct soc *soc, unsigned reg, bool read, uint32_t data)
{
    struct jtag_dp *dp = &soc->dp;
    const struct sim_board *board = soc->guest.board;
    if (dp->ctrl_stat & STICKY_FLAGS)
        return;
    reg |= dp->select & 0xF0;
    if (!(dp->ctrl_stat & DEBUG_POWER) || !soc_access_ap(&soc->guest, dp->select >> 24, reg, read, &data))
        dp->ctrl_stat |= STICKYERR;
    else if (read)
        dp->result = data;
    if (reg == AP_DRW || (reg & 0xF0) == AP_BD0)
        dp->busy_until_ns = board->chip.now_ns + MEMORY_ACCESS_NS;
    dp->stalled =
        board->faults[FAULT_SWD_WAIT] && ++dp->transfers_since_wait >= board->faults[FAULT_SWD_WAIT];
    if (dp->stalled)
        dp->transfers_since_wait = 0;
}

static void capture_access(struct soc *soc)
{
    struct jtag_dp *dp = &soc->dp;
    const struct sim_board *board = soc->guest.board;
    dp->waited = dp->stalled || board->chip.now_ns < dp->busy_until_ns;
    dp->stalled = dp->stalled && board->faults[FAULT_SWD_WAIT] == 1;
    dp->shifter = dp->waited ? ANSWER_WAIT : (uint64_t)dp->result << 3 | ANSWER_OK_OR_FAULT;
    soc->audit.jtag_waits += dp->waited;
    if (dp->waited && dp->ctrl_stat & ORUNDETECT)
        dp->ctrl_stat |= STICKYORUN;
}

static void capture_data(struct soc *soc)
{
    struct jtag_dp *dp = &soc->dp;
    bool accesses = dp->instruction == IR_DPACC || dp->instruction == IR_APACC;
    dp->shifter = dp->instruction == IR_IDCODE ? SOC_JTAG_ID : 0;
    dp->length = accesses || dp->instruction == IR_ABORT ? ACCESS_BITS
                 : dp->instruction == IR_IDCODE          ? 32
                                                         : 1;
    if (accesses)
        capture_access(soc);
}

static void update_data(struct soc *soc)
{
    struct jtag_dp *dp = &soc->dp;
    uint32_t data = (uint32_t)(dp->shifter >> 3);
    unsigned reg = (unsigned)(dp->shifter & 6) << 1;
    bool read = dp->shifter & 1;
    if (dp->instruction == IR_ABORT && data & DAPABORT) {
        dp->stalled = false;
        dp->busy_until_ns = 0;
    } else if (dp->instruction == IR_DPACC && !dp->waited) {
        access_dp(dp, reg, read, data);
    } else if (dp->instruction == IR_APACC && !dp->waited) {
        access_ap(soc, reg, read, data);
    }
}

static bool is_shifting(const struct jtag_dp *dp)
{
    return dp->state == TAP_SHIFT_DR || dp->state == TAP_SHIFT_IR;
}

bool jtag_dp_tdo(const struct guest *guest)
{
    const struct jtag_dp *dp = &((const struct soc *)guest)->dp;
    return !is_shifting(dp) || dp->shifter & 1;
}

void jtag_dp_clock(struct guest *guest, bool tms, bool tdi)
{
    struct soc *soc = (struct soc *)guest;
    struct jtag_dp *dp = &soc->dp;
    if (dp->state == TAP_CAPTURE_DR || tap_next_state(dp->state, tms) == TAP_UPDATE_DR)
        guest_settle(guest);
    if (is_shifting(dp)) {
        dp->shifter = dp->shifter >> 1 | (uint64_t)tdi << (dp->length - 1);
    } else if (dp->state == TAP_CAPTURE_DR) {
        capture_data(soc);
    } else if (dp->state == TAP_CAPTURE_IR) {
        dp->shifter = 1;
        dp->length = IR_BITS;
    }
    /* What follows belongs to the falling edge. */
    dp->state = tap_next_state(dp->state, tms);
    if (dp->state == TAP_RESET)
        dp->instruction = IR_IDCODE;
    else if (dp->state == TAP_UPDATE_IR)
        dp->instruction = (unsigned)dp->shifter;
    else if (dp->state == TAP_UPDATE_DR)
        update_data(soc);
}

void jtag_dp_reset_tap(struct guest *guest)
{
    struct jtag_dp *dp = &((struct soc *)guest)->dp;
    dp->state = TAP_RESET;
    dp->instruction = IR_IDCODE;
}
