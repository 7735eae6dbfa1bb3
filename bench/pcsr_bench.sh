#!/usr/bin/env bash
# pcsr_bench.sh [KIND...]: DWT_PCSR samples a second through each of the virtual board's USB probes, by
# probeprof and by OpenOCD's `profile`. Time is the board's modelled link time, in which the host takes none.
# PP_BUILD_DIR names a build with the virtual board.
# shellcheck source=../tests/system/native.sh
source "$(dirname "$0")/../tests/system/native.sh"

declare -A FAST_KHZ=([cmsis-dap-fs]=10000 [cmsis-dap-hs]=24000 [jlink-fs]=12000 [jlink-hs]=15000
    [stlink-v2]=4000 [stlink-v3]=24000)
# What a loop that does nothing but read the largest blocks gets at that clock, on the same model of the link.
declare -A BEST=([cmsis-dap-fs]=52500 [cmsis-dap-hs]=516000 [jlink-fs]=45500 [jlink-hs]=255000
    [stlink-v2]=58600 [stlink-v3]=430000)
KINDS=("$@")
((${#KINDS[@]})) || KINDS=(cmsis-dap-fs cmsis-dap-hs jlink-fs jlink-hs stlink-v2 stlink-v3)

# Both count from the mark, so probeprof also pays for attaching, and for checking the clock and the ELF.
probeprof_rate() {
    board mark
    profile --method pcsr --duration 10s "$@"
    board truth
    jq --slurpfile truth truth.json '.samples.total / $truth[0].link.modelled_s | round' out
}

# OpenOCD's own polling of the core is off, and it stops by itself at 10,000 samples.
openocd_rate() {
    tcl 'poll off' >/dev/null
    board mark
    tcl 'profile 5 gmon.out' >/dev/null
    board truth
    jq '.link | .pcsr_reads / .modelled_s | round' truth.json
}

measure() {
    local kind=$1 khz=${FAST_KHZ[$1]} usual by_wall fast their_usual their_fast
    export PROBEPROF_OPENOCD=127.0.0.1:1
    start_usb_board "$kind" steady-72
    usual=$(probeprof_rate)
    by_wall=$(jq '.samples.total / .duration_s | round' out)
    fast=$(probeprof_rate --speed "${khz}k")
    start_usb_openocd "$kind" stm32f1x
    their_usual=$(openocd_rate)
    tcl "adapter speed $khz" >/dev/null
    their_fast=$(openocd_rate)
    stop_process "$OPENOCD_PID"
    remove_board
    print_row "$kind" "$usual" "$their_usual" "$by_wall" "$((khz / 1000)) MHz" "$fast" "$their_fast" \
        "$(jq -n "$fast / $their_fast * 100 | round / 100")" "$((100 * fast / ${BEST[$kind]}))%"
}

print_row() {
    printf '%-13s %9s %9s %14s %11s %9s %9s %6s %8s\n' "$@"
}

measure_all() {
    local kind
    echo "PCSR samples a second of modelled link time, with default settings and at the fast clock:"
    print_row probe probeprof OpenOCD 'ours by wall' 'fast clock' probeprof OpenOCD ratio 'of best'
    for kind in "${KINDS[@]}"; do measure "$kind"; done
}

run_test measure_all
