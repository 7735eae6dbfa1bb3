#!/usr/bin/env bash
# live_bench.sh MEASURE [SECONDS]: SWO at 24 Mbaud through the virtual J-Link, which has 64 KiB, with the view open
# and a recording. PP_BUILD_DIR names a build with the virtual board.
# shellcheck source=../tests/tui/lib.sh
source "$(dirname "$0")/../tests/tui/lib.sh"
# shellcheck source=../tests/system/usb.sh
source "$(dirname "$0")/../tests/system/usb.sh"

MEASURE=$(realpath "$1")
SECONDS_OPEN=${2:-30}

measure_live() {
    start_usb_board jlink-hs steady-72
    open_terminal "$MEASURE" cost.json "$PROBEPROF" --baud 24M --rate 375k -o run.ppr "$ELF"
    see "$FIGURES"
    sleep "$SECONDS_OPEN"
    press q
    expect_exit 0
    board truth
    "$PROBEPROF" report run.ppr --format json >out 2>err
    jq --raw-output --slurpfile report out --slurpfile cost cost.json '$report[0] as $run
        | "live at 24 Mbaud: \($run.samples.total / $run.duration_s | round) samples a second for"
        + " \($run.duration_s | round) s, on \($cost[0].cpu_seconds / $run.duration_s * 1000 | round / 10)% of a core"
        + " and in \($cost[0].peak_mb | round) MB",
        "  \($cost[0].kernel_seconds / $run.duration_s * 1000 | round / 10)% of a core is in the kernel, with"
        + " \($cost[0].waits / $run.duration_s | round) waits a second",
        "  \(.swo.bytes_dropped_in_probe) of \(.swo.bytes_sent) bytes dropped in the probe, and"
        + " \($run.samples.lost) samples reported lost; the board lagged by up to \(.worst_lag_s * 1000 | round) ms"' \
        truth.json
}

run_test measure_live
