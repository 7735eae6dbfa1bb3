/* bench.h: a board on Unicorn with its probe, kept in step with the wall clock. */
#pragma once
#include "sim/probe/stlink.h"
#include "sim/program/swo_outlets.h"
#include "sim/usb/port.h"

struct bench {
    const char *chip;               /* or NULL */
    const struct guest_kind *guest; /* NULL for a Cortex-M */
    struct sim_board *board;
    struct stlink stlink;
    struct usb_port *usb;        /* or NULL */
    struct swo_outlets *outlets; /* or NULL */
    bool unpaced, swo_tcp, swo_serial;
    uint64_t latency_ns;
    const char *truth_path; /* or NULL */
    uint64_t epoch_ns;      /* the monotonic clock at the board's time 0 */
    uint64_t worst_lag_ns;  /* since the mark */
};

bool bench_start(struct bench *bench, const char *firmware, const struct sim_options *options,
                 struct sim_error *err);
void bench_stop(struct bench *bench);
bool bench_load(struct bench *bench, const char *firmware, struct sim_error *err);
/* Run the board up to the present. */
void bench_catch_up(struct bench *bench);
/* Sleep until the wall clock has reached the board's time, unless the board is unpaced. */
void bench_wait(const struct bench *bench);
/* Hand over the USB completions that are due. Returns the time until the next, or NEVER. */
uint64_t bench_deliver(struct bench *bench);
bool bench_write_truth(struct bench *bench, struct sim_error *err);
