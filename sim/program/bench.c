#include "sim/program/bench.h"

#include <time.h>

#include "sim/live.h"
#include "sim/program/truth_json.h"

enum {
    NS_PER_S = 1000000000,
    TOLERATED_LAG_NS = 100000000,
    /* Time beyond this is skipped, so that a starved board still answers within OpenOCD's second. */
    LONGEST_CATCH_UP_NS = 500000000,
    SLICE_NS = 2000000, /* SWO is passed on at least this often, as a probe would by itself. */
};

static uint64_t monotonic_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec;
}

bool bench_start(struct bench *bench, const char *firmware, const struct sim_options *options,
                 struct sim_error *err)
{
    if (bench->guest) {
        bench->board = bench->stlink.board = guest_board_new(bench->guest, firmware, options, err);
        bench->epoch_ns = monotonic_ns();
        return bench->board;
    }
    bench->board = bench->stlink.board = sim_board_from_elf(bench->chip, firmware, options, err);
    bench->epoch_ns = monotonic_ns();
    return bench->board;
}

void bench_stop(struct bench *bench)
{
    usb_port_close(bench->usb);
    swo_outlets_free(bench->outlets);
    sim_board_free(bench->board);
}

bool bench_load(struct bench *bench, const char *firmware, struct sim_error *err)
{
    if (bench->guest)
        return sim_fail(err, "%s cannot load other firmware; start another board", bench->guest->name);
    return sim_board_load(bench->board, firmware, err);
}

static void pass_on_swo(struct bench *bench)
{
    if (bench->usb)
        usb_port_poll(bench->usb);
    if (bench->outlets)
        swo_outlets_poll(bench->outlets);
}

void bench_catch_up(struct bench *bench)
{
    uint64_t wall_ns = monotonic_ns() - bench->epoch_ns, board_ns = sim_board_now_ns(bench->board);
    if (wall_ns <= board_ns) {
        bench->epoch_ns -= bench->unpaced ? board_ns - wall_ns : 0;
        pass_on_swo(bench);
        return;
    }
    uint64_t lag_ns = wall_ns - board_ns, run_ns = smaller(lag_ns, LONGEST_CATCH_UP_NS);
    if (lag_ns > bench->worst_lag_ns)
        bench->worst_lag_ns = lag_ns;
    bench->epoch_ns += lag_ns - run_ns;
    for (uint64_t done_ns = 0; done_ns < run_ns;) {
        done_ns = smaller(done_ns + SLICE_NS, run_ns);
        sim_board_advance(bench->board, board_ns + done_ns);
        pass_on_swo(bench);
    }
}

uint64_t bench_deliver(struct bench *bench)
{
    uint64_t wall_ns = monotonic_ns() - bench->epoch_ns;
    uint64_t due_ns = bench->usb ? usb_port_deliver(bench->usb, bench->unpaced ? NEVER / 2 : wall_ns) : NEVER;
    return due_ns == NEVER ? NEVER : due_ns - wall_ns;
}

void bench_wait(const struct bench *bench)
{
    uint64_t due_ns = bench->epoch_ns + sim_board_now_ns(bench->board);
    struct timespec due = {(time_t)(due_ns / NS_PER_S), (long)(due_ns % NS_PER_S)};
    if (!bench->unpaced && due_ns > monotonic_ns())
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
}

bool bench_write_truth(struct bench *bench, struct sim_error *err)
{
    if (!bench->truth_path)
        return sim_fail(err, "there is no truth file; start the board with --truth FILE");
    struct pace pace = {bench->worst_lag_ns <= TOLERATED_LAG_NS, (double)bench->worst_lag_ns / NS_PER_S,
                        bench->board->wire.hz};
    return truth_write_json(bench->truth_path, sim_board_truth(bench->board), bench->board->chip.guest, pace,
                            err);
}
