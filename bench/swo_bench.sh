#!/usr/bin/env bash
# swo_bench.sh [KIND...]: the bytes that each USB probe drops in a minute of SWO at 2 Mbaud, in real time.
# PP_BUILD_DIR names a build with the virtual board.
# shellcheck source=../tests/system/native.sh
source "$(dirname "$0")/../tests/system/native.sh"

KINDS=("$@")
((${#KINDS[@]})) || KINDS=(jlink-hs cmsis-dap-hs stlink-v2-1)

measure_all() {
    local kind
    for kind in "${KINDS[@]}"; do
        start_usb_board "$kind" steady-72
        profile --duration 60s --baud 2M --method swo
        board truth
        jq --raw-output --arg kind "$kind" --slurpfile report out '
            "\($kind): \(.swo.bytes_dropped_in_probe) of \(.swo.bytes_sent) bytes dropped, and"
            + " \($report[0].samples.lost_in_probe) samples reported lost;"
            + " the board lagged by up to \(.worst_lag_s * 1000 | round) ms"' truth.json
        remove_board
    done
}

run_test measure_all
